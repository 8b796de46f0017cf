"""Reading a file that is to be recorded. Its name and place say things that its text does not."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import IO

from recorder.deltas.decoding import decode
from recorder.deltas.formats import read_delta
from recorder.deltas.limits import whole
from recorder.deltas.rule_files import read_rule_file
from recorder.model import Event, Turn
from recorder.storage.capture_gaps import lines_in_earlier_gaps
from recorder.storage.locate import Location

# Those that hold for their own folder, and the other names and folders of rule files.
_FOR_THEIR_FOLDER = ("claude", "agents", "gemini")
_RULE_NAMES = (*_FOR_THEIR_FOLDER, "copilot-instructions", "memory")
_RULE_FOLDERS = {"rules", "instructions", "memory", ".clinerules"}


def turns_of_file(
    location: Location,
    path: Path,
    stream: IO[bytes],
    warn: Callable[[str], object],
    format: str | None = None,
    speaker: str | None = None,
    encoding: str | None = None,
) -> list[Turn]:
    absolute = path.absolute()
    within = absolute.relative_to(location.root) if absolute.is_relative_to(location.root) else Path(path.name)
    if not format and (is_rule_file(within) or is_rule_file(Path(*absolute.parts[-2:]))):
        text = decode(whole(stream, str(path)), str(path), encoding, warn)
        return [read_rule_file(text, _folder_scope(within))]
    turns = read_delta(stream, str(path), format, speaker, encoding, warn)
    if turns and turns[0].origin:
        return without_earlier_gaps(location, path, turns)
    return [replace(turn, path=within.as_posix()) for turn in turns]


def is_rule_file(path: Path) -> bool:
    if path.suffix == ".mdc" or path.name in (".cursorrules", ".clinerules") or path.name.endswith(".instructions.md"):
        return True
    return path.suffix == ".md" and (
        _first_name(path) in _RULE_NAMES or not _RULE_FOLDERS.isdisjoint(path.parts[-4:-1])
    )


def without_earlier_gaps(location: Location, transcript: Path, turns: list[Turn]) -> list[Turn]:
    lines = lines_in_earlier_gaps(location, transcript)
    return [replace(turn, event=Event.UNHEARD) if turn.line in lines else turn for turn in turns]


def _folder_scope(path: Path) -> str:
    folder = path.parent.as_posix()
    return f"{folder}/**" if not folder.startswith(".") and _first_name(path) in _FOR_THEIR_FOLDER else ""


def _first_name(path: Path) -> str:
    return path.name.lower().partition(".")[0]
