"""The safe repairs of `recorder check --fix`."""

from collections.abc import Callable

from recorder.document import lifecycle, task_lifecycle
from recorder.document.draft import Draft
from recorder.document.entry import SECTIONS, Entry, Fate
from recorder.document.findings import duplicate_ids, hand_edits, identity, shared_refs
from recorder.document.promises import Version, broken_promises
from recorder.kinds import KIND_NAMES, TASKS, Kind
from recorder.language import wording
from recorder.language.messages import tr
from recorder.model import Change


def add_missing_sections(draft: Draft) -> None:
    missing = draft.progress.missing_sections
    for name in missing:
        draft.progress.add_section(name)
    names = SECTIONS if draft.progress.is_new else missing
    draft.changes += [Change("added", "section", None, draft.progress.heading(name)) for name in names]


def repair(draft: Draft, old: Version | None, ever_used: Callable[[int], bool]) -> None:
    add_missing_sections(draft)
    if old:
        _restore(draft, old, ever_used)
    old_lines = {entry.verbatim for entry in old.progress.entries} if old else set()
    while fault := next(duplicate_ids(draft.progress, draft.archive), None):
        assert fault.entry
        twins = [entry for entry in draft.progress.entries if identity(entry) == identity(fault.entry)]
        if len(twins) > 1 and wording(twins[0].text) == wording(twins[-1].text):
            # One task in two states, as a merge by lines leaves it.
            behind = min(twins[-1], twins[0], key=lambda task: TASKS.index(task.kind))
            lifecycle.retire(draft, behind, Fate.MERGED)
            draft.report("repaired", behind, tr("already recorded"))
        else:
            # The task that was there first keeps its ID.
            task_lifecycle.renumber(
                draft, next((task for task in reversed(twins) if task.verbatim not in old_lines), twins[-1])
            )
    for entry in [finding.entry for finding in shared_refs(draft.progress) if finding.entry]:
        draft.progress.add_state_line(entry, "Ref", draft.new_ref(entry))
        draft.report("repaired", entry)
    for task in [finding.entry for finding in hand_edits(draft.progress) if finding.entry]:
        task_lifecycle.file_properly(draft, task)


def _restore(draft: Draft, old: Version, ever_used: Callable[[int], bool]) -> None:
    current = Version(None, draft.archive.old)
    current.progress = draft.progress
    old_lines = {entry.said for entry in old.progress.entries}
    floor = draft.highest_elsewhere
    draft.highest_elsewhere = lambda: max(floor(), old.progress.last_id)
    for finding in list(broken_promises(current, old, ever_used)):
        if not (entry := finding.entry):
            continue
        if finding.code == "reused-id":
            task_lifecycle.renumber(draft, entry)
            continue
        rewritten = [
            other for other in draft.progress.entries if other.kind is entry.kind and other.said not in old_lines
        ]
        edit = _edited_form(entry, rewritten) if finding.code == "protected" else None
        draft.report("restored", draft.progress.restore(entry, edit))
        if edit:
            lifecycle.retire(draft, edit, Fate.EDITED)
        if edit and (edit.text, edit.fields, edit.details) != (entry.text, entry.fields, entry.details):
            # The edit may have been meant, so it waits for confirmation.
            doubt = Entry(
                Kind.NEEDS_CONFIRMATION, edit.text, fields={"kind": KIND_NAMES[entry.kind], "replaces": entry.ref}
            )
            draft.add(doubt, edit.details, "flagged")


def _edited_form(entry: Entry, candidates: list[Entry]) -> Entry | None:
    from rapidfuzz.process import extractOne

    candidates = [other for other in candidates if other.stored_ref in ("", entry.ref) or other.text == entry.text]
    best = extractOne(entry.text, [candidate.text for candidate in candidates], score_cutoff=70)
    return candidates[best[2]] if best else None
