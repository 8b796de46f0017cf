"""Where in a section a new entry goes, and which way the section runs."""

from collections.abc import Sequence
from itertools import pairwise

from recorder.document.entry import Entry, Form
from recorder.document.headings import section_named
from recorder.document.names import is_placeholder, iso_date, priority_in
from recorder.document.outline import Section
from recorder.kinds import Kind
from recorder.text.markdown import BULLET, HEADING, RULE, TABLE_RULE, indent_of


def newest_first(entries: Sequence[Entry]) -> bool | None:
    """The order that the dates show, if they show one."""
    dates = [entry.date for entry in entries if entry.date]
    falls = sum(earlier > later for earlier, later in pairwise(dates))
    rises = sum(earlier < later for earlier, later in pairwise(dates))
    return None if falls == rises else falls > rises


def runs_backwards(section: Section) -> bool:
    if section.name not in ("done", "notes", "decisions"):
        return False
    shown = newest_first(section.entries)
    return section.name == "done" if shown is None else shown


def archivable_families(section: Section) -> list[list[Entry]]:
    """Each outermost list item with the entries nested in it. They move to the archive together, or not at all."""
    families: list[list[Entry | str]] = []
    depth = None
    for block in section.blocks:
        line = block if isinstance(block, str) else block.lines[0]
        if not line.strip():
            continue
        if depth is not None and line[0] in " \t" and indent_of(line) > depth:
            if isinstance(block, Entry) or BULLET.match(line):
                families[-1].append(block)
        else:
            families.append([block])
            depth = indent_of(line) if BULLET.match(line) else None
    archivable = (
        [block for block in family if isinstance(block, Entry) and block.is_archivable] for family in families
    )
    return [entries for entries, family in zip(archivable, families, strict=True) if len(entries) == len(family)]


def oldest_first(section: Section) -> list[list[Entry]]:
    """The archivable families. An undated entry counts as being as old as the one before it."""
    ages, date = {}, ""
    in_order = section.entries[::-1] if runs_backwards(section) else section.entries
    for place, entry in enumerate(in_order):
        date = entry.date or date
        ages[entry] = date, place
    return sorted(archivable_families(section), key=lambda family: ages[family[0]])


def make_room(section: Section, entry: Entry, backwards: bool, newline: str) -> tuple[int, Entry | None]:
    """The index for the entry and the neighbour to imitate. Placeholders go, and a day's heading may come."""
    blocks = section.blocks
    start, end = _group_for(section, entry, backwards, newline)
    order = range(start, end) if backwards else range(end - 1, start - 1, -1)
    beyond = None
    for index in order:
        if isinstance(neighbour := blocks[index], Entry):
            if neighbour.is_inline_checkbox and not backwards:
                # After the last checkbox, but level with the outermost.
                boxes = (box for box in blocks[start:end] if isinstance(box, Entry) and box.is_inline_checkbox)
                return index + 1, min(reversed(list(boxes)), key=lambda box: indent_of(box.lines[0]))
            # An entry with an earlier date goes among its own days, so that it cannot turn the order round.
            if entry.section not in ("done", "notes", "decisions") or neighbour.date <= entry.date:
                return index if backwards else index + 1, neighbour
            beyond = index + 1 if backwards else index, neighbour
    if beyond:
        return beyond
    kept = [block for block in blocks[start:end] if not (isinstance(block, str) and _is_filler(block))]
    blocks[start:end] = kept
    index = start + max((at + 1 for at, block in enumerate(kept) if _is_intro(str(block))), default=0)
    above = str(blocks[index - 1]).splitlines(keepends=True)
    if len(above) == 2 and TABLE_RULE.match(above[1]):
        return index, Entry(entry.kind, "", lines=[""], form=Form.ROW, header=tuple(above))
    return index, next((other for other in section.entries if other.form is not Form.ROW), None)


def _is_filler(line: str) -> bool:
    return is_placeholder(line) or line.strip() in ("-", "*", "- [ ]")


def _is_intro(block: str) -> bool:
    return bool(block.strip()) and not RULE.match(block) and not block.lstrip().startswith("<!-- recorder:")


def _group_for(section: Section, entry: Entry, backwards: bool, newline: str) -> tuple[int, int]:
    """The blocks under the sub-heading that suits the entry, else those above all sub-headings."""
    blocks = section.blocks
    if not section.grouped:
        return 1, len(blocks)
    groups = {
        index: match
        for index, block in enumerate(blocks)
        if index and type(block) is str and (match := HEADING.match(block))
    }
    bounds = [*groups, len(blocks)]
    for start, end in pairwise(bounds):
        if _suits(groups[start][2], entry):
            return start + 1, end
    if groups and entry.date and all(iso_date(match[2]) for match in groups.values()):
        last = max(index for index, block in enumerate(blocks) if isinstance(block, Entry) or index in groups)
        index = bounds[0] if backwards else last + 1
        sample = groups[bounds[0]]
        blocks.insert(index, f"{sample[0][: sample.start(2)]}{entry.date}{newline}")
        return index + 1, index + 1
    return 1, bounds[0]


def _suits(title: str, entry: Entry) -> bool:
    if entry.kind in (Kind.RISK, Kind.ASSUMPTION):
        return section_named(title) == f"{entry.kind}s"
    if priority := priority_in(title):
        return priority == entry.priority
    return bool(entry.date) and iso_date(title) == entry.date
