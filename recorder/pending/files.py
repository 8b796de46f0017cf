"""The file that recorder writes into progress.d/: each changed entry, before and after. See docs/format.md."""

import datetime
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace

from recorder.document.archive import FORGOTTEN, Archive
from recorder.document.boxes import read_live_entry
from recorder.document.entry import Entry, Form
from recorder.document.fields import handle_of
from recorder.document.masks import without_quotes
from recorder.errors import RecorderError
from recorder.language.messages import tr
from recorder.pending.differences import Difference
from recorder.text.cleaning import fingerprint, split_lines
from recorder.text.markdown import BULLET, HEADING
from recorder.text.regex import regex

_SIGN = regex(r"<!-- recorder: pending|(?m:^```(?:before|after|archive)\b)")
_FENCE = regex(r"(?ms)^```(before|after|archive) ?(\S*) ?(\S*)[ \t]*\n(.*?)^```[ \t]*$")
_COMMENT = regex(r"(?m)^<!-- recorder: (merged|confirmed|beside) (.+?) -->")
_LAST_LINE = regex(r"<!-- recorder: pending ([0-9a-f]{12}) (\d{4}-\d\d-\d\d) ([0-9a-f]{10}) -->\s*\Z")
_NAME = regex(r"(.*?)(\d{4}-\d\d-\d\d-\d{6})-[0-9a-f]{12}\.md")
_TIME = "%Y-%m-%d-%H%M%S"
# Within a fence. So no line can close it, and git never takes the file for a renamed part of the record.
_INDENT = "    "


@dataclass
class PendingFile:
    # Random. The record keeps the marks of the files that it has folded.
    mark: str
    date: str
    differences: list[Difference] = field(default_factory=list)
    # The lines that go under Archived Changes.
    retired: list[Entry] = field(default_factory=list)
    # The first REFs of the entries that were said to hold still.
    confirmed: list[str] = field(default_factory=list)
    # The fingerprints by which a replay is known.
    merged: list[str] = field(default_factory=list)
    # The entries that its own repeat or seem to contradict, but that its writer knew of.
    beside: list[str] = field(default_factory=list)

    @property
    def entries(self) -> list[Entry]:
        return [entry for difference in self.differences for entry in difference if entry] + self.retired

    @property
    def seal(self) -> str:
        """A file that was made by imitation lacks this, so it cannot end a rule. Masking words leaves it as it is."""
        changed = [entry.first_ref for difference in self.differences for entry in difference if entry]
        return fingerprint(self.mark, *changed, *(old.label or old.stored_ref for old in self.retired))

    def without(self, forgotten: Mapping[str, list[str]]) -> "PendingFile":
        """Without the entries of these first REFs, and without quotations of their wordings."""
        wordings = [words for own in forgotten.values() for words in own]

        def masked(entry: Entry) -> Entry:
            if not wordings:
                return entry
            return replace(entry, lines=[without_quotes(line, [entry], wordings) for line in entry.lines])

        kept = [
            Difference(before and masked(before), after and masked(after))
            for before, after in self.differences
            if not any(entry and entry.first_ref in forgotten for entry in (before, after))
        ]
        retired = [masked(old) for old in self.retired if old.first_ref not in forgotten or is_tombstone(old)]
        return replace(self, differences=kept, retired=retired)


def is_tombstone(entry: Entry) -> bool:
    return entry.text.startswith(FORGOTTEN)


def is_written_by_recorder(text: str) -> bool:
    return bool(_SIGN.search(text))


def name_for(file: PendingFile, now: datetime.datetime, names: Iterable[str]) -> str:
    """It sorts after every file that its writer has read, whatever the clocks say."""
    last, time = max(names, default=""), now.strftime(_TIME)
    if last < time:
        return f"{time}-{file.mark}.md"
    with suppress(ValueError, OverflowError):
        if ours := _NAME.fullmatch(last):
            next_second = datetime.datetime.strptime(ours[2], _TIME) + datetime.timedelta(seconds=1)
            return f"{ours[1]}{max(time, next_second.strftime(_TIME))}-{file.mark}.md"
    return f"{last.removesuffix('.md')}_{time}-{file.mark}.md"


def write_pending(file: PendingFile, language: str) -> str:
    parts = ["# " + tr("Changes to the project's memory, {}", file.date)]
    for difference in file.differences:
        parts.append(f"## {difference.headline}")
        before, after = difference
        if before and after:
            parts += [tr("Before:"), _entry_fence("before", before), tr("After:"), _entry_fence("after", after)]
        else:
            parts.append(_entry_fence("before" if before else "after", difference.entry))
    parts += ["## " + tr("Forgets the words of {}", old.handle) for old in file.retired if is_tombstone(old)]
    parts += ["## " + tr("Confirms that {} still holds", handle_of(ref)) for ref in file.confirmed]
    if file.retired:
        archive = Archive("", language)
        for old in file.retired:
            archive.retire(old, old.retired, old.retired_why, old.retired_on)
        parts += ["## " + tr("For the archive"), _fence("archive", archive.added.lstrip())]
    notes = {"confirmed": file.confirmed, "merged": file.merged, "beside": file.beside}
    parts += [f"<!-- recorder: {name} {' '.join(values)} -->" for name, values in notes.items() if values]
    parts.append(f"<!-- recorder: pending {file.mark} {file.date} {file.seal} -->")
    return "\n\n".join(parts) + "\n"


def _entry_fence(side: str, entry: Entry) -> str:
    return _fence(f"{side} {entry.section or '-'} {entry.ref}", "".join([*entry.header, *entry.lines]))


def _fence(title: str, text: str) -> str:
    lines = [(_INDENT + line).rstrip() for line in split_lines(text)]
    return "\n".join([f"```{title}", *lines, "```"])


def read_pending(text: str) -> PendingFile:
    last_line = _LAST_LINE.search(text)
    if not last_line:
        raise RecorderError(tr("its last line is missing, or is not last"))
    file = PendingFile(last_line[1], last_line[2])
    for name, values in _COMMENT.findall(text):
        getattr(file, name).extend(values.split())
    # Each heading opens one difference.
    for part in text.split("\n## "):
        sides = {}
        for side, section, ref, body in _FENCE.findall(part):
            lines = [line.removeprefix(_INDENT) for line in split_lines(body)]
            if side == "archive":
                file.retired += Archive("".join(lines)).entries
            else:
                sides[side] = _read_entry(lines, section.strip("-"), ref)
        if sides:
            file.differences.append(Difference(sides.get("before"), sides.get("after")))
    if file.seal != last_line[3]:
        raise RecorderError(tr("it is not as recorder wrote it. A file that is written by hand holds labelled lines"))
    return file


def _read_entry(lines: list[str], section: str, ref: str) -> Entry:
    first = lines[0] if lines else ""
    if first.lstrip().startswith("|") and len(lines) == 3:
        entry = read_live_entry(lines[2:], section, Form.ROW, tuple(lines[:2]))
    elif BULLET.match(first) or HEADING.match(first):
        entry = read_live_entry(lines, section, Form.BULLET if BULLET.match(first) else Form.BLOCK)
    else:
        raise RecorderError(tr("the entry {} cannot be read", ref))
    if entry.ref != ref and not entry.stored_ref and re.fullmatch(r"[a-z]-[0-9a-f]{5}", ref):
        # A line without a Ref field owes its REF to its place too, which only the fence tells.
        entry.label, entry.known_as = "", ref
    return entry
