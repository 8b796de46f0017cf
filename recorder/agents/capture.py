"""Recording the new turns of an agent's session: what is exact and, if the agent does not record, a few guesses."""

import os
import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from recorder import __version__
from recorder.agents.call import Call
from recorder.agents.cursor import STATE_NAME, position_of
from recorder.agents.transcript import Place, Rewritten, Transcript
from recorder.conversation.exchange import Exchange, exchanges
from recorder.deltas.records import inner, json_lines
from recorder.deltas.speech import may_be_exact
from recorder.language.messages import tr
from recorder.model import USER, Event
from recorder.storage import authorship, state
from recorder.storage.locate import Location
from recorder.storage.repository import Git
from recorder.text.cleaning import fingerprint

_SESSIONS_KEPT = 50
_CURSORS_KEPT = 500
_MARKS_KEPT = 5000
# A shorter session counts as work only if it made a commit.
_EXCHANGES_OF_WORK = 3


@dataclass
class Session:
    """What capture keeps about one transcript between its runs."""

    version: str = ""
    place: Place = field(default_factory=Place)
    # The transcript's size and its last line, as they were read.
    size: int = 0
    last_line: int = 0
    # The byte ranges that were spoken with capture off.
    deaf: list[list[int]] = field(default_factory=list)
    # Whether the user has been told that its shape is unknown.
    told: bool = False
    # The marks of the guesses that held last time.
    held: list[str] = field(default_factory=list)
    # The last exchange that a model or an earlier release has read.
    judged: int = 0
    # How many bytes an earlier release has read. It chose other words, so guessing there again would say things twice.
    guessed_before: int = 0
    # The state folder of the record that it last wrote to.
    folder: str = ""


def _state_name_for(transcript: str, session_id: str = "") -> str:
    """Agents move their transcripts, as into a worktree's folder. A file named for its session goes by name alone."""
    name = os.path.basename(transcript)
    is_named_for_it = re.search(r"[0-9a-f]{8}-[0-9a-f]{4}-", name) or (session_id and session_id in name)
    return _state_name(name if is_named_for_it else transcript or session_id)


def _state_name(key: str) -> str:
    return "session-" + fingerprint(ascii(key))


def saved_session(location: Location, transcript: str, session_id: str = "") -> Session | None:
    saved = state.recall(location.clone_state, _state_name_for(transcript, session_id))
    if not saved:
        # Release 0.2.0 kept it beside the record, by its whole path.
        others = Git(location.git_root).other_worktrees() if location.git_root else ()
        for folder in (location.state, *(root / location.state.name for root in others)):
            saved = saved or state.recall(folder, _state_name(transcript or session_id))
    if not saved and (oldest := inner(state.recall(location.state, STATE_NAME), transcript)):
        # Release 0.1.0 kept only how far it had read.
        saved = {"size": state.number(oldest, "offset")}
    return state.from_plain(Session, saved) if saved else None


def capture(call: Call, rewind_to: int | None = None) -> list[str]:
    """Returns what the user should be told. `rewind_to` is the line from which all was taken back."""
    location, payload = call.location, call.payload
    folder, transcript = location.state, Transcript(payload)
    name = _state_name_for(transcript.path, call.text("session_id"))
    saved = saved_session(location, transcript.path, call.text("session_id"))
    if not saved and transcript.size:
        _follow_rollback(call, transcript.path)
    session = saved or Session()
    if session.version != __version__ or session.size > transcript.size:
        guessed = session.size if session.size <= transcript.size else 0
        session = replace(session, version=__version__, place=Place(), last_line=0, judged=0, guessed_before=guessed)
    warnings = []
    if call.is_capturing:
        warnings = _read_on(call, name, session, transcript, rewind_to)
    elif session.deaf and session.deaf[-1][1] == session.size:
        session.deaf[-1][1] = transcript.size
    else:
        session.deaf.append([session.size, transcript.size])
    state.remember(location.clone_state, name, state.as_plain(replace(session, size=transcript.size)))
    positions = {key: value for key, value in state.recall(folder, STATE_NAME).items() if key != name}
    positions[name] = {"position": position_of(payload)}
    state.remember(folder, STATE_NAME, dict(list(positions.items())[-_SESSIONS_KEPT:]))
    if not saved:
        state.keep_newest(location.clone_state, "session-*.json", _CURSORS_KEPT)
    return warnings


