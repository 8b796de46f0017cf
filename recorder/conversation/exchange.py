"""One prompt with all that the agent said and did about it. Nothing here parses."""

import datetime
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from recorder.model import ASSISTANT, USER, Event, Turn


@dataclass
class Exchange:
    turns: list[Turn] = field(default_factory=list)
    # Its place in the conversation, from 1.
    number: int = 1

    def is_over_at(self, turn: Turn) -> bool:
        """Several prompts in a row are one."""
        if not self.turns or turn.speaker != USER or turn.event not in (None, Event.UNHEARD):
            return False
        return bool(turn.event) or any(earlier.speaker == ASSISTANT or earlier.event for earlier in self.turns)

    def events(self, *kinds: Event) -> list[Turn]:
        return [turn for turn in self.turns if turn.event in kinds]

    def spoken(self, *speakers: str) -> list[Turn]:
        return [turn for turn in self.turns if turn.speaker in speakers and turn.event in (None, Event.FEEDBACK)]

    @property
    def date(self) -> datetime.date | None:
        return next((turn.date for turn in self.turns if turn.date), None)


def exchanges(turns: Iterable[Turn]) -> Iterator[Exchange]:
    exchange = Exchange()
    for turn in turns:
        if exchange.is_over_at(turn):
            yield exchange
            exchange = Exchange(number=exchange.number + 1)
        exchange.turns.append(turn)
    if exchange.turns:
        yield exchange
