"""Before two branches' records are merged: which of their entries are ours too, and which tasks need a new ID."""

from dataclasses import replace

from recorder.document.archive import Archive
from recorder.document.entry import Entry, Fate
from recorder.document.links import renumberings
from recorder.document.lookup import archived
from recorder.document.progress import Progress
from recorder.language import wording
from recorder.model import PROTECTED, TASKS
from recorder.text.regex import regex

_MENTION = regex(r"(?i)(\b(?:pr|mr|issue|request|ticket) ?)?(?<![\[&])#(\d+)(?![\da-z])")


def leave_out_what_we_retired(base: Progress, theirs: Progress, our_archive: Archive, twins: list[str]) -> None:
    """A branch that is squashed again offers its lines again, though we may have dropped or archived them since."""
    old = {entry.verbatim for entry in base.entries}
    old_ids = {entry.label for entry in base.entries if entry.label}
    for entry in theirs.entries if our_archive.exists else ():
        is_new = entry.verbatim not in old and entry.label not in old_ids and entry.ref[2:] not in twins
        if is_new and not entry.stays and our_archive.has_had(entry):
            theirs.remove(entry)


def before_we_reworded(task: Entry, our_archive: Archive) -> Entry | None:
    """Our earlier form of one of their tasks, which a squash brought us before."""
    edited = (old for old in archived(our_archive, task.ref) if old.retired is Fate.EDITED)
    return next((old for old in edited if wording(old.text) == wording(task.text)), None)


def counterparts(base: Progress, side: Progress, archive: Archive) -> tuple[dict[Entry, Entry], list[Entry]]:
    """What became of each old task on one side, following renumbering, and the tasks that are new there."""
    tasks = {task.ref: task for task in side.entries if task.kind in TASKS}
    renumbered = renumberings(side, archive)
    by_wording = {wording(task.text): task for task in tasks.values()}
    found: dict[Entry, Entry] = {}
    for old in (entry for entry in base.entries if entry.kind in TASKS):
        holder = tasks.get(old.ref) if old.id is not None else by_wording.get(wording(old.text))
        if not holder or wording(holder.text) != wording(old.text):
            moves = [(new, text) for was, new, text in renumbered if was == old.ref]
            by_note = next((tasks.get(new) for new, text in moves if old.text[:200] in text), None)
            holder = by_note or (by_wording.get(wording(old.text)) if moves else None) or holder
        if holder:
            found[old] = holder
    known = set(found.values())
    return found, [task for task in side.entries if task.id is not None and task not in known]


def renumber_their_tasks(
    base: Progress, ours: Progress, theirs: Progress, our_archive: Archive, highest: int
) -> tuple[Progress, list[tuple[Entry, Entry]]]:
    """Their record in our numbering, and each task that got a fresh ID, before and after."""
    our_match, our_new = counterparts(base, ours, our_archive)
    their_match, their_new = counterparts(base, theirs, Archive(""))
    # An earlier commit of a rebase may have been renumbered already, and so may a branch that was squashed before.
    moves = {
        old.label: mine.label
        for old, mine in our_match.items()
        if old.label not in ("", mine.label) and old in their_match and their_match[old].label == old.label
    }
    earlier = {(old, text[:200]): new for old, new, text in renumberings(ours, our_archive)}
    # The other side may have renumbered one of our tasks already, which frees its ID.
    leaving = {entry.verbatim for entry in base.entries} - {entry.verbatim for entry in theirs.entries}
    rivals = {task.ref: task for task in ours.entries if task.id is not None and task.verbatim not in leaving}
    fresh: list[tuple[Entry, Entry]] = []
    for task in their_new:
        rival = rivals.get(task.ref)
        label = earlier.get((task.label, task.text[:200]))
        is_ours_too = rival and (wording(rival.text) == wording(task.text) or before_we_reworded(task, our_archive))
        if not label and (not rival or (rival in our_new and is_ours_too)):
            continue
        new = theirs.update(task, replace(task, label=label or str(highest + len(fresh) + 1)))
        moves[task.label] = new.label
        if not label:
            fresh.append((task, new))
    if not moves:
        return theirs, []
    _follow(moves, base, ours, theirs)
    return Progress(str(theirs)), fresh


def _follow(moves: dict[str, str], base: Progress, ours: Progress, theirs: Progress) -> None:
    """What they wrote about a task follows it to its new ID. A protected line keeps its bytes."""
    shared = [*base.entries, *(entry for entry in ours.entries if entry.kind not in TASKS)]
    unchanged = {line for entry in shared for line in entry.verbatim}
    for entry in theirs.entries:
        for index, line in enumerate(entry.lines):
            if entry.kind not in PROTECTED and line.rstrip() not in unchanged:
                entry.lines[index] = _renumbered(line, moves)


def _renumbered(line: str, moves: dict[str, str]) -> str:
    return _MENTION.sub(lambda match: match[0] if match[1] else f"#{moves.get(match[2], match[2])}", line)
