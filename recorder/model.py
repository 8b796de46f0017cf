"""The nouns that every layer shares: turns go in, statements are sorted, changes come out."""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from recorder.kinds import Kind

# Text and sub-lines together. The prefix and fields fit in the rest of an entry's 2,000 characters.
LONGEST_TEXT = 1300
# What is said exactly is never cut, so it may fill the entry: its text and its fields.
LONGEST_ENTRY = 1850

# The project has moved on from an entry once this many others have a later date.
LATER_ENTRIES = 25

USER = "user"
ASSISTANT = "assistant"


class Event(StrEnum):
    """What a transcript shows besides speech. The turn's text and name give the particulars."""

    # The user's answer in a dialog.
    ANSWER = "answer"
    # The user's words with a command or plan that they rejected.
    FEEDBACK = "feedback"
    # A prompt that was spoken off the record. Nothing is kept of its exchange.
    UNHEARD = "unheard"
    # The agent wrote to the record itself.
    RECORDED = "recorded"
    # A commit or pull request, by its name.
    EVIDENCE = "evidence"
    # A record that cannot be read.
    DAMAGED = "damaged"


@dataclass(frozen=True)
class Turn:
    """What one speaker said. `line` is where it starts in its delta."""

    text: str
    speaker: str | None = None
    line: int = 1
    date: datetime.date | None = None
    name: str = ""
    # True for a message in JSON, all of which stands on one line of its file.
    on_one_line: bool = False
    # The agent and the session, if the turn is part of a conversation.
    origin: str = ""
    event: Event | None = None
    # When it was said, if its transcript tells.
    time: datetime.datetime | None = None
    # Which of the files of one call it comes from, and that file's path within the project.
    file: int = 0
    path: str = ""
    # In an agent's instruction file, such as CLAUDE.md, every order is a rule. `scope` is the paths that they cover.
    is_rule_file: bool = False
    scope: str = ""


class Action(StrEnum):
    """What a line says is to happen to the entry that it names."""

    NONE = ""
    CANCELLED = "cancelled"
    RESOLVED = "resolved"
    REOPENED = "reopened"
    BLOCKED = "blocked"
    UNBLOCKED = "unblocked"
    UPDATED = "updated"
    CONFIRMED = "confirmed"


class Guessed(StrEnum):
    """How a guess came about. These are the words that stand in its Source field."""

    BY_CUES = "auto"
    BY_MODEL = "auto-model"
    # The task is exact, and only its being finished is a guess.
    FINISHED = "auto-closed"


class Source(NamedTuple):
    """Where a guess comes from."""

    how: Guessed
    # The agent, the session and, after a slash, the exchange.
    origin: str = ""

    def __str__(self) -> str:
        return f"{self.how}, {self.origin}"


def source_in(fields: Mapping[str, str]) -> Source | None:
    """None for an exact entry, even if it has a Source of its author's own."""
    how, _, origin = fields.get("source", "").partition(", ")
    if not how or how not in tuple(Guessed):
        return None
    return Source(Guessed(how), origin)


@dataclass(frozen=True)
class Statement:
    """One thing that a delta says, with the kind it was sorted into and the cues that decided it."""

    kind: Kind
    text: str
    line: int
    cues: tuple[str, ...] = ()
    fields: Mapping[str, str] = field(default_factory=dict)
    details: tuple[str, ...] = ()
    date: datetime.date | None = None
    # Whether a label or a dialog gave it its kind, so that it is stored as it was said.
    is_exact: bool = False
    # The task that the statement names, as in "#7 is done".
    task: int | None = None
    # The REFs that open a labelled line, without "#", and the words after them.
    refs: tuple[str, ...] = ()
    remark: str = ""
    action: Action = Action.NONE
    # Its place among the statements of its delta, by which others refer to it.
    number: int = 0
    # The number of the summary that this finished step belongs under.
    part_of: int | None = None
    # How likely it is to be right, from 0 to 1. Only what is said exactly has 1.
    confidence: float = 1.0
    # For a guess: other wordings, from its conversation, of the thing that it is about.
    aliases: tuple[str, ...] = ()
    # Why it is only a Note, though its cues suggest another kind. In words for people.
    why_demoted: str = ""

    @property
    def source(self) -> Source | None:
        return source_in(self.fields)

    def precedes(self, date: str) -> bool:
        """An older statement never supersedes, reopens or finishes a newer entry."""
        return self.date is not None and self.date.isoformat() < date


@dataclass(frozen=True)
class LeftOut:
    """A line of a delta, or a sentence of it, that gave nothing. `why` is for people and may be reworded."""

    line: int
    text: str
    why: str


@dataclass(frozen=True)
class Change:
    """One thing that a command did, or skipped. `why` is for people and may be reworded."""

    action: str
    kind: str
    id: int | None
    text: str
    why: str = ""
    ref: str = ""
    # For people: the words that were typed, where the action or the kind has another name.
    _action_word: str = field(default="", compare=False, repr=False)
    _kind_word: str = field(default="", compare=False, repr=False)

    def as_data(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}


@dataclass(frozen=True)
class Related:
    """A live entry that a new one may finish, replace or repeat. `fix` is the line of a delta that would say so."""

    ref: str
    kind: str
    text: str
    fix: str


@dataclass(frozen=True)
class Suspect:
    """An entry that may be out of date. `fix` is the line of a delta that would settle it."""

    ref: str
    kind: str
    text: str
    code: str
    why: str
    fix: str
