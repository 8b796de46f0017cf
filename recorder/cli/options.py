"""Options that several commands share, so that each is spelt and explained once."""

import datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from recorder.cli.terminal import warn
from recorder.deltas.formats import FORMATS
from recorder.errors import RecorderError, UsageError
from recorder.kinds import Kind
from recorder.language.messages import tr
from recorder.operations import editing
from recorder.operations.store import Store
from recorder.parser.dates import read_date, read_time_ago
from recorder.recall.record import Record
from recorder.storage import clock
from recorder.storage.locate import locate


class Speaker(StrEnum):
    USER = "user"
    ASSISTANT = "assistant"


class State(StrEnum):
    OPEN = "open"
    DOING = "doing"
    DONE = "done"

    @property
    def kind(self) -> Kind:
        return Kind.TODO if self is State.OPEN else Kind(self.value)


class Target(StrEnum):
    GIT = "git"
    TEAM = "team"
    CLAUDE = "claude"
    CODEX = "codex"
    GEMINI = "gemini"
    CURSOR = "cursor"
    COPILOT = "copilot"
    OPENCODE = "opencode"
    AGENTS = "agents"


Wired = Annotated[Target | None, Argument(help="What to wire recorder into.", metavar="|".join(Target))]
File = Annotated[str | None, Option("--file", help="Use this progress file.", metavar="PATH")]
DryRun = Annotated[bool, Option("--dry-run", help="Show the changes as a diff and write nothing.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Priority = Annotated[str | None, Option("--priority", help="P0, P1 or P2.", metavar="P")]
Owner = Annotated[str | None, Option("--owner", help="A person or agent.", metavar="NAME")]
Print = Annotated[bool, Option("--print", help="Print the whole resulting files.")]
Deltas = Annotated[list[str] | None, Argument(help="Files to read; - or none reads a pipe.", metavar="FILE")]
Encoding = Annotated[str | None, Option("--encoding", help="The input's encoding, such as gb18030.", metavar="NAME")]
Format = Annotated[str | None, Option("--format", help="The input's format, if its content misleads.", metavar="NAME")]
ModelName = Annotated[str | None, Option("--model", help="Ask this model; none turns it off.", metavar="NAME")]
Agent = Annotated[str | None, Option("--agent", help="Ask your own claude or codex, headless.", metavar="NAME")]
Endpoint = Annotated[str | None, Option("--endpoint", help="The model's OpenAI-compatible server.", metavar="URL")]
Prompt = Annotated[Path | None, Option("--prompt", help="Your own prompt for the model.", metavar="PATH")]
SaidBy = Annotated[
    Speaker | None,
    Option(
        "--speaker",
        help="Who is speaking, where the text does not say.",
        case_sensitive=False,
        metavar="|".join(Speaker),
    ),
]

Id = Annotated[str, Argument(help="A task's ID.", metavar="ID")]
Ref = Annotated[str, Argument(help="A task's ID, or another ref from `recorder list`.", metavar="REF")]
Refs = Annotated[list[str], Argument(help="IDs or refs, which change together.", metavar="REF")]
Text = Annotated[str | None, Option("--text", help="New wording.", metavar="TEXT")]
Due = Annotated[str | None, Option("--due", help="2026-03-06, Friday, next Monday…", metavar="DATE")]
Context = Annotated[str | None, Option("--context", help="A path or link.", metavar="PATH")]
Reason = Annotated[str | None, Option("--reason", help="Why.", metavar="TEXT")]
Mitigation = Annotated[str | None, Option("--mitigation", help="What limits a risk.", metavar="TEXT")]
Confidence = Annotated[str | None, Option("--confidence", help="For an assumption: High, Med or Low.", metavar="LEVEL")]
Evidence = Annotated[str | None, Option("--evidence", help="A commit, PR, path or link.", metavar="TEXT")]
After = Annotated[str | None, Option("--after", help="Tasks that must be finished first.", metavar="IDS")]
Waiting = Annotated[str | None, Option("--waiting", help="What else a task waits for.", metavar="WHY")]
Forbid = Annotated[
    str | None, Option("--forbid", help="Check the rule: edit, create, `text`, run `command`.", metavar="WHAT")
]
Scope = Annotated[str | None, Option("--scope", help="The paths or globs that it is limited to.", metavar="PATHS")]
Note = Annotated[str | None, Option("--note", help="Words to keep under it, with the date.", metavar="TEXT")]


def open_store(file: str | None) -> Store:
    return Store(locate(Path.cwd(), file))


def open_for_reading(file: str | None) -> Store:
    store = open_store(file)
    if file and not store.location.progress.exists():
        warn(tr("there is no file {}", file))
    if notice := store.other_record():
        warn(notice)
    return store


def read_record(file: str | None) -> Record:
    return open_for_reading(file).read()


def kind_from(name: str) -> Kind:
    try:
        return editing.kind_from(name)
    except RecorderError as error:
        raise UsageError(str(error)) from error


def day_from(text: str | None, option: str) -> datetime.date | None:
    """A day in the past: here "Monday" means the last one."""
    if text is None:
        return None
    if not (day := past_day(text)):
        raise UsageError(tr("{}: {} is not a date. Write it like 2026-03-02.", option, repr(text)))
    return day


def past_day(text: str) -> datetime.date | None:
    today = clock.now().date()
    return read_time_ago(text, today) or read_date(text, today, past=True)


def format_from(name: str | None) -> str | None:
    if name not in (None, *FORMATS):
        raise UsageError(tr("--format: choose one of {}.", ", ".join(FORMATS)))
    return name
