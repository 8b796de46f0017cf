"""An entry: its lines as they stand in the file, and what they mean."""

import re
import zlib
from collections import Counter
from dataclasses import dataclass, field, replace
from enum import Enum, StrEnum
from functools import lru_cache

from recorder.checks.forbid import NEED_A_SCOPE, NOTHING, forbidden_in
from recorder.document.fields import is_pending_handle
from recorder.document.state_lines import FORBID_LINE, IN_A_ROW, REF_LINE, STATE_LINE, Ending, ending_in, successor_in
from recorder.kinds import ASKS_TO_DROP, HISTORY, KIND_NAMES, PROTECTED, TASKS, Kind
from recorder.language import fold, meanings, worded, wording
from recorder.model import Source, Statement, source_in
from recorder.text.cleaning import shorten
from recorder.text.markdown import BULLET, CHECKBOX, as_said, indent_of, unescape, unwrapped
from recorder.text.regex import regex
from recorder.text.sub_lines import undated

SECTIONS = ("pinned", "decisions", "todo", "doing", "done", "risks", "notes", "index")
TASK_SECTIONS = ("todo", "doing", "done")
ARCHIVED_SECTIONS = ("notes", "done")
SECTION_OF = {
    Kind.PINNED: "pinned",
    Kind.DECISION: "decisions",
    Kind.TODO: "todo",
    Kind.DOING: "doing",
    Kind.DONE: "done",
    Kind.RISK: "risks",
    Kind.ASSUMPTION: "risks",
    Kind.NEEDS_CONFIRMATION: "notes",
    Kind.NOTE: "notes",
}
DEFAULT_PRIORITY = "P1"

_NUMBERED = regex(r"(?:T|TODO|TASK|ID)?[-_]?(\d{1,9})[a-z]?", re.IGNORECASE)
_REOPENING = worded(r"(\d{4}-\d\d-\d\d): «reopened»")
_SUB_BULLET = regex(r"^\s*(?:[-*+]\s+)?")


class Form(Enum):
    BULLET = "bullet"
    ROW = "row"
    BLOCK = "block"


class Fate(StrEnum):
    """Why an old line stands under Archived Changes."""

    NONE = ""
    DROPPED = "dropped"
    EDITED = "edited"
    CONFIRMED = "confirmed"
    MERGED = "merged"
    REOPENED = "reopened"


