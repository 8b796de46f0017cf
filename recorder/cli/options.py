"""Options that several commands share, so that each is spelt and explained once."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from recorder.storage.locate import locate
from recorder.storage.store import Store


class Speaker(StrEnum):
    USER = "user"
    ASSISTANT = "assistant"


File = Annotated[str | None, typer.Option("--file", metavar="PATH", help="Use this progress file.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show the changes as a diff and write nothing.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Print = Annotated[bool, typer.Option("--print", help="Print the whole resulting files.")]
Deltas = Annotated[list[str] | None, typer.Argument(metavar="[FILE]...", help="Files to read; - or none reads a pipe.")]
Encoding = Annotated[
    str | None, typer.Option("--encoding", metavar="NAME", help="The input's encoding, such as gb18030.")
]
SaidBy = Annotated[Speaker | None, typer.Option("--speaker", help="Who is speaking, where the text does not say.")]


def open_store(file: str | None) -> Store:
    return Store(locate(Path.cwd(), file))
