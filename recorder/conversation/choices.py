"""What an agent puts up for choice, and which of it the user takes."""

import re

from recorder.conversation.exchange import Exchange
from recorder.conversation.sentences import Sentence
from recorder.language import fold, lists, worded
from recorder.language.talk import talk
from recorder.model import ASSISTANT, Kind
from recorder.parser.wording import plain, tidy, without_hedge
from recorder.text.regex import regex

_OPTION = worded(r"(?<![a-z])(?:«option») ?(«option_name»)(?![a-z0-9])")
_BARE = regex(r"^(?:\w{1,8} ){0,3}?\W?([a-d1-4])\W*(?:\w{1,6}\W*)?$")
_ITEM = regex(r"\(?([a-d1-4])[.):、] *")
_LONGEST = 300


def options_in(exchange: Exchange) -> dict[str, str]:
    """Options that are named as such, else the one list that is introduced as a choice."""
    lines = [plain(line).lstrip("-*#> ") for turn in exchange.spoken(ASSISTANT)[-1:] for line in turn.text.split("\n")]
    lines = [line[:2000] for line in lines if line]
    named: dict[str, str] = {}
    for line in lines:
        marks = [mark for mark in _OPTION.finditer(fold(line)) if _opens_an_option(mark)]
        for mark, end in zip(marks, [*(one.start() for one in marks[1:]), None], strict=False):
            words = re.sub(
                rf"^\W*(?:{'|'.join(lists('choices')['links_option'])})?\W*", "", line[mark.end() : end], count=1
            )
            named.setdefault(_number(mark[1]), words)
    runs: list[tuple[str, dict[str, str]]] = []
    for above, line in zip(["", *lines], lines, strict=False):
        if item := _ITEM.match(fold(line)):
            runs += [(above, {})] if _number(item[1]) == "1" or not runs else []
            runs[-1][1][_number(item[1])] = line[item.end() :]
    offered = [run for above, run in runs if talk("alternatives", above)]
    if not offered and lines and talk("alternatives", lines[-1]):
        offered = [run for _, run in runs[-1:]]
    options = named if len(named) > 1 else offered[-1] if offered else {}
    return {key: _first_sentence(text) for key, text in options.items() if tidy(text)}


def _opens_an_option(mark: re.Match[str]) -> bool:
    before, after = mark.string[: mark.start()].rstrip(), mark.string[mark.end() :]
    return not before or before[-1] in ".:;" or after.lstrip().startswith((":", "("))


def _first_sentence(text: str) -> str:
    return tidy(re.split(r"[.?] |[。？]", text)[0])[:_LONGEST]


def _number(name: str) -> str:
    return next((str(at % 4 + 1) for at, names in enumerate(lists("choices")["option_names"]) if name in names), name)


def picked(sentence: Sentence, options: dict[str, str]) -> str | None:
    """The option that the sentence takes; "" if it only speaks of options, and None if it does not."""
    mentions = False
    for clause in re.split(rf"[,;]|\b(?:{'|'.join(lists('words')['contrast'])})\b", fold(sentence.text)):
        mark = _OPTION.search(clause) or (options and _BARE.match(clause.strip()))
        ordinal = talk("ordinals", clause) if options else None
        key = _number(mark[1]) if mark else str(ordinal.lastindex) if ordinal else ""
        mentions = mentions or bool(key)
        against = talk("rejects", clause)
        at = mark.end() if mark else ordinal.end() if ordinal else 0
        is_refused = against and (against.start() < at or not _OPTION.search(clause, at))
        if key in options and not is_refused and not sentence.has("question", "cue hedge", "cue condition"):
            return options[key]
    return "" if mentions else None


def proposal_in(exchange: Exchange) -> tuple[Kind, str] | None:
    """The one thing that a "yes" would agree to."""
    said = exchange.reply.sentences
    proposals = [one for one in said[-3:] if one.verdict.would_be or "cue proposal" in one]
    proposals = proposals or [one for one in said[-2:] if "offers" in one]
    if len(proposals) != 1 or proposals[0].has("vague"):
        return None
    [one] = proposals
    kind = Kind.DECISION if one.verdict.would_be is Kind.DECISION or "cue choice" in one else Kind.TODO
    offer = talk("offers", one.text)
    text = without_hedge(one.text[offer.end() if offer else 0 :], exchange.lexicon, kind)
    return kind, re.sub(rf"(?:{'|'.join(lists('choices')['asks'])})$", "", text) or text
