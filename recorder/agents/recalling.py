"""What an agent is told in the course of its work: when a message or a file calls for it."""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING

from recorder.agents.call import Call
from recorder.agents.told import Told
from recorder.language import say
from recorder.operations.indexing import ask_index
from recorder.recall import relevant
from recorder.recall.index import Index
from recorder.recall.items import Item
from recorder.recall.lines import as_data, line_for, size_of

if TYPE_CHECKING:
    from recorder.recall.record import Record

_MOST_BYTES = 6000
# The best few come with their reasons.
_IN_FULL = 2


def recall_for_message(call: Call, told: Told, message: str, room: int = _MOST_BYTES) -> str:
    items, language = _ask(call, lambda index: relevant.for_message(index, message, told.refs, not told.has_subject))
    # How to correct an entry is said once.
    heading = say(language, "recalled" if call.is_capturing and not told.has_subject else "recalled_only")
    told.has_subject |= bool(items)
    return _tell(heading, items, language, told, min(room, _MOST_BYTES)) if items else ""


def recall_for_files(call: Call, told: Told, paths: list[str]) -> str:
    items, language = _ask(call, lambda index: relevant.for_files(index, paths, told.refs))
    if not items:
        return ""
    return _tell(as_data(say(language, "recalled_for", path=paths[0][-200:])), items, language, told, _MOST_BYTES)


def was_compacted(call: Call, told: Told) -> bool:
    """Gemini CLI fires no hook after a compaction, but leaves a snapshot in its transcript."""
    path = call.text("transcript_path")
    if call.agent != "gemini" or not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        file.seek(told.searched)
        lines = [line for line in file if b"<state_snapshot>" in line]
        told.searched = file.tell()
    return bool(lines)


def _ask(call: Call, question: Callable[[Index], list[Item]]) -> tuple[list[Item], str]:
    def read() -> "Record":
        from recorder.operations.store import Store

        return Store(call.location).read()

    return ask_index(call.location, read, lambda index: (question(index), index.facts()["language"]))


def _tell(heading: str, items: list[Item], language: str, told: Told, room: int) -> str:
    lines = [heading]
    for number, item in enumerate(items):
        line = line_for(item, language, in_full=number < _IN_FULL)
        if size_of([*lines, line]) > room - 100:
            lines.append(say(language, "more_recalled", count=len(items) - number))
            break
        lines.append(line)
        told.refs.add(item.ref)
    return "\n".join(lines)
