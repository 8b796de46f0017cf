"""The edits in progress.d/: a write becomes a file there, and a fold takes the files away."""

import os

from recorder.document.archive import Archive
from recorder.document.draft import Draft
from recorder.document.progress import Progress
from recorder.language.messages import tr
from recorder.language.secrets import mask
from recorder.merger.replay import marks_in
from recorder.model import Change
from recorder.operations.versions import is_a_pending_file, pending_files
from recorder.pending.applied import Applied
from recorder.pending.task_numbers import TAG_OR_SUCCESSOR, number_tasks, with_numbers
from recorder.storage.files import ChangedMeanwhile, Edit, as_stored
from recorder.storage.locate import Location
from recorder.storage.stamps import stamp_of


def as_pending_file(location: Location, text_before: str, draft: Draft) -> list[Edit]:
    """The new file comes last, after any that hold words which are to be forgotten."""
    # They are slow to load, and only teams need them.
    from recorder.pending.files import name_for, write_pending
    from recorder.pending.new_file import pending_file_for, without_what_is_forgotten
    from recorder.pending.record import content_of

    edits = []
    if draft.forgotten:
        for name, raw in pending_files(location).items():
            if masked := without_what_is_forgotten(raw, name, draft):
                edits.append(Edit(location.pending / name, as_stored(raw), masked))
        draft.warnings.append(tr("words that {} holds already leave it at the next fold", location.progress.name))
    file = pending_file_for(Progress(text_before), draft, os.urandom(6).hex())
    names = [path.name for path in location.pending.glob("*.*") if is_a_pending_file(path.name)]
    name = name_for(file, draft.now, names)
    # It quotes old lines, and someone may have typed a secret into one.
    text = mask(write_pending(file, draft.progress.language))
    # A file that could not be read back is not written.
    content_of(text.encode(), name)
    return [*edits, Edit(location.pending / name, None, text)]


def fold_in(location: Location, applied: Applied, draft: Draft) -> tuple[list[Change], list[Edit]]:
    """Make the draft remember the files that it holds. Returns a change and a removal for each."""
    if not applied.marks:
        return [], []
    known, changes, removals = marks_in(draft.progress, draft.archive), [], []
    files = pending_files(location)
    if stamp_of(location.pending) != applied.stamp:
        raise ChangedMeanwhile
    for name, raw in files.items():
        if name in applied.marks:
            path = location.from_root(location.pending / name)
            why = tr("already recorded") if applied.marks[name] in known else ""
            changes.append(Change("folded", "file", None, path, why))
            removals.append(Edit(location.pending / name, as_stored(raw), None))
            draft.warnings += [f"{path}: {warning}" for warning in applied.warnings.get(name, ())]
    # In progress.md, not in the archive: if a crash comes between the two, the files must count as not folded.
    new_marks = [mark for mark in dict.fromkeys(applied.marks.values()) if mark not in known]
    draft.progress.set_comment("merged", draft.progress.comment("merged") + new_marks)
    return sorted(changes, key=lambda change: change.text), removals


def give_numbers(draft: Draft, applied: Applied, stored_archive: str) -> list[Change]:
    """Number the pending tasks, also in the lines that the fold brings to the archive."""
    number_tasks(draft, applied.refs)
    numbered, draft.changes = draft.changes, []
    if numbered:
        lines, count = draft.archive.old.split("\n"), stored_archive.count("\n")
        lines[count:] = [with_numbers(line, draft, TAG_OR_SUCCESSOR) for line in lines[count:]]
        draft.archive = Archive("\n".join(lines), draft.progress.language, draft.progress.newline)
    return numbered
