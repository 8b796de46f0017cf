"""The bracketed fields at the end of an entry: "(Owner: Ana, Added: 2026-03-02)"."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from recorder.language import data, fold, meanings
from recorder.model import OPEN, PROTECTED, TASKS, Kind
from recorder.text.markdown import escape, unescape
from recorder.text.regex import regex


class Field(NamedTuple):
    # The kinds that may carry it, and those for which it is also picked out of prose.
    allowed: tuple[Kind, ...]
    usual: tuple[Kind, ...]


# In the order that they are written. A priority stands in front of its task instead.
FIELDS = {
    "priority": Field(OPEN, OPEN),
    "owner": Field(tuple(Kind), (*TASKS, Kind.RISK)),
    "context": Field(tuple(Kind), OPEN),
    "due": Field(TASKS, OPEN),
    "reason": Field(tuple(Kind), PROTECTED),
    "mitigation": Field((Kind.RISK,), (Kind.RISK,)),
    "confidence": Field((Kind.ASSUMPTION,), (Kind.ASSUMPTION,)),
    "evidence": Field(TASKS, (Kind.DONE,)),
    "kind": Field((), (Kind.NEEDS_CONFIRMATION,)),
    "added": Field((), ()),
}
ORDER = tuple(FIELDS)[1:]

_OPENING = regex(r"[(（]([^\W\d]{2,12})[:：]")
_KEY = regex(r"(?:^|[,，;；] ?)([^\W\d]{2,12})[:：] ?")


def field_named(name: str) -> str | None:
    return meanings("fields").get(fold(name))


def usual_field(name: str, kind: Kind) -> str | None:
    """The field that a word names, if entries of this kind usually have it."""
    field = field_named(name)
    return field if field and kind in FIELDS[field].usual else None


def split_fields(text: str) -> tuple[str, dict[str, str]]:
    """The text without its trailing fields, and those fields."""
    if not text.endswith((")", "）")):
        return text, {}
    opening = next((match for match in reversed(list(_OPENING.finditer(text))) if field_named(match[1])), None)
    if not opening or not _balanced(inner := text[opening.start() + 1 : -1]):
        return text, {}
    keys = [(name, match) for match in _KEY.finditer(inner) if (name := field_named(match[1]))]
    ends = [match.start() for _, match in keys[1:]] + [len(inner)]
    fields: dict[str, str] = {}
    for (name, match), end in zip(keys, ends, strict=True):
        value = unescape(inner[match.end() : end].strip())
        fields[name] = f"{fields[name]}, {value}" if name in fields else value
    return text[: opening.start()].rstrip(), fields


def write_fields(fields: Mapping[str, str], language: str) -> str:
    style = data(language)["file"]
    parts = [style["fields"][name] + style["colon"] + _inert(fields[name]) for name in ORDER if fields.get(name)]
    return str(style["brackets"]).format(style["comma"].join(parts)) if parts else ""


def _inert(value: str) -> str:
    """A value that cannot end the brackets or start another field."""
    if not _balanced(value) or _OPENING.search(value):
        value = value.translate(str.maketrans("()（）", "[][]"))
    value = _KEY.sub(lambda key: f" / {key[1]}: " if key.start() and field_named(key[1]) else key[0], value)
    return escape(" " + value)[1:]


def _balanced(text: str) -> bool:
    depth = 0
    for bracket in re.findall("[()（）]", text):
        depth += 1 if bracket in "(（" else -1
        if depth < 0:
            return False
    return depth == 0
