"""Merging a rule or a decision. Old ones are never touched: they are superseded, or the new one is refused."""

from collections.abc import Sequence
from dataclasses import replace

from recorder.document import lifecycle
from recorder.document.draft import Draft
from recorder.document.entry import KIND_NAMES, Entry, quoted
from recorder.document.links import superseded
from recorder.language.terms import terms_of
from recorder.merger.conflicts import contradiction
from recorder.merger.index import LiveIndex
from recorder.merger.references import replaced_in
from recorder.merger.replay import Holdings, new_details
from recorder.merger.tasks import entry_for
from recorder.model import PROTECTED, Kind, Statement

_COMPARED = 12


class Protected:
    def __init__(self, draft: Draft, holdings: Holdings) -> None:
        self._draft = draft
        self._holdings = holdings
        self._indexes = {kind: LiveIndex(draft.progress, (kind,)) for kind in PROTECTED}
        self.superseded = set(superseded(draft.progress, draft.archive))

    def merge(self, statement: Statement) -> None:
        replaced = replaced_in(self._draft, statement)
        rules, decisions = (
            [one for one in index.near(statement.text, _COMPARED) if one not in self.superseded and one not in replaced]
            for index in self._indexes.values()
        )
        is_rule, said = statement.kind is Kind.PINNED, terms_of(statement.text)
        same = [rule for rule in rules if terms_of(rule.text) == said and not new_details(rule, statement)]
        is_guess = "source" in statement.fields
        if is_rule:
            # A guessed rule gives way to a later one that differs, and to the same one said exactly.
            rivals = [one for one, _ in _contradicted(rules, statement)] + same * (not is_guess)
            replaced += [one for one in dict.fromkeys(rivals) if one.is_guess]
            rules = [one for one in rules if one not in replaced]
        elif is_guess and (exact := [one for one, _ in _contradicted(decisions, statement) if not one.is_guess]):
            fields = {**statement.fields, "kind": KIND_NAMES[statement.kind], "replaces": exact[0].ref}
            self._holdings.remember(statement.kind, statement.text, statement.details)
            self._draft.add(Entry(Kind.NEEDS_CONFIRMATION, statement.text, fields=fields), action="flagged")
            return
        if is_rule and same and not replaced:
            self._draft.skip(replace(same[0], text=statement.text), "held")
            return
        broken = _contradicted(rules, statement)
        if is_rule and broken:
            self._holdings.remember(statement.kind, statement.text, statement.details)
            self._note("conflict", *broken[0], statement, statement.details)
            return
        fields = {**statement.fields, "replaces": ", ".join(one.ref for one in replaced)}
        entry = self._draft.add(entry_for(replace(statement, fields=fields)), statement.details)
        self._holdings.cover(entry, statement)
        lifecycle.give_way(self._draft, replaced, entry)
        self.superseded.update(replaced)
        for rule, reason in broken[:1]:
            self._note("conflict", rule, reason, statement)
        for decision, reason in () if is_rule or replaced else _contradicted(decisions, statement):
            self.superseded.add(decision)
            self._note("overturned", decision, reason, statement)

    def _note(self, message: str, old: Entry, reason: str, new: Statement, details: Sequence[str] = ()) -> None:
        """An overturning that we inferred stands in a Note, so that dropping the Note corrects it."""
        text = self._draft.note_text(message, old=quoted(old.text), new=new.text)
        fields = {"reason": self._draft.say(reason), "replaces": old.ref * (message == "overturned")}
        self._draft.add(Entry(Kind.NOTE, text, date=entry_for(new).date, fields=fields), details, "flagged")


def _contradicted(entries: list[Entry], statement: Statement) -> list[tuple[Entry, str]]:
    reasons = (contradiction(entry.text, statement.text, entry.kind is Kind.DECISION) for entry in entries)
    return [(entry, reason) for entry, reason in zip(entries, reasons, strict=True) if reason]
