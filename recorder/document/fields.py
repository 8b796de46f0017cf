"""The bracketed fields at the end of an entry: "(Owner: Ana, Added: 2026-03-02)"."""

import re
from collections.abc import Container, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from recorder.checks.forbid import FORMS, forbidden_in
from recorder.kinds import OPEN, PROTECTED, TASKS, Kind
from recorder.language import fold, meanings, table, worded, wording
from recorder.model import Guessed
from recorder.text.globs import globs_in
from recorder.text.markdown import escape, unescape
from recorder.text.regex import regex

NAMED_REF = r"[pdtran]-[0-9a-f]{5}(?:[0-9a-f]{2})?"
# The first digit is a letter, so that it cannot pass for an ID such as "T-1234567".
PENDING_HANDLE = "t-[a-f][0-9a-f]{6}"
REF = (
    rf"(?:#\d{{1,9}}[a-z]?|(?<![A-Za-z0-9-])#?{PENDING_HANDLE})(?:\.\d{{1,3}})?(?![A-Za-z0-9])"
    rf"|(?<![A-Za-z0-9-]){NAMED_REF}(?![A-Za-z0-9-])"
)

# Only paths and globs are a scope: "all services" and "CI/CD" are not. After them comes the end, or another field.
_BARE_PATH = r"(?![A-Z]+/[A-Z]+\b)(?=[^\s,，、;；]*(?:[/\\*]|\.[A-Za-z]|[a-z]file\b))(?:\{[^{}]*\}|[^\s,，、;；])+"
_QUOTED_PATH = r"""`[^`]*(?:[/\\*.]|file)[^`]*`|["'][^"'/]*/[^"']*["']"""
_SPACED_PATH = r"[^\s,，、;；]+/(?:[^\s,，、;；/]+ )+[^\s,，、;；/]+/[^\s,，、;；]*"
_PATH = f"(?:{_QUOTED_PATH}|{_SPACED_PATH}|{_BARE_PATH})"
# These only look like a file's name.
_PRODUCT = regex(r"(?:Node|Next|Nuxt|Nest|Vue|React|Express|Ember|Angular|Three|D3)\.js|\w*\.(?:NET|IO)")
_PATHS = rf"{_PATH}(?:(?:[,，、;；] ?| ){_PATH})*+(?:$|[,，;；] ?[^\W\d]{{2,12}}[:：])"


class Field(NamedTuple):
    # The kinds that a command may give it to. Once given, it stays through any change of state.
    allowed: tuple[Kind, ...] = ()
    # The kinds for which it is also picked out of prose, as in "…, owner: Ana".
    in_prose: tuple[Kind, ...] = ()
    # What its value starts with, where its name is an everyday word.
    opening: str = ""
    # Whether its value is a few words at most, so that a comma ends it. Such a field is read from a delta's tables too.
    is_short: bool = False


_ANY = tuple(Kind)
# In the order that they are written. An open task has its priority in front instead.
FIELDS = {
    "priority": Field(allowed=OPEN, in_prose=OPEN, opening=r"P\d(?:$|[,，])"),
    "scope": Field(allowed=_ANY, in_prose=_ANY, opening=_PATHS),
    "forbid": Field(
        allowed=(Kind.PINNED,), in_prose=(Kind.PINNED,), opening=rf"{FORMS}(?:$|[,，] ?[^\W\d]{{2,12}}[:：])"
    ),
    "owner": Field(allowed=_ANY, in_prose=(*TASKS, Kind.RISK), is_short=True),
    "context": Field(allowed=_ANY, in_prose=OPEN),
    "due": Field(allowed=TASKS, in_prose=OPEN, is_short=True),
    "reason": Field(allowed=_ANY, in_prose=PROTECTED),
    "mitigation": Field(allowed=(Kind.RISK,), in_prose=(Kind.RISK,)),
    "confidence": Field(allowed=(Kind.ASSUMPTION,), in_prose=(Kind.ASSUMPTION,), is_short=True),
    "evidence": Field(allowed=TASKS, in_prose=(Kind.DONE,)),
    "after": Field(allowed=OPEN, in_prose=OPEN, opening=r"#?\d+(?:$|[,，、 ]+#)|#\d|#?t-[0-9a-f]{5}"),
    "waiting": Field(allowed=OPEN, in_prose=OPEN),
    "replaces": Field(allowed=_ANY, in_prose=_ANY, opening=REF),
    "about": Field(opening=REF),
    # In the Note on a renumbered task: its old ID and its title.
    "was": Field(opening=r"#\d+ "),
    "source": Field(opening=rf"(?:{'|'.join(Guessed)})(?:[,，]|$)"),
    "kind": Field(in_prose=(Kind.NEEDS_CONFIRMATION,)),
    "added": Field(),
    "ref": Field(opening=f"{NAMED_REF}$"),
}
# Add nothing here. A line without a Ref field owes its REF to which of its words were fields in format 4.
_FIELDS_OF_FORMAT_4 = (
    *("priority", "scope", "forbid", "owner", "context", "due", "reason", "mitigation", "confidence", "evidence"),
    *("after", "waiting", "replaces", "about", "was", "source", "kind", "added", "ref"),
)
# Enough of a value to tell whether it is one.
_LOOKED_AT = 400
ORDER = tuple(FIELDS)

