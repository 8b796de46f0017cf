"""The one message catalogue. The English stands in the code, and is the key to its translation in zh/messages.json."""

import json
import os
from collections.abc import Callable
from contextvars import ContextVar
from functools import cache

_language: ContextVar[Callable[[], str]] = ContextVar("language", default=lambda: "en")


def speak(language: Callable[[], str]) -> None:
    """It is asked for only when there is something to say."""
    _language.set(language)


def tr(english: str, /, *values: object, **named: object) -> str:
    return in_language(_language.get()(), english).format(*values, **named)


def translated(words: str) -> str:
    """For words that may or may not be ours, and have no blanks to fill."""
    return in_language(_language.get()(), words)


def in_language(language: str, english: str) -> str:
    return english if language == "en" else catalogue(language).get(english, english)


@cache
def catalogue(language: str) -> dict[str, str]:
    with open(os.path.join(os.path.dirname(__file__), language, "messages.json"), "rb") as file:
        found: dict[str, str] = json.load(file)
    return found
