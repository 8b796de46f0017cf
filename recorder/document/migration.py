"""Formats 1 to 3, which only this module knows. They gave an entry's state and links in the words of Notes.

Readers migrate in memory, and the first write stores the result. Lines are only added, so every REF stays. An entry
with a Ref field is of format 4 and is left alone: a branch of an earlier release can be merged in at any time.
"""

import re
from dataclasses import replace
from functools import cache

from recorder.document.archive import Archive
from recorder.document.boxes import read_live_entry
from recorder.document.entry import Entry, Form, quoted
from recorder.document.entry_reader import named_values, read_entry
from recorder.document.fields import refs_in, write_fields
from recorder.document.line import read_line
from recorder.document.names import column_named
from recorder.document.progress import Progress
from recorder.kinds import CLOSE_CALL, CONFLICT, HISTORY, PROTECTED, Kind
from recorder.language import LANGUAGES, table, wording
from recorder.text.markdown import BULLET, unwrapped

_HISTORY_NOTES = ("overturned", "withdrawn", "renumbered", "archived_twice")


def migrate(progress: Progress, archive: Archive) -> bool:
    """Returns whether the text has changed."""
    old_entries = [entry for entry in progress.entries if not entry.stored_ref and not entry.label]
    protected = [entry for entry in progress.entries if entry.kind in PROTECTED]
    for entry in old_entries:
        add_links(entry, protected)
    endings: dict[Entry, Entry] = {}
    for entry in (*old_notes_in(archive), *old_entries):
        endings |= dict.fromkeys(_ended_by(entry, protected), entry)
    # Once a state is written down, that line alone decides.
    endings = {old: entry for old, entry in endings.items() if not old.state_lines}
    named = []
    for old, entry in endings.items():
        successor, reason = _successor_and_reason(entry, protected)
        progress.add_state_line(old, "Ended", entry.date, successor.ref, reason)
        named += [old, successor]
    # This comment named the live entries of which the archive has a line just like them.
    twins = progress.comment("twins")
    if twins:
        named += [entry for entry in old_entries if entry.ref[2:] in twins]
    for entry in named:
        if entry in progress:
            progress.show_ref(entry)
    progress.set_comment("twins", [])
    return bool(endings or twins)


def old_notes_in(archive: Archive) -> list[Entry]:
    """Those that link entries and were not taken back, with their links as fields."""
    marks = [opening for name in _HISTORY_NOTES for opening in _openings(name)]
    marks += [write_fields({"replaces": "d-"}, language).strip(" ()（）") for language in LANGUAGES]
    found = [note for mark in marks if mark in archive.old for note in archive.containing(mark)]
    taken_back = {note.verbatim for note in found if note.retired}
    notes = {note.line: note for note in found if not note.stored_ref and note.verbatim not in taken_back}
    return [add_links(note, []) for _, note in sorted(notes.items())]


def add_links(note: Entry, protected: list[Entry]) -> Entry:
    """Give an old Note or doubt the fields that its words stand for. Its line stays as it is."""
    if note.stored_ref or note.kind not in (Kind.NOTE, Kind.NEEDS_CONFIRMATION):
        return note
    if note.fields.get("kind") == CLOSE_CALL:
        note.fields.setdefault("about", ", ".join(re.findall(r"#[\w-]+", note.text, re.ASCII)[:2]).replace("#t-", "t-"))
    elif sides := _blanks_in(note, "disagree"):
        note.fields["about"] = f"{sides['old']}, {sides['new']}"
    elif conflict := _blanks_in(note, "conflict"):
        rules = [rule.ref for rule in protected if rule.kind is Kind.PINNED and quoted(rule.text) == conflict["old"]]
        note.fields |= {"kind": CONFLICT, "about": ", ".join(rules)}
    elif move := _blanks_in(note, "renumbered"):
        note.fields |= {"kind": HISTORY, "about": f"#{move['new']}", "was": f"#{move['old']} {move['text']}"}
    elif twice := _blanks_in(note, "archived_twice"):
        note.fields |= {"kind": HISTORY, "about": f"#{twice['id']}"}
    elif _blanks_in(note, "overturned") or _blanks_in(note, "withdrawn"):
        note.fields["kind"] = HISTORY
    return note


def _ended_by(entry: Entry, protected: list[Entry]) -> list[Entry]:
    if entry.kind not in (*PROTECTED, Kind.NOTE):
        return []
    ended = []
    for ref in refs_in(entry.fields.get("replaces", "")):
        named = [old for old in protected if old.ref == ref] or [old for old in protected if ref in former_refs(old)]
        # Of two lines that share a REF, one that came later was not meant.
        ended += [old for old in named if old.date <= entry.date] or named
    if "replaces" not in entry.fields and (link := _blanks_in(entry, "overturned")):
        # Format 1 named the old decision only by its words, which a later decision may repeat.
        ended = [old for old in protected if quoted(old.text) == link["old"] and "replaces" not in old.fields]
    ends_rules = entry.kind is Kind.PINNED or (entry.is_history and "replaces" in entry.fields)
    return [old for old in ended if old is not entry and (ends_rules or old.kind is Kind.DECISION)]


def _successor_and_reason(entry: Entry, protected: list[Entry]) -> tuple[Entry, str]:
    """Where nothing took its place, the Note that ended it stands in."""
    if entry.kind in PROTECTED:
        return entry, ""
    link = _blanks_in(entry, "overturned") or _blanks_in(entry, "withdrawn")
    words = link.get("new", entry.text)
    for heir in reversed(protected):
        if words in (heir.text, quoted(heir.text)):
            return heir, ""
    return entry, quoted(words)


def _blanks_in(note: Entry, name: str) -> dict[str, str]:
    """Empty unless the note has the words of that template."""
    if note.text.startswith(_openings(name)):
        for template in _templates(name):
            if match := re.fullmatch(re.sub(r"\\\{(\w+)\\\}", r"(?P<\1>.+?)", re.escape(template)), note.text):
                return match.groupdict()
    return {}


def _templates(name: str) -> list[str]:
    return [table(language, "file")["notes"][name] for language in LANGUAGES]


@cache
def _openings(name: str) -> tuple[str, ...]:
    return tuple(template.partition("{")[0] for template in _templates(name))


def former_refs(entry: Entry) -> set[str]:
    """Other REFs that a line without a Ref field has had. They still find it."""
    if entry.stored_ref:
        return set()
    if entry.form is Form.BULLET and "\n" in entry.lines[0].rstrip():
        # A formatter may have wrapped it since.
        return {read_entry([unwrapped(entry.lines[0])], entry.section).ref}
    if entry.form is Form.BLOCK:
        # Each of its bullets was an entry.
        bullets = (line for line in entry.lines[1:] if BULLET.match(line))
        return {read_live_entry([line], entry.section, Form.BULLET).ref for line in bullets}
    if entry.form is Form.BULLET:
        # A no-break space hid the fields after it, and so the date.
        is_affected = "\xa0" in entry.lines[0] and not entry.label
        return {replace(entry, date="", named_by=wording(entry.text)).ref} if is_affected else set()
    # The first column without a known head, such as "#", was taken for the title. And that column gave no ID.
    values = named_values(entry)
    titles = [value for _, role, value in values if role == "text"]
    titles += [value for name, _, value in values if not column_named(name)][:1]
    refs = set()
    for title in titles:
        former = Entry(entry.kind, "", date=entry.date, section=entry.section)
        read_line(former, title)
        refs.add(former.ref)
    return refs
