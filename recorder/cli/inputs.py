"""Opening the deltas that the command line names."""

import sys
from pathlib import Path

from recorder.deltas.decoding import decode
from recorder.errors import RecorderError
from recorder.model import Turn
from recorder.parser import LARGEST_DELTA, turns_of


def read_turns(names: list[str] | None, speaker: str | None, encoding: str | None) -> list[Turn]:
    if not names and (not sys.stdin or sys.stdin.isatty()):
        raise RecorderError("No input. Name a file, as in `recorder record delta.txt`, or pipe text in.")
    return [turn for name in names or ["-"] for turn in _read(name, speaker, encoding)]


def _read(name: str, speaker: str | None, encoding: str | None) -> list[Turn]:
    label = "The input" if name == "-" else name
    try:
        with sys.stdin.buffer if name == "-" else Path(name).open("rb") as file:
            raw = file.read(4 * LARGEST_DELTA + 1)
    except OSError as error:
        raise RecorderError(f"Cannot read {name}: {error.strerror}. Check the path.") from error
    text = decode(raw, label, encoding)
    if not text.strip():
        raise RecorderError(f"{label} is empty, so there is nothing to record.")
    return turns_of(text, speaker)
