"""One prompt with all that the agent said and did about it, and the order of those exchanges. Nothing here parses."""

import datetime
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from recorder.model import ASSISTANT, USER, Event, Turn

_FURTHEST_REWIND = 200


@dataclass
class Exchange:
    turns: list[Turn] = field(default_factory=list)
    # Its place in the conversation, from 1, and the earlier exchanges that it takes back.
    number: int = 0
    rewinds: range = range(0)

    def is_over_at(self, turn: Turn) -> bool:
        """Several prompts in a row are one, unless the later one replaces the earlier."""
        if not self.turns or turn.speaker != USER or turn.event not in (None, Event.UNHEARD, Event.REWIND):
            return False
        is_answered = any(earlier.speaker == ASSISTANT or earlier.event for earlier in self.turns)
        return is_answered or bool(turn.event) or any(earlier.parent == turn.parent != "" for earlier in self.turns)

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
            exchange = Exchange()
        exchange.turns.append(turn)
    if exchange.turns:
        yield exchange


@dataclass
class Timeline:
    """Numbers the exchanges of a conversation, and sees when one takes earlier ones back."""

    count: int = 0
    # The line and the parent of each recent prompt.
    lines: list[int] = field(default_factory=list)
    parents: list[str] = field(default_factory=list)

    def place(self, exchange: Exchange) -> None:
        prompt = exchange.turns[0]
        oldest = self.count - len(self.lines) + 1
        taken_back = [number for number, parent in enumerate(self.parents, oldest) if parent == prompt.parent != ""]
        for rewind in exchange.events(Event.REWIND):
            if rewind.back:
                taken_back.append(max(1, self.count + 1 - rewind.back))
            elif rewind.back_to_line:
                taken_back += [number for number, line in enumerate(self.lines, oldest) if line >= rewind.back_to_line]
        self.count += 1
        exchange.number, exchange.rewinds = self.count, range(min(taken_back, default=self.count), self.count)
        self.lines = [*self.lines, prompt.line][-_FURTHEST_REWIND:]
        self.parents = [*self.parents, prompt.parent][-_FURTHEST_REWIND:]
