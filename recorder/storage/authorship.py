"""Whether an agent does the recording in this clone. While one does, capture guesses nothing."""

import os
from dataclasses import dataclass, field

from recorder.storage import state
from recorder.storage.locate import Location

# After this many sessions of work in which the agent recorded nothing, guessing starts again.
_SILENT_SESSIONS = 3
_STATE_NAME = "authorship"
# What Claude Code, Codex, Gemini CLI and Copilot CLI set for the commands that they run.
_MARKERS = ("CLAUDECODE", "CODEX_THREAD_ID", "CODEX_SANDBOX", "GEMINI_CLI", "COPILOT_CLI")


@dataclass
class Authorship:
    has_recorded: bool = False
    # The session in which it last did, and the sessions of work since.
    last_session: str = ""
    silent_sessions: list[str] = field(default_factory=list)


def is_called_by_agent() -> bool:
    return any(os.environ.get(marker) for marker in _MARKERS)


def note_recording(location: Location, session: str = "") -> None:
    _save(location, Authorship(True, session))


def note_silent_work(location: Location, session: str) -> None:
    authorship = _load(location)
    if authorship.has_recorded and session not in (authorship.last_session, *authorship.silent_sessions):
        authorship.silent_sessions.append(session)
        # The session in hand is not over yet, so it does not count.
        _save(location, authorship if len(authorship.silent_sessions) <= _SILENT_SESSIONS else Authorship())


def agent_records(location: Location, session: str) -> bool:
    authorship = _load(location)
    return authorship.has_recorded and len(set(authorship.silent_sessions) - {session}) < _SILENT_SESSIONS


def _load(location: Location) -> Authorship:
    return state.from_plain(Authorship, state.recall(location.clone_state, _STATE_NAME)) or Authorship()


def _save(location: Location, authorship: Authorship) -> None:
    state.remember(location.clone_state, _STATE_NAME, state.as_plain(authorship))
