"""Making a turn ready to be read."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from recorder.language import fold, meanings, worded
from recorder.language.messages import tr
from recorder.language.privacy import PRIVATE_TAG, is_off_the_record, screened, unclosed_private_line
from recorder.model import ASSISTANT, USER, Event, LeftOut, Turn
from recorder.text.cleaning import clean
from recorder.text.regex import regex

Warn = Callable[[str], object]
_REMEMBER = worded("«remember»")
# A word on a line of its own, or before a colon or a label.
_INSTRUCTION = regex(r"^ *(/?\w{4,10})(?: *$| *[:：，] *| +(?=\w{2,12}[:：]))", re.MULTILINE)


def admitted(turns: Iterable[Turn], leave_out: Callable[[LeftOut], object], warn: Warn) -> Iterator[Turn]:
    """The turns without secrets and private words, before anything else sees them.

    Of an exchange that is off the record, or was spoken with capture off, only one empty turn is left.
    """
    hidden_in = None
    for turn in turns:
        if turn.event is Event.DAMAGED:
            leave_out(LeftOut(turn.line, "", tr("a damaged record")))
            continue
        is_prompt = turn.speaker == USER and turn.event in (None, Event.UNHEARD)
        if hidden_in and hidden_in == (turn.file, turn.origin) and not is_prompt:
            continue
        heard = _without_private(turn, leave_out, warn)
        hidden_in = (turn.file, turn.origin) if heard.event is Event.UNHEARD and turn.speaker else None
        yield heard


def _without_private(turn: Turn, leave_out: Callable[[LeftOut], object], warn: Warn) -> Turn:
    """Nothing is kept of a message that asks not to be recorded or, in a document, of such a paragraph."""
    if turn.event is Event.UNHEARD:
        leave_out(LeftOut(turn.line, "", tr("spoken while capture was off")))
        return replace(turn, text="", name="", speaker=USER)
    said = clean(turn.text)
    if (index := unclosed_private_line(said)) is not None:
        warn(tr("line {}: {} is never closed, so all that follows it was left out", line_in(turn, index), PRIVATE_TAG))
    lines = screened(said).split("\n")
    is_reply = turn.speaker == ASSISTANT and turn.origin
    if not is_reply and is_off_the_record("\n".join(lines)):
        if turn.origin or turn.speaker == USER:
            warn(tr("line {}: left out what asks not to be recorded", turn.line))
            leave_out(LeftOut(turn.line, "", tr("private")))
            return replace(turn, text="", name="", event=Event.UNHEARD)
        for start, end in list(_private_runs(lines)):
            where = f"{turn.line + start}–{turn.line + end}" if end > start else turn.line + start
            warn(tr("line {}: left out what asks not to be recorded", where))
            lines[start : end + 1] = [""] * (end + 1 - start)
    for index, (before, after) in enumerate(zip(said.split("\n"), lines, strict=True)):
        if (before.strip() and not after.strip()) or (PRIVATE_TAG in before.lower() and PRIVATE_TAG not in after):
            leave_out(LeftOut(line_in(turn, index), "", tr("private")))
    return replace(turn, text="\n".join(lines), name=screened(clean(turn.name)))


def line_in(turn: Turn, index: int) -> int:
    """Where a line of the turn, counted from 0, stands in its delta."""
    return turn.line if turn.on_one_line else turn.line + index


def _private_runs(lines: list[str]) -> Iterator[tuple[int, int]]:
    """The first and last line of each. Among labelled lines, each speaks for itself alone."""
    labels = meanings("labels") | meanings("actions")
    for _, group in groupby(range(len(lines)), lambda at: bool(lines[at])):
        paragraph = list(group)
        if all(fold(re.split("[:：]", lines[at])[0]) in labels for at in paragraph):
            yield from ((at, at) for at in paragraph if is_off_the_record(lines[at]))
        elif is_off_the_record("\n".join(lines[at] for at in paragraph)):
            yield paragraph[0], paragraph[-1]


def has_label(text: str) -> bool:
    """A quick look, which errs towards yes: the parser decides."""
    names = meanings("labels") | meanings("actions")
    for line in fold(text).split("\n"):
        for before_colon in line[:200].split(":")[:-1]:
            words = re.sub(r"\(.*\)", "", before_colon)
            if " ".join(re.findall(r"[^\W\d_]+", words)).removeprefix("x ") in names:
                return True
    return False


def may_be_exact(turn: Turn) -> bool:
    """Whether the turn may hold anything but prose. Like `has_label`, this errs towards yes."""
    if turn.event is Event.ANSWER or "<context" in turn.text:
        return True
    if turn.speaker != USER:
        return False
    return has_label(turn.text) or without_instructions(turn)[1] or asks_to_remember(turn.text)


def asks_to_remember(text: str) -> bool:
    return bool(_REMEMBER.search(fold(text)))


def without_instructions(turn: Turn) -> tuple[Turn, bool]:
    """The turn without "/record" and its like, and whether one of them asked to archive."""
    asked = set()

    def take(match: re.Match[str]) -> str:
        name = meanings("instructions").get(fold(match[1]))
        asked.add(name)
        return "" if name else match[0]

    return replace(turn, text=_INSTRUCTION.sub(take, turn.text)), "archive" in asked and turn.speaker != ASSISTANT