_MAY_BE_PATHS = ("context", "evidence")
_MARKED_PATH = regex(r"(?!http)(?=.*(?:\*|\b_))(?=.*[/.])[\w./*:-]+")
_FORBID = worded(rf"«forbid»[:：] ?{FORMS}", re.IGNORECASE)
_OPENING = regex(r"(?<!\\)[(（]([^\W\d]{2,12})[:：][ \xa0]?")
_ESCAPED_OPENING = regex(r"\\([(（][^\W\d]{2,12}[:：])")
_AUTO_SOURCE = regex(r"[(（][^\W\d]{2,12}[:：] ?auto[^()（）]*[)）]$")
_KEY = regex(r"(?:^|[,，;；][ \xa0]?)([^\W\d]{2,12})[:：][ \xa0]?")
_DAY = regex(r"\d{4}-\d\d-\d\d")
_BRACKET = regex(r"(?P<item>(?<![^\s:：,，;；])\w\w?[)）])|(?<!\\)[()（）]")


@lru_cache(maxsize=256)
def field_named(name: str) -> str | None:
    return meanings("fields").get(fold(name))


def field_at(key: re.Match[str], kind: Kind | None = None) -> str | None:
    """The field whose name a match captured, if a fitting value follows, and entries of the `kind` usually have it."""
    name = field_named(key[1])
    if not name or (kind and kind not in FIELDS[name].in_prose):
        return None
    if not FIELDS[name].opening:
        return name
    ahead = _with_forbidden_text_hidden(key.string[key.start() : key.end() + 2 * _LOOKED_AT])
    value = re.split("[)）]", ahead.removeprefix(key[0]))[0][:_LOOKED_AT].replace("\xa0", " ")
    if kind and name == "scope" and not is_scope(value):
        return None
    return name if re.match(FIELDS[name].opening, value) else None


def is_scope(value: str) -> bool:
    return bool(re.match(_PATHS, value)) and not any(map(_PRODUCT.fullmatch, globs_in(value)))


def fields_among(options: Mapping[str, Any]) -> dict[str, str | None]:
    """Those of a command's options that give a field."""
    return {name: options[name] for name, field in FIELDS.items() if field.allowed and name in options}


def refs_in(value: str) -> list[str]:
    """The REFs in the value of a field that links entries, without "#"."""
    return re.findall(r"[a-z]-[0-9a-f]{5,7}|\d+[a-z]?", value)


def is_pending_handle(ref: str) -> bool:
    return ref.startswith("t-") and bool(re.fullmatch(PENDING_HANDLE, ref))


def handle_of(ref: str) -> str:
    """A REF as it is written in text."""
    return f"#{ref}" if ref[:1].isdigit() else ref


def handles_in(value: str) -> list[str]:
    """The tasks that an After field names, as they are written."""
    return [handle_of(ref) for ref in refs_in(value) if ref[0].isdigit() or ref[0] == "t"]


def split_fields(text: str) -> tuple[str, dict[str, str]]:
    """The text without the brackets of fields at its end, and those fields."""
    text, fields = _split_last_bracket(text)
    while fields:
        rest, earlier = _split_last_bracket(text)
        if not earlier or not rest or not fields.keys().isdisjoint(earlier):
            break
        text, fields = rest, earlier | fields
    return text, fields


def has_stranded_fields(text: str) -> bool:
    """Whether an entry's own words hold a bracket of fields. Only fields that prose would not have count."""
    opening = next((key for key in _OPENING.finditer(text) if field_at(key)), None)
    if not opening:
        return False
    for key in _KEY.finditer(text[opening.start() + 1 :]):
        name = field_at(key)
        if name in ("scope", "forbid", "ref") or (name == "added" and _DAY.match(key.string, key.end())):
            return True
    return False


