"""Who does the recording in this clone. While an agent does, capture guesses nothing."""

import os
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from recorder.storage import state
from recorder.storage.files import hidden_folder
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


def is_capturing(location: Location) -> bool:
    is_off_here = os.environ.get("RECORDER_CAPTURE", "").lower() in ("0", "false", "no", "off")
    return location.settings.capture and not is_off_here and not location.capture_switch.exists()


def note_authors(location: Location, refs: list[str], author: str) -> None:
    """Kept beside the record, since in it each line would cost every reader more."""
    with suppress(OSError):
        hidden_folder(location.clone_state)
        with _authors_file(location).open("a", encoding="utf-8") as file:
            file.writelines(f"{ref} {author}\n" for ref in refs)


def authors(location: Location) -> dict[str, str]:
    with suppress(OSError):
        lines = _authors_file(location).read_bytes().decode(errors="replace").splitlines()
        return {
            ref: author for ref, _, author in (line.partition(" ") for line in lines) if author in ("agent", "command")
        }
    return {}


def _authors_file(location: Location) -> Path:
    record = os.path.relpath(location.progress, location.root)
    return location.clone_state / f"authors-{zlib.crc32(os.fsencode(record)):08x}.txt"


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
