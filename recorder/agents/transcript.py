"""Reading what is new in an agent's transcript."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import IO, NamedTuple

from recorder.deltas.formats import read_records
from recorder.deltas.limits import LARGEST_DELTA, lines_of
from recorder.deltas.records import Json, inner, json_object
from recorder.model import Event, Turn


class Bookmark(NamedTuple):
    """Where the last exchange starts. It is read again, because it may have grown."""

    line: int = 1
    offset: int = 0


class _Rewritten(Exception):
    """The transcript has replaced messages from before the bookmark."""


class Transcript:
    def __init__(self, path: Path) -> None:
        self._path = path
        # The offset of each line that was read.
        self.offsets: dict[int, int] = {}
        self._damaged: list[Turn] = []

    def turns_from(self, bookmark: Bookmark) -> list[Turn] | None:
        """None if it has records, but of no known shape."""
        self._damaged = []
        try:
            with self._path.open("rb") as file:
                turns = read_records(self._records(file, bookmark))
                if turns is None:
                    return None if self.offsets else []
                return [replace(turn, text=turn.text[:LARGEST_DELTA]) for turn in turns] + self._damaged
        except _Rewritten:
            return self.turns_from(Bookmark())

    def _records(self, file: IO[bytes], bookmark: Bookmark) -> Iterator[tuple[int, Json]]:
        """The first record, if it only says whose session this is, and all from the bookmark on."""
        head = json_object(file.readline()) if bookmark.offset else None
        if head and (head.get("type") == "session_meta" or ("projectHash" in head and "messages" not in head)):
            yield 0, head
        offset = file.seek(bookmark.offset)
        for number, line in enumerate(lines_of(file, self._path.name), bookmark.line):
            if (record := json_object(line)) is not None:
                if bookmark.offset and "messages" in inner(record, "$set"):
                    raise _Rewritten
                self.offsets[number] = offset
                yield number, record
            elif line.strip() and line.endswith(b"\n"):
                # A last line without its end is still being written.
                self._damaged.append(Turn("", line=number, event=Event.DAMAGED))
            offset += len(line)
