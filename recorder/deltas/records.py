"""What the readers of JSON transcripts share. Unknown shapes yield nothing rather than fail."""

import datetime
import json
import re
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from recorder.model import ASSISTANT, USER, Turn
from recorder.text.regex import regex

Json = dict[str, Any]
Records = Iterable[tuple[int, Json]]

_MACHINE_TAGS = (
    "system-reminder|command-name|command-message|local-command-[a-z]+|bash-(?:input|stdout|stderr)|task-notification"
    "|session-start-hook|ide_opened_file|ide_selection|think|thinking|tool-use|details"
)
# A tag that never closes, or stands in backticks, is only being talked about, unless the message opens with it.
_MACHINE_TEXT = regex(
    rf"(?<!`)<({_MACHINE_TAGS})\b[^>]{{0,500}}>(?:(?!<\1\b).)*?</\1>|\A\s*<(?!details)({_MACHINE_TAGS})>(?!.*</\2>).*|</?command-args>",
    re.DOTALL,
)
_MACHINE_PROMPT = regex(
    r"\s*(?:Stop hook feedback:|\[Request interrupted|<(?:task-notification|[a-z]+(?:_[a-z]+)+)[ >])"
)
_ROLES = {"user": USER, "assistant": ASSISTANT, "model": ASSISTANT}
_OWN_COMMAND = regex(r"<command-name>/(?:record|archive|recap)</command-name>")


def json_object(line: bytes) -> Json | None:
    """None if the line is damaged or half written."""
    try:
        record = json.loads(line.decode("utf-8-sig"))
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None


def inner(record: Json, key: str) -> Json:
    value = record.get(key)
    return value if isinstance(value, dict) else {}


def listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def parts_in(content: object, kind: str) -> list[Json]:
    return [part for part in listed(content) if isinstance(part, dict) and part.get("type") == kind]


def texts_in(content: object) -> list[str]:
    """The spoken parts of a message's content, which is a string, a part or a list of either."""
    texts = []
    for part in listed(content) or [content]:
        if isinstance(part, dict) and part.get("type", "text") in ("text", "input_text", "output_text"):
            part = None if part.get("thought") else part.get("text")
        if isinstance(part, str):
            texts.append(part)
    return texts


def speech(text: str) -> str:
    """Without what agents' tools put into a message. Line numbers stay as they were."""
    if _OWN_COMMAND.search(text):
        return ""
    return _MACHINE_TEXT.sub(lambda match: "\n" * match[0].count("\n"), text) if "<" in text else text


def typed_words(prompt: str) -> str:
    """What a person typed of the prompt that a hook is given."""
    # Run headless, Gemini CLI puts the session's opening in front of the first prompt.
    prompt = prompt.rpartition("</hook_context>")[2] if prompt.startswith("<hook_context>") else prompt
    return "" if _MACHINE_PROMPT.match(prompt) else speech(prompt)


def time_of(timestamp: object) -> datetime.datetime | None:
    """An ISO time, as local time."""
    try:
        return datetime.datetime.fromisoformat(str(timestamp).replace(" +", "+")).astimezone()
    except (ValueError, OverflowError, OSError):
        return None


def spoken_at(turn: Turn, timestamp: object) -> Turn:
    time = time_of(timestamp)
    return replace(turn, date=time.date(), time=time) if time else turn


def turn(texts: Iterable[str], speaker: str, line: int, timestamp: object = None) -> Iterator[Turn]:
    text = "\n\n".join(filter(str.strip, texts))
    if text:
        yield spoken_at(Turn(text, speaker, line, on_one_line=True), timestamp)


def in_session(turns: Iterable[Turn], agent: str) -> Iterator[Turn]:
    """The turns with their origin. Where the reader gives no session ID, the first words stand for one."""
    session = ""
    for spoken in turns:
        session = session or re.sub(r"[^\w]", "", spoken.origin, flags=re.ASCII)[-8:]
        session = session or f"{zlib.crc32(spoken.text.strip().encode(errors='replace')):08x}"
        yield replace(spoken, origin=f"{agent}, {session}" if spoken.speaker else "")


def read_messages(records: Records) -> Iterator[Turn]:
    """OpenAI's `{"role", "content"}`, or `{"role", "parts"}` as Gemini shares them."""
    for line, record in records:
        for message in listed(record.get("messages")) or [record]:
            if isinstance(message, dict) and (speaker := _ROLES.get(str(message.get("role")))):
                yield from turn(map(speech, texts_in(message.get("content", message.get("parts")))), speaker, line)
