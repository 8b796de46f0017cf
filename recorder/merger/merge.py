"""Merging a delta's statements into the record, one after another."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from recorder.document import lifecycle, lookup
from recorder.document.draft import Draft
from recorder.document.entry import Entry, describe, entry_for
from recorder.document.fields import FIELDS, refs_in
from recorder.document.order import circle_through, unknown_predecessor
from recorder.document.state_lines import FORBID_LINE
from recorder.kinds import OPEN, PROTECTED, TASKS, Kind
from recorder.language import headlines, wording
from recorder.language.messages import tr
from recorder.language.terms import listed, terms_of
from recorder.merger.index import LiveIndex
from recorder.merger.protected import ProtectedMerger
from recorder.merger.references import Confirm, act, replaced_in
from recorder.merger.replay import Holdings, new_details
from recorder.merger.tasks import TaskMerger
from recorder.model import LATER_ENTRIES, LONGEST_TEXT, Action, Statement


def merge(
    draft: Draft,
    statements: Sequence[Statement],
    confirm: Confirm = lambda draft, refs: None,
    may_be_replay: bool = False,
) -> None:
    """`confirm` is the command of that name, which itself merges what it promotes.

    A file or a transcript `may_be_replay`. Otherwise, a line that names a REF acts on that entry as it now stands.
    """
    merger = Merger(draft)
    replayed = merger.holdings.replayed_among(statements)
    written_before = len(draft.progress.written)
    for statement, steps in _with_their_steps(statements):
        names_a_ref = bool(statement.refs or "replaces" in statement.fields)
        acts_once = may_be_replay if names_a_ref else bool(statement.action)
        if acts_once:
            merger.holdings.learn(replayed.mark_of_the_whole)
        if acts_once and any(statement is old for old in replayed.statements) and not _confirms_anew(draft, statement):
            to_merge = steps
            draft.skip_statement(
                statement, tr("this delta was recorded before; to do it again, use the command, or other words")
            )
        elif statement.refs or statement.action:
            to_merge = act(draft, statement, confirm) + steps
        else:
            to_merge = merger.with_steps(statement, steps)
        for remaining in to_merge:
            count = len(draft.progress.written)
            merger.merge(remaining)
            draft.warnings += filter(None, (circle_through(draft, task) for task in draft.progress.written[count:]))
    merger.holdings.save()
    # A task may come after one that the same delta adds later.
    written = [task for task in draft.progress.written[written_before:] if task in draft.progress]
    draft.warnings += filter(None, (unknown_predecessor(draft, task) for task in written))


def _confirms_anew(draft: Draft, statement: Statement) -> bool:
    """Once the project has moved on again, the same confirmation is news."""
    if statement.action is not Action.CONFIRMED:
        return False
    last = draft.archive.confirmations().get(statement.refs[0], "")
    return sum(entry.date > last for entry in draft.progress.entries) >= LATER_ENTRIES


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
    def tasks(self) -> TaskMerger:
        return TaskMerger(self._draft, self.holdings)

    @cached_property
    def _protected(self) -> ProtectedMerger:
        return ProtectedMerger(self._draft, self.holdings)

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
            if room < 0 or self.tasks.surely_meant_by(step) or self.holdings.why_held(step)[0]:
                apart.append(step)
            else:
                details += [text, *step.details]
        return [replace(summary, details=tuple(details)), *apart]

    def merge(self, statement: Statement) -> None:
        if "replaces" in statement.fields and self._links_an_entry_it_repeats(statement):
            return
        if self.holdings.recurs(statement):
            self.tasks.add_again(statement)
            return
        why, holder = self.holdings.why_held(statement)
        if not why and (holder := self._same_outlook(statement)):
            why = tr("already recorded")
        if why:
            self._meet_holder(statement, holder, why)
        elif statement.kind is Kind.NEEDS_CONFIRMATION:
            self.holdings.cover(self._draft.add(entry_for(statement), statement.details, "flagged"), statement)
        else:
            self._merge_news(statement, replaced_in(self._draft, statement))

    def _merge_news(self, statement: Statement, replaced: list[Entry]) -> None:
        if statement.kind in PROTECTED:
            self._protected.merge(statement, replaced)
        elif statement.kind in TASKS and not replaced:
            fields = {name: value for name, value in statement.fields.items() if name != "replaces"}
            self.tasks.merge(replace(statement, fields=fields))
        else:
            entry = lifecycle.add_in_place_of(self._draft, entry_for(statement), statement.details, replaced)
            self.holdings.cover(entry, statement)

    def _links_an_entry_it_repeats(self, statement: Statement) -> bool:
        """An entry that is said again with a Replaces field takes the other's place, and is not added twice."""
        if statement.source or statement.kind is Kind.NEEDS_CONFIRMATION:
            return False
        named = refs_in(statement.fields["replaces"])
        for entry in self.holdings.live(statement.text):
            is_same = entry.kind is statement.kind and entry.fields.get("scope") == statement.fields.get("scope")
            if not is_same or entry.is_guess or entry.ending or entry.ref in named:
                continue
            live = (lookup.live(self._draft.progress, ref) for ref in named)
            if not any(old and not old.ending for old in live):
                self._draft.skip_statement(statement, tr("already recorded"), entry)
            else:
                lifecycle.put_in_place_of(self._draft, entry, replaced_in(self._draft, statement))
            return True
        return False

    def _same_outlook(self, statement: Statement) -> Entry | None:
        """The risk or assumption that it only repeats, apart from words such as "may" and "probably"."""
        if statement.kind not in (Kind.RISK, Kind.ASSUMPTION):
            return None
        for entry in self._outlook.near(statement.text):
            is_same = entry.kind is statement.kind and _substance(entry.text) == _substance(statement.text)
            if is_same and not new_details(entry, statement):
                return entry
        return None

    def _meet_holder(self, statement: Statement, holder: Entry | None, why: str) -> None:
        """The record says it already. A label still makes a guess exact."""
        if not holder or holder not in self._draft.progress:
            self._draft.skip_statement(statement, why, holder)
        elif holder.kind is Kind.PINNED and "forbid" in statement.fields and not (holder.ending or holder.is_guess):
            if any(FORBID_LINE.match(line) for line in holder.sub_lines):
                # A replay must not bring back a check that the owner has lifted.
                self._draft.skip_statement(statement, why, holder)
            else:
                lifecycle.set_check(self._draft, holder, statement.fields["forbid"])
        elif holder.is_guess and holder.kind is statement.kind and statement.is_exact:
            self._make_exact(holder, statement)
        else:
            self._warn_of_other_fields(holder, statement)
            self._draft.skip_statement(
                statement,
                tr(headlines.HAS_ENDED) if holder.ending else why,
                holder,
            )

    def _make_exact(self, guess: Entry, statement: Statement) -> None:
        if guess.kind in PROTECTED:
            self._protected.merge(statement, replaced_in(self._draft, statement) or [guess])
        else:
            lifecycle.revise(self._draft, guess, lifecycle.with_fields(guess, statement.fields))

    def _warn_of_other_fields(self, entry: Entry, statement: Statement) -> None:
        """Prose only fills a task's empty fields: if it changed one, a replay would change it back."""
        if statement.source or entry.kind not in (statement.kind, *OPEN):
            return
        command = f"add {entry.kind} TEXT --replaces {entry.ref}" if entry.kind in PROTECTED else f"edit {entry.ref}"
        for name, new in statement.fields.items():
            if name != "priority" and FIELDS[name].allowed and wording(new) not in wording(entry.fields.get(name, "")):
                advice = tr("`recorder {} --{}` does that", command, name)
                self._draft.warnings.append(tr("{} was not given the {} {}; {}", describe(entry), name, new, advice))


def _substance(text: str) -> tuple[bool, list[str]]:
    terms = terms_of(text)
    return terms.negated, [term for term in terms.ordered if term not in listed("likelihood")]
