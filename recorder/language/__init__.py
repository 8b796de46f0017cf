"""The language files: everything that recorder knows about Chinese and English is in the folders en and zh."""

import os
import re
from functools import cache, lru_cache
from typing import Any

from recorder.text.cleaning import CHINESE, NARROW
from recorder.text.regex import regex

LANGUAGES = ("en", "zh")

_NEUTRAL = regex(r"[\s*_`\"'\\,;:?()\[\]、「」『』【】《》…]+|\.(?!\d)|!(?!=)")


# Parsing takes time, so the tables are spread over files, and a command reads only those that it needs.
_TABLES_IN = {
    "record": (
        "file sections states labels actions fields columns"
        " layout priorities fields_alone confidences placeholders section_words"
    ),
    "forms": "speakers chats instructions forms options decision_records decision_states script",
    "dates": "days weekdays dates ago",
    "words": "endings irregular words compare",
    "cues": "cues headings",
    "facts": "facts fact_wording fact_grammar fact_groups",
    "recall": "recall",
    "secrets": "secrets",
    "texts": "guide page page_kinds",
}
_FILE_OF = {name: file for file, names in _TABLES_IN.items() for name in names.split()}


def table(language: str, name: str) -> dict[str, Any]:
    found: dict[str, Any] = _tables_in(language, _FILE_OF[name]).get(name, {})
    return found


@cache
def _tables_in(language: str, file: str) -> dict[str, Any]:
    import tomllib

    with open(os.path.join(os.path.dirname(__file__), language, f"{file}.toml"), "rb") as stream:
        return tomllib.load(stream)


def items(text: str) -> list[str]:
    """The members of a list in a language file, which commas or line ends separate."""
    lines = (line for line in text.split("\n") if not line.startswith("# "))
    return [item for line in lines for item in map(str.strip, line.split(",")) if item]


@cache
def lists(table_name: str) -> dict[str, list[str]]:
    """One table of lists, such as "words", with the members of all languages together."""
    merged: dict[str, list[str]] = {}
    for language in LANGUAGES:
        for name, members in table(language, table_name).items():
            merged.setdefault(name, []).extend(items(members))
    return merged


@cache
def meanings(table_name: str) -> dict[str, str]:
    """The reverse of `lists`: from each member to the name of its list."""
    return {member: name for name, members in lists(table_name).items() for member in members}


def form(name: str) -> str:
    """A piece of a regular expression from [forms], which matches the way that any language writes it."""
    ways = [way for language in LANGUAGES for way in table(language, "forms").get(name, "").split("\n") if way]
    return f"(?:{'|'.join(ways)})"


def worded(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """A regular expression in which «name» stands for that form."""
    return regex(lambda: re.sub("«(\\w+)»", lambda match: form(match[1]), pattern), flags)


def language_of(text: str) -> str:
    """Chinese text is full of English terms and paths, so a modest share of characters decides."""
    sample = text[:4000]
    if sample.isascii():
        return "en"
    return "zh" if len(CHINESE.findall(sample)) >= max(1, len(re.findall("[A-Za-z]+", sample))) else "en"


@cache
def _folding() -> dict[int, int]:
    pairs = "".join(table("zh", "script")["traditional_simplified"].split())
    lower = {code: code + 32 for code in range(ord("A"), ord("Z") + 1)}
    return NARROW | lower | str.maketrans(pairs[::2], pairs[1::2])


def fold(text: str) -> str:
    """Lower case, half-width and Simplified, character for character, so that positions carry over."""
    return text.lower() if text.isascii() else text.translate(_folding())


@lru_cache(maxsize=65536)
def wording(text: str) -> str:
    """What two texts share when they differ only in case, script, spacing, emphasis or punctuation."""
    return _NEUTRAL.sub("", fold(text).lower()) or text
