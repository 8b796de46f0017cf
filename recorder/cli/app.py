"""The list of commands, and the one place where an expected failure becomes a message."""

import os
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from recorder import __version__
from recorder.cli import correcting, guarding, reading, recording
from recorder.cli.terminal import prepare_streams, warn
from recorder.errors import RecorderError

app = typer.Typer(
    help="Project memory for people who work with coding agents: conversation in, progress.md out.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
_PANELS: dict[str, list[Callable[..., None]]] = {
    "Record": [recording.record, recording.archive, recording.init, correcting.add, correcting.start, correcting.done],
    "Correct": [correcting.edit, correcting.review, correcting.confirm, correcting.drop, correcting.undo],
    "Read": [reading.list_, reading.recap, reading.search, reading.digest],
    "Guard": [guarding.check, guarding.install, guarding.uninstall, guarding.hook],
}
for panel, commands in _PANELS.items():
    for command in commands:
        app.command(command.__name__.rstrip("_"), rich_help_panel=panel)(command)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"recorder {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


def run() -> None:
    prepare_streams()
    try:
        app(prog_name="recorder")
    except RecorderError as error:
        warn(str(error), "error")
        sys.exit(1)
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
