"""Three-way merging by position: the other side's additions and removals, applied to ours verbatim."""

from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher

from recorder.document.entry import Entry
from recorder.document.names import is_placeholder
from recorder.document.outline import Section
from recorder.document.progress import Progress
from recorder.text.cleaning import split_lines
from recorder.text.markdown import HEADING

Piece = Entry | str


def markers(ours: Sequence[str], theirs: Sequence[str], newline: str) -> str:
    return "".join([f"<<<<<<< ours{newline}", *ours, f"======={newline}", *theirs, f">>>>>>> theirs{newline}"])


def text_of(block: Piece) -> str:
    return block if isinstance(block, str) else "".join(block.lines)


def key_of(block: Piece) -> str:
    return block.rstrip() if isinstance(block, str) else "\n".join(block.verbatim)


def _by_name(progress: Progress) -> dict[tuple[str, int], Section]:
    seen: Counter[str] = Counter()
    named = {}
    for index, section in enumerate(progress.sections):
        heading = key_of(section.blocks[0]) if index else ""
        name = section.name or ("#" if heading.lstrip().startswith("# ") else heading)
        named[name, seen[name]] = section
        seen[name] += 1
    return named


def merge_sections(base: Progress, ours: Progress, theirs: Progress) -> None:
    old, mine = _by_name(base), _by_name(ours)
    previous = ours.sections[0]
    in_base, in_ours = (Counter(map(key_of, side.entries)) for side in (base, ours))
    # What we removed must not come back by being moved, and what both sides added is added once.
    unwanted = (in_base - in_ours) + (in_ours - in_base)
    for name, section in _by_name(theirs).items():
        before = old.pop(name, Section(""))
        if name not in mine and list(map(key_of, before.blocks)) == list(map(key_of, section.blocks)):
            continue
        if name in mine:
            previous = mine[name]
            previous.blocks = _merged(before, previous, section.blocks, unwanted, ours.newline)
        else:
            if previous.blocks and key_of(previous.blocks[-1]):
                previous.blocks.append(ours.newline)
            ours.sections.insert(ours.sections.index(previous) + 1, previous := section)
    for name, section in old.items():
        if name in mine and list(map(key_of, section.blocks)) == list(map(key_of, mine[name].blocks)):
            ours.sections.remove(mine[name])


def _merged(base: Section, ours: Section, theirs: list[Piece], unwanted: Counter[str], newline: str) -> list[Piece]:
    old = base.blocks
    if not old and ours.blocks and theirs and HEADING.match(text_of(theirs[0])):
        # Both sides added the section, or the whole file.
        old, theirs = ours.blocks[:1], [ours.blocks[0], *theirs[1:]]
    ours_kept, ours_added = _edits(old, ours.blocks)
    theirs_kept, theirs_added = _edits(old, theirs)
    result: list[Piece] = []
    gap = 0
    for index in [*sorted(ours_kept.keys() & theirs_kept.keys()), len(old)]:
        mine, other = (
            [block for at in range(gap, index + 1) for block in added.get(at, ())]
            for added in (ours_added, theirs_added)
        )
        both_replaced = [old[at] for at in range(gap, index) if at not in ours_kept and at not in theirs_kept]
        other = [block for block in other if not _consumed(block, unwanted, mine)]
        if _clash(both_replaced, mine, other, ours.name):
            result.append(markers(list(map(text_of, mine)), list(map(text_of, other)), newline))
        else:
            result += _interleaved(mine, other, ours.name)
        result += [ours_kept[index]] if index < len(old) else []
        gap = index + 1
    return result


def _edits(old: list[Piece], new: list[Piece]) -> tuple[dict[int, Piece], dict[int, list[Piece]]]:
    """The old blocks that stayed, and the new blocks, each by old position."""
    kept: dict[int, Piece] = {}
    added: dict[int, list[Piece]] = {}
    matcher = SequenceMatcher(None, list(map(key_of, old)), list(map(key_of, new)), autojunk=False)
    for action, start, _, first, last in matcher.get_opcodes():
        if action == "equal":
            kept |= dict(enumerate(new[first:last], start))
        else:
            added[start] = new[first:last]
    return kept, added


def _consumed(block: Piece, unwanted: Counter[str], mine: list[Piece]) -> bool:
    if isinstance(block, str):
        return key_of(block) in map(key_of, mine)
    unwanted[key_of(block)] -= 1
    return unwanted[key_of(block)] >= 0


def _clash(replaced: list[Piece], mine: list[Piece], other: list[Piece], section: str) -> bool:
    """Whether both sides rewrote the same prose, rule, decision or risk."""

    def rewrites(old: Piece, new: Piece) -> bool:
        if isinstance(old, str) or isinstance(new, str):
            return type(old) is type(new) and bool(key_of(old) and key_of(new)) and not is_placeholder(key_of(old))
        # With a Ref of its own it is another entry, however alike.
        is_a_rewording = section in ("pinned", "decisions", "risks") and not new.stored_ref
        return is_a_rewording and SequenceMatcher(None, old.text, new.text).ratio() > 0.6

    return any(all(any(rewrites(old, new) for new in side) for side in (mine, other)) for old in replaced)


def _interleaved(mine: list[Piece], other: list[Piece], section: str) -> list[Piece]:
    """Ours first, before any closing blank line. Dated entries keep their section's usual order."""
    end = len(mine)
    while end and other and not key_of(mine[end - 1]):
        end -= 1
    both = [*mine[:end], *other]
    entries = [block for block in both if isinstance(block, Entry) and block.date]
    if mine and other and len(entries) == len(both) and section in ("done", "notes"):
        dates = [entry.date for entry in entries[:end]]
        backwards = dates[0] > dates[-1] if len(set(dates)) > 1 else section == "done"
        entries.sort(key=lambda entry: entry.date, reverse=backwards)
        both = [*entries]
    return [*both, *mine[end:]]


def sides_of(text: str) -> tuple[str, str, str]:
    """Base, ours and theirs, read from conflict markers. Where the markers show no base, it has nothing there."""
    sides: dict[str, list[str]] = {"|": [], "<": [], "=": []}
    current = ""
    for line in split_lines(text):
        mark = line[0] if line[:7] == line[0] * 7 and not line[7:8].strip() else ""
        if mark == "<" or (current and mark and mark in "|=>"):
            current = "" if mark == ">" else mark
            continue
        for own_mark, side in sides.items():
            if current in ("", own_mark):
                side.append(line)
    base, ours, theirs = map("".join, sides.values())
    return base, ours, theirs
