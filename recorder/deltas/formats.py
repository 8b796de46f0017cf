"""Telling a delta's format from its content, and handing it to the reader for that format."""

import io
import json
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import IO

from recorder.deltas import chat_exports, claude, codex, gemini, meetings
from recorder.deltas.decoding import decode
from recorder.deltas.dialogue import turns_of
from recorder.deltas.limits import all_turns, joined, lines_of, whole
from recorder.deltas.records import Json, Records, in_session, inner, json_object, read_messages
from recorder.errors import RecorderError
from recorder.language.messages import tr
from recorder.model import Event, Turn
from recorder.text.cleaning import printable
from recorder.text.regex import regex

JSON_READERS: dict[str, Callable[[Records], Iterator[Turn]]] = {
    "claude": claude.read_claude,
    "codex": codex.read_codex,
    "gemini": gemini.read_gemini,
    "openai": read_messages,
}
TEXT_READERS: dict[str, Callable[[str], Iterator[Turn]]] = {
    "claude-export": chat_exports.read_claude_export,
    "specstory": chat_exports.read_specstory,
    "cursor": chat_exports.read_cursor,
    "aider": chat_exports.read_aider,
    "vtt": meetings.read_vtt,
}
FORMATS = ("text", *JSON_READERS, *TEXT_READERS)

_HEAD = 65_536
_OPENING_LINES = 3
_JSON_START = regex(rb'(?:\xef\xbb\xbf)?\s*(?:\{\s*["}]|\[\s*(?:[\[{"]|(?:-?[\d.]+\s*,|\]\s*\Z)))')
_SIGNS = {
    "vtt": r"\A\s*WEBVTT",
    "specstory": chat_exports.SPECSTORY_TURN.pattern,
    "aider": r"^# aider chat started at ",
    "cursor": r"^_Exported on .* from Cursor|^\*\*Cursor\*\*[ \t]*$",
    "claude-export": r"^⏺ |^❯ (?s:.*)^● |^> (?s:.*)^● (?s:.*)^ +⎿|Claude Code v\d(?s:.*)^● ",
}


def read_delta(
    stream: IO[bytes],
    name: str,
    format: str | None = None,
    speaker: str | None = None,
    encoding: str | None = None,
) -> list[Turn]:
    head = stream.read(_HEAD)
    if _looks_like_json(head) and format in (None, *JSON_READERS) and not encoding:
        return _read_json(stream, name, format, head)
    text = decode(whole(stream, name, head), name, encoding)
    if not text.strip():
        raise RecorderError(tr("{} is empty, so there is nothing to record.", name))
    return turns_in(text, format, speaker, name)


def turns_in(text: str, format: str | None = None, speaker: str | None = None, name: str = "text") -> list[Turn]:
    if format in JSON_READERS or (not format and _looks_like_json(text[:_HEAD].encode(errors="replace"))):
        return _read_json(io.BytesIO(text.encode(errors="replace")), name, format)
    head = printable(text[:_HEAD])
    format = format or next((known for known, sign in _SIGNS.items() if re.search(sign, head, re.MULTILINE)), "text")
    if format == "text":
        return turns_of(text, speaker)
    turns = (turn for turn in TEXT_READERS[format](printable(text)) if turn.text.strip())
    return all_turns(in_session(turns, format.partition("-")[0]), name)


def _looks_like_json(head: bytes) -> bool:
    """A transcript that was cut from a longer one may start in the middle of a record."""
    first, _, rest = head.partition(b"\n")
    return bool(_JSON_START.match(head)) or (first.rstrip().endswith(b"}") and _is_record(rest.partition(b"\n")[0]))


def _is_record(line: bytes) -> bool:
    return bool(_shape_of(json_object(line) or {}))


def read_records(records: Iterator[tuple[int, Json]], format: str | None = None) -> Iterator[Turn] | None:
    """The turns from the first record of a known shape onwards, or None if there is no such record."""
    for line, record in records:
        if known := format or _shape_of(record):
            return in_session(JSON_READERS[known](chain([(line, record)], records)), known)
    return None


def _shape_of(record: Json) -> str | None:
    listed = record.get("messages")
    first = listed[0] if isinstance(listed, list) and listed and isinstance(listed[0], dict) else {}
    if record.get("type") in ("session_meta", "response_item", "event_msg") and inner(record, "payload"):
        return "codex"
    if "projectHash" in record or any(
        "id" in message and message.get("type") in ("user", "gemini") and "content" in message
        for message in (record, first)
    ):
        return "gemini"
    if "type" in record and (inner(record, "message") or "sessionId" in record or "leafUuid" in record):
        return "claude"
    return (
        "openai"
        if any("role" in message and ("content" in message or "parts" in message) for message in (record, first))
        else None
    )


def records_in(lines: Iterable[bytes], damaged: list[Turn], first: int = 1) -> Iterator[tuple[int, Json]]:
    """Each record with its line number. A line that is none is added to `damaged`."""
    for number, line in enumerate(lines, first):
        if (record := json_object(line)) is not None:
            yield number, record
        elif line.strip():
            damaged.append(Turn("", line=number, event=Event.DAMAGED))


def _read_json(stream: IO[bytes], name: str, format: str | None, head: bytes = b"") -> list[Turn]:
    lines = lines_of(stream, name, head)
    opening = list(islice(lines, _OPENING_LINES))
    damaged: list[Turn] = []
    # In one indented document, no line is an object that starts at the margin.
    is_json_lines = any(json_object(line) is not None for line in opening if not line.startswith((b" ", b"\t")))
    if is_json_lines and not opening[0].startswith(b"["):
        records = records_in(chain(opening, lines), damaged)
    else:
        records = _members_of(joined(chain(opening, lines), name), name)
    turns = read_records(records, format)
    if turns is None:
        known = ", ".join(JSON_READERS)
        raise RecorderError(tr("{} is JSON, but no known transcript ({}). Nothing was recorded.", name, known))
    return all_turns(turns, name) + damaged


def _members_of(raw: bytes, name: str) -> Iterator[tuple[int, Json]]:
    try:
        document = json.loads(decode(raw, name, "utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise RecorderError(
            tr("{} starts like JSON but is not valid: {}. For prose, use --format text.", name, error)
        ) from error
    members = document if isinstance(document, list) else [document]
    for member in members:
        if isinstance(member, dict):
            yield 1, member
