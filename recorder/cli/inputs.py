"""Opening the deltas that the command line names."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from glob import glob
from pathlib import Path
from typing import IO

from recorder.cli.terminal import warn
from recorder.deltas.formats import read_delta
from recorder.errors import RecorderError, cause_of
from recorder.language.messages import tr
from recorder.model import Turn
from recorder.operations.sources import turns_of_file
from recorder.storage.locate import Location

_SLOW_SIZE = 5_000_000


def read_turns(
    location: Location, names: list[str] | None, format: str | None, speaker: str | None, encoding: str | None
) -> Iterator[Turn]:
    if not names and (not sys.stdin or sys.stdin.isatty()):
        raise RecorderError(tr("No input. Name a file, as in `recorder record delta.txt`, or pipe text in."))
    if sys.platform == "win32":  # Its shells leave wildcards to the program.
        names = [path for name in names or () for path in ("*" in name and sorted(glob(name))) or [name]]
    for number, name in enumerate(names or ["-"]):
        try:
            with _opened(name) as stream:
                if name == "-":
                    turns = read_delta(stream, "stdin", format, speaker, encoding)
                else:
                    turns = turns_of_file(location, Path(name), stream, warn, format, speaker, encoding)
                yield from (replace(turn, file=number) for turn in turns) if number else turns
        except OSError as error:
            is_speech = " " in name or not name.isascii()
            advice = tr("Check the path, or use --text if that is what it is.") if is_speech else tr("Check the path.")
            raise RecorderError(tr("Cannot read {}: {}. {}", name, cause_of(error), advice)) from error


def _opened(name: str) -> AbstractContextManager[IO[bytes]]:
    if name == "-":
        return nullcontext(sys.stdin.buffer)
    path = Path(name)
    if sys.stderr.isatty() and path.stat().st_size > _SLOW_SIZE:
        from rich import progress
        from rich.console import Console

        return progress.open(path, "rb", description="Reading", console=Console(stderr=True), transient=True)
    return path.open("rb")
