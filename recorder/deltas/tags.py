"""`<context id="…" class="…" confidence="…">value</context>` in a delta."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from recorder.errors import RecorderError
from recorder.kinds import Kind
from recorder.language.messages import tr
from recorder.language.secrets import mask_value
from recorder.memory.files import check_names
from recorder.model import Statement, Turn
from recorder.text.markdown import opaque_spans
from recorder.text.regex import regex

# The Kind field of the note that asks whether a value is right.
DOUBTED_VALUE = "Context"
_SURE_ENOUGH = 0.7
_LINE_BREAK = " ⏎ "
_TAG = regex(r"`[^`\n]+`|<context(\s[^<>]{1,400})>((?:(?!<context\s).)*?)</context>", re.DOTALL)
_ATTRIBUTE = regex(r"""(\w+)\s*=\s*(?:["“”]([^"“”]*)["“”]|'([^']*)')""")


class Tag(NamedTuple):
    group: str
    key: str
    value: str
    is_sure: bool
    line: int

    def as_doubt(self) -> Statement:
        text = f"{self.group}/{self.key} = " + self.value.replace("\n", _LINE_BREAK)
        if len(text) > 1800:
            raise RecorderError(
                tr("The doubted value of {}/{} is too long for a note. Set it directly.", self.group, self.key)
            )
        return Statement(Kind.NEEDS_CONFIRMATION, text, self.line, ("confidence",), {"kind": DOUBTED_VALUE})


def from_doubt(text: str) -> tuple[str, str, str]:
    """The class, id and value that a note asks about."""
    name, _, value = text.partition(" = ")
    group, _, key = name.partition("/")
    return group, key, value.replace(_LINE_BREAK, "\n")


def without_tags(turn: Turn, warn: Callable[[str], object]) -> tuple[Turn, list[Tag]]:
    """Tags inside code are only examples. Line numbers stay as they were."""
    if "<context" not in turn.text:
        return turn, []
    fenced = {index for start, end in opaque_spans(turn.text.split("\n")).items() for index in range(start, end + 1)}
    tags = []
    line = position = 0

    def take(match: re.Match[str]) -> str:
        nonlocal line, position
        line, position = line + turn.text.count("\n", position, match.start()), match.start()
        attributes = {name: first or second for name, first, second in _ATTRIBUTE.findall(match[1] or "")}
        if "id" not in attributes or line in fenced:
            return match[0]
        group, key = attributes.get("class", "project"), attributes["id"].strip()
        try:
            check_names(group, key)
        except RecorderError as error:
            if not turn.origin:
                raise
            # In a conversation this is pasted markup, and no reason to stop listening.
            warn(tr("line {}: a <context> tag was passed over. {}", turn.line, error))
            return match[0]
        if value := match[2].strip("\n") if "\n" in match[2] else match[2].strip():
            tags.append(
                Tag(group, key, mask_value(key, value), _is_sure(attributes.get("confidence", "1")), turn.line + line)
            )
        return "\n" * match[0].count("\n")

    return replace(turn, text=_TAG.sub(take, turn.text)), tags


def _is_sure(confidence: str) -> bool:
    try:
        return float(confidence.removesuffix("%")) / (100 if confidence.endswith("%") else 1) >= _SURE_ENOUGH
    except ValueError:
        return confidence.lower() == "high"