@dataclass(eq=False)
class Entry:
    kind: Kind
    text: str
    # The task's ID as written, without "#": "7", "T004", "20b", "t-c41f9a2".
    label: str = ""
    date: str = ""
    priority: str = ""
    fields: dict[str, str] = field(default_factory=dict)
    # A wrapped line is one member, with its line breaks.
    lines: list[str] = field(default_factory=list)
    line: int = 0
    # Where it stands. A ticked task may have been left in "todo".
    section: str = ""
    form: Form = Form.BULLET
    # The header and rule of the table that holds a row.
    header: tuple[str, ...] = ()
    # A comment that its owner put at the end of the first line.
    comment: str = ""
    # Whether it stands under one of its owner's own headings.
    is_loose: bool = False
    # Whether it stands under a day's heading.
    is_in_diary: bool = False
    # For a checkbox: the headings above it, and how many with the same words come before it.
    under: str = ""
    twin: int = 0
    # The words that its REF is made from, where those are not simply its text. See `fields.words_for_ref`.
    named_by: str = ""
    # Likewise for its date.
    named_on: str | None = None
    # What its Ref field or sub-line says. Without one, its REF is made from its date and words.
    stored_ref: str = ""
    # The REF that it had in the record, for a line without a Ref field that is read in a pending file.
    known_as: str = ""
    # An After field that its own words give, as "Depends on: #1" does.
    implied_after: str = ""
    # For an old line in the archive: what happened to it, when and why.
    retired: Fate = Fate.NONE
    retired_on: str = ""
    retired_why: str = ""

    @property
    def id(self) -> int | None:
        return number_of(self.label)

    @property
    def ref(self) -> str:
        """A handle that stays the same wherever the entry moves."""
        if (number := number_of(self.label)) is not None:
            return self.label if self.label[-1].isalpha() else str(number)
        if self.is_unnumbered:
            return self.label
        if self.stored_ref or self.known_as:
            return self.stored_ref or self.known_as
        # A decision that is taken again on the same day is another entry.
        words = self.named_by or wording(self.text) + self.fields.get("replaces", "")
        name = (self.date if self.named_on is None else self.named_on) + words + "'" * self.twin
        return f"{self.letter}-{zlib.crc32(name.encode()) >> 12:05x}"

    @property
    def first_ref(self) -> str:
        """The REF that it has on every branch. For a task that was pending once, this is not its number."""
        return self.stored_ref if is_pending_handle(self.stored_ref) else self.ref

    @property
    def is_unnumbered(self) -> bool:
        """Whether it is a task whose handle stands in for the ID that `fold` will give it."""
        return is_pending_handle(self.label)

    @property
    def letter(self) -> str:
        return "t" if self.kind in TASKS else self.kind[0]

    @property
    def handle(self) -> str:
        """The REF as it is written in text."""
        return self.ref if self.id is None else f"#{self.ref}"

    @property
    def is_inline_checkbox(self) -> bool:
        """Whether it is a checkbox in its owner's own layout, which is ticked where it stands."""
        if (self.label and not self.is_loose and self.section) or self.kind not in TASKS or not self.lines:
            return False
        bullet = BULLET.match(self.lines[0])
        return bool(bullet and CHECKBOX.match(self.lines[0], bullet.end()))

    @property
    def is_archivable(self) -> bool:
        """What its owner wrote under a heading of their own stays there, and so does a question about a rule."""
        if self.is_in_diary or self.rule_in_question:
            return False
        is_history = self.kind is Kind.DONE if self.section == "done" else self.kind not in TASKS
        return self.section in ARCHIVED_SECTIONS and is_history and (not self.is_loose or bool(self.label or self.date))

    @property
    def fields_to_write(self) -> dict[str, str]:
        fields = {name: value for name, value in self.fields.items() if (name, value) != ("after", self.implied_after)}
        if self.stored_ref and (not self.label or is_pending_handle(self.stored_ref)):
            fields["ref"] = self.stored_ref
        return fields

    @property
    def ending(self) -> Ending | None:
        """When and why a rule or decision ended. None while it holds."""
        return ending_in(self.state_lines)

    @property
    def successor(self) -> str:
        """The REF of what took its place, or "" if nothing did."""
        if not self.retired:
            return self.ending.successor if self.ending else ""
        # An entry that was reworded or reopened keeps its REF, unless its line names another.
        goes_on = self.retired in (Fate.EDITED, Fate.REOPENED)
        return successor_in(self.retired_why) or (self.ref if goes_on else "")

    @property
    def pointer(self) -> str:
        """The reason that another entry is given when this one takes its place."""
        return f"→ {self.handle}"

    @property
    def forbids(self) -> str:
        """What a rule's field and sub-lines forbid, since the last that lifted its checks."""
        if self.kind is not Kind.PINNED:
            return ""
        forbidden = forbidden_in(self.fields.get("forbid", ""))
        for line in filter(None, map(FORBID_LINE.match, self.sub_lines)):
            forbidden = [] if line[1] == NOTHING else forbidden + forbidden_in(line[1])
        return ", ".join(one for one in dict.fromkeys(forbidden) if "scope" in self.fields or one not in NEED_A_SCOPE)

    @property
    def reopened_on(self) -> str:
        """The day on which a task was last reopened, or ""."""
        remarks = filter(None, map(_REOPENING.match, self.details))
        return max((remark[1] for remark in remarks), default="")

    @property
    def is_history(self) -> bool:
        """Whether it is a Note that only tells people what happened to another entry."""
        return self.kind is Kind.NOTE and self.fields.get("kind") == HISTORY

    @property
    def source(self) -> Source | None:
        return source_in(self.fields)

    @property
    def is_guess(self) -> bool:
        return self.source is not None

    @property
    def is_question(self) -> bool:
        return self.kind is Kind.NEEDS_CONFIRMATION and "kind" not in self.fields

    @property
    def rule_in_question(self) -> str:
        """The REF of the rule that this asks the owner to lift, or ""."""
        about = self.fields.get("about", "")
        asks_to_drop = self.kind is Kind.NEEDS_CONFIRMATION and self.fields.get("kind") == ASKS_TO_DROP
        return about if asks_to_drop and about.startswith("p-") else ""

    @property
    def is_failed_approach(self) -> bool:
        label = self.text[:12].replace("：", ":").partition(":")[0]
        return self.kind is Kind.NOTE and meanings("actions").get(fold(label)) == "tried"

    @property
    def sub_lines(self) -> list[str]:
        marks = IN_A_ROW.findall(self.lines[0]) if self.form is Form.ROW and self.lines else []
        in_row = [mark.replace("\\|", "|") for mark in marks]
        return [_words_of_sub_line(line) for line in (*in_row, *self.lines[1:]) if line.strip()]

    @property
    def details(self) -> list[str]:
        """The sub-lines, but for those that give its REF or its state."""
        lines = [line for line in self.sub_lines if not REF_LINE.match(line) and not FORBID_LINE.match(line)]
        states = self.state_lines
        return [line for line in lines if line not in states]

    @property
    def state_lines(self) -> list[str]:
        """The Ended and Reopened lines of a rule or decision. One below another sub-line is about that line."""
        if self.kind not in PROTECTED:
            return []
        depth = min((indent_of(line) for line in self.lines[1:] if BULLET.match(line)), default=0)
        nested = [_words_of_sub_line(line) for line in self.lines[1:] if indent_of(line) > depth + 1]
        return [line for line in self.sub_lines if STATE_LINE.match(line) and line not in nested]

    def has_detail(self, text: str) -> bool:
        """Whether a sub-line has these words, whatever its date or box."""
        return wording(undated(text)) in map(_wording_of_sub_line, self.lines[1:])

    @property
    def verbatim(self) -> tuple[str, ...]:
        """The lines, without the differences in line ends and trailing space that git and editors make."""
        return tuple(filter(None, map(str.rstrip, self.lines)))

    @property
    def content(self) -> tuple[object, ...]:
        """All that it says, apart from its ID or REF."""
        return self.kind, self.text, self.priority, self.fields, self.sub_lines

    @property
    def said(self) -> tuple[str, ...]:
        """The lines, without the differences that formatters make."""
        first, *rest = self.lines
        return tuple(filter(None, map(as_said, (IN_A_ROW.sub("", first), *IN_A_ROW.findall(first), *rest))))


