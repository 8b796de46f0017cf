"""Mending what a crash or a git merge left between the two files."""

from collections.abc import Iterator
from dataclasses import replace

from recorder.archiver import ARCHIVED_SECTIONS, by_age
from recorder.document.archive import Archive
from recorder.document.entry import Entry
from recorder.document.progress import Progress
from recorder.draft import Draft
from recorder.language import LANGUAGES, say, wording
from recorder.model import OPEN, Kind
from recorder.text.cleaning import shorten


def settle_leftovers(draft: Draft) -> None:
    if not draft.archive.exists:
        return
    _finish_moves(draft)
    for twin in list(unexplained_twins(draft.progress, draft.archive)):
        draft.add(Entry(Kind.NOTE, draft.say("archived_twice", id=twin.id)), action="repaired")
    for task in draft.progress.entries:
        # An ID in a shape of the user's own is theirs to sort out; it is only warned about.
        if task.id in draft.archive.ids and f"[#{task.id}]" in task.lines[0]:
            twins = [twin for twin in draft.archive.with_id(task.id) if twin.label == task.label]
            if twins:
                _resolve_twin(draft, task, twins[0])


def renumber(draft: Draft, task: Entry) -> None:
    new = draft.progress.update(task, replace(task, label=draft.next_label()))
    draft.add(renumbering_note(draft.progress.language, task, new), action="repaired")


def renumbering_note(language: str, old: Entry, new: Entry) -> Entry:
    return Entry(Kind.NOTE, say(language, "renumbered", old=old.label, new=new.label, text=shorten(old.text, 300)))


def unexplained_twins(progress: Progress, archive: Archive) -> Iterator[Entry]:
    """Archived tasks that share their ID with an earlier one, where no Note says so yet."""
    for number in sorted(archive.repeated_ids):
        notes = [say(language, "archived_twice", id=number) for language in LANGUAGES]
        explained = any(note in archive.old for note in notes) or any(entry.text in notes for entry in progress.entries)
        twins = [] if explained else archive.with_id(number)
        if len(twins) > len({twin.ref for twin in twins}):
            yield twins[0]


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


def _resolve_twin(draft: Draft, task: Entry, twin: Entry) -> None:
    from recorder.merger.matching import Match, compare

    # One branch may have reworded the task while the other finished it.
    earlier = [
        one.text for one in draft.archive.containing(str(task.id)) if one.id == task.id and one.retired == "edited"
    ]
    if task.verbatim == twin.verbatim:
        draft.progress.remove(task)
    elif any(
        wording(text) in map(wording, twin.details) or compare(text, twin.text, task.kind in OPEN) is Match.SAME
        for text in (task.text, *earlier)
    ):
        draft.retire(task, "merged", draft.say("held_finished", id=twin.label))
    else:
        renumber(draft, task)
        return
    draft.report("repaired", task, draft.say("interrupted"))
