"""Errors, warnings and help in the user's language. The English stands in the code, and is the key to the rest."""

from collections.abc import Callable, Mapping
from contextvars import ContextVar

from recorder.language import data

_language: ContextVar[Callable[[], str]] = ContextVar("language", default=lambda: "en")


def speak(language: Callable[[], str]) -> None:
    """It is asked for only when there is something to say."""
    _language.set(language)


def translations(table: str = "messages") -> Mapping[str, str]:
    language = _language.get()()
    found: Mapping[str, str] = {} if language == "en" else data(f"{language}.messages")[table]
    return found


def tr(english: str, *values: object) -> str:
    return translations().get(english, english).format(*values)
