"""Hearing a delta: each turn is prepared, sorted, and read in the light of the turn before it."""

import datetime
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import count

from recorder.conversation.replies import settle
from recorder.deltas.speech import prepared, without_instructions
from recorder.deltas.tags import Tag, without_tags
from recorder.language.lexicon import lexicon
from recorder.model import ASSISTANT, OPEN, Statement, Turn
from recorder.parser.sorter import sort_turn
from recorder.settings import Settings

# Given a turn and what the rules found in it, another opinion on what it says.
Reviser = Callable[[Turn, list[Statement]], list[Statement]]


@dataclass
class Heard:
    turn: Turn
    statements: list[Statement] = field(default_factory=list)
    tags: list[Tag] = field(default_factory=list)
    archive: bool = False


def hear(
    turns: Iterable[Turn], settings: Settings, today: datetime.date, revise: Reviser | None = None
) -> Iterator[Heard]:
    words, numbers = lexicon(settings.add_cues, settings.remove_cues), count()
    # The other speaker's last turn, and what of it is still open to be settled.
    asked, pending = Turn(""), list[Statement]()
    previous, said = asked, list[Statement]()
    for turn, tags in map(without_tags, map(prepared, turns)):
        turn, archive = without_instructions(turn)
        found = sort_turn(turn, words, today, numbers)
        if revise and (revised := revise(turn, found)) is not found:
            found = [replace(one, number=next(numbers)) for one in revised]
        if turn.speaker != previous.speaker:
            asked, pending, said = previous, said, []
        if asked.speaker:
            found = settle(asked, pending, turn, found, words, next(numbers))
            settled = {reply.settles.number for reply in found if reply.settles}
            pending = [one for one in pending if one.kind in OPEN and one.number not in settled]
        if turn.on_one_line:
            found = [replace(one, line=turn.line) for one in found]
        previous, said = turn, found if turn.speaker == ASSISTANT else [*said[-50:], *found]
        yield Heard(turn, found, tags, archive)
