"""How entries refer to each other: by their About, Was and After fields."""

from collections.abc import Container
from typing import NamedTuple

from recorder.document import lookup
from recorder.document.archive import Archive
from recorder.document.entry import Entry, Fate, quoted
from recorder.document.fields import handles_in, refs_in
from recorder.document.migration import old_notes_in
from recorder.document.progress import Progress
from recorder.kinds import ASKS_TO_REOPEN, CLOSE_CALL, CONFLICT, HISTORY, OPEN, Kind
from recorder.language import table
from recorder.language.messages import in_language


class Renumbering(NamedTuple):
    old_id: str
    new_id: str
    # Two tasks have had the old ID. This tells which one moved.
    title: str


def note_text(language: str, name: str, **values: object) -> str:
    return str(table(language, "file")["notes"][name]).format(**values)


def renumbering_note(language: str, old: Entry, new: Entry) -> Entry:
    text = note_text(language, "renumbered", old=old.label, new=new.label, text=quoted(old.text))
    return Entry(
        Kind.NOTE, text, fields={"about": new.handle, "was": f"#{old.ref} {quoted(old.text)}", "kind": HISTORY}
    )


def question_on_reopening(language: str, task: Entry, dropped: Entry) -> Entry:
    """For a task that one side of a merge cancelled, and the other still has."""
    text = note_text(
        language, "cancelled_elsewhere", id=task.label, text=quoted(task.text), why=quoted(dropped.retired_why)
    )
    reason = in_language(language, "another branch still had it open")
    fields = {"reason": reason, "about": task.handle, "kind": ASKS_TO_REOPEN}
    return Entry(Kind.NEEDS_CONFIRMATION, text, date=dropped.retired_on, fields=fields)


def question_on_close_call(language: str, old: Entry, new: Entry) -> Entry:
    text = note_text(
        language,
        "close_call",
        old=f"#{old.ref}",
        new=f"#{new.ref}",
        old_text=quoted(old.text),
        new_text=quoted(new.text),
    )
    fields = {"about": f"{old.handle}, {new.handle}", "kind": CLOSE_CALL}
    return Entry(Kind.NEEDS_CONFIRMATION, text, date=new.date, fields=fields)


def history_notes(progress: Progress, archive: Archive) -> list[Entry]:
    archived = archive.containing(f"Kind: {HISTORY}") if HISTORY in archive.old else []
    return [note for note in (*old_notes_in(archive), *archived, *progress.entries) if note.is_history]


def renumberings(progress: Progress, archive: Archive) -> list[Renumbering]:
    found = []
    for note in history_notes(progress, archive):
        if "was" in note.fields:
            old_id, _, title = note.fields["was"].partition(" ")
            found.append(Renumbering(old_id.lstrip("#"), note.fields.get("about", "").lstrip("#"), title))
    return found


def subjects_of(doubt: Entry) -> list[str]:
    """The REFs of the entries that a doubt or a conflict is about."""
    is_open = doubt.kind is Kind.NEEDS_CONFIRMATION or doubt.fields.get("kind") == CONFLICT
    return refs_in(doubt.fields.get("about", "")) if is_open else []


def marks_a_conflict(entry: Entry) -> bool:
    """Words that contradict a rule, or the question on two branches that disagree."""
    return entry.fields.get("kind") == CONFLICT or (entry.is_question and len(subjects_of(entry)) == 2)


def unfinished_tasks(progress: Progress, archive: Archive) -> set[str]:
    """The REFs of the open tasks, and of the dropped ones that a task comes after."""
    tasks = [entry for entry in progress.entries if entry.kind in OPEN]
    unfinished = {task.ref for task in tasks}
    awaited = {ref for task in tasks for ref in refs_in(task.fields.get("after", ""))}
    for ref in awaited - {entry.ref for entry in progress.entries}:
        # Its own branch may have ended it under the ID that it had before a merge.
        gone = lookup.last_form(archive, ref) or _under_its_old_id(ref, progress, archive)
        if gone and gone.retired is Fate.DROPPED:
            unfinished.add(ref)
    return unfinished


def _under_its_old_id(ref: str, progress: Progress, archive: Archive) -> Entry | None:
    moves = [move for move in renumberings(progress, archive) if move.new_id == ref]
    return lookup.last_form(archive, moves[-1].old_id) if moves else None


def waits_for(task: Entry, unfinished: Container[str]) -> list[str]:
    """The unfinished tasks that come first, and the reason for any other wait."""
    before = [handle for handle in handles_in(task.fields.get("after", "")) if handle.lstrip("#") in unfinished]
    return [*before, *filter(None, [task.fields.get("waiting")])] if task.kind in OPEN else []
