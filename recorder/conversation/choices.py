"""What an agent puts up for choice or approval, and which of it the user takes."""

import re
from dataclasses import dataclass, field

from recorder.conversation.messages import Message, Sentence, Talk
from recorder.kinds import Kind
from recorder.language import fold, meanings, worded
from recorder.model import ASSISTANT
from recorder.parser.wording import plain, tidy, without_hedge
from recorder.text.regex import regex

_OPTION = worded(r"(?:^|(?<=[.:;]) ?)(?:«option») ?(«option_name»)(?![a-z0-9])\W*")
_ITEM = regex(r"\(?([a-d1-4])[.):、] *")
_QUESTION_END = worded(r"«question_end»$")
_LONGEST = 300


@dataclass
class Offer:
    # The options by their number, from "1".
    options: dict[str, str] = field(default_factory=dict)
    # What a "yes" would agree to: one proposal.
    proposal: str = ""
    kind: Kind = Kind.TODO
    # What a short reply ended by asking about, in its own words.
    subject: str = ""
    # In a long reply, a list or a suggestion is seldom what the next message answers.
    is_plain: bool = True


def offer_in(talk: Talk, earlier: Offer) -> Offer:
    """Options stay open while the user only asks about them."""
    offer = Offer(_options_in(talk) or (earlier.options if talk.prompt.has("asked") else {}))
    offer.is_plain = talk.reply.size <= 80 and not talk.reports
    last = talk.reply.sentences[-3:]
    if offer.is_plain and last and last[-1].has("asked"):
        offer.subject = " ".join(said.text if said is last[-1] else f"{said.text}." for said in last[-2:])
    proposals = [said for said in last if said.verdict.would_be] or [said for said in last if said.has("offers_work")]
    if len(proposals) == 1 and not proposals[0].has("vague"):
        [said] = proposals
        offer.kind = Kind.DECISION if said.verdict.would_be is Kind.DECISION or said.has("choice") else Kind.TODO
        offer.proposal = _QUESTION_END.sub("", without_hedge(said.text.rstrip("?？"), talk.lexicon, offer.kind))
    return offer


def agrees(prompt: Message) -> bool:
    opening = prompt.sentences[:2]
    return bool(opening) and opening[0].has("agrees", "goes_on") and not any(said.has("objects") for said in opening)


def picked(sentence: Sentence, offer: Offer) -> str:
    """The option that the sentence takes, if any."""
    if not sentence.span or sentence.has("asked", "hedge", "condition"):
        return ""
    for clause in sentence.span.clauses:
        if "picks" in clause and "rejects" not in clause:
            return offer.options.get(meanings("options").get(clause.matched("picks")[0].text, ""), "")
    return ""


def _options_in(talk: Talk) -> dict[str, str]:
    """Options that are named as such, else the last numbered list of a reply that speaks of a choice."""
    named: dict[str, str] = {}
    numbered: dict[str, str] = {}
    for turn in talk.exchange.spoken(ASSISTANT)[-1:]:
        for raw in turn.text.split("\n"):
            line = plain(raw[:2000]).lstrip("-*#> ")
            for mark in _OPTION.finditer(fold(line)):
                named.setdefault(meanings("options")[mark[1]], line[mark.end() :])
            if item := _ITEM.match(fold(line)):
                number = meanings("options")[item[1]]
                numbered = {**({} if number == "1" else numbered), number: line[item.end() :]}
    if len(named) < 2 and not talk.reply.has("alternatives"):
        return {}
    options = named if len(named) > 1 else numbered
    return {number: tidy(re.split(r"[.?] |[。？]", text)[0])[:_LONGEST] for number, text in options.items()}
