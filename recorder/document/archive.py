"""The archive: searched as text, so that its size costs little, and changed only by appending."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

from recorder.document.entry import SECTION_OF, Entry, Fate, Form
from recorder.document.entry_reader import read_entry
from recorder.document.fields import split_fields, write_fields
from recorder.document.headings import section_named
from recorder.document.names import iso_date, kind_named
from recorder.document.outline import read_sections
from recorder.document.progress import BOM, STAMP
from recorder.kinds import KIND_NAMES
from recorder.language import table, worded, wording
from recorder.text.cleaning import fingerprint, newline_of, split_lines
from recorder.text.markdown import escape, unwrapped
from recorder.text.regex import regex

# An ID among the marks, date and tags that open a line. A bare "#7" counts only on a line that is not indented.
_ID = worded(
    r"\n(?:- \d{4}-\d\d-\d\d: \[#(?=\d)"
    r"|(?:[-*+|#\d \t.):/：]|«date_unit»){1,40}+(?<!#)"
    r"(?:\[[^\]\n]{1,24}\][ :*]{0,4}){0,4}?(?:\[#|\[?#?(?:T|TODO|TASK|ID)-?)"
    r"|(?![ \t])(?:[-*+|\d \t.):/：]|«date_unit»){1,40}+"
    r"(?:\[[^\]\n#]{1,24}\][ :*]{0,4}){0,4}#|#{3,6} #)(\d{1,9})"
)
_HEADING = regex(r"\n## [^\r\n]*")
_BLOCK = regex(r"\n(#{3,6}) ")
_RETIRED = regex(r"\s*- (Dropped|Edited|Confirmed|Merged|Reopened)(?: on (\d{4}-\d\d-\d\d))? ?[(（]")
_CONFIRMED = regex(r"<!-- recorder: confirmed (\d{4}-\d\d-\d\d) (\S+) -->")
_DATED_LINE = regex(r"\n- (\d{4}-\d\d-\d\d)")
_LOWER = bytes.maketrans(bytes(range(65, 91)), bytes(range(97, 123)))
_PUNCTUATION = bytes(code for code in range(128) if not chr(code).isalnum() and code != 10)
_WITHOUT_TASKS = ("notes", "pinned", "decisions", "risks")
_RECENT_LINES = 1000
_LONGEST_ENTRY = 200
FORGOTTEN = "Forgotten "


def without_stamp(text: str) -> str:
    """The part of an archive that may only grow."""
    match = STAMP.search(text, 0, 2000)
    return text[: match.start("date")] + text[match.end() :] if match else text


def ids_in(text: str) -> set[int]:
    """Every number that may be a task ID, in either file. This may find too many, which only skips some."""
    return {number for _, numbers in _ids_by_section(text) for number in numbers}


def _ids_by_section(text: str) -> Iterator[tuple[str, list[int]]]:
    if "\\]" in text:
        # As mdformat leaves the tags.
        text = text.replace("\\[", "[").replace("\\]", "]")
    for part in ("\n" + text).split("\n## "):
        if (name := section_named(part[:100].partition("\n")[0])) not in _WITHOUT_TASKS:
            yield name, list(map(int, _ID.findall(part)))


class Archive:
    def __init__(self, text: str, language: str = "en", newline: str = "\n") -> None:
        self.old = text
        self.added = ""
        self.highest_added_id = 0
        self._language = language
        self._newline = newline_of(text) if text.strip() else newline

    @property
    def exists(self) -> bool:
        return bool(self.added or (self.old and not self.old.isspace()))

    def text(self, name: str, today: str) -> str:
        if not self.added:
            return self.old
        if not self.old.strip():
            title = f"# Project Archive: {escape(name)}{self._newline}_Last updated: {today}_{self._newline}"
            return self.old + title + self.added
        match = STAMP.search(self.old, 0, 2000)
        old = self.old[: match.start("date")] + today + self.old[match.end("date") :] if match else self.old
        return old + ("" if old.endswith(("\n", "\r")) else self._newline) + self.added

    @cached_property
    def ids(self) -> set[int]:
        return set().union(*(numbers for _, numbers in self._ids))

    @property
    def repeated_ids(self) -> set[int]:
        live = [number for name, numbers in self._ids if name != "changes" for number in numbers]
        return (
            set() if len(live) == len(set(live)) else {number for number, count in Counter(live).items() if count > 1}
        )

    @cached_property
    def _ids(self) -> list[tuple[str, list[int]]]:
        return list(_ids_by_section(self.old))

    @cached_property
    def entries(self) -> list[Entry]:
        return self._with_history(_read(split_lines(self.old.removeprefix(BOM)), 1))

    @property
    def count(self) -> int:
        """How many Notes and Done entries it holds, by their list marks alone."""
        batches = ("\n" + self.old).split("\n## ")
        return sum(
            batch.count("\n- ") for batch in batches if section_named(batch[:100].partition("\n")[0]) != "changes"
        )

    @cached_property
    def recent(self) -> list[Entry]:
        lines = self._lines
        return self.entries if len(lines) <= _RECENT_LINES else self._between(len(lines) - _RECENT_LINES, len(lines))

    def entries_after(self, line_count: int) -> list[Entry]:
        return self._between(line_count, len(self._lines)) if line_count else self.entries

    def containing(self, text: str) -> Iterator[Entry]:
        """Entries whose first line may hold the text, newest first. Case and punctuation do not count."""
        runs = [text] if text.isascii() else re.split(r"[^\w ]", text)
        needle = max((_squeeze(run) for run in runs), key=len)
        if not needle or len(self._lines) <= _RECENT_LINES:
            yield from reversed(self.recent)
            return
        haystack = self._squeezed
        end, index = len(haystack), len(self._lines) - 1
        while (found := haystack.rfind(needle, 0, end)) >= 0:
            index -= haystack.count(b"\n", found, end)
            end = haystack.rfind(b"\n", 0, found) + 1
            yield from self._at(index)

    def copies_of(self, entry: Entry) -> Iterator[Entry]:
        return (copy for copy in self.containing(entry.text) if copy.verbatim == entry.verbatim and not copy.retired)

    def has_had(self, entry: Entry) -> bool:
        """Whether these very lines are here, archived or retired, or were forgotten."""
        return self.forgot(entry.text) or any(copy.verbatim == entry.verbatim for copy in self.containing(entry.text))

    def with_id(self, number: int) -> list[Entry]:
        """The archived tasks that hold this ID. Retired lines are history and do not."""
        found = self.containing(str(number)) if number in self.ids else ()
        return [entry for entry in found if entry.id == number and not entry.retired]

    def append(self, section: str, entries: Iterable[Entry], today: str) -> None:
        header: tuple[str, ...] = ()
        opened = None
        for entry in entries:
            marks = entry.lines[0].split()[0] if entry.form is Form.BLOCK else ""
            if marks != opened:
                self._open(section, today, opened := marks)
            if entry.header != header:
                header = entry.header
                self._write(["", *header])
            self._write(entry.lines)
            self.highest_added_id = max(self.highest_added_id, entry.id or 0)

    def retire(self, entry: Entry, fate: Fate, reason: str, today: str) -> None:
        """Keep the old lines of an entry that a direct command removes or rewords."""
        self.append("changes", [entry], today)
        fields = write_fields({"kind": KIND_NAMES[entry.kind], "reason": reason}, self._language)
        indent = entry.lines[0][: -len(entry.lines[0].lstrip())]
        if entry.form is Form.BULLET:
            indent += "  "
        self._write([f"{indent}- {fate.title()} on {today}{fields}"])

    def forget(self, entry: Entry, wordings: Iterable[str], reason: str, today: str) -> None:
        """Keep only what the checks and a replay need: the ID or REF, and a fingerprint of each wording."""
        marks = " ".join(dict.fromkeys(map(_tombstone, wordings)))
        line = f"- [#{entry.label}] {marks}" if entry.label else f"- {marks}"
        if entry.first_ref != entry.label and (entry.stored_ref or not entry.label):
            line += write_fields({"ref": entry.first_ref}, self._language)
        self.retire(Entry(entry.kind, "", lines=[line]), Fate.DROPPED, reason, today)

    def forgot(self, text: str) -> bool:
        return any(FORGOTTEN in part and _tombstone(text) in part for part in (self.old, self.added))

    def confirm(self, entry: Entry, today: str) -> None:
        """Noting it here leaves the entry's own bytes alone, and reaches every clone."""
        self.append_comment("confirmed", [today, entry.first_ref])

    def confirmations(self) -> dict[str, str]:
        """The day on which each entry was last confirmed, by its first REF."""
        found = _CONFIRMED.findall(self.old) + _CONFIRMED.findall(self.added)
        return {ref: day for day, ref in sorted(found)}

    def latest_dates(self) -> list[str]:
        """The dates of the entries near its end."""
        return _DATED_LINE.findall(self.old[-50_000:])

    def append_comment(self, name: str, values: list[str]) -> None:
        self._write([f"<!-- recorder: {name} {' '.join(values)} -->"])

    def _write(self, lines: Iterable[str]) -> None:
        self.added += "".join(line if line.endswith(("\n", "\r")) else line + self._newline for line in lines)

    def _open(self, section: str, today: str, marks: str) -> None:
        """Start a batch, unless the last one is of the same kind and day, and has no block to swallow the entry."""
        text = self.added if "## " in self.added else self.old
        last = _HEADING.match(text, max(text.rfind("\n## "), 0))
        stamp = STAMP.search(self.old, 0, 2000)
        first_day = not self.old.strip() or (stamp and stamp["date"] == today and last and not iso_date(last[0]))
        ours = last and last[0].startswith("\n## Archived") and section_named(last[0][4:]) == section
        block = _BLOCK.search(text, last.end()) if last else None
        if last and ours and (first_day or iso_date(last[0]) == today) and (not block or block[1] == marks):
            return
        heading = table(self._language, "file")["archive_headings"][section]
        self._write(["", f"## {heading}" + (f" — {today}" if self.old.strip() else "")])

    @cached_property
    def _lines(self) -> list[str]:
        return self.old.split("\n")

    @cached_property
    def _squeezed(self) -> bytes:
        return _squeeze(self.old)

    @cached_property
    def _heading_lines(self) -> list[int]:
        indexes, index, position = [], 0, 0
        for match in _HEADING.finditer(self.old):
            index += self.old.count("\n", position, match.start() + 1)
            position = match.start() + 1
            indexes.append(index)
        return indexes

    def _at(self, index: int) -> list[Entry]:
        """The entry that starts on one line, read with just enough of its surroundings."""
        lines = self._lines
        start, end = index, index + 1
        while start and lines[start].lstrip().startswith("|") and lines[start - 1].lstrip().startswith("|"):
            start -= 1
        while end < min(len(lines), index + _LONGEST_ENTRY) and not (lines[end][:2] == lines[index][:2] != "  "):
            end += 1
        if lines[index].lstrip().startswith("|"):
            end += 1
        return [entry for entry in self._between(start, end) if entry.line == index + 1]

    def _between(self, start: int, end: int) -> list[Entry]:
        above = bisect_right(self._heading_lines, start - 1)
        heading = self._lines[self._heading_lines[above - 1]] if above else ""
        return self._with_history(self._read_lines(heading, start, end))

    def _read_lines(self, heading: str, start: int, end: int) -> list[Entry]:
        return _read([line + "\n" for line in (heading, *self._lines[start:end])], start)

    def _with_history(self, entries: list[Entry]) -> list[Entry]:
        """The archive only grows, so an archived entry that was retired later is still there, but as history."""
        if not self._changed_lines:
            return entries
        return [entry if entry.retired else self._as_it_ended(entry) for entry in entries]

    def _as_it_ended(self, entry: Entry) -> Entry:
        for start, end in self._changed_lines.get(entry.lines[0].partition("\n")[0].rstrip(), ()):
            for change in self._read_lines(self._lines[start], start + 1, end):
                # A merge may put a reopening before the line that it concerns.
                is_later = change.line > entry.line or change.retired is Fate.REOPENED
                if is_later and change.verbatim == entry.verbatim:
                    return replace(entry, retired=change.retired, retired_why=change.retired_why)
        return entry

    @cached_property
    def _changed_lines(self) -> dict[str, set[tuple[int, int]]]:
        """Each line under Archived Changes, with the bounds of the batches that hold it."""
        found: dict[str, set[tuple[int, int]]] = {}
        for start, end in pairwise([*self._heading_lines, len(self._lines)]):
            if section_named(self._lines[start][3:]) == "changes":
                for line in self._lines[start + 1 : end]:
                    found.setdefault(line.rstrip(), set()).add((start, end))
        return found


