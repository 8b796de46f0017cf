"""Bringing the record into line with a conversation: its guesses come, move and go. Exact entries are only asked about.

Each guess names its exchange. So a shorter copy of the conversation, recorded later, cannot turn anything back.
"""

from dataclasses import replace

from recorder.conversation.standing import Ending, LeftOut, Standing
from recorder.document import lifecycle, lookup
from recorder.document.draft import Draft
from recorder.document.entry import Entry, entry_for, moved, quoted
from recorder.document.links import ASKS_TO_DROP, ASKS_TO_REOPEN, superseded, taken_back_in
from recorder.language import wording
from recorder.language.terms import listed, share, terms_of
from recorder.merger.index import Index
from recorder.merger.merge import Merger
from recorder.model import KIND_NAMES, OPEN, PROTECTED, TASKS, Action, Guessed, Kind, Source, Statement
from recorder.text.cleaning import fingerprint

_MOST_DOUBTS_WAITING = 10
_OBJECTED_TO = {Ending.CANCELLED: OPEN, Ending.WITHDRAWN: PROTECTED, Ending.REFUTED: (Kind.DONE,)}


def reconcile(draft: Draft, standing: Standing) -> None:
    merger = Merger(draft)
    unwritten = _revise_earlier_guesses(draft, standing)
    for objection, ending in standing.objections:
        if objection not in standing.offered and (entry := _objected_to(draft, objection, ending)):
            _object(draft, merger, objection, entry, reopens=ending is Ending.REFUTED)
    for guess in unwritten:
        if guess in standing.offered:
            continue
        if _holds_again(merger, guess, standing):
            draft.add(entry_for(guess), guess.details)
        else:
            _add(draft, merger, guess)
    merger.holdings.save()


def take_advice(draft: Draft, advice: list[Statement]) -> None:
    """A model's changes are guesses too."""
    merger = Merger(draft)
    for change in advice:
        entry = lookup.live(draft.progress, change.refs[0]) if change.refs else None
        guess = replace(change, refs=())
        if entry and guess.precedes(entry.date):
            draft.skip_statement(guess, "held_newer", entry)
        elif entry and guess.action:
            _object(draft, merger, guess, entry, reopens=guess.action is Action.REOPENED)
        elif entry and entry.kind in OPEN and guess.kind is Kind.DONE:
            _meet(draft, merger, entry, guess)
        elif entry and entry.kind in PROTECTED and guess.kind in PROTECTED:
            guess = replace(guess, fields={**guess.fields, "replaces": entry.ref})
            if not entry.is_guess:
                guess = replace(
                    guess, kind=Kind.NEEDS_CONFIRMATION, fields={**guess.fields, "kind": KIND_NAMES[guess.kind]}
                )
            _add(draft, merger, guess)
        elif not guess.action:
            _add(draft, merger, guess)
    merger.holdings.save()


def _revise_earlier_guesses(draft: Draft, standing: Standing) -> list[Statement]:
    """Keep, turn or withdraw what this conversation wrote before. Returns the guesses that have no entry yet."""
    unwritten = {(guess.kind, wording(guess.text)): guess for guess in standing.guesses}
    left_out = {wording(claim.statement.text): claim for claim in standing.left_out}
    outdated = []
    for entry, source in _written_by(draft, standing.origin):
        if source.how is Guessed.FINISHED:
            _reopen_if_refuted(draft, entry, source, standing)
        elif guess := unwritten.pop((entry.kind, wording(entry.text)), None):
            _add_evidence(draft, entry, guess)
        else:
            outdated.append((entry, source))
    for entry, source in outdated:
        claim = left_out.get(wording(entry.text))
        heir = next((key for key, guess in unwritten.items() if _is_same_work(entry, claim, guess)), None)
        guess = unwritten.pop(heir) if heir else None
        if source.exchange > standing.now or (guess and _is_same_report(entry, guess)):
            continue
        why = draft.note_text("taken_back", at=standing.now)
        if guess:
            lifecycle.guess_again(draft, entry, entry_for(guess), guess.details, why)
        elif claim or source.exchange in standing.rewound:
            _withdraw(draft, entry, claim.ended_by if claim else "", standing.now)
    return list(unwritten.values())


def _written_by(draft: Draft, origin: str) -> list[tuple[Entry, Source]]:
    gone = superseded(draft.progress, draft.archive)
    found = []
    for entry in draft.progress.entries:
        source = entry.source
        if source and source.origin == origin and source.how is not Guessed.BY_MODEL and entry not in gone:
            found.append((entry, source))
    return found


def _is_same_work(entry: Entry, claim: LeftOut | None, guess: Statement) -> bool:
    if entry.kind not in TASKS or guess.kind not in TASKS:
        return False
    names = {wording(name) for name in (entry.text, *(claim.statement.aliases if claim else ()))}
    return _is_same_report(entry, guess) or not names.isdisjoint(map(wording, (guess.text, *guess.aliases)))


def _is_same_report(entry: Entry, guess: Statement) -> bool:
    """One exchange makes one Done, even if it was recorded before under another title."""
    return entry.kind is guess.kind is Kind.DONE and entry.source == guess.source


def _add_evidence(draft: Draft, entry: Entry, guess: Statement) -> None:
    """A commit may follow the report."""
    if "evidence" in guess.fields and "evidence" not in entry.fields:
        lifecycle.revise(draft, entry, replace(entry, fields=entry.fields | {"evidence": guess.fields["evidence"]}))


