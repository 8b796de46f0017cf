"""An agent's session: the recap at its start, and the new turns after each reply."""

import os
from collections.abc import Iterator
from dataclasses import replace
from hashlib import blake2b
from itertools import groupby
from pathlib import Path
from typing import IO, Any

from recorder.deltas.dialogue import LARGEST_DELTA
from recorder.deltas.formats import read_records
from recorder.deltas.records import json_lines
from recorder.errors import RecorderError
from recorder.hooks.agent import STATE_NAME, position_of
from recorder.memory.tags import without_tags
from recorder.model import ASSISTANT, Kind, Statement, Turn
from recorder.operations.recording import record_sorted, sort_with_fallback
from recorder.output.terminal import safe
from recorder.parser import prepared
from recorder.parser.capture import worth_capturing
from recorder.recall.recap import recap
from recorder.storage import state
from recorder.storage.git import Git
from recorder.storage.locate import git_root, locate
from recorder.storage.store import Store
from recorder.text.secrets import mask

_Heard = list[tuple[Turn, list[Statement]]]

_MOST_WAITING = 10
_SESSIONS_KEPT = 20
_TURNS_KEPT = 5000
_CONTEXT_LENGTH = 8000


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
    sessions = state.recall(folder, STATE_NAME)
    session = sessions.pop(name, {})
    new, offset = _new_turns(payload, session.get("offset", 0))
    # The turns before these say what a "yes" or a "done" refers to.
    earlier = [Turn(text, speaker) for text, speaker in session.get("context", [])]
    turns = _without_repeats([*earlier, *new])
    seen = list(state.recall(folder, "turns").get("seen", []))
    heard = sort_with_fallback(store, turns)
    statements = _worth_adding(store, _unseen(turns, heard.by_turn, len(earlier), seen))
    warnings = heard.warnings
    # Tags in the earlier turns were applied when those were new.
    heard.tags = [tag for turn in turns[len(earlier) :] for tag in without_tags(prepared(turn))[1]]
    heard.archive = False
    if statements or heard.tags:
        warnings = [
            one for one in record_sorted(store, heard, statements).warnings if "secret" in one or one in warnings
        ]
    context = [(_opening(turn), turn.speaker) for turn in _last_exchange(turns)]
    sessions[name] = {"position": position, "offset": offset, "context": context}
    state.remember(folder, "turns", {"seen": seen[-_TURNS_KEPT:]})
    state.remember(folder, STATE_NAME, dict(list(sessions.items())[-_SESSIONS_KEPT:]))
    return _notice(warnings)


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


def _without_repeats(turns: list[Turn]) -> list[Turn]:
    """The final reply comes twice: from the hook's input, and from the transcript."""
    return [next(same) for _, same in groupby(turns, lambda turn: (turn.speaker, _gist(turn)))]


def _opening(turn: Turn) -> str:
    return safe(turn.text)[:_CONTEXT_LENGTH]


def _gist(turn: Turn) -> str:
    return "".join(_opening(turn).split())


def _last_exchange(turns: list[Turn]) -> list[Turn]:
    last = {turn.speaker: index for index, turn in enumerate(turns)}
    return [turns[index] for index in sorted(last.values())]


def _unseen(turns: list[Turn], found: list[list[Statement]], old: int, seen: list[str]) -> _Heard:
    """A resumed or forked session repeats its history under new IDs, so turns are known by their words."""
    known, prompt = set(seen), ""
    fresh = []
    for index, (turn, statements) in enumerate(zip(turns, found, strict=True)):
        gist = _gist(turn)
        # A short reply such as "Done" means something only together with what it answers.
        key = blake2b((gist + prompt * (len(turn.text) < 40)).encode(), digest_size=6).hexdigest()
        prompt = gist
        is_new = index >= old and key not in known
        seen += [key] * is_new
        fresh.append((turn, statements if is_new else []))
    return fresh


def _worth_adding(store: Store, fresh: _Heard) -> list[Statement]:
    room = _MOST_WAITING - len(store.read().select([Kind.NEEDS_CONFIRMATION])) if any(one for _, one in fresh) else 0
    kept = []
    for statement in worth_capturing(fresh):
        room -= statement.kind is Kind.NEEDS_CONFIRMATION
        kept += [statement] * (statement.kind is not Kind.NEEDS_CONFIRMATION or room >= 0)
    return kept
