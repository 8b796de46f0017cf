"""Reading a file that is to be recorded. Its name and place say things that its text does not."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import IO

from recorder.deltas.decoding import decode
from recorder.deltas.formats import read_delta
from recorder.deltas.limits import whole
from recorder.deltas.rule_files import OnlyOnRequest, is_rule_file, read_rule_file
from recorder.model import Event, Turn
from recorder.storage.capture_gaps import lines_in_earlier_gaps
from recorder.storage.locate import Location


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
        try:
            return [read_rule_file(decode(whole(stream, str(path)), str(path), encoding), within)]
        except OnlyOnRequest as reason:
            warn(str(reason))
            return [Turn("", is_rule_file=True)]
    turns = read_delta(stream, str(path), format, speaker, encoding)
    if turns and turns[0].origin:
        return without_earlier_gaps(location, path, turns)
    return [replace(turn, path=within.as_posix()) for turn in turns]


def without_earlier_gaps(location: Location, transcript: Path, turns: list[Turn]) -> list[Turn]:
    lines = lines_in_earlier_gaps(location, transcript)
    return [replace(turn, event=Event.UNHEARD) if turn.line in lines else turn for turn in turns]
