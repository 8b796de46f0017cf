"""Making a turn ready to be read."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import groupby

from recorder.deltas.echo import without_echo
from recorder.language import fold, meanings
from recorder.language.messages import tr
from recorder.language.privacy import PRIVATE_TAG, is_off_the_record, unclosed_private_line, without_private_parts
from recorder.language.secrets import mask
from recorder.model import ASSISTANT, USER, Event, Turn
from recorder.text.cleaning import clean
from recorder.text.regex import regex

# A word on a line of its own, or before a colon or a label.
_INSTRUCTION = regex(r"^ *(/?\w{4,10})(?: *$| *[:：，] *| +(?=\w{2,12}[:：]))", re.MULTILINE)


def prepared(turn: Turn) -> Turn:
    """Secrets are masked here, before anything else sees the text."""
    return replace(turn, text=without_echo(mask(clean(turn.text))), name=mask(clean(turn.name)))


def without_private(turn: Turn, warn: Callable[[str], object]) -> Turn:
    """Nothing is kept of a message that asks not to be recorded or, in a document, of such a paragraph."""
    if (index := unclosed_private_line(turn.text)) is not None:
        line = turn.line if turn.on_one_line else turn.line + index
        warn(tr("line {}: {} is never closed, so all that follows it was left out", line, PRIVATE_TAG))
    turn = replace(turn, text=without_private_parts(turn.text))
    if turn.speaker == ASSISTANT or not is_off_the_record(turn.text):
        return turn
    if turn.speaker:
        warn(tr("line {}: left out what asks not to be recorded", turn.line))
        return replace(turn, text="", name="", event=Event.UNHEARD)
    lines = turn.text.split("\n")
    for start, end in list(_private_runs(lines)):
        where = f"{turn.line + start}–{turn.line + end}" if end > start else turn.line + start
        warn(tr("line {}: left out what asks not to be recorded", where))
        lines[start : end + 1] = [""] * (end + 1 - start)
    return replace(turn, text="\n".join(lines))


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
    """Whether the turn may hold anything but prose: a label that the user typed, an answer, a tag or an instruction."""
    if turn.event is Event.ANSWER or "<context" in turn.text:
        return True
    return turn.speaker == USER and (has_label(turn.text) or without_instructions(turn)[1])


def without_instructions(turn: Turn) -> tuple[Turn, bool]:
    """The turn without "/record" and its like, and whether one of them asked to archive."""
    asked = set()

    def take(match: re.Match[str]) -> str:
        name = meanings("instructions").get(fold(match[1]))
        asked.add(name)
        return "" if name else match[0]

    return replace(turn, text=_INSTRUCTION.sub(take, turn.text)), "archive" in asked and turn.speaker != ASSISTANT
