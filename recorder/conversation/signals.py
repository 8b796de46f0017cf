"""What an exchange says exactly: labelled lines, answers in dialogs, task lists and evidence."""

import re
from collections.abc import Callable, Iterator

from recorder.conversation.exchange import Exchange
from recorder.language import data, language_of
from recorder.model import ASSISTANT, LONGEST_TEXT, USER, Event, Kind, Statement, Turn
from recorder.parser.labels import is_labelled, read_label
from recorder.parser.wording import tidy
from recorder.text.cleaning import one_line, shorten
from recorder.text.regex import regex

_MARKS = regex(r"^[\s>#+-]*(?:\* |\d+[.)] )?(?:\[.\] )?")


def labelled_in(exchange: Exchange, sort: Callable[[Turn], list[Statement]]) -> Iterator[Statement]:
    for turn in exchange.turns if not exchange.events(Event.UNHEARD) else ():
        lines = [_MARKS.sub("", line[:200]) for line in turn.text.split("\n")]
        if turn.event not in (None, Event.FEEDBACK) or not any(map(is_labelled, lines)):
            continue
        if turn.speaker == ASSISTANT:
            if exchange.events(Event.RECORDED):
                continue
            kept = (raw * (not _only_formats(line)) for raw, line in zip(turn.text.split("\n"), lines, strict=True))
            turn = Turn("\n".join(kept), ASSISTANT, turn.line, turn.date, on_one_line=turn.on_one_line)
        yield from (one for one in sort(turn) if one.rule == "label")


def _only_formats(line: str) -> bool:
    """Agents head the parts of a report with our labels, and set off their asides with a bold "Note:"."""
    label = read_label(line)
    return label is not None and (
        not label[2].strip("* ") or (line[0] in "*_" and label[0] in (Kind.NOTE, Kind.NEEDS_CONFIRMATION))
    )


def answers_in(exchange: Exchange) -> Iterator[Statement]:
    for turn in exchange.events(Event.ANSWER) if not exchange.events(Event.UNHEARD) else ():
        question, answer = one_line(turn.name), tidy(one_line(turn.text))
        gap = " " if question.endswith(("?", "？")) else data(language_of(question))["file"]["colon"]
        if answer and turn.speaker == USER:
            text = shorten(question + gap + answer if question else answer, LONGEST_TEXT)
            yield Statement(Kind.DECISION, text, turn.line, ("dialog",), date=turn.date, rule="label")


def steps_in(turn: Turn) -> list[tuple[bool, str]]:
    """Whether each item of a task list is finished, and its words. Of a plan, the outermost list counts."""
    items = re.findall(r"(?m)^( *)([-*+]|\d+[.)]) +(?:\[([ xX])\] )?(.+)", turn.text)
    numbered = [item for item in items if item[1][0].isdigit() or item[2]] or items
    top = min((len(item[0]) for item in numbered), default=0)
    return [
        (box in ("x", "X"), tidy(text.replace("**", ""))) for indent, _, box, text in numbered if len(indent) == top
    ]
