"""The list of commands, and the one place where an expected failure becomes a message."""

import os
import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from recorder import __version__
from recorder.cli import correcting, guarding, reading, recording, remembering
from recorder.cli.terminal import prepare_streams, warn
from recorder.errors import RecorderError

HELP = """Usage: recorder COMMAND [OPTIONS]        recorder COMMAND --help explains one

Record
  record [FILE...]          Sort conversation or a transcript into progress.md
  archive                   Move old Notes and Done entries to the archive
  init                      Create progress.md, or add its missing sections
  add, start, done, edit    Say it directly
Correct
  review, confirm           Answer the Needs-Confirmation notes
  drop, undo                Remove an entry; take back the last change
Read
  list, search              Show entries; find them, archived ones too
  recap, digest             What someone returning needs; each day in brief
Remember
  context, remember         Keep keyed values, and facts, in .memory/
  prompt                    Print a prompt of the optional model
Guard and wire in
  check                     Report broken promises, and repair them
  install, uninstall        Wire it into git, claude or codex, and out again
  hook, mcp                 What git and agents call

Options: --version, --install-completion, --show-completion, --help"""

_COMMANDS: list[Callable[..., None]] = [
    *(recording.record, recording.archive, recording.init),
    *(correcting.add, correcting.start, correcting.done, correcting.edit),
    *(correcting.review, correcting.confirm, correcting.drop, correcting.undo),
    *(reading.list_, reading.search, reading.recap, reading.digest),
    *(remembering.remember, remembering.prompt),
    *(guarding.check, guarding.install, guarding.uninstall, guarding.hook, guarding.mcp),
]


class _OneScreen(TyperGroup):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        formatter.write(HELP)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"recorder {__version__}")
        raise typer.Exit


def _options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, is_eager=True)] = False,
) -> None:
    """Project memory for people who work with coding agents."""


def build(wanted: str = "") -> typer.Typer:
    """Typer takes milliseconds to set up each command, so only the `wanted` one is, if that names one."""
    named = {command.__name__.rstrip("_"): command for command in _COMMANDS}
    app = typer.Typer(
        cls=_OneScreen,
        callback=_options,
        no_args_is_help=True,
        add_completion=wanted not in named,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name in [wanted] if wanted in named else named:
        app.command(name)(named[name])
    if wanted not in named:
        app.add_typer(remembering.context, name="context")
    return app


def run() -> None:
    prepare_streams()
    try:
        build("".join(sys.argv[1:2]))(prog_name="recorder")
    except RecorderError as error:
        warn(str(error), "error")
        sys.exit(1)
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        warn(f"{error.strerror}: {error.filename}. Fix that, then run this again.", "error")
        sys.exit(1)
