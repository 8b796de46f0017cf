"""Removing what editors and terminals add to text."""

import re
from collections.abc import Iterable

from recorder.text.regex import regex

CHINESE = regex("[\u3400-\u9fff]")
_ESCAPES = regex(r"(?:\x1b\[|\x9b)[0-?]{0,64}[ -/]{0,4}[@-~]|\x1b[\]P^_][^\x07\x1b\n]*(?:\x07|\x1b\\)?|\x1b[ -/]?[0-~]")
# Joiners stay between emoji and in scripts that spell with them; see _STRAY_JOINER.
_INVISIBLE = regex(
    "[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u206f\ufeff\ud800-\udfff"
    "\u034f\u061c\u115f\u1160\u180e\u3164\ufe00-\ufe0d\uffa0\ufff9-\ufffb\U000e0000-\U000e0fff]"
)
_STRAY_JOINER = regex("(?<![\u0600-\u0dff\u2600-\u27bf\ufe0f\U0001f000-\U0001faff])[\u200c\u200d]")
_ODD_SPACE = regex("[\x0b\x0c\x85\xa0\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]")
_LINE = regex(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")

NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans("‘’“”。", "''\"\".")
_NARROW_LETTERS = {code: narrow for code, narrow in NARROW.items() if chr(code).isalnum()}


def printable(text: str) -> str:
    """Without anything that could steer a terminal or hide from a reader."""
    text = _INVISIBLE.sub("", _ESCAPES.sub("", text.replace("\r\n", "\n").replace("\r", "\n")))
    return text if text.isascii() else _ODD_SPACE.sub(" ", _STRAY_JOINER.sub("", text))


def clean(text: str) -> str:
    """A delta as if it had been typed plainly. Line numbers stay as they were."""
    text = printable(text)
    if text.isascii():
        return text
    from unicodedata import normalize

    lines = normalize("NFC", text).split("\n")
    return "\n".join(line.translate(_NARROW_LETTERS if CHINESE.search(line) else NARROW) for line in lines)


def one_line(text: str) -> str:
    return " ".join(text.split())


def split_lines(text: str) -> list[str]:
    """Lines with their endings. `str.splitlines` would also split at U+2028 and form feeds."""
    return _LINE.findall(text)


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def newline_of(text: str) -> str:
    match = re.search(r"\r\n|\n|\r", text)
    return match[0] if match else "\n"


def fingerprint(*texts: str) -> str:
    from hashlib import blake2b

    return blake2b("\n".join(texts).encode(), digest_size=5).hexdigest()


def fingerprints_of_prefixes(texts: Iterable[str]) -> list[str]:
    """The fingerprint of the first text, of the first two, and so on."""
    from hashlib import blake2b

    digest, found = blake2b(digest_size=5), []
    for text in texts:
        digest.update(text.encode())
        found.append(digest.hexdigest())
        digest.update(b"\n")
    return found
