"""`recorder recap`."""

from typing import Annotated

from typer import Option

from recorder.cli.options import (
    File,
    Json,
    Owner,
    read_record,
)
from recorder.cli.terminal import show, show_json, warn
from recorder.recall import recap


def run(
    budget: Annotated[int | None, Option("--budget", help="How long it may be.", metavar="TOKENS", min=1)] = None,
    about: Annotated[str | None, Option("--about", help="Rank by this topic.", metavar="TEXT")] = None,
    owner: Owner = None,
    file: File = None,
    as_json: Json = False,
) -> None:
    """Print what an agent or a person returning needs."""
    result = recap.recap(read_record(file), budget, about, owner)
    for warning in result.warnings:
        warn(warning)
    if as_json:
        show_json(result._asdict())
    else:
        show(result.text.rstrip())
