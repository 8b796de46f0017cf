"""Options that several commands share, so that each is spelt and explained once."""

import datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from recorder.cli.signatures import Argument, Option
from recorder.cli.terminal import warn
from recorder.errors import RecorderError, UsageError
from recorder.language.messages import tr
from recorder.model import Kind
from recorder.operations.store import Store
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


File = Annotated[str | None, Option("--file", "Use this progress file.", "PATH")]
DryRun = Annotated[bool, Option("--dry-run", "Show the changes as a diff and write nothing.")]
Json = Annotated[bool, Option("--json", "Print one JSON object.")]
Priority = Annotated[str | None, Option("--priority", "P0, P1 or P2.", "P")]
Owner = Annotated[str | None, Option("--owner", "A person or agent.", "NAME")]
Print = Annotated[bool, Option("--print", "Print the whole resulting files.")]
Deltas = Annotated[list[str] | None, Argument("Files to read; - or none reads a pipe.", "FILE")]
Encoding = Annotated[str | None, Option("--encoding", "The input's encoding, such as gb18030.", "NAME")]
Format = Annotated[str | None, Option("--format", "The input's format, if its content misleads.", "NAME")]
ModelName = Annotated[str | None, Option("--model", "Ask this model; none turns it off.", "NAME")]
Agent = Annotated[str | None, Option("--agent", "Ask your own claude or codex, headless.", "NAME")]
Endpoint = Annotated[str | None, Option("--endpoint", "The model's OpenAI-compatible server.", "URL")]
Prompt = Annotated[Path | None, Option("--prompt", "Your own prompt for the model.", "PATH")]
SaidBy = Annotated[Speaker | None, Option("--speaker", "Who is speaking, where the text does not say.")]


def open_store(file: str | None) -> Store:
    return Store(locate(Path.cwd(), file))


def open_for_reading(file: str | None) -> Store:
    store = open_store(file)
    if file and not store.location.progress.exists():
        warn(tr("there is no file {}", file))
    if store.location.other:
        warn(store.other_record())
    return store


def read_record(file: str | None) -> Record:
    return open_for_reading(file).read()


def kind_from(name: str) -> Kind:
    from recorder.operations import editing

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
    from recorder.parser.dates import read_date, read_time_ago

    today = clock.now().date()
    return read_time_ago(text, today) or read_date(text, today, past=True)


def format_from(name: str | None) -> str | None:
    from recorder.deltas.formats import FORMATS

    if name not in (None, *FORMATS):
        raise UsageError(tr("--format: choose one of {}.", ", ".join(FORMATS)))
    return name
