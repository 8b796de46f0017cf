"""Help and usage errors. They are written from what typer knows, since its own phrases are only in English."""

from typing import Any

from typer import BadParameter
from typer.core import TyperCommand

from recorder.language.messages import tr, translated

# typer exports only this subclass of it.
TyperUsageError: Any = BadParameter.__base__


class Command(TyperCommand):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        formatter.write(f"{usage_of(ctx)}\n\n  {translated(self.help or '')}\n")
        for title, kind in ((tr("Arguments"), "argument"), (tr("Options"), "option")):
            rows = [_help_row(parameter) for parameter in self.params if parameter.param_type_name == kind]
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows)


def usage_of(context: Any) -> str:
    return tr("Usage: {}", " ".join([context.command_path, *context.command.collect_usage_pieces(context)]))


def explanation_of(error: Any) -> str:
    """What is wrong with a call, and where to read more."""
    parameter = getattr(error, "param", None)
    if type(error).__name__ == "MissingParameter":
        cause = tr("Missing argument {}.", _name_of(parameter))
    elif type(error).__name__ == "NoSuchOption":
        cause = tr("No such option: {}.", error.option_name) + did_you_mean(error.possibilities or [])
    elif parameter:
        cause = tr("Invalid value for {}: {}.", _name_of(parameter), error.message.rstrip("."))
    else:
        cause = tr("This call is not understood: {}.", error.format_message().rstrip("."))
    return f"{cause} {tr('See `{} --help`.', error.ctx.command_path if error.ctx else 'recorder')}"


def did_you_mean(names: list[str]) -> str:
    return " " + tr("Did you mean {}?", ", ".join(names)) if names else ""


def _help_row(parameter: Any) -> tuple[str, str]:
    name = _name_of(parameter)
    if parameter.param_type_name == "option" and parameter.metavar:
        name += f" {parameter.metavar}"
    return name, translated(parameter.help or "")


def _name_of(parameter: Any) -> str:
    if parameter.param_type_name == "option":
        return str(parameter.opts[0])
    return str(parameter.metavar or parameter.name.upper())
