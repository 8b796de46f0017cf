"""The commands as a typer application, for help, completion and calls that are not well formed."""

import io
import re
import sys
from collections.abc import Mapping
from functools import wraps
from inspect import Signature
from typing import Annotated, Any, TextIO

import typer
from typer.core import TyperGroup

from recorder.cli.signatures import Argument, Command, Option, parameters
from recorder.language.messages import tr, translations


def build(commands: Mapping[tuple[str, ...], Command], overview: str, version: str) -> typer.Typer:
    class OneScreen(TyperGroup):
        def format_help(self, ctx: Any, formatter: Any) -> None:
            formatter.write(tr(overview))

    def show_version(wanted: bool) -> None:
        if wanted:
            print(version)
            raise typer.Exit

    def options(wanted: bool = typer.Option(False, "--version", callback=show_version, is_eager=True)) -> None:
        """Project memory for people who work with coding agents."""

    app = typer.Typer(
        cls=OneScreen,
        callback=options,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    context = typer.Typer(help=tr("Keep values under a key, in .memory/."), no_args_is_help=True, rich_markup_mode=None)
    app.add_typer(context, name="context")
    for (*group, name), command in commands.items():
        (context if group else app).command(name, help=tr(command.__doc__ or ""))(_declared(command))
    return app


class _Translated(io.StringIO):
    """typer has no catalogue for its own few phrases, so they are replaced as it prints them."""

    def __init__(self, stream: TextIO) -> None:
        super().__init__()
        self.stream = stream

    def write(self, text: str) -> int:
        for english, own in translations("typer").items():
            text = re.sub(english, own, text)
        return self.stream.write(text)

    def flush(self) -> None:
        self.stream.flush()


def run(app: typer.Typer, words: list[str]) -> None:
    if translations("typer"):
        sys.stdout, sys.stderr = _Translated(sys.stdout), _Translated(sys.stderr)
    # On Windows it would put the values of variables into users' text.
    app(words, prog_name="recorder", windows_expand_args=False)


def _declared(command: Command) -> Command:
    @wraps(command)
    def call(**values: object) -> None:
        if isinstance(sys.stdout, _Translated) and isinstance(sys.stderr, _Translated):  # Users' text is not typer's.
            sys.stdout, sys.stderr = sys.stdout.stream, sys.stderr.stream
        command(**values)

    known = [
        parameter.replace(annotation=Annotated[hint, _for_typer(how)]) for parameter, hint, how in parameters(command)
    ]
    vars(call)["__signature__"] = Signature(known)
    call.__annotations__ = {parameter.name: parameter.annotation for parameter in known}
    return call


def _for_typer(how: Option | Argument) -> object:
    if isinstance(how, Argument):
        return typer.Argument(help=tr(how.help), metavar=how.metavar, show_default=False)
    return typer.Option(how.flag, help=tr(how.help), metavar=how.metavar, min=how.min, case_sensitive=False)
