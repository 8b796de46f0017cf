"""Reading what is new in an agent's transcript."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import IO, Any

from recorder.conversation.exchange import Timeline
from recorder.deltas.codex import without_plans
from recorder.deltas.dialogue import LARGEST_DELTA
from recorder.deltas.formats import read_records
from recorder.deltas.records import Json, in_session, inner, json_lines, speech
from recorder.errors import RecorderError
from recorder.language.messages import tr
from recorder.model import ASSISTANT, USER, Event, Turn


@dataclass
class Place:
    """Where the last exchange starts, and how things stood before it. It is read again, because it may have grown."""

    line: int = 1
    offset: int = 0
    timeline: Timeline = field(default_factory=Timeline)
    # The ledger as plain data, so that a hook that does not guess need not load it.
    ledger: dict[str, Any] = field(default_factory=dict)


class Rewritten(Exception):
    """The transcript has replaced messages from before the place, so it must be read from its start."""


class Transcript:
    def __init__(self, payload: dict[str, Any]) -> None:
        self.path = str(payload.get("transcript_path") or "")
        self.size = os.path.getsize(self.path) if os.path.isfile(self.path) else 0
        self._last_reply = payload.get("last_assistant_message") or payload.get("prompt_response")
        # The offset of each line that was read.
        self.offsets: dict[int, int] = {}

    def turns_from(self, place: Place, unheard: list[list[int]]) -> list[Turn] | None:
        """None if it has records, but of no known shape. `unheard` are the byte ranges spoken with capture off."""
        turns = []
        if os.path.isfile(self.path):
            with open(self.path, "rb") as file:
                found = read_records(self._records(file, place))
                if found is None and self.offsets:
                    return None
                for turn in found or ():
                    is_unheard = any(start <= self.offsets[turn.line] < end for start, end in unheard)
                    turns.append(replace(turn, text="", event=Event.UNHEARD, speaker=USER) if is_unheard else turn)
        elif self.path and not self._last_reply:
            raise RecorderError(tr("Cannot read the transcript {}, so nothing was recorded.", self.path))
        return [replace(turn, text=turn.text[:LARGEST_DELTA]) for turn in turns + self._missing_reply(turns)]

    def _missing_reply(self, turns: list[Turn]) -> list[Turn]:
        """The transcript may not hold the final reply yet."""
        text = without_plans(speech(self._last_reply)).strip() if isinstance(self._last_reply, str) else ""
        last = next((turn for turn in reversed(turns) if not turn.event), None)
        if not text or (last and last.speaker == ASSISTANT and text[-200:] in last.text):
            return []
        reply = Turn(text, ASSISTANT, max(self.offsets, default=0) + 1, on_one_line=True)
        return [replace(reply, origin=turns[0].origin)] if turns else list(in_session([reply], "agent"))

    def _records(self, file: IO[bytes], place: Place) -> Iterator[tuple[int, Json]]:
        """The first record, if it only says whose session this is, and all from the place on."""
        for _, head in json_lines([file.readline()] if place.offset else []):
            if head.get("type") == "session_meta" or ("projectHash" in head and "messages" not in head):
                yield 0, head
        offset = file.seek(place.offset)
        for number, line in enumerate(file, place.line):
            for _, record in json_lines([line]):
                if place.offset and "messages" in inner(record, "$set"):
                    raise Rewritten
                self.offsets[number] = offset
                yield number, record
            offset += len(line)
