"""Telling a delta's format from its content, and handing it to the reader for that format."""

import io
import json
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import IO

from recorder.deltas import chat_exports, claude, codex, gemini, meetings
from recorder.deltas.decoding import decode
from recorder.deltas.dialogue import LARGEST_DELTA, turns_of
from recorder.deltas.records import Json, Records, in_session, inner, json_lines, read_messages
from recorder.errors import RecorderError
from recorder.language.messages import tr
from recorder.model import Turn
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

# Only JSON Lines can be streamed. Other transcripts are read whole.
_LARGEST_WHOLE_FILE = 30_000_000
_HEAD = 65_536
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
    warn: Callable[[str], object] = lambda _: None,
) -> Iterator[Turn]:
    head = stream.read(_HEAD)
    if _JSON_START.match(head) and format in (None, *JSON_READERS) and not encoding:
        return _read_json(_in_utf8(chain(io.BytesIO(head + stream.readline()), stream), name), name, format)
    text = decode(_whole([head, stream.read(_LARGEST_WHOLE_FILE)], name), name, encoding, warn)
    if not text.strip():
        raise RecorderError(tr("{} is empty, so there is nothing to record.", name))
    return turns_in(text, format, speaker, name)


def turns_in(text: str, format: str | None = None, speaker: str | None = None, name: str = "text") -> Iterator[Turn]:
    if format in JSON_READERS or (not format and _JSON_START.match(text[:_HEAD].encode(errors="replace"))):
        return _read_json(iter(io.BytesIO(text.encode(errors="replace"))), name, format)
    head = printable(text[:_HEAD])
    format = format or next((known for known, sign in _SIGNS.items() if re.search(sign, head, re.MULTILINE)), "text")
    if format == "text":
        return iter(turns_of(text, speaker))
    return in_session(
        (turn for turn in TEXT_READERS[format](printable(text)) if turn.text.strip()), format.partition("-")[0]
    )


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


def _in_utf8(lines: Iterable[bytes], name: str) -> Iterator[bytes]:
    """JSON in another encoding would parse, and be recorded as nonsense. The last line may be half written."""
    for line in lines:
        if line.endswith((b"\n", b"}")) and not line.isascii():
            decode(line, name, "utf-8")
        yield line


def _whole(pieces: Iterable[bytes], name: str) -> bytes:
    raw = bytearray()
    for piece in pieces:
        raw += piece
        if len(raw) > _LARGEST_WHOLE_FILE:
            raise RecorderError(
                tr(
                    "{} is too large. A delta may have {} characters, and a transcript that is not JSON "
                    "Lines {} MB. Record it in parts.",
                    name,
                    format(LARGEST_DELTA, ","),
                    _LARGEST_WHOLE_FILE // 10**6,
                )
            )
    return bytes(raw)


def _read_json(lines: Iterator[bytes], name: str, format: str | None) -> Iterator[Turn]:
    first = next((line for line in lines if line.strip()), b"")
    records: Iterator[tuple[int, Json]]
    if any(json_lines([first])) or first.strip() == b"{}":
        records = json_lines(chain([first], lines))
    else:
        try:
            document = json.loads(_whole(chain([first], lines), name))
        except (ValueError, RecursionError) as error:
            raise RecorderError(
                tr("{} starts like JSON but is not valid: {}. For prose, use --format text.", name, error)
            ) from error
        records = (
            (1, member)
            for member in (document if isinstance(document, list) else [document])
            if isinstance(member, dict)
        )
    if (turns := read_records(records, format)) is None:
        known = ", ".join(JSON_READERS)
        raise RecorderError(tr("{} is JSON, but no known transcript ({}). Nothing was recorded.", name, known))
    yield from turns
