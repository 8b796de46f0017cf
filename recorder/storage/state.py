"""Small things remembered between runs, in a folder that may be deleted at any time."""

import json
import os
from contextlib import suppress
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import cache
from pathlib import Path
from types import UnionType
from typing import Any, TypeVar, cast, get_args, get_origin, get_type_hints

from recorder.storage.files import hidden_folder

_Saved = TypeVar("_Saved")


def recall(folder: Path, name: str) -> dict[str, Any]:
    try:
        content = json.loads((folder / f"{name}.json").read_bytes())
    except (OSError, ValueError, RecursionError):
        return {}
    return content if isinstance(content, dict) else {}


def remember(folder: Path, name: str, content: dict[str, Any]) -> None:
    """Best effort: the record never depends on it."""
    temporary = folder / f"{name}.{os.getpid()}.tmp"
    with suppress(OSError):
        hidden_folder(folder)
        # Undo data quotes the record, which may be private.
        with open(os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            file.write(json.dumps(content).encode())
        os.replace(temporary, folder / f"{name}.json")
    with suppress(OSError):
        temporary.unlink()


def keep_newest(folder: Path, pattern: str, count: int) -> None:
    # Another hook may be tidying up too.
    with suppress(OSError):
        for old in sorted(folder.glob(pattern), key=os.path.getmtime)[:-count]:
            old.unlink()


def texts(content: dict[str, Any], key: str) -> list[str]:
    """A list of strings, whatever has become of the file."""
    found = content.get(key)
    return [member for member in found if isinstance(member, str)] if isinstance(found, list) else []


def number(content: dict[str, Any], key: str) -> int:
    found = content.get(key)
    return found if isinstance(found, int) and 0 <= found < 10**18 else 0


def as_plain(value: Any) -> Any:
    """A copy of a dataclass, and of all that it holds, that JSON can take."""
    if is_dataclass(value):
        return {field.name: as_plain(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, list | set | frozenset):
        return [as_plain(member) for member in value]
    return dict(value) if isinstance(value, dict) else value


def from_plain(kind: type[_Saved], plain: object) -> _Saved | None:
    """The reverse of `as_plain`. None if the data does not fit the type, as after damage or an upgrade."""
    try:
        return cast(_Saved, _typed(kind, plain))
    except (TypeError, ValueError):
        return None


_hints_of = cache(get_type_hints)


def _typed(kind: Any, plain: Any) -> Any:
    if isinstance(kind, UnionType):
        return None if plain is None else _typed(get_args(kind)[0], plain)
    if is_dataclass(kind) and isinstance(kind, type) and isinstance(plain, dict):
        return kind(**{name: _typed(hint, plain[name]) for name, hint in _hints_of(kind).items() if name in plain})
    container = get_origin(kind)
    if container in (list, set, frozenset) and isinstance(plain, list):
        return container(_typed(get_args(kind)[0], member) for member in plain)
    if container is dict and isinstance(plain, dict):
        return {key: _typed(get_args(kind)[1], value) for key, value in plain.items()}
    if kind is Any or type(plain) is kind:
        return plain
    if not container and issubclass(kind, Enum | float):
        return kind(plain)
    raise TypeError(kind)
