"""What the readers of JSON transcripts share. Unknown shapes yield nothing rather than fail."""

import datetime
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from recorder.model import Turn
from recorder.text.regex import regex

Json = dict[str, Any]

_MACHINE_TAGS = (
    "system-reminder|command-name|command-message|local-command-[a-z]+|bash-(?:input|stdout|stderr)|task-notification"
    "|session-start-hook|ide_opened_file|ide_selection|think|thinking|tool-use|details"
)
_MACHINE_TEXT = regex(rf"<({_MACHINE_TAGS})\b[^>]{{0,500}}>.*?(?:</\1>|\Z)|</?command-args>", re.DOTALL)
_OWN_COMMAND = regex(r"<command-name>/(?:record|archive|recap)</command-name>")


def json_lines(lines: Iterable[bytes]) -> Iterator[tuple[int, Json]]:
    """Each object with its line number. A half-written line is skipped."""
    for number, line in enumerate(lines, 1):
        try:
            record = json.loads(line.decode("utf-8-sig", "replace"))
        except (ValueError, RecursionError):
            continue
        if isinstance(record, dict):
            yield number, record


def inner(record: Json, key: str) -> Json:
    value = record.get(key)
    return value if isinstance(value, dict) else {}


def texts_in(content: object) -> list[str]:
    """The spoken parts of a message's content, which is a string, a part or a list of either."""
    texts = []
    for part in content if isinstance(content, list) else [content]:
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


def day_of(timestamp: object) -> datetime.date | None:
    """The local day of an ISO time."""
    try:
        return datetime.datetime.fromisoformat(str(timestamp).replace(" +", "+")).astimezone().date()
    except (ValueError, OverflowError, OSError):
        return None


def turn(texts: Iterable[str], speaker: str, line: int, timestamp: object = None) -> Iterator[Turn]:
    text = "\n\n".join(filter(str.strip, texts))
    if text:
        yield Turn(text, speaker, line, day_of(timestamp), on_one_line=True)
