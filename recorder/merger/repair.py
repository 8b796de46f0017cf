"""Mending what a crash or a git merge left between the two files."""

from collections.abc import Iterator
from itertools import chain

from recorder.archiver import by_age
from recorder.document import lifecycle, task_lifecycle
from recorder.document.draft import Draft
from recorder.document.entry import ARCHIVED_SECTIONS, Entry, Fate, number_of, quoted
from recorder.document.findings import unexplained_twins
from recorder.document.links import question_on_reopening, renumberings
from recorder.document.lookup import archived, id_of
from recorder.kinds import HISTORY, OPEN, Kind
from recorder.language import wording
from recorder.language.messages import tr
from recorder.merger.likeness import Likeness, compare


def reconcile_with_archive(draft: Draft) -> None:
    if not draft.archive.exists:
        return
    _finish_moves(draft)
    _end_what_ended_under_its_old_id(draft)
    for twin in list(unexplained_twins(draft.progress, draft.archive)):
        fields = {"about": twin.handle, "kind": HISTORY}
        draft.add(Entry(Kind.NOTE, draft.note_text("archived_twice", id=twin.id), fields=fields), action="repaired")
    for task, twin in _twins(draft):
        _resolve_twin(draft, task, twin)
    for task, dropped in _sharing_with_a_dropped_task(draft):
        if any(_is_same_task(draft, task, old) for old in dropped):
            _keep_cancelled(draft, task, dropped[-1])
        else:
            # Another clone gave out the same ID, and dropped its task before the merge.
            task_lifecycle.renumber(draft, task)


def _end_what_ended_under_its_old_id(draft: Draft) -> None:
    """A merge renumbered a task, and its own branch went on to finish or cancel it."""
    for old_id, new_id, text in renumberings(draft.progress, draft.archive):
        holders = draft.progress.having(id_of, number_of(new_id))
        tasks = [task for task in holders if task.kind in OPEN and quoted(task.text) == text]
        if not tasks or any(old.retired is Fate.REOPENED for old in archived(draft.archive, new_id)):
            continue
        lines = [old for old in archived(draft.archive, old_id) if quoted(old.text) == text]
        if not lines or lines[-1].retired not in (Fate.NONE, Fate.DROPPED):
            continue
        if lines[-1].retired and not all(map(lines[-1].has_detail, tasks[0].details)):
            _keep_cancelled(draft, tasks[0], lines[-1])
        else:
            lifecycle.retire(draft, tasks[0], lines[-1].retired or Fate.MERGED, lines[-1].retired_why or f"#{old_id}")
            draft.report("repaired", tasks[0], tr("already in the archive"))


def _sharing_an_id(draft: Draft) -> list[Entry]:
    """An ID in a shape of the user's own is theirs to sort out; it is only warned about."""
    return [
        entry for entry in draft.progress.entries if entry.id in draft.archive.ids and f"[#{entry.id}]" in entry.said[0]
    ]


def _twins(draft: Draft) -> Iterator[tuple[Entry, Entry]]:
    for task in _sharing_an_id(draft):
        twins = [twin for twin in draft.archive.with_id(task.id or 0) if twin.label == task.label]
        yield from ((task, twin) for twin in twins[:1])


def _sharing_with_a_dropped_task(draft: Draft) -> list[tuple[Entry, list[Entry]]]:
    """Each live task whose ID was dropped and not brought back, with the dropped lines."""
    found = []
    for task in _sharing_an_id(draft):
        history = [old for old in archived(draft.archive, task.ref) if old.label == task.label]
        dropped = [old for old in history if old.retired is Fate.DROPPED]
        # A reopening retires the same lines once more.
        reopened = {old.verbatim for old in history if old.retired is Fate.REOPENED}
        last_undone = max((old.line for old in dropped if old.verbatim in reopened), default=0)
        dropped = [old for old in dropped if old.line > last_undone]
        if dropped:
            moved_on = {text for old_id, _, text in renumberings(draft.progress, draft.archive) if old_id == task.label}
            dropped = [old for old in dropped if quoted(old.text) not in moved_on]
        if dropped and not draft.archive.forgot(task.text):
            found.append((task, dropped))
    return found


def _keep_cancelled(draft: Draft, task: Entry, dropped: Entry) -> None:
    """One side cancelled the task, and the other still has it. Finished work stands; otherwise the owner is asked."""
    if task.kind is Kind.DONE:
        return
    lifecycle.retire(draft, task, Fate.DROPPED, dropped.retired_why)
    draft.report("repaired", task, tr("dropped earlier; `recorder add` brings it back"))
    doubt = question_on_reopening(draft.progress.language, task, dropped)
    if not any(entry.text == doubt.text for entry in draft.progress.entries):
        draft.add(doubt, [detail for detail in task.details if detail not in dropped.details], "flagged")


def _finish_moves(draft: Draft) -> None:
    """The archive is written first, so an interrupted move leaves a section's oldest entries in both files."""
    for name in ARCHIVED_SECTIONS:
        used: set[int] = set()
        moved = []
        for entry in chain.from_iterable(by_age(draft.progress, name)):
            copies = (copy for copy in draft.archive.copies_of(entry) if copy.line not in used)
            if not (copy := next(copies, None)):
                break
            used.add(copy.line)
            moved.append(entry)
        draft.progress.remove(*moved)
        for entry in moved:
            draft.report("repaired", entry, tr("already in the archive; finished the move"))


def _is_same_task(draft: Draft, task: Entry, twin: Entry) -> bool:
    # One branch may have reworded the task while the other finished it.
    earlier = [
        old.text for old in draft.archive.containing(str(task.id)) if old.id == task.id and old.retired is Fate.EDITED
    ]
    return any(
        wording(text) in map(wording, twin.details) or compare(text, twin.text, task.kind in OPEN) is Likeness.SAME
        for text in (task.text, *earlier)
    )


def _resolve_twin(draft: Draft, task: Entry, twin: Entry) -> None:
    if task.verbatim == twin.verbatim:
        draft.progress.remove(task)
    elif _is_same_task(draft, task, twin):
        lifecycle.retire(draft, task, Fate.MERGED, tr("already finished as #{id}", id=twin.label))
    else:
        task_lifecycle.renumber(draft, task)
        return
    draft.report("repaired", task, tr("already in the archive; finished the move"))
