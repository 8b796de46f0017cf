"""The language files: everything that recorder knows about Chinese and English is in the two TOML files here."""

import os
import re
from functools import cache, lru_cache
from typing import Any

from recorder.text.cleaning import CHINESE, NARROW
from recorder.text.regex import regex

LANGUAGES = ("en", "zh")

_NEUTRAL = regex(r"[\s*_`\"'\\,;:?()\[\]、「」『』【】《》…]+|\.(?!\d)|!(?!=)")


class _Tables(dict[str, Any]):
    """Each table is parsed at its first use: most commands need none of the long word lists."""

    def __init__(self, text: str) -> None:
        self._sources: dict[str, str] = {}
        for source in re.split(r"\n(?=\[[a-z_.]+\]\n)", "\n" + text)[1:]:
            name = source[1 : source.index("]")].partition(".")[0]
            self._sources[name] = self._sources.get(name, "") + source + "\n"

    def __missing__(self, name: str) -> Any:
        import tomllib

        return self.setdefault(name, tomllib.loads(self._sources.get(name, "")).get(name, {}))


@cache
def data(language: str) -> dict[str, Any]:
    with open(os.path.join(os.path.dirname(__file__), f"{language}.toml"), encoding="utf-8") as file:
        return _Tables(file.read())


def items(text: str) -> list[str]:
    """The members of a list in a language file, which commas or line ends separate."""
    lines = (line for line in text.split("\n") if not line.startswith("# "))
    return [item for line in lines for item in map(str.strip, line.split(",")) if item]


@cache
def lists(table: str) -> dict[str, list[str]]:
    """One table of lists, such as "words", with the members of all languages together."""
    merged: dict[str, list[str]] = {}
    for language in LANGUAGES:
        for name, members in data(language)[table].items():
            merged.setdefault(name, []).extend(items(members))
    return merged


@cache
def meanings(table: str) -> dict[str, str]:
    """The reverse of `lists`: from each member to the name of its list."""
    return {member: name for name, members in lists(table).items() for member in members}


def form(name: str) -> str:
    """A piece of a regular expression from [forms], which matches the way that any language writes it."""
    ways = [way for language in LANGUAGES for way in data(language)["forms"].get(name, "").split("\n") if way]
    return f"(?:{'|'.join(ways)})"


def worded(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """A regular expression in which «name» stands for that form."""
    return regex(lambda: re.sub("«(\\w+)»", lambda match: form(match[1]), pattern), flags)


def say(language: str, message: str, **values: object) -> str:
    return str(data(language)["messages"][message]).format(**values)


def language_of(text: str) -> str:
    """Chinese text is full of English terms and paths, so a modest share of characters decides."""
    sample = text[:4000]
    if sample.isascii():
        return "en"
    return "zh" if len(CHINESE.findall(sample)) >= max(1, len(re.findall("[A-Za-z]+", sample))) else "en"


@cache
def _folding() -> dict[int, int]:
    pairs = "".join(data("zh")["script"]["traditional_simplified"].split())
    lower = {code: code + 32 for code in range(ord("A"), ord("Z") + 1)}
    return NARROW | lower | str.maketrans(pairs[::2], pairs[1::2])


def fold(text: str) -> str:
    """Lower case, half-width and Simplified, character for character, so that positions carry over."""
    return text.lower() if text.isascii() else text.translate(_folding())


@lru_cache(maxsize=65536)
def wording(text: str) -> str:
    """What two texts share when they differ only in case, script, spacing, emphasis or punctuation."""
    return _NEUTRAL.sub("", fold(text).lower()) or text
