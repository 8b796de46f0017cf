"""When capture was off in this clone, so that what was said then stays out, whoever reads the transcript later.

`recorder capture off` leaves its times. The setting and RECORDER_CAPTURE leave none, so the hooks also keep a
fingerprint of each turn that they see meanwhile.
"""

import os
import re
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from recorder.model import USER, Turn
from recorder.storage import state
from recorder.storage.files import hidden_folder
from recorder.storage.locate import Location
from recorder.storage.repository import Git
from recorder.text.cleaning import fingerprint, one_line

_TIMES = "capture-off-times.txt"
_TURNS = "capture-off-turns.txt"
_PROMPTS = "capture-off-prompts"
_COMPARED_LENGTH = 2000


def is_capturing(location: Location) -> bool:
    is_off_here = os.environ.get("RECORDER_CAPTURE", "").lower() in ("0", "false", "no", "off")
    return location.settings.capture and not is_off_here and not location.capture_switch.exists()


def switch_off(location: Location) -> None:
    """The switch's own time is when the gap began."""
    hidden_folder(location.clone_state)
    if not location.capture_switch.exists():
        location.capture_switch.touch()


def switch_on(location: Location) -> None:
    if location.capture_switch.exists():
        _append(location, _TIMES, [f"{location.capture_switch.stat().st_mtime} {time.time()}"])
        location.capture_switch.unlink()


def note_turns(location: Location, turns: Iterable[Turn]) -> None:
    _append(location, _TURNS, [_mark_of(turn) for turn in turns])


def note_prompt(location: Location, prompt: str, is_heard: bool) -> None:
    """An interrupted turn reaches no later hook. Words that are said again with capture on are no longer private."""
    marks = state.texts(state.recall(location.clone_state, _PROMPTS), "marks")
    if is_heard and not marks:
        return
    mark = _mark_of_words(prompt)
    if is_heard and mark in marks:
        state.remember(location.clone_state, _PROMPTS, {"marks": [other for other in marks if other != mark]})
    elif not is_heard and mark not in marks:
        state.remember(location.clone_state, _PROMPTS, {"marks": [*marks, mark]})


class Gaps:
    def __init__(self, location: Location) -> None:
        self._location = location

    def hold(self, turn: Turn) -> bool:
        """Whether a turn of a transcript was spoken while capture was off."""
        if not turn.origin or not turn.speaker:
            return False
        if turn.time:
            # A transcript may give only the second, or only the minute.
            earliest = turn.time.timestamp()
            latest = earliest
            if not turn.time.microsecond:
                latest += 1 if turn.time.second else 60
            if any(start <= latest and earliest <= end for start, end in self._times):
                return True
        if self._prompts and turn.speaker == USER and _mark_of_words(turn.text) in self._prompts:
            return True
        return bool(self._turns) and _mark_of(turn) in self._turns

    @cached_property
    def _times(self) -> list[tuple[float, float]]:
        times = []
        for line in _lines(self._location, _TIMES):
            with suppress(ValueError):
                start, end = map(float, line.split())
                times.append((start, end))
        with suppress(OSError):
            times.append((self._location.capture_switch.stat().st_mtime, time.time()))
        return times

    @cached_property
    def _turns(self) -> set[str]:
        return set(_lines(self._location, _TURNS))

    @cached_property
    def _prompts(self) -> set[str]:
        return set(state.texts(state.recall(self._location.clone_state, _PROMPTS), "marks"))


def lines_in_earlier_gaps(location: Location, transcript: Path) -> set[int]:
    """Releases 0.2 and 0.3 kept their gaps as ranges of a transcript's bytes, under its name or its whole path."""
    folders = [location.clone_state, location.state]
    if location.git_root:
        folders += [root / location.state.name for root in Git(location.git_root).other_worktrees()]
    ranges = []
    for key in {transcript.name, str(transcript), str(transcript.absolute()), str(transcript.resolve())}:
        for folder in set(folders):
            saved = state.recall(folder, "session-" + fingerprint(ascii(key))).get("deaf")
            ranges += [(int(start), int(end)) for start, end in re.findall(r"\[(\d+), (\d+)\]", str(saved))]
    if not ranges or not transcript.is_file():
        return set()
    lines, offset = set(), 0
    with transcript.open("rb") as file:
        for number, line in enumerate(file, 1):
            if any(start <= offset < end for start, end in ranges):
                lines.add(number)
            offset += len(line)
    return lines


def _mark_of(turn: Turn) -> str:
    when = turn.time.timestamp() if turn.time else turn.line
    return fingerprint(str(when), ascii(turn.text))


def _mark_of_words(text: str) -> str:
    return fingerprint(ascii(one_line(text)[:_COMPARED_LENGTH]))


def _append(location: Location, name: str, lines: list[str]) -> None:
    with (hidden_folder(location.clone_state) / name).open("a", encoding="ascii") as file:
        file.writelines(f"{line}\n" for line in lines)


def _lines(location: Location, name: str) -> list[str]:
    with suppress(FileNotFoundError, NotADirectoryError):
        return (location.clone_state / name).read_text("ascii", "replace").splitlines()
    return []
