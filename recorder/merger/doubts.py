"""A doubt goes when its subject does."""

from recorder.document import lifecycle
from recorder.document.draft import Draft
from recorder.document.entry import Entry, Fate
from recorder.document.links import subjects_of
from recorder.kinds import ASKS_TO_DROP, ASKS_TO_FINISH, ASKS_TO_REOPEN, Kind
from recorder.language.messages import tr

# What happens to an entry that answers each kind of question about it.
_ANSWERS = {
    ASKS_TO_DROP: ("dropped", "superseded", "closed"),
    ASKS_TO_FINISH: ("closed",),
    ASKS_TO_REOPEN: ("reopened",),
}


def settle_doubts(draft: Draft, before: list[Entry]) -> None:
    """`before` are the entries as the command found them."""
    notes = [entry for entry in draft.progress.entries if entry.kind in (Kind.NEEDS_CONFIRMATION, Kind.NOTE)]
    doubts = {note: subjects for note in notes if (subjects := subjects_of(note))}
    if not doubts:
        return
    gone = {entry.ref for entry in (*before, *draft.progress.written)} - {entry.ref for entry in draft.progress.entries}
    gone |= {change.ref for change in draft.changes if change.action in ("superseded", "dropped")}
    for doubt, subjects in doubts.items():
        answers = _ANSWERS.get(doubt.fields.get("kind", ""), ())
        is_answered = any(change.ref in subjects and change.action in answers for change in draft.changes)
        # A task that has just left is what a new question about reopening is for.
        is_fresh_reopening = not doubt.line and doubt.fields.get("kind") == ASKS_TO_REOPEN
        if not is_answered and (is_fresh_reopening or gone.isdisjoint(subjects)):
            continue
        if not doubt.line:
            # This very command added it, so it need never have been.
            draft.progress.remove(doubt)
            draft.changes = [change for change in draft.changes if change.ref != doubt.ref]
        elif is_answered:
            lifecycle.retire(draft, doubt, Fate.CONFIRMED)
            draft.report("confirmed", doubt)
        else:
            lifecycle.drop(draft, doubt, tr("what it asked about has gone"))
