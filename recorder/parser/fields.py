"""Finding a statement's fields in its words. Nothing is filled in that the text does not give."""

import datetime
import re
from collections.abc import Mapping
from functools import cache

from recorder.checks.forbid import forbidden_in
from recorder.document.fields import FIELDS, field_at, handles_in, is_scope, split_fields
from recorder.document.names import column_named, priority_named
from recorder.kinds import OPEN, Kind
from recorder.language import fold, lists, meanings
from recorder.parser.dates import find_due, read_date
from recorder.text.cleaning import shorten
from recorder.text.regex import regex

LONGEST_VALUE = 200

_NAMED = regex(r"(?:[,，;；.。(（]| [-–—])\s*([^\W\d]{2,12})\s?[:：]\s*")
_SHORT_FIELD = regex(r"[(（,，;；.。] ?(?P<name>\w{2,12})[:：] ?(?P<value>\w{1,12})(?=[)）,，;；]|$)")
_PRIORITY = regex(r"(?<![\w/-])[\[(（【]?(P[0-3])[\])）】]?(?![\w/.-])[:：,，]?", re.ASCII)
_LINK = r"https?://[!#-'*-;=?-~]{1,180}[\w/=#-]"
_PATH = (
    r"(?<![\w/.:-])(?:(?:\.{0,2}/)?(?:[\w.-]{1,60}/){1,12}[\w-]{1,60}\.[a-z]\w{0,5}"
    r"|[\w-]{1,60}\.(?:py|tsx?|jsx|go|rs|java|kt|cpp|md|toml|ya?ml|json|sql|sh|vue|css|html))(?::\d+)?(?![\w/])"
)
_PLACE = regex(f"{_LINK}|{_PATH}", re.ASCII)
_CITED = r"(?i:\b(?:PR|MR|pull request|issue) ?[#!]?\d+|\bcommit:? `?[0-9a-f]{6,40}\b)"
_EVIDENCE = regex(
    rf"{_LINK}|{_CITED}"
    rf"|(?<![\w#./-])(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{{7,40}}(?![\w-])|{_PATH}",
    re.ASCII,
)
_MENTION = regex(
    r"(?<![\w@/.`])@([A-Za-z][\w-]{1,30}|[\u3400-\u9fff]{2,3}(?![\u3400-\u9fff]))(?![\w/-]|\.\w)", re.ASCII
)


def read_fields(
    kind: Kind, text: str, today: datetime.date, known: Mapping[str, str], remark: bool = False
) -> tuple[str, dict[str, str]]:
    """The text without what was spelt out as a field, and all the fields, including those `known` already.

    A `remark` on a task may mention people, days and paths that are not the task's.
    """
    text, priority = _named_priority(text) if kind in OPEN else (text, "")
    text, fields = stated_fields(kind, text)
    fields = {name: shorten(value, LONGEST_VALUE) for name, value in known.items() if value} | fields
    if kind in OPEN and not remark and not priority:
        text, priority = _priority(text)
    if kind in OPEN:
        fields = {"priority": priority} | ({} if remark else _mentioned_fields(text, today)) | fields
        if due := read_date(fields.get("due", ""), today):
            fields["due"] = due.isoformat()
    elif kind is Kind.DONE and "evidence" not in fields:
        fields["evidence"] = _evidence(text)
        text = _without_brackets(text, fields["evidence"])
    elif kind is Kind.DECISION and "reason" not in fields:
        text, fields["reason"] = split_at(text, "because")
    elif kind is Kind.RISK and "mitigation" not in fields:
        text, fields["mitigation"] = split_at(text, "remedy")
    if "after" in fields:
        fields["after"] = ", ".join(handles_in(fields["after"]))
    if "confidence" in fields:
        fields["confidence"] = meanings("confidences").get(fold(fields["confidence"]), fields["confidence"])
    return text, {name: value for name, value in fields.items() if value}


def _mentioned_fields(text: str, today: datetime.date) -> dict[str, str]:
    """An @name, a path or link, and a deadline."""
    fields = {}
    if "@" in text and (mention := _MENTION.search(text)):
        fields["owner"] = mention[1]
    if place := _PLACE.search(text):
        fields["context"] = place[0]
    if due := find_due(text, today):
        fields["due"] = due.isoformat()
    return fields


