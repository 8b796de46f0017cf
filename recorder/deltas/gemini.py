"""Gemini CLI's chats. The file is a log to replay: later records replace earlier messages."""

import re
from collections.abc import Iterator
from dataclasses import replace

from recorder.deltas.records import Json, Records, inner, listed, texts_in, turn
from recorder.deltas.tools import of_call
from recorder.model import ASSISTANT, USER, Turn
from recorder.text.regex import regex

_INJECTED = regex(
    r"<(session_context|hook_context)>.*?(?:</\1>|\Z)"
    r"|--- Content from referenced files ---.*?(?:--- End of content ---|\Z)",
    re.DOTALL,
)
_SNAPSHOT = "<state_snapshot>"


def read_gemini(records: Records) -> Iterator[Turn]:
    messages: dict[str, tuple[int, list[Turn]]] = {}
    session = ""
    # A compaction writes a snapshot, the turns that it keeps again under new IDs, and then a patch.
    snapshot_line = 0
    copies: set[str] = set()
    for line, record in records:
        if record.get("kind") == "subagent":
            return
        session = session or str(record.get("sessionId") or "")
        if (first_removed := str(record.get("$rewindTo"))) in messages:
            messages = dict(list(messages.items())[: list(messages).index(first_removed)])
        if snapshot_line and "removeIds" in inner(record, "$patch"):
            copies.update(key for key, (first, _) in messages.items() if first > snapshot_line)
            snapshot_line = 0
        whole = inner(record, "$set").get("messages", record.get("messages"))
        messages = {} if isinstance(whole, list) else messages
        for message in listed(whole) or [record]:
            if not isinstance(message, dict) or "id" not in message:
                continue
            if _is_snapshot(message):
                snapshot_line = 0 if whole else line
            else:
                first = messages.get(str(message["id"]), (line,))[0]
                messages[str(message["id"])] = first, list(_turns(message, first))
    for key, (_, turns) in messages.items():
        if key not in copies:
            yield from (replace(spoken, origin=session) for spoken in turns)


def _is_snapshot(message: Json) -> bool:
    """The model's scratchpad may stand before it, but a user who only mentions the tag does not close it."""
    text = "".join(texts_in(message.get("content"))).strip() if message.get("type") == USER else ""
    return text.startswith(_SNAPSHOT) or (_SNAPSHOT in text and "</state_snapshot>" in text)


def _turns(message: Json, line: int) -> Iterator[Turn]:
    time = message.get("timestamp")
    if message.get("type") == USER:
        text = _INJECTED.sub("", "\n\n".join(texts_in(message.get("displayContent") or message.get("content")))).strip()
        if not text.startswith(("/", "?")):
            yield from turn([text], USER, line, time)
    elif message.get("type") in ("gemini", "model", ASSISTANT):
        yield from turn(texts_in(message.get("content")), ASSISTANT, line, time)
        for call in (call for call in listed(message.get("toolCalls")) if isinstance(call, dict)):
            if call.get("status") == "success":
                yield from of_call(
                    call.get("name"), inner(call, "args").get("command"), call.get("resultDisplay"), line
                )
