"""Turning what a command did to its draft into a pending file."""

from recorder.document.archive import Archive
from recorder.document.draft import Draft
from recorder.document.progress import Progress
from recorder.errors import RecorderError
from recorder.kinds import PROTECTED
from recorder.merger.index import LiveIndex
from recorder.pending.differences import differences
from recorder.pending.files import PendingFile, write_pending
from recorder.pending.handwritten import without_wordings
from recorder.pending.record import content_of
from recorder.pending.rivals import rivals_in


def pending_file_for(before: Progress, draft: Draft, mark: str) -> PendingFile:
    progress, archived = draft.progress, Archive("\n## Archived Changes\n" + draft.archive.added)
    order = {entry.first_ref: number for number, entry in reversed(list(enumerate(progress.written)))}
    found = differences(before.entries, progress.entries, archived.entries)
    found.sort(key=lambda difference: order.get(difference.entry.first_ref, len(order)))
    known = set(before.comment("merged"))
    file = PendingFile(mark, draft.today, found, archived.entries, list(archived.confirmations()))
    file.merged = [mark for mark in progress.comment("merged") if mark not in known]
    file.beside = [other.first_ref for _, other in rivals_in(progress, LiveIndex(progress, PROTECTED), found)]
    return file.without(draft.forgotten)


def without_what_is_forgotten(raw: bytes, name: str, draft: Draft) -> str | None:
    """The new text of an earlier pending file, or None if it stays as it is."""
    try:
        content = content_of(raw, name)
    except RecorderError:
        return None
    if isinstance(content, str):
        masked = without_wordings(content, [words for own in draft.forgotten.values() for words in own])
        return masked if masked != content else None
    file = content.without(draft.forgotten)
    is_same = [entry.lines for entry in file.entries] == [entry.lines for entry in content.entries]
    return None if is_same else write_pending(file, draft.progress.language)