def words_for_ref(text: str) -> str:
    """What the REF of a line is made from, given its text and brackets.

    This is for a line without a Ref field, and can never change: only the last bracket holds fields, Scope,
    Priority and Forbid open none, and any Source that starts with "auto" is one.
    """
    rest, fields = _split_last_bracket(text, _FIELDS_OF_FORMAT_4)
    if next(iter(fields), "") in ("scope", "priority", "forbid"):
        return wording(text)
    if (
        not fields
        and (source := _AUTO_SOURCE.search(text))
        and field_named(re.split("[:：]", source[0])[0][1:]) == "source"
    ):
        rest = text[: source.start()]
    return wording(rest) + fields.get("replaces", "")


def escape_brackets(text: str) -> str:
    """Text whose closing brackets cannot pass for fields."""
    rest, fields = _split_last_bracket(text)
    if not fields:
        return text
    bracket = text[len(rest) :].lstrip()
    return escape_brackets(text.removesuffix(bracket) + "\\" + bracket)


def unescape_brackets(text: str) -> str:
    return _ESCAPED_OPENING.sub(lambda match: match[1] if field_named(match[1][1:-1]) else match[0], text)


def _split_last_bracket(text: str, names: Container[str] = FIELDS) -> tuple[str, dict[str, str]]:
    if not text.endswith((")", "）")):
        return text, {}
    outline = _with_forbidden_text_hidden(text)
    opening = next((key for key in reversed(list(_OPENING.finditer(outline))) if field_at(key) in names), None)
    if not opening or not _balanced(outline[opening.start() + 1 : -1]):
        return text, {}
    inner = text[opening.start() + 1 : -1]
    keys = [
        (name, match)
        for match in _KEY.finditer(outline[opening.start() + 1 : -1])
        if (name := field_at(match)) and name in names
    ]
    ends = [match.start() for _, match in keys[1:]] + [len(inner)]
    fields: dict[str, str] = {}
    for (name, match), end in zip(keys, ends, strict=False):
        value = inner[match.end() : end].strip()
        if name == "scope" and "/" not in value:
            # In src\*.py, the backslash is Windows's and not Markdown's.
            value = re.sub(r"(?<=[^\W_])\\(?=\*)", r"\\\\", value)
        value = unescape(re.sub(r"\\(?=[()（）:：])", "", value)) if "\\" in value and name != "forbid" else value
        if name == "scope":
            value = ", ".join(globs_in(value, as_written=True))
        elif name in _MAY_BE_PATHS and _MARKED_PATH.fullmatch(value.removeprefix("`").removesuffix("`")):
            value = value.strip("`")
        fields[name] = f"{fields[name]}, {value}" if name in fields else value
    return text[: opening.start()].rstrip(), fields


def _with_forbidden_text_hidden(text: str) -> str:
    """The same length. What a rule forbids may hold brackets and commas, as `window.confirm(` does."""
    if "`" not in text:
        return text
    return _FORBID.sub(lambda field: re.sub("`([^`]+)`", lambda code: f"`{'x' * len(code[1])}`", field[0]), text)


def write_fields(fields: Mapping[str, str], language: str) -> str:
    style = table(language, "file")
    parts = [
        style["fields"][name] + style["colon"] + _written(name, fields[name]) for name in ORDER if fields.get(name)
    ]
    return str(style["brackets"]).format(style["comma"].join(parts)) if parts else ""


def _written(name: str, value: str) -> str:
    """Globs stand in backticks, and so does any path that a formatter might change."""
    if name == "forbid" and forbidden_in(value):
        return value
    if name == "scope":
        value = ", ".join(f"`{glob}`" for glob in globs_in(value, as_written=True))
    elif name in _MAY_BE_PATHS and _MARKED_PATH.fullmatch(value):
        value = f"`{value}`"
    return _inert(value)


def _inert(value: str) -> str:
    """A value that cannot end the brackets or start another field. Only backslashes are added."""
    value = re.sub(r"(?<=\\)[:：]", r"\\\g<0>", escape(" " + value)[1:])
    if not _balanced(value) or _OPENING.search(value) or re.search(r"\\[()（）]", value):
        value = re.sub("[()（）]", r"\\\g<0>", value)
    return _KEY.sub(
        lambda key: re.sub("[:：]", r"\\\g<0>", key[0]) if key.start() and field_named(key[1]) else key[0], value
    )


def _balanced(text: str) -> bool:
    """The bracket of a list item, as in "1) retry", closes nothing."""
    depth = 0
    for bracket in _BRACKET.finditer(text):
        if bracket[0] in "(（":
            depth += 1
        elif depth or not bracket["item"]:
            depth -= 1
        if depth < 0:
            return False
    return depth == 0
