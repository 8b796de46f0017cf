"""The bracketed fields at the end of an entry: "(Owner: Ana, Added: 2026-03-02)"."""

import re
from collections.abc import Mapping

from recorder.document.markdown import escape, unescape
from recorder.language import data, fold, meanings
from recorder.text.regex import regex

ORDER = ("owner", "context", "due", "reason", "mitigation", "confidence", "evidence", "kind", "added")

_OPENING = regex(r"[(（]([^\W\d]{2,12})[:：]")
_KEY = regex(r"(?:^|[,，;；] ?)([^\W\d]{2,12})[:：] ?")


def field_named(name: str) -> str | None:
    return meanings("fields").get(fold(name))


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