def stated_fields(kind: Kind, text: str) -> tuple[str, dict[str, str]]:
    """Fields that the author named: "(Owner: Ana)" at the end, or "…, owner: Ana"."""
    rest, fields = split_fields(text)
    # A line that is copied from the record and said again is no longer a guess.
    fields = {name: value for name, value in fields.items() if name not in ("added", "source", "ref")}
    if not rest or ("scope" in fields and not is_scope(fields["scope"])):
        return text, {}
    named = [(name, match) for match in _NAMED.finditer(rest) if (name := field_at(match, kind))]
    for name, match in reversed(named):
        value = rest[match.end() :].strip(" ,，;；.。")
        if not match.start() or not value or len(value) > LONGEST_VALUE or match[0][0] in "(（" or name in fields:
            break
        if name == "forbid" and not forbidden_in(value):
            break
        if FIELDS[name].is_short and re.search("[,，;；。]|\\. ", value.replace(", 20", "")):
            break
        fields[str(name)], rest = value, rest[: match.start()].rstrip(" ,，;；.。")
    return rest, fields


def field_line(text: str, kind: Kind) -> tuple[str, str] | None:
    """A detail line that is one field of its parent: "Mitigation: keep a spare"."""
    match = re.match(r"([^\W\d]{2,12})\s?[:：]\s*(?=\S)", text)
    name = field_at(match, kind) if match else None
    return (name, text[match.end() :]) if match and name and len(text) - match.end() <= LONGEST_VALUE else None


@cache
def _urgency() -> re.Pattern[str]:
    bare = lists("fields_alone")["priority"]
    words = sorted((word for word in meanings("priorities") if word not in bare), key=len, reverse=True)
    return re.compile(rf"(?<![a-z])(?:{'|'.join(words)})(?![a-z])")


def _named_priority(text: str) -> tuple[str, str]:
    """Take out "Priority: high", alone in its brackets or among other fields."""
    for match in _SHORT_FIELD.finditer(text):
        level = column_named(match["name"]) == "priority" and priority_named(match["value"])
        if not match.start() or not level:
            continue
        before, opening, after = text[: match.start()], match[0][0], text[match.end() :]
        if opening in "(（" and after.startswith((")", "）")):
            after = after[1:]
        elif opening in "(（" and after:
            # The other fields still need the bracket.
            after = opening + after[1:].lstrip()
        return (before + after).strip(), level
    return text, ""


def _priority(text: str) -> tuple[str, str]:
    if match := _PRIORITY.search(text):
        is_whole = (match[0][0] in "[(（【") == (match[0].rstrip(":：,，")[-1] in "])）】")
        at_an_edge = is_whole and (not match.start() or match.end() == len(text))
        rest = (text[: match.start()] + text[match.end() :]).strip(" ,，-–—:：")
        return rest if at_an_edge and rest else text, match[1]
    if match := _urgency().search(fold(text)):
        # It is taken out only where it is a tag in front, as in "[urgent] …" or "Urgent: …".
        tag = match.start() < 2 and re.match(rf"[\[(（【]?.{{{len(match[0])}}}(?:[\])）】]|[:：!！,，])\s*(?=\S)", text)
        return text[tag.end() :] if tag else text, meanings("priorities")[match[0]]
    return text, ""


def cited_in(text: str) -> str:
    """The commits and pull requests alone, without the paths and links that may be evidence too."""
    return _evidence(" ".join(re.findall(_CITED, text, re.ASCII)))


def _evidence(text: str) -> str:
    found = list(dict.fromkeys(match[0].replace("`", "") for match in _EVIDENCE.finditer(text)))[:3]
    while len(", ".join(found)) > LONGEST_VALUE:
        found.pop()
    return ", ".join(found)


def _without_brackets(text: str, evidence: str) -> str:
    """Evidence that stood alone at the end is not repeated."""
    if not evidence:
        return text
    match = re.search(rf"(?:(?<!\]) ?[(（]{re.escape(evidence)}[)）]|[,，] ?{re.escape(evidence)})$", text)
    return text[: match.start()] if match and match.start() else text


def split_at(text: str, word_list: str, longest: int = LONGEST_VALUE) -> tuple[str, str]:
    words = "|".join(sorted(lists("words")[word_list], key=len, reverse=True))
    match = re.search(rf"(?:[,;.(]\s*| )(?:{words})(?![a-z])(?: of)?:? ?", fold(text))
    value = text[match.end() :].strip() if match else ""
    if not match or not match.start() or not value or len(value) > longest:
        return text, ""
    is_of_time = match[0].strip() in lists("words")["also_of_time"]
    if is_of_time and re.split(r"\W", fold(value))[0] not in lists("words")["subject"]:
        return text, ""
    if fold(text[: match.start()]).rpartition(" ")[2] in lists("words")["joiner"]:
        # In "we decided that since X, Y", the statement itself is still to come.
        return text, ""
    return text[: match.start()].rstrip(" ,，-–—"), value.rstrip(")）") if match[0][0] == "(" else value
