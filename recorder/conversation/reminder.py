"""Whether a message may set a rule or make a decision. This runs before every reply, so it skips the layout."""

import re

from recorder.kinds import PROTECTED
from recorder.language.lexicon import Lexicon
from recorder.language.privacy import is_off_the_record, without_private_parts
from recorder.language.weights import band, probability, score
from recorder.model import USER
from recorder.parser.clauses import read_sentences
from recorder.parser.judge import Place, judge

REMINDER_WEIGHTS = "a message worth a reminder"
_ENOUGH = 0.2
_LONGEST = 1500


def signs_in(message: str, lexicon: Lexicon) -> set[str]:
    speech = re.sub(r"(?s)```.*?```", " ", without_private_parts(message[:20_000]))[:_LONGEST]
    signs = {"always", band("length", len(speech.encode()), 30, 80, 160, 400, 1200)}
    for line in speech.split("\n"):
        for sentence in read_sentences(line.lstrip("-*#> "), lexicon):
            for clause, verdict in zip(sentence, judge(sentence, Place(USER)), strict=True):
                signs.update(clause.hits)
                signs.add("reads as binding" if verdict.kind in PROTECTED else f"reads as {verdict.kind or 'nothing'}")
    return signs


def may_bind(message: str, lexicon: Lexicon) -> bool:
    if is_off_the_record(message):
        return False
    signs = signs_in(message, lexicon)
    return "reads as binding" in signs or probability(score(REMINDER_WEIGHTS, signs)) >= _ENOUGH
