"""The record with its pending changes applied, which is what every reader sees."""

from collections.abc import Mapping

from recorder.deltas.decoding import decode
from recorder.deltas.limits import LARGEST_PIECE
from recorder.document.draft import Draft
from recorder.document.migration import migrate
from recorder.document.task_lifecycle import follow_replacements
from recorder.errors import RecorderError
from recorder.language.messages import tr
from recorder.merger.references import Confirm
from recorder.merger.replay import marks_in
from recorder.pending.applied import Applied
from recorder.pending.applier import Applier
from recorder.pending.files import PendingFile, is_tombstone, is_written_by_recorder, read_pending
from recorder.pending.handwritten import apply_lines
from recorder.pending.task_numbers import follow_numbers
from recorder.text.cleaning import fingerprint
from recorder.text.markdown import conflict_line


def with_pending(draft: Draft, files: Mapping[str, bytes], confirm: Confirm) -> Applied:
    """`draft` holds the two progress files. `confirm` is the command of that name."""
    if draft.progress.is_blank:
        draft.progress.fill_in(draft.project_name, draft.now)
    migrate(draft.progress, draft.archive)
    applied, applier, folded = Applied("", ""), Applier(draft), marks_in(draft.progress, draft.archive)
    for name in sorted(files):
        try:
            content = content_of(files[name], name)
            mark = mark_of(content, name)
            if mark not in folded:
                _apply(content, name, applier, applied, confirm)
            applied.marks[name] = mark
            folded.add(mark)
        except RecorderError as error:
            applied.damaged[name] = str(error).rstrip(".。")
    applier.catch_up()
    follow_numbers(applier.draft)
    follow_replacements(applier.draft)
    applied.text, applied.archive_text = applier.texts
    return applied


def content_of(raw: bytes, name: str) -> PendingFile | str:
    """A file that recorder wrote, or the text of one that was written by hand."""
    if len(raw) > LARGEST_PIECE:
        raise RecorderError(tr("it is larger than {} MB", LARGEST_PIECE // 10**6))
    if not raw:
        raise RecorderError(tr("it is empty, or a folder or a link"))
    try:
        text = decode(raw, name).replace("\r\n", "\n").replace("\r", "\n")
    except RecorderError:
        raise RecorderError(tr("it is not text")) from None
    if line := conflict_line(text.replace("```", "")):
        raise RecorderError(tr("line {}: {}", line, tr("git conflict markers")))
    return read_pending(text) if is_written_by_recorder(text) else text


def mark_of(content: PendingFile | str, name: str) -> str:
    """A name such as notes.md may be used again, so a hand-written file is known by its words too."""
    return fingerprint(name, *content.split()) if isinstance(content, str) else content.mark


def _apply(content: PendingFile | str, name: str, applier: Applier, applied: Applied, confirm: Confirm) -> None:
    if isinstance(content, str):
        applier.catch_up()
        progress = applier.draft.progress
        written_before = len(progress.written)
        applied.warnings[name] = apply_lines(applier.draft, name, content, confirm)
        applied.refs += [entry.first_ref for entry in progress.written[written_before:]]
        applier.catch_up()
    else:
        applier.apply(content)
        applied.forgets |= any(map(is_tombstone, content.retired))
        applied.refs += [after.first_ref for _, after in content.differences if after]
    applied.waiting += 1