def _tombstone(text: str) -> str:
    return FORGOTTEN + fingerprint(wording(text))


def _squeeze(text: str) -> bytes:
    return text.encode().translate(_LOWER, _PUNCTUATION)


def _read(lines: list[str], first_line: int) -> list[Entry]:
    entries: list[Entry] = []
    for section in read_sections(lines, everything=True, first_line=first_line):
        day = iso_date(str(section.blocks[0])) if section.name == "changes" else ""
        for entry in section.entries:
            if section.name != "changes":
                entries.append(entry)
            elif _RETIRED.match(entry.lines[0]) and entries and entries[-1].form is Form.ROW:
                entries[-1] = _retired(replace(entries[-1], lines=entries[-1].lines + entry.lines), day)
            else:
                entries.append(_retired(entry, day))
    return entries


def _retired(entry: Entry, day: str) -> Entry:
    """An old line under Archived Changes, read as what it was. The line below it says what happened."""
    match = _RETIRED.match(entry.lines[-1]) if len(entry.lines) > 1 else None
    if not match:
        return replace(entry, retired=Fate.EDITED)
    fields = split_fields(unwrapped(entry.lines[-1]))[1]
    kind = kind_named(fields.get("kind", "")) or entry.kind
    old = read_entry(entry.lines[:-1], SECTION_OF[kind], entry.form, entry.header)
    return replace(
        old,
        kind=kind,
        line=entry.line,
        retired=Fate(match[1].lower()),
        retired_on=match[2] or day,
        retired_why=fields.get("reason", ""),
    )
