"""What tells two versions of the record apart, entry by entry, and how to say that to a reviewer."""

from collections.abc import Iterable
from typing import NamedTuple

from recorder.checks.forbid import forbidden_in
from recorder.document.entry import Entry, Fate, not_among
from recorder.kinds import OPEN, Kind
from recorder.language.messages import tr

_NOUNS = {
    Kind.PINNED: "the rule {}",
    Kind.DECISION: "the decision {}",
    Kind.TODO: "the task {}",
    Kind.DOING: "the task {}",
    Kind.DONE: "the finished task {}",
    Kind.RISK: "the risk {}",
    Kind.ASSUMPTION: "the assumption {}",
    Kind.NEEDS_CONFIRMATION: "the question {}",
    Kind.NOTE: "the note {}",
}
_VERBS = {
    "added": "Adds {}",
    "ended": "Ends {}",
    "reopened": "Reopens {}",
    "unchecked": "Lifts a check of {}",
    "started": "Starts {}",
    "finished": "Finishes {}",
    "changed": "Changes {}",
}


class Difference(NamedTuple):
    """One entry, before and after. None where it is not in progress.md."""

    before: Entry | None
    after: Entry | None

    @property
    def entry(self) -> Entry:
        entry = self.before or self.after
        assert entry
        return entry

    @property
    def action(self) -> str:
        before, after = self
        if not before:
            return "added"
        if not after or (after.ending and not before.ending):
            return "ended"
        if (before.ending and not after.ending) or (before.kind is Kind.DONE and after.kind in OPEN):
            return "reopened"
        if set(forbidden_in(before.forbids)) - set(forbidden_in(after.forbids)):
            return "unchecked"
        if before.kind in OPEN and after.kind is Kind.DONE:
            return "finished"
        if before.kind is Kind.TODO and after.kind is Kind.DOING:
            return "started"
        return "changed"

    @property
    def frees_of_a_rule(self) -> bool:
        """Whether a rule that was in force binds less afterwards."""
        before, after = self
        if not before or before.kind is not Kind.PINNED or before.ending:
            return False
        is_rewritten = after and (after.text, after.fields.get("scope")) != (before.text, before.fields.get("scope"))
        return self.action in ("ended", "unchecked") or bool(is_rewritten)

    @property
    def headline(self) -> str:
        return tr(_VERBS[self.action], tr(_NOUNS[self.entry.kind], self.entry.handle))


def differences(before: list[Entry], after: list[Entry], retired: Iterable[Entry] = ()) -> list[Difference]:
    """`retired` are the lines that went to the archive meanwhile. They tell where an entry's REF has changed."""
    gone, new = not_among(before, after), not_among(after, before)
    renamed = {old.ref: old.successor for old in retired if old.retired is Fate.EDITED and old.successor != old.ref}
    earlier_forms = {renamed.get(old.ref) or old.first_ref: old for old in gone}
    found = [Difference(earlier_forms.pop(entry.first_ref, None), entry) for entry in new]
    changed = {difference.before for difference in found}
    return found + [Difference(old, None) for old in gone if old not in changed]


def substance_of(entry: Entry) -> tuple[object, ...]:
    """What it says, without what a fold rewrites."""
    fields = {name: value for name, value in entry.fields.items() if name not in ("added", "after", "about")}
    return entry.kind, entry.text, entry.priority, fields, entry.details, entry.forbids, bool(entry.ending)
