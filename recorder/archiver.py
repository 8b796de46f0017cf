"""Archiving: old Notes and Done entries move, verbatim, to the end of the archive."""

from recorder.document.draft import Draft
from recorder.document.entry import ARCHIVED_SECTIONS, Entry
from recorder.document.links import marks_a_conflict
from recorder.document.placement import oldest_first
from recorder.document.progress import Progress
from recorder.language.messages import tr


def by_age(progress: Progress, name: str) -> list[list[Entry]]:
    """What may move from such sections, oldest first. Failed approaches, questions and conflicts come last."""
    families = [family for section in progress.sections if section.name == name for family in oldest_first(section)]
    return sorted(families, key=lambda family: _is_worth_keeping(family[0]))


def _is_worth_keeping(entry: Entry) -> bool:
    return entry.is_failed_approach or entry.is_question or marks_a_conflict(entry)


def archive(draft: Draft, keep: int | None = None, if_needed: bool = False) -> None:
    progress = draft.progress
    if draft.is_pending:
        if not if_needed:
            draft.warnings.append(tr("with pending = true, only `recorder fold` archives"))
        return
    if if_needed and not progress.outgrows(draft.settings.archive_threshold):
        return
    keep = draft.settings.archive_keep if keep is None else keep
    for name in ARCHIVED_SECTIONS:
        families = by_age(progress, name)
        room = sum(map(len, families)) - keep
        leaving: set[Entry] = set()
        for family in families:
            if len(leaving) + len(family) > room:
                break
            leaving.update(family)
        if leaving:
            in_file_order = [entry for entry in progress.entries if entry in leaving]
            draft.archive.append(name, in_file_order, draft.today)
            progress.remove(*in_file_order)
            draft.archived += in_file_order
            moved = {entry.verbatim for entry in leaving}
            for head, *_ in families:
                if head not in leaving and head.verbatim in moved and not head.label:
                    # Otherwise it would pass for what an interrupted move leaves behind.
                    progress.add_state_line(head, "Ref", draft.new_ref(head))
    if draft.archived and (fingerprints := progress.comment("merged")):
        draft.archive.append_comment("merged", fingerprints)
        progress.set_comment("merged", [])


def after_recording(draft: Draft, regardless: bool) -> None:
    if regardless or draft.changes:
        archive(draft, if_needed=not regardless)
