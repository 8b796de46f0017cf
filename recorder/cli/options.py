"""Options that several commands share, so that each is spelt and explained once."""

import datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from recorder.errors import RecorderError
from recorder.merger import direct
from recorder.model import Kind
from recorder.storage import clock
from recorder.storage.locate import locate
from recorder.storage.store import Store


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


File = Annotated[str | None, typer.Option("--file", metavar="PATH", help="Use this progress file.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show the changes as a diff and write nothing.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Priority = Annotated[str | None, typer.Option("--priority", metavar="P", help="P0, P1 or P2.")]
Owner = Annotated[str | None, typer.Option("--owner", metavar="NAME", help="A person or agent.")]
Print = Annotated[bool, typer.Option("--print", help="Print the whole resulting files.")]
Deltas = Annotated[list[str] | None, typer.Argument(metavar="[FILE]...", help="Files to read; - or none reads a pipe.")]
Encoding = Annotated[
    str | None, typer.Option("--encoding", metavar="NAME", help="The input's encoding, such as gb18030.")
]
Format = Annotated[
    str | None, typer.Option("--format", metavar="NAME", help="The input's format, if its content misleads.")
]
ModelName = Annotated[str | None, typer.Option("--model", metavar="NAME", help="Ask this model; none turns it off.")]
Endpoint = Annotated[
    str | None, typer.Option("--endpoint", metavar="URL", help="The model's OpenAI-compatible server.")
]
Prompt = Annotated[Path | None, typer.Option("--prompt", metavar="PATH", help="Your own prompt for the model.")]
SaidBy = Annotated[Speaker | None, typer.Option("--speaker", help="Who is speaking, where the text does not say.")]


def open_store(file: str | None) -> Store:
    return Store(locate(Path.cwd(), file))


def kind_from(name: str) -> Kind:
    try:
        return direct.kind_from(name)
    except RecorderError as error:
        raise typer.BadParameter(str(error)) from error


def day_from(text: str | None, option: str) -> datetime.date | None:
    """A day in the past: here "Monday" means the last one."""
    if text is None:
        return None
    from recorder.parser.dates import read_date

    if not (day := read_date(text, clock.now().date(), past=True)):
        raise typer.BadParameter(f"{text!r} is not a date. Write it like 2026-03-02.", param_hint=option)
    return day


def format_from(name: str | None) -> str | None:
    from recorder.deltas.formats import FORMATS

    if name not in (None, *FORMATS):
        raise typer.BadParameter(f"choose one of {', '.join(FORMATS)}.", param_hint="--format")
    return name
