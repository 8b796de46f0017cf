"""Mending what a crash or a git merge left between the two files."""

from collections.abc import Iterator

from recorder.archiver import by_age
from recorder.document import lifecycle
from recorder.document.draft import Draft
from recorder.document.entry import ARCHIVED_SECTIONS, Entry, Fate
from recorder.document.findings import unexplained_twins
from recorder.document.lookup import archived
from recorder.language import wording
from recorder.model import OPEN, Kind


def settle_leftovers(draft: Draft) -> None:
    if not draft.archive.exists:
        return
    _finish_moves(draft)
    for twin in list(unexplained_twins(draft.progress, draft.archive)):
        draft.add(Entry(Kind.NOTE, draft.note_text("archived_twice", id=twin.id)), action="repaired")
    for task, twin in _twins(draft):
        _resolve_twin(draft, task, twin)
    for task in [task for task in _sharing_an_id(draft) if _is_stranger_to_a_dropped_task(draft, task)]:
        lifecycle.renumber(draft, task)


def hide_finished(draft: Draft) -> None:
    """For readers: after a merge, a task that one side finished and archived is finished, before any write says so."""
    for task, twin in _twins(draft) if draft.archive.exists else ():
        if task.kind in OPEN and _is_same_task(draft, task, twin):
            draft.progress.remove(task)


def _sharing_an_id(draft: Draft) -> list[Entry]:
    """An ID in a shape of the user's own is theirs to sort out; it is only warned about."""
    return [one for one in draft.progress.entries if one.id in draft.archive.ids and f"[#{one.id}]" in one.lines[0]]


def _twins(draft: Draft) -> Iterator[tuple[Entry, Entry]]:
    for task in _sharing_an_id(draft):
        twins = [twin for twin in draft.archive.with_id(task.id or 0) if twin.label == task.label]
        yield from ((task, twin) for twin in twins[:1])


def _is_stranger_to_a_dropped_task(draft: Draft, task: Entry) -> bool:
    """Another clone gave out the same ID, and dropped its task before the merge."""
    history = [one for one in archived(draft.archive, task.ref) if one.label == task.label]
    dropped = [one for one in history if one.retired is Fate.DROPPED]
    if not dropped or any(one.retired is Fate.REOPENED for one in history) or draft.archive.forgot(task.text):
        return False
    return not any(_is_same_task(draft, task, one) for one in dropped)


def _finish_moves(draft: Draft) -> None:
    """The archive is written first, so an interrupted move leaves a section's oldest entries in both files."""
    twins = draft.progress.comment("twins")
    for name in ARCHIVED_SECTIONS:
        used: set[int] = set()
        moved = []
        for entry in by_age(draft.progress, name):
            copies = (copy for copy in draft.archive.copies_of(entry) if copy.line not in used)
            if entry.ref[2:] in twins or not (copy := next(copies, None)):
                break
            used.add(copy.line)
            moved.append(entry)
        draft.progress.remove(*moved)
        for entry in moved:
            draft.report("repaired", entry, draft.say("interrupted"))


def _is_same_task(draft: Draft, task: Entry, twin: Entry) -> bool:
    from recorder.merger.matching import Match, compare

    # One branch may have reworded the task while the other finished it.
    earlier = [
        one.text for one in draft.archive.containing(str(task.id)) if one.id == task.id and one.retired is Fate.EDITED
    ]
    return any(
        wording(text) in map(wording, twin.details) or compare(text, twin.text, task.kind in OPEN) is Match.SAME
        for text in (task.text, *earlier)
    )


def _resolve_twin(draft: Draft, task: Entry, twin: Entry) -> None:
    if task.verbatim == twin.verbatim:
        draft.progress.remove(task)
    elif _is_same_task(draft, task, twin):
        lifecycle.retire(draft, task, Fate.MERGED, draft.say("held_finished", id=twin.label))
    else:
        lifecycle.renumber(draft, task)
        return
    draft.report("repaired", task, draft.say("interrupted"))
