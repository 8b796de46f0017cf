"""Merging a delta's statements into the record, one after another."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from recorder.document.draft import Draft
from recorder.document.entry import Entry, describe, quoted
from recorder.language import wording
from recorder.language.terms import terms_of
from recorder.merger.conflicts import contradiction
from recorder.merger.index import Index
from recorder.merger.replay import Holdings, new_details
from recorder.merger.tasks import Tasks, entry_for
from recorder.model import LONGEST_TEXT, OPEN, PROTECTED, TASKS, Change, Kind, Statement

_COMPARED = 12


def merge(draft: Draft, statements: Sequence[Statement]) -> None:
    merger = Merger(draft)
    for statement, steps in _with_their_steps(statements):
        for one in merger.with_steps(statement, steps) if steps else [statement]:
            merger.merge(one)
    merger.holdings.save()


def _with_their_steps(statements: Sequence[Statement]) -> list[tuple[Statement, list[Statement]]]:
    groups: list[tuple[Statement, list[Statement]]] = []
    summaries: dict[int | None, list[Statement]] = {}
    for statement in statements:
        if statement.part_of in summaries:
            summaries[statement.part_of].append(statement)
            continue
        groups.append((statement, []))
        if statement.kind is Kind.DONE:
            summaries[statement.number] = groups[-1][1]
    return groups


class Merger:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self.holdings = Holdings(draft)

    @cached_property
    def tasks(self) -> Tasks:
        return Tasks(self._draft, self.holdings)

    @cached_property
    def _protected(self) -> dict[Kind, Index]:
        entries = self._draft.progress.entries
        return {kind: Index(entry for entry in entries if entry.kind is kind) for kind in PROTECTED}

    def with_steps(self, summary: Statement, steps: list[Statement]) -> list[Statement]:
        """One piece of work is one entry: its steps become sub-lines, except those that are tasks of their own."""
        details, apart = list(summary.details), []
        room = LONGEST_TEXT - len(summary.text) - sum(map(len, details))
        for step in steps:
            evidence = step.fields.get("evidence", "")
            text = step.text if evidence.split(", ")[0] in step.text else f"{step.text} ({evidence})"
            room -= len(text) + sum(map(len, step.details))
            if room < 0 or self.tasks.closes_a_task(step) or self.holdings.why_held(step):
                apart.append(step)
            else:
                details += [text, *step.details]
        return [replace(summary, details=tuple(details)), *apart]

    def merge(self, statement: Statement) -> None:
        self._warn_of_other_fields(statement)
        if why := self.holdings.why_held(statement):
            self._skip(statement, why)
        elif statement.kind in TASKS:
            self.tasks.merge(statement)
        elif statement.kind in PROTECTED:
            self._merge_protected(statement)
        else:
            self._add(statement)
        for doubt in list(self.holdings.live(statement.settles.text)) if statement.settles and not why else ():
            if doubt.kind is Kind.NEEDS_CONFIRMATION:
                self.holdings.discard(doubt)
                self._draft.withdraw(doubt, "confirmed")
                self.holdings.remember(doubt.kind, doubt.text, tuple(doubt.details))

    def _warn_of_other_fields(self, statement: Statement) -> None:
        """Recording only fills a task's empty fields: if it changed one, a replay would change it back."""
        for entry in self.holdings.live(statement.text)[-1:] if statement.kind not in PROTECTED else ():
            for name in ("owner", "due", "mitigation", "confidence"):
                old, new = entry.fields.get(name, ""), statement.fields.get(name, "")
                is_kept = old and statement.kind in OPEN if entry.kind in OPEN else entry.kind not in TASKS
                if is_kept and new and wording(new) != wording(old):
                    advice = f"`recorder edit {entry.ref} --{name}` does that"
                    self._draft.warnings.append(f"{describe(entry)} was not given the {name} {new}; {advice}")

    def _merge_protected(self, statement: Statement) -> None:
        near = {kind: index.near(statement.text, _COMPARED) for kind, index in self._protected.items()}
        said = terms_of(statement.text)
        if statement.kind is Kind.PINNED and any(
            terms_of(rule.text) == said and not new_details(rule, statement) for rule in near[Kind.PINNED]
        ):
            self._skip(statement, "held")
            return
        broken = _contradicted(near[Kind.PINNED], statement)
        if statement.kind is Kind.PINNED and broken:
            self.holdings.remember(statement.kind, statement.text, statement.details)
            self._note("conflict", *broken[0], statement, statement.details)
            return
        self._protected[statement.kind].add(self._add(statement))
        for rule, reason in broken[:1]:
            self._note("conflict", rule, reason, statement)
        for decision, reason in (
            _contradicted(near[Kind.DECISION], statement) if statement.kind is Kind.DECISION else ()
        ):
            self._protected[Kind.DECISION].discard(decision)
            self._note("overturned", decision, reason, statement)

    def _add(self, statement: Statement) -> Entry:
        action = "flagged" if statement.kind is Kind.NEEDS_CONFIRMATION else "added"
        entry = self._draft.add(entry_for(statement), statement.details, action)
        self.holdings.add(entry)
        if wording(entry.text) != wording(statement.text) or new_details(entry, statement):
            self.holdings.remember(statement.kind, statement.text, statement.details)
        return entry

    def _note(self, message: str, old: Entry, reason: str, new: Statement, details: Sequence[str] = ()) -> None:
        text = self._draft.note_text(message, old=quoted(old.text), new=new.text)
        note = Entry(Kind.NOTE, text, date=entry_for(new).date, fields={"reason": self._draft.say(reason)})
        self._draft.add(note, details, "flagged")

    def _skip(self, statement: Statement, why: str) -> None:
        self._draft.skipped.append(Change("skipped", statement.kind, None, statement.text, self._draft.say(why)))


def _contradicted(entries: list[Entry], statement: Statement) -> list[tuple[Entry, str]]:
    reasons = (contradiction(entry.text, statement.text, entry.kind is Kind.DECISION) for entry in entries)
    return [(entry, reason) for entry, reason in zip(entries, reasons, strict=True) if reason]