def _read_on(call: Call, name: str, session: Session, transcript: Transcript, rewind_to: int | None) -> list[str]:
    location = call.location
    try:
        turns = transcript.turns_from(session.place, session.deaf)
    except Rewritten:
        session.place = Place()
        turns = transcript.turns_from(session.place, session.deaf)
    if turns is None:
        was_told, session.told = session.told, True
        notice = tr("this transcript is in no known shape, so nothing is captured. Labelled lines still work.")
        return [] if was_told else [notice]
    if not turns:
        return []
    if rewind_to is not None:
        turns.append(replace(turns[-1], text="", speaker=USER, parent="", event=Event.REWIND, back_to_line=rewind_to))
    talk = list(exchanges(turns))
    new_turns = [turn for turn in turns if turn.line > session.last_line]
    if any(turn.event is Event.RECORDED for turn in new_turns):
        authorship.note_recording(location, name)
    elif session.place.timeline.count + len(talk) >= _EXCHANGES_OF_WORK or talk[-1].events(Event.EVIDENCE):
        authorship.note_silent_work(location, name)
    if session.guessed_before:
        starts = (transcript.offsets.get(exchange.turns[0].line, transcript.size) for exchange in talk)
        session.judged, session.guessed_before = sum(start < session.guessed_before for start in starts), 0
    guesses = not authorship.agent_records(location, name)
    warnings = []
    if guesses or any(map(may_be_exact, new_turns)):
        warnings = _record(call, session, transcript, talk, guesses)
    else:
        _pass_over(session, transcript, talk)
    session.last_line = max(transcript.offsets, default=0)
    return warnings


def _pass_over(session: Session, transcript: Transcript, talk: list[Exchange]) -> None:
    line = talk[-1].turns[0].line
    if line in transcript.offsets:
        for exchange in talk:
            if exchange.turns[0].line == line:
                break
            session.place.timeline.place(exchange)
        session.place = Place(line, transcript.offsets[line], session.place.timeline)


def _record(call: Call, session: Session, transcript: Transcript, talk: list[Exchange], guesses: bool) -> list[str]:
    from recorder.agents.llm.advice import advice_for_a_hook
    from recorder.conversation.ledger import Ledger
    from recorder.conversation.listening import Conversation, Listener
    from recorder.language.privacy import PRIVATE_TAG
    from recorder.language.secrets import MASK
    from recorder.operations.recording import ingest
    from recorder.operations.store import Store
    from recorder.storage import clock

    ledger = (state.from_plain(Ledger, session.place.ledger) or Ledger()) if guesses else None
    conversation = Conversation(replace(session.place.timeline), ledger, session.judged)
    last_line = talk[-1].turns[0].line

    def keep_place(exchange: Exchange) -> None:
        if exchange.turns[0].line == last_line > session.place.line and last_line in transcript.offsets:
            saved_ledger = state.as_plain(conversation.ledger) or {}
            session.place = Place(
                last_line, transcript.offsets[last_line], replace(conversation.timeline), saved_ledger
            )

    conversation.before_exchange = keep_place
    location = call.location
    store = Store(location, by_agent=False)
    warnings: list[str] = []
    # The last hook of a session may have only three seconds, which is too short for a model.
    is_last = call.text("hook_event_name") == "SessionEnd"
    adviser = None if is_last else advice_for_a_hook(store, warnings.append)
    listener = Listener(location.settings, clock.now().date(), adviser)
    heard = listener.hear((turn for exchange in talk for turn in exchange.turns), conversation)
    offered, held = state.texts(state.recall(location.state, "offered"), "marks"), heard.held_marks
    if session.folder not in ("", str(location.state)):
        # The session has moved on to another record. What it said before belongs to the one that it left.
        offered += state.texts(state.recall(Path(session.folder), "offered"), "marks")
    heard.set_aside(set(offered))
    result = ingest(store, heard)
    # A guess that was taken back may hold again later.
    left_out = {mark for mark in heard.left_out_marks if mark in session.held and mark not in held}
    offered = [mark for mark in dict.fromkeys([*offered, *heard.marks]) if mark not in left_out]
    state.remember(location.state, "offered", {"marks": offered[-_MARKS_KEPT:]})
    session.held, session.judged, session.folder = held, conversation.judged, str(location.state)
    return warnings + [warning for warning in result.warnings if MASK in warning or PRIVATE_TAG in warning]


def _follow_rollback(call: Call, path: str) -> None:
    """After a rollback Codex goes on in a new file, which says how much of the old one still counts."""
    with open(path, "rb") as file:
        base = next((inner(inner(head, "payload"), "history_base") for _, head in json_lines([file.readline()])), {})
    if not base:
        return
    for known in state.recall(call.location.state, STATE_NAME).values():
        old = str(known.get("position")).rsplit(":", 2)[0]
        if old.endswith(f"{base.get('thread_id')}.jsonl") and old != path and os.path.isfile(old):
            with open(old, "rb") as file:
                line = file.read(int(base.get("end_byte_offset", 0))).count(b"\n")
            capture(Call({"cwd": call.text("cwd"), "transcript_path": old}), rewind_to=line + 1)
