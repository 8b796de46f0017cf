"""The list of commands, and the one place where an expected failure becomes a message."""

import os
import sys
from collections.abc import Callable
from difflib import get_close_matches
from importlib import import_module
from keyword import iskeyword
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from recorder import __version__
from recorder.agents.guides import OUTSIDE
from recorder.cli.path_guard import kept_within_the_project, refusal_to_leave, require_that_the_owner_was_asked
from recorder.cli.terminal import prepare_streams, show, warn
from recorder.cli.usage import Command, TyperUsageError, did_you_mean, explanation_of, usage_of
from recorder.errors import RecorderError, UsageError, cause_of
from recorder.language.messages import tr, translated
from recorder.storage.authorship import is_called_by_agent
from recorder.storage.locate import personal_folder

HELP = """Usage: recorder COMMAND [OPTIONS]        recorder COMMAND --help explains one

Record
  record [FILE...]          Sort conversation or a transcript into progress.md
  archive                   Move old Notes and Done entries to the archive
  import [PATH...]          Read past sessions, or a rule file such as CLAUDE.md
  init                      Create progress.md, or add its missing sections
  add, start, done, edit    Say it directly
Correct
  review, confirm           Answer the Needs-Confirmation notes
  drop, undo                Remove an entry; take back the last change
  tidy                      Find the entries that may be out of date
Read
  status                    What waits for you and what changed; or one page
  list, show, search        All entries; one with its history; find them
  recap, digest             What someone returning needs; each day in brief
Remember
  context, remember         Keep keyed values, and facts, in .memory/
  prompt                    Print a prompt of the optional model
Guard and wire in
  check                     Report broken promises, and repair them
  install, uninstall        Wire it into git, a team or an agent, and out again
  fold                      Move a team's pending changes into progress.md
  capture, hook, mcp        Switch capture off or on; what git and agents call

Options: --personal (your own record), --version, --install-completion, --show-completion, --help"""

COMMANDS = (
    *("record", "archive", "import", "init", "add", "start", "done", "edit", "review", "confirm", "drop", "undo"),
    *("tidy", "status", "list", "show", "search", "recap", "digest", "context", "remember", "prompt", "check"),
    *("install", "uninstall", "fold", "capture", "hook", "mcp"),
)
Function = Callable[..., None]


def functions_of(name: str) -> dict[str, Function]:
    """A command's function, or those of its subcommands. Its module is loaded only now."""
    module = import_module(f"recorder.cli.commands.{name}" + ("_" if iskeyword(name) else ""))
    return getattr(module, "SUBCOMMANDS", None) or {name: module.run}


class _Commands(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in COMMANDS:
            raise UsageError(tr("No such command: {}.", cmd_name) + did_you_mean(get_close_matches(cmd_name, COMMANDS)))
        app = typer.Typer(name=cmd_name, cls=_Subcommands, add_completion=False, rich_markup_mode=None)
        for name, function in functions_of(cmd_name).items():
            # An agent starts the MCP server too, but as the owner has set it up.
            needs_guard = is_called_by_agent() and not ctx.params.get("is_approved") and name != "mcp"
            app.command(name, cls=Command)(kept_within_the_project(function) if needs_guard else function)
        return typer.main.get_command(app)

    def format_help(self, ctx: Any, formatter: Any) -> None:
        formatter.write(tr(HELP))


class _Subcommands(TyperGroup):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        formatter.write(usage_of(ctx) + "\n")
        with formatter.section(tr("Commands")):
            formatter.write_dl([(name, translated(command.help or "")) for name, command in self.commands.items()])


def _options(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version")] = False,
    is_approved: Annotated[bool, typer.Option(OUTSIDE)] = False,
) -> None:
    if version:
        show(f"recorder {__version__}")
        raise typer.Exit
    if not context.invoked_subcommand:
        print(tr(HELP), file=sys.stderr)
        raise typer.Exit(2)


def _without_personal(words: list[str]) -> list[str]:
    """--personal goes with any command, so it is taken out before typer reads the rest."""
    options = words[: words.index("--")] if "--" in words else words
    if "--personal" not in options:
        return words
    if any(word.partition("=")[0] == "--file" for word in options) or words[0] in ("install", "uninstall"):
        raise UsageError(tr("--personal names your own record, so it cannot go with --file, install or uninstall."))
    if is_called_by_agent() and words[0] != OUTSIDE and "mcp" not in options[:2]:
        raise refusal_to_leave("--personal")
    os.environ["RECORDER_FILE"] = str(personal_folder() / "progress.md")
    return [word for word in options if word != "--personal"] + words[len(options) :]


def _call(words: list[str]) -> int:
    if words[:1] == [OUTSIDE]:
        require_that_the_owner_was_asked()
    app = typer.Typer(
        cls=_Commands,
        callback=_options,
        invoke_without_command=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    try:
        # On Windows it would put the values of variables into users' text.
        return app(_without_personal(words), "recorder", standalone_mode=False, windows_expand_args=False) or 0
    except TyperUsageError as error:
        raise UsageError(explanation_of(error)) from error


def run() -> None:
    prepare_streams()
    try:
        status = _call(sys.argv[1:])
        sys.stdout.flush()
        sys.exit(status)
    except (KeyboardInterrupt, EOFError, typer.Abort):
        sys.exit(130)
    except RecorderError as error:
        warn(str(error), "error")
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except MemoryError:
        warn(tr("The input is too large for the memory at hand. Record it in parts."), "error")
        sys.exit(1)
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        place = f": {error.filename}" if error.filename else ""
        warn(tr("{}{}. Fix that, then run this again.", cause_of(error), place), "error")
        # Output that could not be written must not be tried again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
