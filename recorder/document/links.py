"""How entries refer to each other.

Some links stand in the words of a Note. Those words are part of the file format, under [file.notes] in the language
files, and are read here alone.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from recorder.document.entry import Entry, quoted
from recorder.language import LANGUAGES, data
from recorder.model import Kind

# The Kind field of the note that asks whether two tasks are one.
CLOSE_CALL = "Merge"


def note_text(language: str, name: str, **values: object) -> str:
    return str(data(language)["file"]["notes"][name]).format(**values)


@cache
def _readers(name: str) -> list[re.Pattern[str]]:
    forms = (re.escape(data(language)["file"]["notes"][name]) for language in LANGUAGES)
    return [re.compile(re.sub(r"\\\{(\w+)\\\}", r"(?P<\1>.+?)", form)) for form in forms]


def _read_notes(name: str, entries: Iterable[Entry]) -> Iterator[dict[str, str]]:
    openings = tuple(opening_of(name))
    for note in (entry for entry in entries if entry.kind is Kind.NOTE and entry.text.startswith(openings)):
        yield from (match.groupdict() for reader in _readers(name) if (match := reader.fullmatch(note.text)))


def opening_of(name: str) -> list[str]:
    """The words that such a note starts with, in each language."""
    return [data(language)["file"]["notes"][name].partition("{")[0] for language in LANGUAGES]


def close_call_refs(doubt: Entry) -> list[str]:
    return re.findall(r"#([\w-]+)", doubt.text, re.ASCII)[:2]


def renumbering_note(language: str, old: Entry, new: Entry) -> Entry:
    return Entry(Kind.NOTE, note_text(language, "renumbered", old=old.label, new=new.label, text=quoted(old.text)))


def renumberings(entries: Iterable[Entry]) -> list[tuple[str, str, str]]:
    """The old ID, the new ID and the quoted title of each task that was renumbered."""
    return [(note["old"], note["new"], note["text"]) for note in _read_notes("renumbered", entries)]


def overturned(live: list[Entry], archived: Iterable[Entry]) -> set[Entry]:
    """The decisions that a Note says have given way, unless that Note was dropped."""
    notes = [*live, *archived]
    withdrawn = {note.text for note in notes if note.retired == "dropped"}
    quotes = {link["old"] for link in _read_notes("overturned", (one for one in notes if one.text not in withdrawn))}
    return {entry for entry in live if entry.kind is Kind.DECISION and quoted(entry.text) in quotes}
