"""Recording the new turns of an agent's session. Nobody is looking, so it writes only what is exact, and two doubts."""

import os
import re
from dataclasses import asdict, dataclass
from pathlib import Path

from recorder.agents.call import Call
from recorder.agents.transcript import Bookmark, Transcript
from recorder.agents.transcript_position import STATE_NAME, position_of
from recorder.conversation.exchange import exchanges
from recorder.deltas.speech import may_be_exact
from recorder.errors import RecorderError
from recorder.language.messages import tr
from recorder.model import USER, Event, Turn
from recorder.storage import capture_gaps, state
from recorder.storage.locate import Location
from recorder.text.cleaning import fingerprint

_POSITIONS_KEPT = 50
_SESSIONS_KEPT = 500
_MARKS_KEPT = 5000
_MOST_DOUBTS = 2


@dataclass
class CaptureState:
    """What capture keeps about one transcript between its runs."""

    # The bookmark, and the transcript's size and last line as they were read.
    line: int = 1
    offset: int = 0
    size: int = 0
    last_line: int = 0
    doubts_left: int = _MOST_DOUBTS
    has_warned_of_its_shape: bool = False
    # The state folder of the record that it last wrote to.
    folder: str = ""


def capture(call: Call) -> list[str]:
    """Returns what the user should be told."""
    location, path = call.location, Path(call.text("transcript_path"))
    if not call.text("transcript_path"):
        return []
    if not path.is_file():
        raise RecorderError(tr("Cannot read the transcript {}, so nothing was recorded.", path))
    name, size, position = _state_name(path, call.text("session_id")), path.stat().st_size, position_of(call.payload)
    saved = state.recall(location.clone_state, name)
    session = CaptureState()
    if state.has_shape_of(saved, asdict(session)) and saved["size"] <= size:
        session = CaptureState(**saved)
    notices = _read_on(call, session, path)
    session.size = size
    state.remember(location.clone_state, name, asdict(session))
    positions = [*state.texts(state.recall(location.state, STATE_NAME), "positions"), position]
    state.remember(location.state, STATE_NAME, {"positions": positions[-_POSITIONS_KEPT:]})
    if not saved:
        state.keep_newest(location.clone_state, "transcript-*.json", _SESSIONS_KEPT)
    return notices


def _state_name(transcript: Path, session_id: str) -> str:
    """Agents move their transcripts, as into a worktree's folder. A file named for its session goes by name alone."""
    name = transcript.name
    is_named_for_it = re.search(r"[0-9a-f]{8}-[0-9a-f]{4}-", name) or (session_id and session_id in name)
    return "transcript-" + fingerprint(ascii(name if is_named_for_it else os.fspath(transcript)))


def _read_on(call: Call, session: CaptureState, path: Path) -> list[str]:
    transcript = Transcript(path)
    turns = transcript.turns_from(Bookmark(session.line, session.offset))
    if turns is None:
        if session.has_warned_of_its_shape:
            return []
        session.has_warned_of_its_shape = True
        return [tr("this transcript is in no known shape, so nothing is captured. Labelled lines still work.")]
    new = [turn for turn in turns if turn.line > session.last_line]
    turns = [turn for turn in turns if turn.event is not Event.DAMAGED]
    notices = []
    if any(turn.event is Event.RECORDED for turn in new):
        session.doubts_left = 0
    if not call.is_capturing:
        # A turn that is kept out takes the rest of its exchange with it.
        capture_gaps.note_turns(call.location, [*new[:1], *(turn for turn in new[1:] if turn.speaker == USER)])
    elif any(may_be_exact(turn) or (session.doubts_left and turn.speaker == USER) for turn in new):
        notices = _record(call.location, session, path, turns)
    if damaged := [turn.line for turn in new if turn.event is Event.DAMAGED]:
        notices.append(tr("damaged records in the transcript: {}. The rest was read", len(damaged)))
    starts = [exchange.turns[0].line for exchange in exchanges(turns)]
    if starts and starts[-1] in transcript.offsets:
        session.line, session.offset = starts[-1], transcript.offsets[starts[-1]]
    session.last_line = max([*transcript.offsets, *damaged], default=0)
    return notices


def _record(location: Location, session: CaptureState, path: Path, turns: list[Turn]) -> list[str]:
    from recorder.language.privacy import PRIVATE_TAG
    from recorder.language.secrets import MASK
    from recorder.operations.record import ingest, listen
    from recorder.operations.sources import without_earlier_gaps
    from recorder.operations.store import Store

    store = Store(location, by_agent=False)
    heard = listen(store, without_earlier_gaps(location, path, turns))
    heard.guesses = heard.keep_only_what_is_exact()
    offered = state.texts(state.recall(location.state, "offered"), "marks")
    if session.folder not in ("", str(location.state)):
        # The session has moved on to another record. What it said before belongs to the one that it left.
        offered += state.texts(state.recall(Path(session.folder), "offered"), "marks")
    heard.set_aside(set(offered))
    del heard.guesses[session.doubts_left :]
    warnings = heard.warnings
    if heard.marks or heard.archive:
        warnings = ingest(store, heard).warnings
        state.remember(location.state, "offered", {"marks": list(dict.fromkeys(offered + heard.marks))[-_MARKS_KEPT:]})
    session.doubts_left -= len(heard.guesses)
    session.folder = str(location.state)
    return heard.refusals + [warning for warning in warnings if MASK in warning or PRIVATE_TAG in warning]
