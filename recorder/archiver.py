"""Archiving: old Notes and Done entries move, verbatim, to the end of the archive."""

from recorder.document.draft import Draft
from recorder.document.entry import ARCHIVED_SECTIONS, Entry
from recorder.document.links import marks_a_conflict
from recorder.document.placement import oldest_first
from recorder.document.progress import Progress


def by_age(progress: Progress, name: str) -> list[Entry]:
    """The entries under such headings, oldest first. Failed approaches, questions and conflicts come last."""
    sections = [section for section in progress.sections if section.name == name]
    entries = (entry for section in sections for entry in oldest_first(section) if entry.is_archivable)
    return sorted(entries, key=lambda entry: entry.is_failed_approach or entry.is_question or marks_a_conflict(entry))


def archive(draft: Draft, keep: int | None = None, if_needed: bool = False) -> None:
    progress = draft.progress
    if if_needed and not progress.outgrows(draft.settings.archive_threshold):
        return
    keep = draft.settings.archive_keep if keep is None else keep
    for name in ARCHIVED_SECTIONS:
        entries = by_age(progress, name)
        leaving = set(entries[: max(0, len(entries) - keep)])
        if leaving:
            in_file_order = [entry for entry in progress.entries if entry in leaving]
            draft.archive.append(name, in_file_order, draft.today)
            progress.remove(*in_file_order)
            draft.archived += in_file_order
            moved = {entry.verbatim for entry in leaving}
            for entry in entries[len(leaving) :]:
                if entry.verbatim in moved and not entry.label:
                    progress.mark_twin(entry)
    if draft.archived and (fingerprints := progress.comment("merged")):
        draft.archive.append_comment("merged", fingerprints)
        progress.set_comment("merged", [])


def after_recording(draft: Draft, regardless: bool) -> None:
    if regardless or draft.changes:
        archive(draft, if_needed=not regardless)
