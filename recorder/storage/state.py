"""Small things remembered between runs, in a folder that may be deleted at any time."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from recorder.storage.files import hidden_folder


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


def has_shape_of(content: dict[str, Any], sample: dict[str, Any]) -> bool:
    """Whether it has just these keys, with values of the same types."""
    return content.keys() == sample.keys() and all(type(content[key]) is type(sample[key]) for key in sample)
