"""What a speaker has marked as not for the record."""

import re

from recorder.language import fold, worded
from recorder.language.secrets import mask
from recorder.text.cleaning import printable
from recorder.text.regex import regex

PRIVATE_TAG = "<private>"
_PRIVATE = regex(r"(?<!`)<private>.*?(</private>|\Z)", re.DOTALL | re.IGNORECASE)
_OFF_THE_RECORD = worded("«private»", re.MULTILINE)


def screened(text: str) -> str:
    """Without secrets and private parts. Whatever is stored has passed through here. Line numbers stay as they were."""
    return mask(without_private_parts(printable(text)))


def without_private_parts(text: str) -> str:
    return _PRIVATE.sub(lambda match: "\n" * match[0].count("\n"), text)


def unclosed_private_line(text: str) -> int | None:
    """The line, counted from 0, from which all the rest is private."""
    return next((text.count("\n", 0, match.start()) for match in _PRIVATE.finditer(text) if not match[1]), None)


def is_off_the_record(text: str) -> bool:
    return bool(_OFF_THE_RECORD.search(fold(text)))
