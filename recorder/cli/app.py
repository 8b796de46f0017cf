"""The list of commands, and the one place where an expected failure becomes a message."""

import os
import sys
from functools import wraps
from importlib import import_module

from recorder import __version__
from recorder.cli.signatures import Command, read_call
from recorder.cli.terminal import prepare_streams, warn
from recorder.errors import RecorderError, UsageError, cause_of
from recorder.language.messages import tr
from recorder.storage.authorship import is_called_by_agent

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
  install, uninstall        Wire it into git or an agent, and out again
  capture, hook, mcp        Switch capture off or on; what git and agents call

Options: --personal (your own record), --version, --install-completion, --show-completion, --help"""

_MODULES = {
    "recording": "record, archive, init",
    "correcting": "add, start, done, edit, confirm, drop, undo",
    "importing": "import",
    "reviewing": "review",
    "status": "status",
    "tidying": "tidy",
    "reading": "list, show, search, recap, digest",
    "remembering": "context set, context get, context list, context remove, remember, prompt",
    "guarding": "check, install, uninstall, capture, hook, mcp",
}
COMMANDS = {tuple(name.split()): module for module, names in _MODULES.items() for name in names.split(", ")}


def command_named(name: tuple[str, ...]) -> Command:
    functions = vars(import_module(f"recorder.cli.{COMMANDS[name]}"))
    command: Command = functions.get(name[-1] + "_") or functions[name[-1]]
    return command


def _without_personal(words: list[str]) -> list[str]:
    """--personal goes with any command, so it is read here, once."""
    options = words[: words.index("--")] if "--" in words else words
    if "--personal" not in options:
        return words
    from recorder.storage.locate import personal_folder

    if any(word.partition("=")[0] == "--file" for word in options) or words[0] in ("install", "uninstall"):
        raise UsageError(tr("--personal names your own record, so it cannot go with --file, install or uninstall."))
    os.environ["RECORDER_FILE"] = str(personal_folder() / "progress.md")
    return [word for word in options if word != "--personal"] + words[len(options) :]


def _kept_within_the_project(command: Command, is_personal: bool) -> Command:
    from recorder.cli.reach import refuse_to_leave_the_project

    @wraps(command)
    def checked(**values: object) -> None:
        refuse_to_leave_the_project(values, is_personal)
        command(**values)

    return checked


def _call(given: list[str]) -> None:
    is_approved = given[:1] == ["--outside"]
    given = given[1:] if is_approved else given
    if is_approved:
        from recorder.cli.reach import require_that_the_owner_was_asked

        require_that_the_owner_was_asked()
    words = _without_personal(given)

    def command(name: tuple[str, ...]) -> Command:
        # An agent starts the MCP server too, but as the owner has set it up.
        if is_approved or name == ("mcp",) or not is_called_by_agent():
            return command_named(name)
        return _kept_within_the_project(command_named(name), is_personal=words != given)

    name = next((name for name in COMMANDS if name == tuple(words[: len(name)])), None)
    if name and (values := read_call(command_named(name), words[len(name) :])) is not None:
        return command(name)(**values)
    from recorder.cli import typer_app

    app = typer_app.build({name: command(name) for name in COMMANDS}, HELP, f"recorder {__version__}")
    return typer_app.run(app, words)


def run() -> None:
    prepare_streams()
    try:
        _call(sys.argv[1:])
        sys.stdout.flush()
    except (KeyboardInterrupt, EOFError):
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
