"""Before two branches' records are merged: which of their entries are ours too, and which tasks need a new ID."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from recorder.document.archive import Archive
from recorder.document.entry import Entry, Fate
from recorder.document.links import renumberings
from recorder.document.lookup import archived
from recorder.document.progress import Progress
from recorder.document.promises import Version
from recorder.kinds import PROTECTED, TASKS
from recorder.language import wording
from recorder.text.regex import regex

_MENTION = regex(r"(?i)(\b(?:pr|mr|issue|request|ticket) ?)?(?<![\[&])#(\d+)(?![\da-z])")


def leave_out_what_we_retired(base: Progress, theirs: Progress, our_archive: Archive) -> None:
    """A branch that is squashed again offers its lines again, though we may have dropped or archived them since."""
    if not our_archive.exists:
        return
    old = {entry.verbatim for entry in base.entries}
    old_ids = {entry.label for entry in base.entries if entry.label}
    for entry in theirs.entries:
        is_new = entry.verbatim not in old and entry.label not in old_ids
        if is_new and not entry.is_inline_checkbox and our_archive.has_had(entry):
            theirs.remove(entry)


def before_we_reworded(task: Entry, our_archive: Archive) -> Entry | None:
    """Our earlier form of one of their tasks, which a squash brought us before."""
    edited = (old for old in archived(our_archive, task.ref) if old.retired is Fate.EDITED)
    return next((old for old in edited if wording(old.text) == wording(task.text)), None)


def counterparts(base: Progress, side: Progress, archive: Archive) -> tuple[dict[Entry, Entry], list[Entry]]:
    """What became of each old entry on one side, following renumbering, and the entries that are new there."""
    by_ref = {entry.ref: entry for entry in side.entries}
    by_wording = {wording(task.text): task for task in side.entries if task.kind in TASKS}
    renumbered = renumberings(side, archive)
    holders = Counter(entry.ref for entry in base.entries)
    found: dict[Entry, Entry] = {}
    for old in base.entries:
        # Lines that share a REF are merged by position.
        if holders[old.ref] > 1 and old.id is None:
            continue
        holder = by_ref.get(old.ref)
        if old.kind in TASKS and old.id is None:
            holder = holder or by_wording.get(wording(old.text))
        elif not holder or wording(holder.text) != wording(old.text):
            moves = [move for move in renumbered if move.old_id == old.ref]
            named = [by_ref.get(move.new_id) for move in moves if old.text[:200] in move.title]
            if named:
                holder = named[0]
            elif moves:
                holder = by_wording.get(wording(old.text), holder)
        if holder:
            found[old] = holder
    known = set(found.values())
    return found, [entry for entry in side.entries if entry not in known and (entry.id is not None or entry.stored_ref)]


def is_published(side: Version, other_side: Version, trunks: Sequence[str]) -> bool:
    """Where the two have given one ID to different tasks: whether it is this side's that everyone knows."""
    own, others = _ids_and_wordings(side.progress), _ids_and_wordings(other_side.progress)
    clashing = {number for number, _ in own - others} & {number for number, _ in others - own}
    if not clashing:
        return False
    for trunk in trunks:
        published = {task for task in _ids_and_wordings(Progress(trunk)) if task[0] in clashing}
        if published & (own | others):
            return bool(published & own)
    return False


def _ids_and_wordings(side: Progress) -> set[tuple[str, str]]:
    return {(task.ref, wording(task.text)) for task in side.entries if task.id is not None}


def renumber_clashes(base: Progress, keeper: Version, mover: Version, highest: int) -> list[tuple[Entry, Entry]]:
    """Bring both sides to one numbering. Returns each task that got a fresh ID, before and after."""
    kept_forms, kept_new = counterparts(base, keeper.progress, keeper.archive)
    moved_forms, moved_new = counterparts(base, mover.progress, mover.archive)
    # An earlier commit of a rebase may have been renumbered already, and so may a branch that was squashed before.
    moves = {}
    for old, form in kept_forms.items():
        if old.label not in ("", form.label) and old in moved_forms and moved_forms[old].label == old.label:
            moves[old.label] = form.label
    earlier = {(move.old_id, move.title[:200]): move.new_id for move in renumberings(keeper.progress, keeper.archive)}
    # The mover may have renumbered one of the keeper's tasks already, which frees its ID.
    leaving = {entry.verbatim for entry in base.entries} - {entry.verbatim for entry in mover.progress.entries}
    holders = {task.ref: task for task in keeper.progress.entries if task.verbatim not in leaving}
    fresh: list[tuple[Entry, Entry]] = []

    def give_a_fresh_id(task: Entry, side: Version) -> str:
        fresh.append((task, side.progress.update(task, replace(task, label=str(highest + len(fresh) + 1)))))
        return fresh[-1][1].label

    for task in (entry for entry in moved_new if entry.id is not None):
        holder = holders.get(task.ref)
        is_shared = holder in kept_new and _is_a_form_of(task, [holder, *archived(keeper.archive, task.ref)])
        if label := earlier.get((task.label, task.text[:200])):
            moves[task.label] = mover.progress.update(task, replace(task, label=label)).label
        elif (holder and not is_shared) or (not holder and _is_taken_in(keeper.archive, task)):
            moves[task.label] = give_a_fresh_id(task, mover)
    _follow(moves, base, keeper.progress, mover)
    # An archive cannot change, so there even the keeper must give way.
    live = {task.ref for task in mover.progress.entries} | set(moves) | {old_id for old_id, _ in earlier}
    blocked = [task for task in kept_new if task.ref not in live and _is_taken_in(mover.archive, task)]
    _follow({task.label: give_a_fresh_id(task, keeper) for task in blocked}, base, mover.progress, keeper)
    return fresh


def _is_taken_in(archive: Archive, task: Entry) -> bool:
    forms = archived(archive, task.ref) if task.id is not None else []
    return bool(forms) and not _is_a_form_of(task, forms) and not archive.forgot(task.text)


def _is_a_form_of(task: Entry, forms: Iterable[Entry | None]) -> bool:
    return any(form and wording(form.text) == wording(task.text) for form in forms)


def _follow(moves: dict[str, str], base: Progress, other_side: Progress, side: Version) -> None:
    """What this side wrote about a task follows it to its new ID. A protected line keeps its bytes."""
    if not moves:
        return
    shared = [*base.entries, *(entry for entry in other_side.entries if entry.kind not in TASKS)]
    unchanged = {line for entry in shared for line in entry.verbatim}
    for entry in side.progress.entries:
        for index, line in enumerate(entry.lines):
            if entry.kind not in PROTECTED and "was" not in entry.fields and line.rstrip() not in unchanged:
                entry.lines[index] = _renumbered(line, moves)
    side.progress = Version(str(side.progress), side.archive_text).progress


def _renumbered(line: str, moves: dict[str, str]) -> str:
    return _MENTION.sub(lambda match: match[0] if match[1] else f"#{moves.get(match[2], match[2])}", line)