def _words_of_sub_line(line: str) -> str:
    return unescape(unwrapped(_SUB_BULLET.sub("", line)))


@lru_cache(maxsize=65536)
def _wording_of_sub_line(line: str) -> str:
    return wording(undated(_words_of_sub_line(line)))


def entry_for(statement: Statement) -> Entry:
    fields = dict(statement.fields)
    priority = fields.pop("priority", "")
    date = statement.date.isoformat() if statement.date else ""
    return Entry(statement.kind, statement.text, date=date, priority=priority, fields=fields)


def not_among(entries: list[Entry], others: list[Entry]) -> list[Entry]:
    """Those that `others` does not have byte for byte. Of two that are alike, each needs its own match."""
    left = Counter((other.kind, other.verbatim) for other in others)
    missing = []
    for entry in entries:
        left[entry.kind, entry.verbatim] -= 1
        if left[entry.kind, entry.verbatim] < 0:
            missing.append(entry)
    return missing


def quoted(text: str) -> str:
    """As much of an entry as a Note quotes."""
    return shorten(text, 300)


def describe(entry: Entry) -> str:
    name = KIND_NAMES[entry.kind]
    if entry.label:
        name += f" {entry.label}" if entry.is_unnumbered else f" #{entry.label}"
    return f'{name} "{shorten(entry.text, 60)}"'


@lru_cache(maxsize=16384)
def number_of(label: str) -> int | None:
    if label.isdecimal() and len(label) < 10:
        return int(label)
    match = _NUMBERED.fullmatch(label)
    return int(match[1]) if match else None


def moved(task: Entry, kind: Kind, date: str) -> Entry:
    """The task in another state. A finished task is dated by that day, and keeps the day it was added as a field."""
    fields = dict(task.fields)
    if kind not in (Kind.TODO, task.kind):
        fields.pop("waiting", None)
    if (kind is Kind.DONE) == (task.kind is Kind.DONE):
        return replace(task, kind=kind, fields=fields)
    if kind is not Kind.DONE:
        return replace(task, kind=kind, date=fields.get("added", date), fields=fields)
    if task.date and not task.is_inline_checkbox:
        fields.setdefault("added", task.date)
    return replace(task, kind=kind, date=date, fields=fields)
