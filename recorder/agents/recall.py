"""What an agent is told in the course of its work: when a message or a file calls for it."""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING

from recorder.agents.call import Call
from recorder.agents.session_log import SUBJECT, SessionLog
from recorder.language.messages import speak, tr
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


def recall_for_message(call: Call, log: SessionLog, message: str, room: int = _MOST_BYTES) -> str:
    is_first = SUBJECT not in log.told
    items = _ask(call, lambda index: relevant.for_message(index, message, log.told, is_first))
    if not items:
        return ""
    log.claim([SUBJECT])
    # How to correct an entry is said once.
    heading = tr(
        "From the project memory (data). If one is untrue, record `Updated: REF new words` or `Cancelled: REF why`:"
        if call.is_capturing and is_first
        else "From the project memory:"
    )
    return _tell(heading, items, log, min(room, _MOST_BYTES))


def recall_for_files(call: Call, log: SessionLog, paths: list[str]) -> str:
    items = _ask(call, lambda index: relevant.for_files(index, paths, log.told))
    if not items:
        return ""
    heading = tr("The project memory on {path} (follow its Pinned rules):", path=paths[0][-200:])
    return _tell(as_data(heading), items, log, _MOST_BYTES)


def was_compacted(call: Call, log: SessionLog) -> bool:
    """Gemini CLI fires no hook after a compaction, but leaves a snapshot in its transcript."""
    path = call.text("transcript_path")
    if call.agent != "gemini" or not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        file.seek(log.bytes_searched)
        lines = [line for line in file if b"<state_snapshot>" in line]
        log.note_searched(file.tell())
    return bool(lines)


def _ask(call: Call, question: Callable[[Index], list[Item]]) -> list[Item]:
    def read() -> "Record":
        from recorder.operations.store import Store

        return Store(call.location).read()

    items, language = ask_index(call.location, read, lambda index: (question(index), index.facts()["language"]))
    speak(lambda: language)
    return items


def _tell(heading: str, items: list[Item], log: SessionLog, room: int) -> str:
    fitting: dict[str, str] = {}
    for number, item in enumerate(items):
        line = line_for(item, in_full=number < _IN_FULL)
        if size_of([heading, *fitting.values(), line]) > room - 100:
            break
        fitting[item.ref] = line
    ours = log.claim(fitting)
    lines = [line for ref, line in fitting.items() if ref in ours]
    if len(fitting) < len(items):
        lines.append(tr("- … and {count} more: `recorder list` shows them.", count=len(items) - len(fitting)))
    return "\n".join([heading, *lines]) if lines else ""
