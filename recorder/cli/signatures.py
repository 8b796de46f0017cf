"""How a command declares its parameters, and the reading of an ordinary call.

Loading typer takes longer than most commands do. So a well-formed call is read here, and typer gets
everything else, from the same declarations: help, completion and every mistake.
"""

from collections.abc import Callable, Iterator, Sequence
from inspect import Parameter, signature
from pathlib import Path
from typing import Any, NamedTuple, get_args

Command = Callable[..., None]


class Option(NamedTuple):
    flag: str
    help: str
    metavar: str | None = None
    min: int | None = None


class Argument(NamedTuple):
    help: str
    metavar: str | None = None


def parameters(command: Command) -> Iterator[tuple[Parameter, Any, Option | Argument]]:
    """Each parameter with its type and its declaration."""
    for parameter in signature(command).parameters.values():
        hint, declared = get_args(parameter.annotation)
        yield parameter, hint, declared


def read_call(command: Command, words: Sequence[str]) -> dict[str, object] | None:
    """The values for a command, or None if this call is for typer."""
    known = list(parameters(command))
    options = {how.flag: (parameter.name, hint, how) for parameter, hint, how in known if isinstance(how, Option)}
    values: dict[str, object] = {}
    loose: list[str] = []
    rest = iter(words)
    try:
        for word in rest:
            if word == "-" or not word.startswith("-"):
                loose.append(word)
            else:
                flag, equals, joined = word.partition("=")
                name, hint, option = options[flag]
                if equals and hint is bool:
                    return None
                values[name] = hint is bool or _value(joined if equals else next(rest), hint, option.min)
        for parameter, hint, how in known:
            if isinstance(how, Argument) and (loose or parameter.default is parameter.empty):
                first = _value(loose.pop(0), hint, None)
                values[parameter.name], loose = ([first, *loose], []) if _plain(hint) == list[str] else (first, loose)
    except (LookupError, StopIteration, ValueError):
        return None
    return None if loose else values


def _plain(hint: Any) -> Any:
    return get_args(hint)[0] if type(None) in get_args(hint) else hint


def _value(word: str, hint: Any, least: int | None) -> object:
    kind = _plain(hint)
    if kind is Path or (kind is int and not (word.isascii() and word.isdigit() and int(word) >= (least or 0))):
        raise ValueError(word)
    return word if kind == list[str] else kind(word)
