"""What a guess may do: add an entry, or finish a task. About any other change it only asks."""

from dataclasses import replace

from recorder.document import lifecycle, lookup
from recorder.document.draft import Draft
from recorder.document.entry import Entry, moved
from recorder.kinds import ASKS_TO_DROP, ASKS_TO_REOPEN, KIND_NAMES, OPEN, PROTECTED, TASKS, Kind
from recorder.language import wording
from recorder.language.messages import tr
from recorder.language.terms import listed, share, terms_of
from recorder.merger.index import WordingIndex
from recorder.merger.merge import Merger
from recorder.model import Action, Guessed, Source, Statement

_MOST_DOUBTS_WAITING = 10
_OBJECTED_TO = {Kind.TODO: OPEN, Kind.PINNED: PROTECTED, Kind.DONE: (Kind.DONE,)}


def merge_guesses(draft: Draft, guesses: list[Statement], objections: list[Statement]) -> None:
    merger = Merger(draft)
    # What the conversation still says at its end is not in question, whatever was said on the way.
    restated = {(guess.kind, wording(guess.text)) for guess in guesses}
    for objection in objections:
        entry = _objected_to(draft, objection)
        if entry and (entry.kind, wording(entry.text)) not in restated and not objection.precedes(entry.date):
            _ask_about(merger, entry, objection)
    # One exchange makes one Done, even if it was stored before under another title.
    stored = (entry for entry in (*draft.progress.entries, *draft.archive.recent) if entry.line and not entry.retired)
    reports = {entry.source: entry for entry in stored if entry.kind is Kind.DONE and entry.is_guess}
    for guess in guesses:
        if guess.kind is Kind.DONE and not guess.refs and guess.source in reports:
            draft.skip_statement(guess, tr("already recorded"), reports[guess.source])
            continue
        entry = lookup.live(draft.progress, guess.refs[0]) if guess.refs else _task_meant_by(merger, guess)
        _merge_guess(draft, merger, replace(guess, refs=()), entry)
    merger.holdings.save()


def _merge_guess(draft: Draft, merger: Merger, guess: Statement, entry: Entry | None) -> None:
    """`entry` is the one that the guess is about, if any."""
    if entry and guess.precedes(entry.date):
        draft.skip_statement(guess, tr("the entry that it names is newer than this line"), entry)
    elif guess.action:
        if entry:
            _ask_about(merger, entry, guess)
    elif entry and entry.kind in OPEN and guess.kind in TASKS:
        _finish(draft, merger, entry, guess)
    elif entry and entry.kind in PROTECTED and guess.kind in PROTECTED:
        fields = {**guess.fields, "replaces": entry.ref}
        if not entry.is_guess:
            guess, fields = replace(guess, kind=Kind.NEEDS_CONFIRMATION), fields | {"kind": KIND_NAMES[guess.kind]}
        merger.merge(replace(guess, fields=fields))
    elif guess.kind is Kind.NEEDS_CONFIRMATION and _doubts_waiting(draft) >= _MOST_DOUBTS_WAITING:
        draft.skip_statement(guess, tr("ten doubts are waiting already; `recorder review` answers them"))
    else:
        merger.merge(guess)


def _objected_to(draft: Draft, objection: Statement) -> Entry | None:
    """The entry that a sentence names by its ID, or the one whose words it repeats best."""
    # An entry that has no line yet was added by this very delta.
    entries = [entry for entry in draft.progress.entries if entry.kind in _OBJECTED_TO[objection.kind] and entry.line]
    entries = [entry for entry in entries if not entry.ending]
    if objection.task is not None:
        return next((entry for entry in entries if entry.id == objection.task), None)
    words = " ".join([objection.text, *objection.aliases])
    shares = {
        entry: share(terms_of(entry.text).words - listed("generic"), terms_of(words).words)
        for entry in WordingIndex(entries).near(words)
    }
    best = [entry for entry in shares if shares[entry] == max(shares.values()) > 0.5]
    return best[0] if len(best) == 1 else None


def _ask_about(merger: Merger, entry: Entry, objection: Statement) -> None:
    asks = ASKS_TO_REOPEN if objection.action is Action.REOPENED else ASKS_TO_DROP
    fields = {"about": entry.handle, "kind": asks, "source": objection.fields["source"]}
    merger.merge(replace(objection, kind=Kind.NEEDS_CONFIRMATION, fields=fields, action=Action.NONE))


def _task_meant_by(merger: Merger, guess: Statement) -> Entry | None:
    """A task from before that any of the guess's wordings surely names."""
    if guess.kind not in TASKS:
        return None
    for text in (guess.text, *guess.aliases):
        task = merger.tasks.surely_meant_by(replace(guess, text=text))
        if task and (task.line or not task.is_guess):
            return task
    return None


def _finish(draft: Draft, merger: Merger, task: Entry, guess: Statement) -> None:
    """Only once, so that a replay cannot overrule an owner who has reopened the task."""
    if guess.kind is not Kind.DONE or not guess.source or merger.holdings.was_merged(guess):
        draft.skip_statement(guess, tr("already recorded"), task)
        return
    merger.holdings.remember(guess)
    date = str(guess.date or draft.today)
    source = task.source or Source(Guessed.FINISHED, guess.source.origin)
    new = moved(task, Kind.DONE, date)
    new.fields = {**guess.fields, **new.fields, "source": str(source)}
    lifecycle.revise(draft, task, new, lifecycle.remarks(task, [guess.text], date))


def _doubts_waiting(draft: Draft) -> int:
    return sum(entry.kind is Kind.NEEDS_CONFIRMATION for entry in draft.progress.entries)
