"""Prose that speaks against an entry. A guess gives way; about an exact entry, the owner is asked."""

from recorder.document import lifecycle
from recorder.document.draft import Draft
from recorder.document.entry import Entry, fingerprint, quoted
from recorder.document.fields import GUESSED_END, read_source
from recorder.document.links import ASKS_TO_DROP, ASKS_TO_REOPEN, superseded
from recorder.language import wording
from recorder.language.terms import terms_of
from recorder.merger.index import Index
from recorder.merger.replay import Holdings
from recorder.model import OPEN, PROTECTED, Kind, Statement

_KINDS = {"cancelled": OPEN, "lifted": PROTECTED, "reopened": (Kind.DONE,)}
_ENOUGH = 0.5


def withdraw(draft: Draft, guess: Entry, words: str, exchange: int) -> None:
    why = draft.note_text("taken_back", at=exchange)
    if guess.kind not in PROTECTED:
        lifecycle.drop(draft, guess, f"{why}: {quoted(words)}" if words else why)
        return
    text = draft.note_text("withdrawn", old=quoted(guess.text), new=quoted(words) or why)
    note = draft.add(Entry(Kind.NOTE, text, fields={"replaces": guess.ref}))
    draft.report("superseded", guess, f"→ {note.handle}")


def object_to(draft: Draft, holdings: Holdings, objection: Statement, entry: Entry | None = None) -> None:
    mark = fingerprint(objection.fields["source"], wording(objection.text))
    if holdings.knows(mark) or not (entry := entry or _meant(draft, objection)):
        return
    holdings.learn(mark)
    how = read_source(entry.fields)[0]
    reopens = objection.action == "reopened"
    if entry.is_guess and reopens:
        task = lifecycle.reopen(draft, entry, quoted(objection.text), draft.today)
        if how != GUESSED_END:
            draft.progress.update(task, lifecycle.with_fields(task, {"source": objection.fields["source"]}))
    elif entry.is_guess and how != GUESSED_END:
        withdraw(draft, entry, objection.text, read_source(objection.fields)[2])
    else:
        fields = {"about": entry.handle, "kind": ASKS_TO_REOPEN if reopens else ASKS_TO_DROP}
        source = objection.fields["source"].rpartition("/")[0]
        draft.add(Entry(Kind.NEEDS_CONFIRMATION, objection.text, fields=fields | {"source": source}), action="flagged")


def _meant(draft: Draft, objection: Statement) -> Entry | None:
    """An entry from before the conversation, by its ID, or the one whose words the sentence repeats best."""
    gone, origin = superseded(draft.progress, draft.archive), read_source(objection.fields)[1]
    entries = [one for one in draft.progress.entries if one.kind in _KINDS[objection.action] and one not in gone]
    if objection.task is not None:
        return next((one for one in entries if one.id == objection.task), None)
    said = terms_of(objection.text)
    near = Index(one for one in entries if read_source(one.fields)[1] != origin).near(objection.text)
    shares = {one: terms_of(one.text).overlap(said) for one in near}
    best = [one for one, share in shares.items() if share == max(shares.values()) and share > _ENOUGH]
    return best[0] if len(best) == 1 else None