def _reopen_if_refuted(draft: Draft, task: Entry, source: Source, standing: Standing) -> None:
    for report, ending, words in standing.left_out:
        is_its_report = report.kind is Kind.DONE and report.source == source._replace(how=Guessed.BY_CUES)
        if is_its_report and ending in (Ending.REFUTED, Ending.REWOUND):
            lifecycle.reopen(draft, task, quoted(words), draft.today)
            return


def _withdraw(draft: Draft, guess: Entry, words: str, exchange: int) -> None:
    why = draft.note_text("taken_back", at=exchange)
    if guess.kind in PROTECTED:
        text = draft.note_text("withdrawn", old=quoted(guess.text), new=quoted(words) or why)
        lifecycle.supersede(draft, guess, Entry(Kind.NOTE, text))
    else:
        lifecycle.drop(draft, guess, f"{why}: {quoted(words)}" if words else why)


def _objected_to(draft: Draft, objection: Statement, ending: Ending) -> Entry | None:
    """The entry that a sentence names by its ID, or the one whose words it repeats best."""
    gone = superseded(draft.progress, draft.archive)
    entries = [entry for entry in draft.progress.entries if entry.kind in _OBJECTED_TO[ending] and entry not in gone]
    if objection.task is not None:
        return next((entry for entry in entries if entry.id == objection.task), None)
    said = terms_of(objection.text).words
    near = Index(entry for entry in entries if not _is_later(entry, objection)).near(objection.text)
    shares = {entry: share(terms_of(entry.text).words - listed("generic"), said) for entry in near}
    best = [entry for entry in near if shares[entry] == max(shares.values()) > 0.5]
    return best[0] if len(best) == 1 else None


def _is_later(entry: Entry, objection: Statement) -> bool:
    written, said = entry.source, objection.source
    return bool(written and said and written.origin == said.origin and written.exchange >= said.exchange)


def _object(draft: Draft, merger: Merger, objection: Statement, entry: Entry, reopens: bool) -> None:
    """A guess gives way. About an exact entry, the owner is asked."""
    said = objection.source
    if not said or objection.precedes(entry.date) or not _is_first_time(merger, objection):
        return
    is_exact_task = entry.source and entry.source.how is Guessed.FINISHED
    if entry.is_guess and reopens:
        task = lifecycle.reopen(draft, entry, quoted(objection.text), draft.today)
        if not is_exact_task:
            lifecycle.revise(draft, task, lifecycle.with_fields(task, {"source": str(said)}))
    elif entry.is_guess and not is_exact_task:
        _withdraw(draft, entry, objection.text, said.exchange)
    else:
        asks = ASKS_TO_REOPEN if reopens else ASKS_TO_DROP
        fields = {"about": entry.handle, "kind": asks, "source": str(said._replace(exchange=0))}
        draft.add(Entry(Kind.NEEDS_CONFIRMATION, objection.text, fields=fields), action="flagged")


def _is_first_time(merger: Merger, guess: Statement) -> bool:
    """A guess acts on another entry only once, so that a replay cannot overrule the owner."""
    mark = fingerprint(guess.fields["source"], wording(guess.text))
    is_new = not merger.holdings.knows(mark)
    merger.holdings.learn(mark)
    return is_new


def _add(draft: Draft, merger: Merger, guess: Statement) -> None:
    if guess.kind in TASKS and (task := _task_from_elsewhere(merger, guess)):
        _meet(draft, merger, task, guess)
    elif guess.kind is not Kind.NEEDS_CONFIRMATION or _doubts_waiting(draft) < _MOST_DOUBTS_WAITING:
        merger.merge(guess)


def _doubts_waiting(draft: Draft) -> int:
    return sum(entry.kind is Kind.NEEDS_CONFIRMATION for entry in draft.progress.entries)


def _task_from_elsewhere(merger: Merger, guess: Statement) -> Entry | None:
    """The task that any of its wordings surely names. Within a conversation, the ledger knows better."""
    for text in (guess.text, *guess.aliases):
        task = merger.tasks.surely_meant_by(replace(guess, text=text))
        if task and not _is_same_ledger(task.source, guess.source):
            return task
    return None


def _is_same_ledger(first: Source | None, second: Source | None) -> bool:
    return bool(first and second and first.how is second.how is Guessed.BY_CUES and first.origin == second.origin)


def _meet(draft: Draft, merger: Merger, task: Entry, guess: Statement) -> None:
    """A guess about an open task from elsewhere may finish it, once, and nothing else."""
    finishes = guess.kind is Kind.DONE and task.kind in OPEN
    if not guess.source or not finishes or not _is_first_time(merger, guess):
        draft.skip_statement(guess, "held", task)
        return
    merger.holdings.remember(guess)
    date = str(guess.date or draft.today)
    new = moved(task, Kind.DONE, date)
    new.fields = {**guess.fields, **new.fields, "source": str(guess.source._replace(how=Guessed.FINISHED))}
    lifecycle.revise(draft, task, new, lifecycle.remarks(task, [guess.text], date))


def _holds_again(merger: Merger, guess: Statement, standing: Standing) -> bool:
    """Whether only its own conversation took it back, and has come round to it since."""
    if guess.kind not in TASKS or merger.holdings.live(guess.text):
        return False
    earlier = list(merger.holdings.archived(guess.text))
    for old in earlier:
        if not old.source or old.source.origin != standing.origin or not 0 < taken_back_in(old) < standing.now:
            return False
    return bool(earlier)
