"""Bringing the record into line with a conversation: its guesses come, move and go. Exact entries are only asked about.

Each guess names its exchange. So a shorter copy of the conversation, recorded later, cannot turn anything back.
"""

from dataclasses import replace

from recorder.conversation.standing import Standing
from recorder.document import lifecycle, lookup
from recorder.document.draft import Draft
from recorder.document.entry import KIND_NAMES, Entry, fingerprint, moved, quoted
from recorder.document.fields import BY_MODEL, GUESSED_END, read_source, source_of
from recorder.document.links import superseded, taken_back_in
from recorder.language import wording
from recorder.merger.merge import Merger
from recorder.merger.objections import object_to, withdraw
from recorder.merger.tasks import entry_for
from recorder.model import OPEN, PROTECTED, TASKS, Kind, Statement

MOST_WAITING = 10


def reconcile(draft: Draft, standing: Standing) -> None:
    merger = Merger(draft)
    known: dict[str, list[Statement]] = {}
    for one in (*standing.guesses, *standing.left_out):
        known.setdefault(wording(one.text), []).append(one)
    gone = superseded(draft.progress, draft.archive)
    own = {one: read_source(one.fields) for one in draft.progress.entries if one.is_guess and one not in gone}
    own = {one: source for one, source in own.items() if source[1] == standing.origin and source[0] != BY_MODEL}
    new, spent = {_key(one): one for one in standing.guesses}, []
    for entry, (how, _, exchange) in own.items():
        if exchange > standing.now:
            new = {key: one for key, one in new.items() if not _is_same_work(entry, one, known)}
        elif how == GUESSED_END:
            _reopen_if_refuted(draft, entry, exchange, standing)
        elif same := new.pop(_key(entry), None):
            _refresh(draft, entry, same)
        elif claims := known.get(wording(entry.text)) or _claims_that_open_with(entry, standing):
            spent.append((entry, next((one.remark for one in reversed(claims) if one.remark), "")))
            known.setdefault(wording(entry.text), claims)
    for entry, words in spent:
        if heir := next((key for key, one in new.items() if _is_same_work(entry, one, known)), None):
            _turn_into(draft, entry, new.pop(heir), standing.now)
        else:
            withdraw(draft, entry, words, standing.now)
    offered = set(map(_key, standing.offered))
    for objection in (one for one in standing.objections if _key(one) not in offered):
        object_to(draft, merger.holdings, objection)
    for guess in (one for key, one in new.items() if key not in offered):
        if _holds_again(merger, guess, standing):
            draft.add(entry_for(guess), guess.details)
        else:
            _add(draft, merger, guess)
    merger.holdings.save()


def _key(one: Entry | Statement) -> tuple[Kind, str]:
    return one.kind, wording(one.text)


def _claims_that_open_with(entry: Entry, standing: Standing) -> list[Statement]:
    """A reason or a priority has gone from the sentence into a field."""
    words, exchange = wording(entry.text), read_source(entry.fields)[2]
    return [one for one in standing.left_out if read_source(one.fields)[2] <= exchange and words in wording(one.text)]


def _is_same_work(entry: Entry, guess: Statement, known: dict[str, list[Statement]]) -> bool:
    names = {entry.text, *(alias for one in known.get(wording(entry.text), ()) for alias in one.aliases)}
    return (
        entry.kind in TASKS
        and guess.kind in TASKS
        and not {*map(wording, names)}.isdisjoint(map(wording, guess.aliases))
    )


def _refresh(draft: Draft, entry: Entry, guess: Statement) -> None:
    """A commit may follow the report."""
    if (evidence := guess.fields.get("evidence")) and "evidence" not in entry.fields:
        lifecycle.revise(draft, entry, replace(entry, fields=entry.fields | {"evidence": evidence}))


def _turn_into(draft: Draft, task: Entry, guess: Statement, now: int) -> None:
    """The task keeps its ID, and reads as it would if the conversation had been recorded at once."""
    new = replace(entry_for(guess), label=task.label)
    is_reopened = task.kind is Kind.DONE and new.kind in OPEN
    if is_reopened or wording(task.text) != wording(new.text):
        draft.archive.retire(
            task, "reopened" if is_reopened else "edited", draft.note_text("taken_back", at=now), draft.today
        )
    draft.progress.remove(task)
    written = draft.progress.add(replace(new, date=new.date or draft.today), guess.details)
    draft.report("reopened" if is_reopened else "updated" if new.kind is task.kind else "closed", written)


def _reopen_if_refuted(draft: Draft, task: Entry, exchange: int, standing: Standing) -> None:
    reports = (one for one in standing.left_out if one.kind is Kind.DONE and read_source(one.fields)[2] == exchange)
    if refuted := next((one for one in reports if one.left_out in ("refuted", "rewound")), None):
        lifecycle.reopen(draft, task, quoted(refuted.remark), draft.today)


def take_advice(draft: Draft, advice: list[Statement]) -> None:
    """A model's changes are guesses too."""
    merger = Merger(draft)
    for one in advice:
        entry = lookup.live(draft.progress, one.refs[0]) if one.refs else None
        if entry and one.action:
            object_to(draft, merger.holdings, one, entry)
        elif entry and entry.kind in OPEN and one.kind is Kind.DONE:
            _meet(draft, merger, entry, one)
        elif entry and entry.kind in PROTECTED and one.kind in PROTECTED:
            fields = {**one.fields, "replaces": entry.ref, **({} if entry.is_guess else {"kind": KIND_NAMES[one.kind]})}
            _add(
                draft,
                merger,
                replace(one, kind=one.kind if entry.is_guess else Kind.NEEDS_CONFIRMATION, fields=fields, refs=()),
            )
        elif not one.action:
            _add(draft, merger, replace(one, refs=()))
    merger.holdings.save()


def _add(draft: Draft, merger: Merger, guess: Statement) -> None:
    if guess.kind is Kind.NEEDS_CONFIRMATION:
        if sum(entry.kind is guess.kind for entry in draft.progress.entries) >= MOST_WAITING:
            return
    elif guess.kind in TASKS and (task := merger.tasks.meant_by(guess)):
        _meet(draft, merger, task, guess)
        return
    merger.merge(guess)


def _meet(draft: Draft, merger: Merger, task: Entry, guess: Statement) -> None:
    """A guess about an open task from elsewhere may finish it, once, and nothing else."""
    mark = fingerprint(guess.fields["source"], wording(guess.text))
    if guess.kind is not Kind.DONE or task.kind is Kind.DONE or merger.holdings.knows(mark):
        merger.skip(guess, "held", task)
        return
    merger.holdings.learn(mark)
    merger.holdings.remember(guess.kind, guess.text, guess.details)
    date = str(guess.date or draft.today)
    new = moved(task, Kind.DONE, date)
    new.fields = {**guess.fields, **new.fields, "source": source_of(*read_source(guess.fields)[1:], GUESSED_END)}
    lifecycle.revise(draft, task, new, lifecycle.remarks(task, [guess.text], date))


def _holds_again(merger: Merger, guess: Statement, standing: Standing) -> bool:
    """Whether only its own conversation took it back, and has come round to it since."""
    earlier = list(merger.holdings.archived(guess.text))
    is_ours = all(
        read_source(one.fields)[1] == standing.origin and 0 < taken_back_in(one) < standing.now for one in earlier
    )
    return guess.kind in TASKS and bool(earlier) and is_ours and not merger.holdings.live(guess.text)
