"""Turning a delta's bytes into text."""

from collections.abc import Callable

from recorder.errors import RecorderError
from recorder.language.messages import tr

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gb18030", "big5hkscs", "cp1252")
_SURE = 0.2


def decode(raw: bytes, name: str, encoding: str | None = None, warn: Callable[[str], object] = lambda _: None) -> str:
    if not encoding:
        from chardet import detect

        guess = detect(raw, max_bytes=len(raw) + 1, include_encodings=_ENCODINGS, no_match_encoding="utf-8")
        # It names none for text that starts like a file type, as "BM25" does.
        encoding = guess["encoding"] or "utf-8"
        if guess["confidence"] < _SURE and not raw.isascii():
            warn(
                tr(
                    "{} was read as {}. If its words look wrong, run `recorder undo` and use --encoding.",
                    name,
                    encoding,
                )
            )
    try:
        text = raw.decode(encoding)
    except LookupError:
        raise RecorderError(tr("{} is not an encoding. Try utf-8, gb18030, big5 or cp1252.", repr(encoding))) from None
    except UnicodeError:
        raise RecorderError(
            tr("{} is binary, or not valid {}. Name its encoding with --encoding.", name, encoding)
        ) from None
    if "\0" in text:
        raise RecorderError(tr("{} is binary. Save it as UTF-8 text, or use --encoding.", name))
    return text.removeprefix("\ufeff")
