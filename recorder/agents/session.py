"""An agent's session: the recap at its start, and the new turns after each reply."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

from recorder.agents.cursor import STATE_NAME, position_of
from recorder.agents.llm.sorting import forgiving_reviser
from recorder.conversation.session import Session
from recorder.deltas.dialogue import LARGEST_DELTA
from recorder.deltas.formats import read_records
from recorder.deltas.records import json_lines
from recorder.errors import RecorderError
from recorder.language.secrets import mask, safe
from recorder.model import ASSISTANT, Turn
from recorder.operations.recording import ingest
from recorder.recall.recap import recap
from recorder.storage import state
from recorder.storage.locate import git_root, locate
from recorder.storage.repository import Git
from recorder.storage.store import Store

_SESSIONS_KEPT = 20


def start(payload: dict[str, Any]) -> dict[str, object] | None:
    record = _store(payload).read()
    if not record.live and not record.memory:
        return None
    summary = recap(record)
    context = {"hookEventName": "SessionStart", "additionalContext": safe(summary.text)}
    return {"hookSpecificOutput": context, **_notice(list(summary.warnings))}


def stop(payload: dict[str, Any]) -> dict[str, object] | None:
    store = _store(payload)
    if not store.location.settings.capture:
        return None
    folder, position = store.location.state, position_of(payload)
    name = str(payload.get("transcript_path") or payload.get("session_id") or "")
    cursors = state.recall(folder, STATE_NAME)
    cursor = cursors.pop(name, {})
    turns, offset = _new_turns(payload, cursor.get("offset", 0))
    session = Session(
        [Turn(*turn) for turn in cursor.get("context", [])], state.recall(folder, "turns").get("seen", [])
    )
    warnings: list[str] = []
    result = ingest(store, turns, revise=forgiving_reviser(warnings.append), session=session)
    context = [(turn.text, turn.speaker) for turn in session.context]
    cursors[name] = {"position": position, "offset": offset, "context": context}
    state.remember(folder, "turns", {"seen": session.seen})
    state.remember(folder, STATE_NAME, dict(list(cursors.items())[-_SESSIONS_KEPT:]))
    return _notice(warnings + [warning for warning in result.warnings if "secret" in warning])


def _notice(warnings: list[str]) -> dict[str, object]:
    return {"systemMessage": mask("recorder: " + "; ".join(warnings[:3]))} if warnings else {}


def _store(payload: dict[str, Any]) -> Store:
    """The agent's folder, unless it has wandered out of the project. A worktree is still the project."""
    home = Path(os.environ.get("CLAUDE_PROJECT_DIR") or payload.get("cwd") or ".").absolute()
    folder = Path(payload.get("cwd") or home).absolute()
    roots = [git_root(path) for path in (home, folder)]
    same = roots[0] and roots[1] and Git(roots[0]).common_folder == Git(roots[1]).common_folder
    if not home.is_dir():
        raise RecorderError(f"The folder {home} does not exist.")
    return Store(locate(folder if same else home))


def _new_turns(payload: dict[str, Any], offset: int) -> tuple[list[Turn], int]:
    turns: list[Turn] = []
    last = payload.get("last_assistant_message")
    if path := payload.get("transcript_path"):
        if not os.path.isfile(str(path)) and not last:
            raise RecorderError(f"Cannot read the transcript {path}, so nothing was recorded.")
        if os.path.isfile(str(path)):
            with open(str(path), "rb") as file:
                file.seek(offset if offset <= os.fstat(file.fileno()).st_size else 0)
                turns = list(read_records(json_lines(_whole_lines(file))) or ())
                offset = file.tell()
    # The transcript may not hold the final reply yet.
    if isinstance(last, str) and last.strip():
        turns.append(Turn(last, ASSISTANT))
    return [replace(turn, text=turn.text[:LARGEST_DELTA]) for turn in turns], offset


def _whole_lines(file: IO[bytes]) -> Iterator[bytes]:
    """A half-written last line is left for the next time."""
    for line in file:
        if not line.endswith(b"\n") and not any(json_lines([line])):
            file.seek(-len(line), os.SEEK_CUR)
            return
        yield line
