"""Chats among people, as they are pasted from Slack, Teams, Discord, IRC, WeChat, Feishu and their like.

Every client heads a message with a name and a time, in some order. So a header is known by taking the time out of a
line, and seeing whether a name is all that is left.
"""

import datetime
import re
from collections import Counter
from contextlib import suppress
from typing import NamedTuple

from recorder.document.names import iso_date, kind_named
from recorder.language import fold, lists, worded
from recorder.model import Turn
from recorder.text.cleaning import CHINESE, fingerprint
from recorder.text.markdown import BULLET, HEADING
from recorder.text.regex import regex

# These match folded text.
_DAY = r"(?:\d{1,4}[-/.]\d\d?(?:[-/.]\d{1,4})?|«chat_day»)"
_CLOCK = r"(?:«half_of_day» ?)?\d\d?:\d\d(?::\d\d)?(?!\d)(?: ?[ap]\.?m\b\.?)?"
_STAMP = worded(rf"(?<![a-z\d:])[\[(]?(?:{_DAY},? ?(?:at |t)?){{0,2}}{_CLOCK}[\])]?")
_NICK = regex(r"<[ @+]?([^\s<>/]{1,32})>(?: |$)")
_NAME_THEN_COLON = regex(r"(?:from )?([^:]{1,40}?)(?: to [^:]{1,40})? ?:(?!//) ?")
_BESIDE_A_NAME = worded(r"\([^()]*\)|<[^<>]*>|\[[^\[\]]*\]|«chat_badge»|[*—–·•|,-](?= |$)|\*")
_SYSTEM_LINE = regex(r"=== |-!- |\*\*\* |\[[\d:]+\] +\* ")
_LONGEST_HEADER = 90


class _Header(NamedTuple):
    name: str
    # What follows it on the same line.
    words: str = ""
    day: str = ""


def read_chat(lines: list[str]) -> list[Turn] | None:
    """None if the text is no chat. Whatever stands above the first message is a turn without a name."""
    headers = _headers_in(lines)
    if not _is_chat(lines, headers):
        return None
    starts = list(headers)
    origin = f"chat, {fingerprint(*lines[: starts[0] + 2])[:8]}"
    if len({header.name for header in headers.values()}) == 1:
        # One person's messages are no conversation, only notes.
        origin = ""
    turns = [Turn("\n".join(lines[: starts[0]]), origin=origin)]
    date = None
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        header = headers[start]
        with suppress(ValueError):
            date = datetime.date.fromisoformat(header.day)
        below = ("" if _STAMP.fullmatch(fold(line.strip())) else line for line in lines[start + 1 : end])
        turns.append(Turn("\n".join([header.words, *below]), None, start + 1, date, header.name, origin=origin))
    return [turn for turn in turns if turn.text.strip()]


def _headers_in(lines: list[str]) -> dict[int, _Header]:
    headers = {}
    for index, line in enumerate(lines):
        below = lines[index + 1] if index + 1 < len(lines) else ""
        if header := _header_of(line.strip(), below.strip()):
            headers[index] = header
    return headers


def _header_of(line: str, below: str) -> _Header | None:
    if _SYSTEM_LINE.match(line):
        return _Header("", line)
    if BULLET.match(line) or HEADING.match(line):
        return None
    folded = fold(line)
    stamp = _STAMP.search(folded, 0, _LONGEST_HEADER) if ":" in folded else None
    if not stamp:
        if nick := _NICK.match(line):
            return _Header(nick[1], line[nick.end() :])
        # Slack puts the time on a line of its own, also for a further message of the same person.
        is_above_a_time = ":" in below and _STAMP.fullmatch(fold(below))
        name = _name_in(line) if is_above_a_time and (line.istitle() or len(line) <= 4 or " " not in line) else ""
        return _Header(name) if name else None
    day, before, after = iso_date(stamp[0]), line[: stamp.start()], line[stamp.end() :].lstrip(" \t-–")
    if before:
        # "Ana  10:03 AM", or "Ana (10:03): words".
        name = _name_in(before)
        is_inline = after[:1] in ":：" or stamp[0].endswith(("]", ")"))
        return _Header(name, after.lstrip(":： "), day) if name and (is_inline or not _without_extras(after)) else None
    if named := _NICK.match(after) or _NAME_THEN_COLON.match(fold(after)):
        name = _name_in(after[slice(*named.span(1))]) or (named[1] if after.startswith("<") else "")
        return _Header(name, after[named.end() :], day) if name else None
    # Without brackets, a day or seconds, "10:00 Welcome" is a line of an agenda.
    name = _name_in(after) if stamp[0].endswith("]") or stamp[0].count(":") > 1 or day else ""
    return _Header(name, "", day) if name else None


def _without_extras(text: str) -> str:
    for extra in reversed(list(_BESIDE_A_NAME.finditer(fold(text)))):
        text = f"{text[: extra.start()]} {text[extra.end() :]}"
    return " ".join(text.split())


def _name_in(text: str) -> str:
    """The text as a person's name, or "" if it is none."""
    name = _without_extras(text[:_LONGEST_HEADER])
    words, folded = fold(name).split(), fold(name)
    if not re.match(r"[^\W\d]|\d{6}", name) or len(words) > 4 or len(CHINESE.findall(name)) > 8 or kind_named(name):
        return ""
    if re.search(r"[:;!?=\"]|\.$", folded):
        return ""
    for word in lists("chats")["not_in_a_name"]:
        if word in words or (not word.isascii() and word in folded):
            return ""
    return name


def _is_chat(lines: list[str], headers: dict[int, _Header]) -> bool:
    speakers = Counter(header.name for header in headers.values() if header.name)
    if not speakers:
        return False
    # Minutes that were taken on IRC quote a few of its lines.
    untimed = sum(lines[start].lstrip().startswith("<") for start in headers)
    if untimed == len(headers) and untimed * 2 < sum(map(bool, lines)):
        return False
    above = [line for line in lines[: min(headers)] if line.strip()]
    is_exchange = len(speakers) > 1 and speakers.total() > len(speakers)
    if is_exchange and speakers.total() * 12 > len(lines):
        return True
    # With so little to go by, it must start as a chat, and be nothing else.
    is_answered = all(header.words or start + 1 not in headers for start, header in headers.items())
    is_plain = not any(map(HEADING.match, lines)) and (len(speakers) > 1 or not lines[min(headers)].startswith("<"))
    has_words = headers[max(headers)].words or any(map(str.strip, lines[max(headers) + 1 :]))
    return len(above) < min(4, speakers.total()) and is_answered and is_plain and bool(has_words)
