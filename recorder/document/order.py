"""The order that After fields give tasks: each must name a task, and none may lead back to itself."""

from recorder.document import lookup
from recorder.document.draft import Draft
from recorder.document.entry import Entry, describe
from recorder.document.fields import refs_in
from recorder.errors import RecorderError
from recorder.kinds import TASKS
from recorder.language.messages import tr


def check_order(draft: Draft, task: Entry) -> None:
    if fault := unknown_predecessor(draft, task) or circle_through(draft, task):
        raise RecorderError(fault)


def unknown_predecessor(draft: Draft, task: Entry) -> str:
    """The message, or ""."""
    # "Depends on #812" may name an issue of another tracker.
    for ref in refs_in(task.fields_to_write.get("after", "")):
        if not draft.progress.having(_refs_of_task, ref) and not lookup.last_form(draft.archive, ref):
            return tr("{} is to come after #{}, but no task has that ID.", describe(task), ref)
    return ""


def circle_through(draft: Draft, task: Entry) -> str:
    """The message, or ""."""
    pending, seen = predecessors_of(task), set()
    # The newest link of a long chain is checked at once: nothing waits for it yet.
    if not pending or (
        not set(_refs_of_task(task)) & set(pending) and not draft.progress.having(predecessors_of, task.ref)
    ):
        return ""
    while pending:
        ref = pending.pop()
        if ref in _refs_of_task(task):
            return tr("{} would wait for itself, through its After field.", describe(task))
        if ref not in seen:
            seen.add(ref)
            for earlier in draft.progress.having(_refs_of_task, ref):
                pending += predecessors_of(earlier)
    return ""


def predecessors_of(task: Entry) -> list[str]:
    return refs_in(task.fields.get("after", ""))


def _refs_of_task(entry: Entry) -> list[str]:
    return [entry.ref, entry.first_ref] if entry.kind in TASKS else []
