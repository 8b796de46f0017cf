"""Recording the new turns of an agent's session.

Each session has a cursor: where its last exchange starts in the transcript, and the ledger up to there. That exchange
is read again each time, because it may have grown.
"""

import os
from collections.abc import Iterator
from dataclasses import replace
from typing import IO, Any

from recorder.agents.cursor import STATE_NAME, position_of
from recorder.agents.llm.advice import advice_for_a_hook
from recorder.agents.place import is_capturing
from recorder.conversation.exchange import exchanges
from recorder.conversation.ledger import Ledger
from recorder.conversation.listening import Listener
from recorder.conversation.saving import as_data, from_data
from recorder.deltas.codex import without_plans
from recorder.deltas.dialogue import LARGEST_DELTA
from recorder.deltas.formats import read_records
from recorder.deltas.records import Json, in_session, inner, json_lines, speech
from recorder.document.entry import fingerprint
from recorder.errors import RecorderError
from recorder.language.lexicon import lexicon
from recorder.language.messages import tr
from recorder.language.secrets import MASK
from recorder.model import ASSISTANT, USER, Event, Turn
from recorder.operations.recording import ingest
from recorder.storage import clock, state
from recorder.storage.store import Store

_SESSIONS_KEPT = 50
_CURSORS_KEPT = 500
_MARKS_KEPT = 5000
_REWIND = "recorder_rewind"


def capture(store: Store, payload: dict[str, Any]) -> list[str]:
    """Returns what the user should be told."""
    folder, path = store.location.state, str(payload.get("transcript_path") or "")
    name = "session-" + fingerprint(ascii(path or payload.get("session_id")))
    size = os.path.getsize(path) if os.path.isfile(path) else 0
    cursor = state.recall(folder, name)
    if not cursor and size:
        _follow_rollback(store, path)
    ledger = from_data(cursor.get("ledger"))
    if not ledger or cursor.get("size", 0) > size:
        cursor, ledger = {key: one for key, one in cursor.items() if key not in ("ledger", "line", "offset")}, Ledger()
    warnings = []
    if is_capturing(store.location.settings):
        warnings = _record(store, payload, cursor, ledger)
    else:
        cursor["deaf"] = [*cursor.get("deaf", []), (cursor.get("size", 0), size)]
    state.remember(folder, name, cursor | {"size": size})
    positions = {key: one for key, one in state.recall(folder, STATE_NAME).items() if key != name}
    positions[name] = {"position": position_of(payload)}
    state.remember(folder, STATE_NAME, dict(list(positions.items())[-_SESSIONS_KEPT:]))
    for old in sorted(folder.glob("session-*.json"), key=os.path.getmtime)[:-_CURSORS_KEPT]:
        old.unlink(missing_ok=True)
    return warnings


def _record(store: Store, payload: dict[str, Any], cursor: dict[str, Any], ledger: Ledger) -> list[str]:
    starts: dict[int, int] = {}
    turns = _new_turns(payload, cursor, starts)
    if turns is None:
        is_first, cursor["told"] = not cursor.get("told"), True
        return [
            tr("this transcript is in no known shape, so nothing is captured. Labelled lines still work.")
        ] * is_first
    if not turns:
        return []
    warnings: list[str] = []
    listener = Listener(store.location.settings, clock.now().date(), advice_for_a_hook(store, warnings.append))
    turns += (
        [replace(turns[-1], text="", speaker=USER, event=Event.REWIND, name=str(payload[_REWIND]))]
        if _REWIND in payload
        else []
    )
    last = list(exchanges(turns, lexicon()))[-1].turns[0]
    place: dict[str, Any] = {}

    def keep_place(first: Turn) -> None:
        # Gemini rewrites earlier messages, so its log is always read from the start.
        if first.line == last.line and first.line in starts and not first.origin.startswith("gemini") and not place:
            place.update(ledger=as_data(ledger), line=first.line, offset=starts[first.line])

    listener.before_exchange = keep_place
    heard = listener.hear(turns, ledger)
    marks, held = state.texts(state.recall(store.location.state, "offered"), "marks"), heard.held_marks
    heard.set_aside(set(marks))
    result = ingest(store, heard)
    # A guess that was taken back may hold again later.
    spent = set(state.texts(cursor, "held")) - set(held)
    marks = [one for one in dict.fromkeys([*marks, *heard.marks]) if one not in spent]
    state.remember(store.location.state, "offered", {"marks": marks[-_MARKS_KEPT:]})
    cursor |= place | {"held": held}
    if place:
        cursor["ledger"]["ledger"]["judged"] = ledger.judged
    return warnings + [warning for warning in result.warnings if MASK in warning]


def _follow_rollback(store: Store, path: str) -> None:
    """After a rollback Codex goes on in a new file, which says how much of the old one still counts."""
    with open(path, "rb") as file:
        base = next((inner(inner(one, "payload"), "history_base") for _, one in json_lines([file.readline()])), {})
    for known in state.recall(store.location.state, STATE_NAME).values() if base else ():
        old = str(known.get("position")).rsplit(":", 2)[0]
        if old.endswith(f"{base.get('thread_id')}.jsonl") and old != path and os.path.isfile(old):
            with open(old, "rb") as file:
                line = file.read(int(base.get("end_byte_offset", 0))).count(b"\n")
            capture(store, {"transcript_path": old, _REWIND: line})


def _new_turns(payload: dict[str, Any], cursor: dict[str, Any], starts: dict[int, int]) -> list[Turn] | None:
    """None if the transcript has records, but of no known shape."""
    path, last = (
        str(payload.get("transcript_path") or ""),
        payload.get("last_assistant_message") or payload.get("prompt_response"),
    )
    turns: list[Turn] = []
    if os.path.isfile(path):
        with open(path, "rb") as file:
            found = read_records(_records(file, cursor.get("line", 1), cursor.get("offset", 0), starts))
            if found is None and starts:
                return None
            turns = [_heard(turn, starts, cursor.get("deaf", [])) for turn in found or ()]
    elif path and not last:
        raise RecorderError(tr("Cannot read the transcript {}, so nothing was recorded.", path))
    # The transcript may not hold the final reply yet.
    if isinstance(last, str) and last.strip():
        said = next((one for one in reversed(turns) if not one.event), None)
        last = without_plans(speech(last)).strip()
        if last and (not said or said.speaker != ASSISTANT or last[-200:] not in said.text):
            final = Turn(last, ASSISTANT, max(starts, default=0) + 1, on_one_line=True)
            turns += [replace(final, origin=turns[0].origin)] if turns else in_session([final], "agent")
    return [replace(turn, text=turn.text[:LARGEST_DELTA]) for turn in turns]


def _heard(turn: Turn, starts: dict[int, int], deaf: list[list[int]]) -> Turn:
    is_off = any(start <= starts[turn.line] < end for start, end in deaf)
    return replace(turn, text="", event=Event.UNHEARD, speaker=USER) if is_off else turn


def _records(file: IO[bytes], first: int, offset: int, starts: dict[int, int]) -> Iterator[tuple[int, Json]]:
    """The first record, which may say whose session this is, and all from the cursor on."""
    head = file.readline() if offset else b""
    yield from ((0, record) for _, record in json_lines([head]) if record.get("type") == "session_meta")
    file.seek(offset)
    for number, line in enumerate(file, first):
        for _, record in json_lines([line]):
            starts[number] = offset
            yield number, record
        offset += len(line)
