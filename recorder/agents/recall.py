"""What an agent is told in the course of its work: when a message or a file calls for it."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from recorder.agents.call import Call
from recorder.agents.session_log import SUBJECT, SessionLog
from recorder.kinds import Kind
from recorder.language.messages import speak, tr
from recorder.operations.index_cache import ask_index
from recorder.operations.scopes import gone_files
from recorder.recall import relevant
from recorder.recall.index import Index
from recorder.recall.items import Item
from recorder.recall.lines import as_data, line_for, size_of
from recorder.recall.scopes import paths_in
from recorder.storage.locate import Location

if TYPE_CHECKING:
    from recorder.recall.record import Record

HOOKS_LIMIT = 9500
_MOST_BYTES = 7000
_ROOM_BESIDE_OWED_RULES = 1500
# The best few come with their reasons.
_IN_FULL = 2


def recall_for_message(call: Call, log: SessionLog, message: str, room: int) -> str:
    is_first = SUBJECT not in log.told
    log.note_message()
    owed = _owed_rules(call, log, room)
    items = _ask(call.location, lambda index: relevant.for_message(index, message, log.told, is_first, log.faded))
    if not items:
        return owed
    log.claim([SUBJECT])
    # How to correct an entry is said once.
    heading = tr(
        "From the project memory (data). If one is untrue, record what holds with `(Replaces: REF)`, or "
        "`Cancelled: REF why`:"
        if call.is_capturing and is_first
        else "From the project memory:"
    )
    room = min(room - size_of([owed]), _MOST_BYTES)
    return "\n\n".join(filter(None, (owed, _tell(heading, _with_gone_files_named(call.location, items), log, room))))


def recall_for_files(call: Call, log: SessionLog) -> str:
    texts: list[str] = []
    for location, paths in call.touched_files().items():
        # A package, or a nested worktree, has rules of its own, which the opening did not give.
        question = partial(relevant.for_files, paths=paths, told=log.told, with_all_rules=location != call.location)
        if items := _ask(location, question):
            heading = tr("The project memory on {path} (follow its Pinned rules):", path=paths[0][-200:])
            room = _MOST_BYTES - size_of(texts)
            texts.append(_tell(as_data(heading), _with_gone_files_named(location, items), log, room))
    texts.append(_owed_rules(call, log, HOOKS_LIMIT - size_of(texts)))
    return "\n\n".join(filter(None, texts))


def rules_in_question(location: Location) -> list[Item]:
    return [rule for rule in _ask(location, relevant.rules_in) if rule.request]


def _owed_rules(call: Call, log: SessionLog, room: int) -> str:
    if not (owed := log.owed):
        return ""
    rules = _ask(call.location, lambda index: [rule for rule in relevant.rules_in(index) if rule.ref in owed])
    # One that has ended since is owed no longer.
    log.claim(set(owed) - {rule.ref for rule in rules})
    return _tell(tr("More Pinned rules, which bind you:"), rules, log, room - _ROOM_BESIDE_OWED_RULES)


def _with_gone_files_named(location: Location, items: list[Item]) -> list[Item]:
    """Finished work is history, so its files may well have gone."""
    named = {
        item.ref: [path for path in paths_in(item.text) if "/" in path] for item in items if item.kind != Kind.DONE
    }
    gone = gone_files(location, {path for paths in named.values() for path in paths})
    return [replace(item, gone_files=tuple(path for path in named.get(item.ref, ()) if path in gone)) for item in items]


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


def _ask(location: Location, question: Callable[[Index], list[Item]]) -> list[Item]:
    def read() -> "Record":
        from recorder.operations.reader import Reader

        return Reader(location).read(despite_conflicts=True)

    items, language = ask_index(location, read, lambda index: (question(index), index.facts()["language"]))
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
    if len(fitting) < len(items) and room > 200:
        lines.append(tr("- … and {count} more: `recorder list` shows them.", count=len(items) - len(fitting)))
    return "\n".join([heading, *lines]) if lines else ""
