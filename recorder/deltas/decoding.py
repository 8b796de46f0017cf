"""Turning a delta's bytes into text."""

from recorder.errors import RecorderError
from recorder.language.messages import tr

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gb18030", "big5hkscs", "cp1252")


def decode(raw: bytes, name: str, encoding: str | None = None) -> str:
    # Hooks decode nothing, and it is slow to load.
    from chardet import detect

    # It names no encoding for text that starts like a file type, as "BM25" does.
    encoding = (
        encoding
        or detect(raw, max_bytes=len(raw) + 1, include_encodings=_ENCODINGS, no_match_encoding="utf-8")["encoding"]
        or "utf-8"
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
