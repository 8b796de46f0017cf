"""How entries refer to each other.

Some links stand in the words of a Note. Those words are part of the file format, under [file.notes] in the language
files, and are read here alone.
"""

import re
from collections.abc import Container, Iterable, Iterator
from functools import cache

from recorder.document.archive import Archive
from recorder.document.entry import Entry, quoted
from recorder.document.fields import handles_in, refs_in, write_fields
from recorder.document.progress import Progress
from recorder.language import LANGUAGES, table
from recorder.model import OPEN, PROTECTED, Kind

# The Kind field of the note that asks whether two tasks are one.
CLOSE_CALL = "Merge"
# Those of notes that ask whether the entry that they are About should go, be finished, or be open again.
ASKS_TO_FINISH = "Finish"
ASKS_TO_DROP = "Drop"
ASKS_TO_REOPEN = "Reopen"


def note_text(language: str, name: str, **values: object) -> str:
    return str(table(language, "file")["notes"][name]).format(**values)


@cache
def _readers(name: str) -> list[re.Pattern[str]]:
    forms = (re.escape(table(language, "file")["notes"][name]) for language in LANGUAGES)
    return [re.compile(re.sub(r"\\\{(\w+)\\\}", r"(?P<\1>.+?)", form)) for form in forms]


def _read_notes(name: str, entries: Iterable[Entry]) -> Iterator[dict[str, str]]:
    openings = opening_of(name)
    for note in (entry for entry in entries if entry.kind is Kind.NOTE and entry.text.startswith(openings)):
        yield from (match.groupdict() for reader in _readers(name) if (match := reader.fullmatch(note.text)))


@cache
def opening_of(name: str) -> tuple[str, ...]:
    """The words that such a note starts with, in each language."""
    return tuple(table(language, "file")["notes"][name].partition("{")[0] for language in LANGUAGES)


def close_call_refs(note: str) -> list[str]:
    return re.findall(r"#([\w-]+)", note, re.ASCII)[:2]


def renumbering_note(language: str, old: Entry, new: Entry) -> Entry:
    return Entry(Kind.NOTE, note_text(language, "renumbered", old=old.label, new=new.label, text=quoted(old.text)))


def renumberings(progress: Progress, archive: Archive) -> list[tuple[str, str, str]]:
    """The old ID, the new ID and the quoted title of each task that was renumbered."""
    archived = [note for mark in opening_of("renumbered") if mark in archive.old for note in archive.containing(mark)]
    notes = _read_notes("renumbered", [*archived, *progress.entries])
    return [(note["old"], note["new"], note["text"]) for note in notes]


def is_bookkeeping(text: str) -> bool:
    """Whether these are the words of a Note that only says how other entries are linked."""
    names = (
        name
        for name in ("overturned", "withdrawn", "renumbered", "archived_twice")
        if text.startswith(opening_of(name))
    )
    return any(reader.fullmatch(text) for name in names for reader in _readers(name))


def superseded(progress: Progress, archive: Archive) -> dict[Entry, Entry]:
    """Each rule or decision that has given way, with the entry that says so: its successor, or a Note."""
    live = progress.entries
    marks = (*opening_of("overturned"), *opening_of("withdrawn"), *_links_to_a_decision())
    archived = [note for mark in marks if mark in archive.old for note in archive.containing(mark)]
    withdrawn = {(note.ref, note.verbatim) for note in archived if note.retired}
    notes = [note for note in archived if (note.ref, note.verbatim) not in withdrawn]
    protected = [entry for entry in live if entry.kind in PROTECTED]
    found: dict[Entry, Entry] = {}
    for entry in (entry for entry in (*notes, *live) if entry.kind in (*PROTECTED, Kind.NOTE)):
        if refs := refs_in(entry.fields.get("replaces", "")):
            ends_rules = entry.kind is Kind.PINNED or (entry.kind is Kind.NOTE and is_bookkeeping(entry.text))
            named = (old for old in protected if old.ref in refs)
            found |= {old: entry for old in named if ends_rules or old.kind is Kind.DECISION}
            continue
        # 0.1.0 named the old decision only by its words, which a later decision may repeat.
        for link in _read_notes("overturned", [entry]):
            same = (
                decision
                for decision in protected
                if quoted(decision.text) == link["old"] and "replaces" not in decision.fields
            )
            found |= {old: entry for old in same if old.kind is Kind.DECISION}
    return found


@cache
def _links_to_a_decision() -> tuple[str, ...]:
    return tuple(write_fields({"replaces": "d-"}, language).strip(" ()（）") for language in LANGUAGES)


def heir_named_by(note: Entry, progress: Progress) -> Entry | None:
    """The new rule or decision that an "Overturned" or "Withdrawn" Note quotes."""
    for link in (*_read_notes("overturned", [note]), *_read_notes("withdrawn", [note])):
        protected = (entry for entry in reversed(progress.entries) if entry.kind in PROTECTED)
        return next((entry for entry in protected if link["new"] in (entry.text, quoted(entry.text))), None)
    return None


def marks_a_conflict(entry: Entry) -> bool:
    return entry.text.startswith((*opening_of("conflict"), *opening_of("disagree")))


def sides_of_disagreement(text: str) -> list[str]:
    """The REFs of the two entries that a merge's question is about, if these are its words."""
    matches = (reader.fullmatch(text) for reader in _readers("disagree"))
    return next(([match["old"], match["new"]] for match in matches if match), [])


def subjects_of(doubt: Entry, entries: Iterable[Entry]) -> list[str]:
    """The REFs of the entries that a doubt or a conflict is about. A conflict quotes a rule among `entries`."""
    if doubt.kind is Kind.NEEDS_CONFIRMATION and doubt.fields.get("kind") == CLOSE_CALL:
        return close_call_refs(doubt.text)
    if doubt.kind is Kind.NEEDS_CONFIRMATION and "about" in doubt.fields:
        return refs_in(doubt.fields["about"])
    if not marks_a_conflict(doubt):
        return []
    if sides := sides_of_disagreement(doubt.text):
        return sides
    quotes = [link["old"] for link in _read_notes("conflict", [doubt])]
    return [entry.ref for entry in entries if entry.kind is Kind.PINNED and quoted(entry.text) in quotes]


def waits_for(task: Entry, open_refs: Container[str]) -> list[str]:
    """The unfinished tasks that come first, and the reason for any other wait."""
    before = [handle for handle in handles_in(task.fields.get("after", "")) if handle.lstrip("#") in open_refs]
    return [*before, *filter(None, [task.fields.get("waiting")])] if task.kind in OPEN else []
