"""The commands as a typer application, for help, completion and calls that are not well formed."""

from collections.abc import Mapping
from functools import wraps
from inspect import Signature
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from recorder.cli.signatures import Argument, Command, Option, parameters

_CONTEXT_HELP = "Keep values under a key, in .memory/."


def build(commands: Mapping[tuple[str, ...], Command], overview: str, version: str) -> typer.Typer:
    class OneScreen(TyperGroup):
        def format_help(self, ctx: Any, formatter: Any) -> None:
            formatter.write(overview)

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
    context = typer.Typer(help=_CONTEXT_HELP, no_args_is_help=True, rich_markup_mode=None)
    app.add_typer(context, name="context")
    for (*group, name), command in commands.items():
        (context if group else app).command(name)(_declared(command))
    return app


def _declared(command: Command) -> Command:
    @wraps(command)
    def call(**values: object) -> None:
        command(**values)

    known = [one.replace(annotation=Annotated[hint, _for_typer(how)]) for one, hint, how in parameters(command)]
    vars(call)["__signature__"] = Signature(known)
    call.__annotations__ = {parameter.name: parameter.annotation for parameter in known}
    return call


def _for_typer(how: Option | Argument) -> object:
    if isinstance(how, Argument):
        return typer.Argument(help=how.help, metavar=how.metavar, show_default=False)
    return typer.Option(how.flag, help=how.help, metavar=how.metavar, min=how.min, case_sensitive=False)
