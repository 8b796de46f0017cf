"""Merging a delta's statements into the record, one after another."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from recorder.document import lifecycle
from recorder.document.draft import Draft
from recorder.document.entry import Entry, describe, fingerprint
from recorder.document.fields import FIELDS
from recorder.errors import RecorderError
from recorder.language import wording
from recorder.language.messages import tr
from recorder.language.terms import listed, terms_of
from recorder.merger.index import LiveIndex
from recorder.merger.protected import Protected
from recorder.merger.references import act, replaced_in
from recorder.merger.replay import Holdings, new_details
from recorder.merger.tasks import Tasks, entry_for
from recorder.model import LONGEST_TEXT, OPEN, PROTECTED, TASKS, Change, Kind, Statement


def merge(draft: Draft, statements: Sequence[Statement]) -> None:
    merger = Merger(draft)
    # "Done: #7" may rightly come again after a reopening, so it is the whole delta that is known as a replay.
    delta = fingerprint(*(f"{one.action or one.kind} {wording(one.text)} {one.fields}" for one in statements))
    is_replay, start = merger.holdings.knows(delta), len(draft.progress.written)
    for statement, steps in _with_their_steps(statements):
        if not statement.refs and not statement.action:
            rest = merger.with_steps(statement, steps) if steps else [statement]
        elif is_replay:
            rest = steps
            merger.skip(statement, "held_delta")
        else:
            rest = act(draft, statement) + steps
            merger.holdings.learn(delta)
        for one in rest:
            merger.merge(one)
    merger.holdings.save()
    for task in draft.progress.written[start:]:
        try:
            if "after" in task.fields and task in draft.progress:
                lifecycle.check_order(draft, task)
        except RecorderError as error:
            draft.warnings.append(str(error))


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
    def _protected(self) -> Protected:
        return Protected(self._draft, self.holdings)

    @cached_property
    def _outlook(self) -> LiveIndex:
        return LiveIndex(self._draft.progress, (Kind.RISK, Kind.ASSUMPTION))

    def with_steps(self, summary: Statement, steps: list[Statement]) -> list[Statement]:
        """One piece of work is one entry: its steps become sub-lines, except those that are tasks of their own."""
        details, apart = list(summary.details), []
        room = LONGEST_TEXT - len(summary.text) - sum(map(len, details))
        for step in steps:
            evidence = step.fields.get("evidence", "")
            text = step.text if evidence.split(", ")[0] in step.text else f"{step.text} ({evidence})"
            room -= len(text) + sum(map(len, step.details))
            if room < 0 or self.tasks.closes_a_task(step) or self.holdings.why_held(step)[0]:
                apart.append(step)
            else:
                details += [text, *step.details]
        return [replace(summary, details=tuple(details)), *apart]

    def merge(self, statement: Statement) -> None:
        why, holder = self.holdings.why_held(statement)
        if not why and statement.kind in (Kind.RISK, Kind.ASSUMPTION):
            near = (one for one in self._outlook.near(statement.text) if one.kind is statement.kind)
            holder = next((one for one in near if _says_the_same(one, statement)), None)
            why = "held" if holder else ""
        if holder and holder in self._draft.progress:
            if holder.is_guess and holder.kind is statement.kind and statement.rule == "label":
                self._make_exact(holder, statement)
                return
            self._warn_of_other_fields(holder, statement)
            why = "held_superseded" if holder.kind in PROTECTED and holder in self._protected.superseded else why
        if why:
            self.skip(statement, why, holder)
            return
        if statement.kind in TASKS:
            self.tasks.merge(statement)
        elif statement.kind in PROTECTED:
            self._protected.merge(statement)
        elif statement.kind is Kind.NEEDS_CONFIRMATION:
            self.holdings.cover(self._draft.add(entry_for(statement), statement.details, "flagged"), statement)
        else:
            # The old entry leaves, so the new one needs no link to it.
            old, new = replaced_in(self._draft, statement), entry_for(statement)
            new.fields.pop("replaces", None)
            new = self._draft.add(new, statement.details)
            self.holdings.cover(new, statement)
            lifecycle.give_way(self._draft, old, new)

    def _make_exact(self, guess: Entry, statement: Statement) -> None:
        if guess.kind in PROTECTED:
            self._protected.merge(replace(statement, fields={"replaces": guess.ref, **statement.fields}))
        else:
            lifecycle.revise(self._draft, guess, lifecycle.with_fields(guess, statement.fields))

    def skip(self, statement: Statement, why: str, holder: Entry | None = None) -> None:
        ref = holder.ref if holder else ""
        self._draft.skipped.append(Change("skipped", statement.kind, None, statement.text, self._draft.say(why), ref))

    def _warn_of_other_fields(self, entry: Entry, statement: Statement) -> None:
        """Prose only fills a task's empty fields: if it changed one, a replay would change it back."""
        is_said = (entry.kind is statement.kind or entry.kind in OPEN) and "source" not in statement.fields
        for name, new in statement.fields.items() if is_said else ():
            if name != "priority" and FIELDS[name].allowed and wording(new) not in wording(entry.fields.get(name, "")):
                how = (
                    f"add {entry.kind} TEXT --replaces {entry.ref}" if entry.kind in PROTECTED else f"edit {entry.ref}"
                )
                advice = tr("`recorder {} --{}` does that", how, name)
                self._draft.warnings.append(tr("{} was not given the {} {}; {}", describe(entry), name, new, advice))


def _says_the_same(entry: Entry, statement: Statement) -> bool:
    old, new = terms_of(entry.text), terms_of(statement.text)
    words = [[term for term in one.ordered if term not in listed("likelihood")] for one in (old, new)]
    return old.negated == new.negated and words[0] == words[1] and not new_details(entry, statement)
