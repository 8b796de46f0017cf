"""Merging a rule or a decision. Old lines never change: they are marked as ended, or the new one is refused."""

from dataclasses import replace

from recorder.document import lifecycle
from recorder.document.draft import Draft
from recorder.document.entry import Entry, entry_for, quoted
from recorder.kinds import CONFLICT, HISTORY, KIND_NAMES, PROTECTED, Kind
from recorder.language.messages import tr
from recorder.language.terms import terms_of
from recorder.merger.conflicts import are_rivals, contradiction, gives_up
from recorder.merger.index import LiveIndex
from recorder.merger.replay import Holdings, new_details
from recorder.model import Statement

_COMPARED = 12


class ProtectedMerger:
    def __init__(self, draft: Draft, holdings: Holdings) -> None:
        self._draft = draft
        self._holdings = holdings
        self._indexes = {kind: LiveIndex(draft.progress, (kind,)) for kind in PROTECTED}

    def merge(self, statement: Statement, replaced: list[Entry]) -> None:
        rules = self._near(Kind.PINNED, statement, replaced)
        if statement.kind is Kind.PINNED:
            self._merge_rule(statement, rules, replaced)
            return
        decisions = [] if replaced else self._near(Kind.DECISION, statement, replaced)
        # A guess takes back nothing that is exact, or that was stored before.
        stored = (old for old in decisions if old.line or not old.is_guess)
        if statement.source and (rival := next((old for old in stored if are_rivals(old.text, statement.text)), None)):
            self._ask_to_replace(rival, statement)
            return
        entry = self._add(statement, replaced)
        for rule in _contradicted(rules, statement)[:1]:
            self._draft.add(self._conflict_note(rule, statement), action="flagged")
        for old in decisions:
            if statement.precedes(old.date):
                if gives_up(statement.text, old.text):
                    lifecycle.withdraw(self._draft, entry, old.pointer)
            elif gives_up(old.text, statement.text) or (old.is_guess and are_rivals(old.text, statement.text)):
                note = self._note("overturned", old, statement, tr("the new one replaces what the old one chose"))
                self._draft.add(note, action="flagged")
                lifecycle.withdraw(self._draft, old, entry.pointer, entry.date)

    def _merge_rule(self, statement: Statement, rules: list[Entry], replaced: list[Entry]) -> None:
        said = terms_of(statement.text)
        same = [rule for rule in rules if terms_of(rule.text) == said and not new_details(rule, statement)]
        contradicted = _contradicted(rules, statement)
        if same and not statement.is_exact and not replaced:
            self._draft.skip_statement(statement, tr("already recorded"), same[0])
        elif exact := [rule for rule in contradicted if not _gives_way(rule, statement)]:
            self._holdings.remember(statement)
            self._draft.add(self._conflict_note(exact[0], statement), statement.details, "flagged")
        else:
            # A guessed rule gives way to a later one that contradicts it, and to the same one said exactly.
            self._add(statement, replaced + [rule for rule in (*contradicted, *same) if rule.is_guess])

    def _near(self, kind: Kind, statement: Statement, replaced: list[Entry]) -> list[Entry]:
        """Entries of different scopes never conflict."""
        near = self._indexes[kind].near(statement.text, _COMPARED)
        near = [entry for entry in near if entry.fields.get("scope") == statement.fields.get("scope")]
        return [entry for entry in near if not entry.ending and entry not in replaced]

    def _add(self, statement: Statement, replaced: list[Entry]) -> Entry:
        entry = lifecycle.add_in_place_of(self._draft, entry_for(statement), statement.details, replaced)
        self._holdings.cover(entry, statement)
        return entry

    def _ask_to_replace(self, old: Entry, guess: Statement) -> None:
        fields = {**guess.fields, "kind": KIND_NAMES[guess.kind], "replaces": old.ref}
        self._holdings.remember(guess)
        self._draft.add(entry_for(replace(guess, kind=Kind.NEEDS_CONFIRMATION, fields=fields)), action="flagged")

    def _conflict_note(self, rule: Entry, statement: Statement) -> Entry:
        return self._note("conflict", rule, statement, contradiction(rule.text, statement.text))

    def _note(self, message: str, old: Entry, new: Statement, reason: str) -> Entry:
        text = self._draft.note_text(message, old=quoted(old.text), new=new.text)
        fields = {"reason": reason, "about": old.ref, "kind": CONFLICT if message == "conflict" else HISTORY}
        return Entry(Kind.NOTE, text, date=entry_for(new).date, fields=fields)


def _contradicted(rules: list[Entry], statement: Statement) -> list[Entry]:
    return [rule for rule in rules if contradiction(rule.text, statement.text)]


def _gives_way(rule: Entry, statement: Statement) -> bool:
    """Only a guess does, and one that was stored before gives way to no other guess."""
    return rule.is_guess and not statement.precedes(rule.date) and not (statement.source and rule.line)
