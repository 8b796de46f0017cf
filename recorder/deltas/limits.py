"""How much input is read. Past a limit it is refused at once, so that an endless pipe ends too."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import IO

from recorder.errors import RecorderError
from recorder.language.messages import tr
from recorder.model import Turn

LARGEST_DELTA = 2_000_000
# In bytes: a file that is read whole, or one record of JSON Lines.
LARGEST_PIECE = 30_000_000
_LARGEST_PIPE = 200_000_000
_MOST_RECORDS = 300_000
_MOST_TURNS = 50_000
_MOST_SPEECH = 20_000_000


def whole(stream: IO[bytes], name: str, head: bytes = b"") -> bytes:
    """`head` is what has been read of the stream already."""
    return joined(chain([head], iter(lambda: stream.read(65_536), b"")), name)


def joined(pieces: Iterable[bytes], name: str) -> bytes:
    raw = bytearray()
    for piece in pieces:
        raw += piece
        if len(raw) > LARGEST_PIECE:
            raise _too_large(name)
    return bytes(raw)


def lines_of(stream: IO[bytes], name: str, head: bytes = b"") -> Iterator[bytes]:
    """The lines of JSON Lines, each of bounded length."""
    *complete, rest = head.split(b"\n")
    yield from (line + b"\n" for line in complete)
    count, size, is_pipe = len(complete), len(head), not stream.seekable()
    while line := rest + stream.readline(LARGEST_PIECE + 1):
        count, size, rest = count + 1, size + len(line), b""
        if len(line) > LARGEST_PIECE:
            raise _too_large(name)
        if is_pipe and (count > _MOST_RECORDS or size > _LARGEST_PIPE):
            raise _too_long(name)
        yield line


def all_turns(turns: Iterable[Turn], name: str) -> list[Turn]:
    found, size = [], 0
    for turn in turns:
        found.append(turn)
        size += len(turn.text)
        if len(found) > _MOST_TURNS or size > _MOST_SPEECH:
            raise _too_long(name)
    return found


def _too_large(name: str) -> RecorderError:
    return RecorderError(
        tr(
            "{} is too large. A delta may have {} characters, and a transcript {} MB on one line or, unless it is "
            "JSON Lines, in all. Record it in parts.",
            name,
            format(LARGEST_DELTA, ","),
            LARGEST_PIECE // 10**6,
        )
    )


def _too_long(name: str) -> RecorderError:
    return RecorderError(tr("{} is too long for one conversation, or never ends. Record it in parts.", name))
