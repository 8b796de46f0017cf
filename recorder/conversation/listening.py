"""Hearing a delta. A document is sorted line by line; a conversation is followed to its end."""

import datetime
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import count, groupby
from typing import TYPE_CHECKING, Protocol

from recorder.conversation.standing import Standing
from recorder.deltas.speech import prepared, without_instructions, without_private
from recorder.deltas.tags import Tag, without_tags
from recorder.document.entry import fingerprint
from recorder.language.lexicon import lexicon
from recorder.model import Event, Statement, Turn
from recorder.parser.sorter import sort_turn
from recorder.settings import Settings

if TYPE_CHECKING:
    from recorder.conversation.ledger import Ledger


class Adviser(Protocol):
    """A model's opinion, in place of the word lists'."""

    def revise(self, turn: Turn, by_rules: list[Statement]) -> list[Statement]:
        """What one turn of a document says."""

    def judge(self, origin: str, exchanges: Mapping[int, list[Turn]]) -> tuple[list[int], list[Statement]]:
        """The exchanges that it has read, and the changes that they call for."""


@dataclass
class Heard:
    # What documents say, and what conversations say with labels. Each list is one delta, to be merged in order.
    deltas: list[list[Statement]] = field(default_factory=list)
    standings: list[Standing] = field(default_factory=list)
    advice: list[Statement] = field(default_factory=list)
    tags: list[Tag] = field(default_factory=list)
    archive: bool = False
    warnings: list[str] = field(default_factory=list)

    @property
    def statements(self) -> list[Statement]:
        found = [*self.deltas, self.advice, *(standing.guesses for standing in self.standings)]
        return [one for statements in found for one in statements]

    @property
    def marks(self) -> list[str]:
        """A fingerprint of each statement and tag."""
        return [
            *(_mark(one) for delta in (*self.deltas, self.advice) for one in delta),
            *map(_tag_mark, self.tags),
            *self.held_marks,
        ]

    @property
    def held_marks(self) -> list[str]:
        return [_mark(one) for standing in self.standings for one in (*standing.guesses, *standing.objections)]

    def set_aside(self, marks: set[str]) -> None:
        """A hook offers nothing twice, so that what the owner has undone or deleted does not come back."""
        self.deltas = [[one for one in delta if _mark(one) not in marks] for delta in self.deltas]
        self.advice = [one for one in self.advice if _mark(one) not in marks]
        self.tags = [tag for tag in self.tags if _tag_mark(tag) not in marks]
        for standing in self.standings:
            standing.offered = [one for one in (*standing.guesses, *standing.objections) if _mark(one) in marks]


def _mark(one: Statement) -> str:
    given = {name: value for name, value in one.fields.items() if name not in ("source", "due")}
    return fingerprint(
        f"{one.action or one.kind} {one.text}", *(() if "source" in one.fields else (repr(given), *one.details))
    )


def _tag_mark(tag: Tag) -> str:
    return fingerprint(tag.group, tag.key, tag.value)


class Listener:
    def __init__(self, settings: Settings, today: datetime.date, adviser: Adviser | None = None) -> None:
        self.heard = Heard()
        self._settings, self._today, self._adviser = settings, today, adviser
        self._lexicon = lexicon(settings.add_cues, settings.remove_cues)
        self._numbers = count()
        # Called before each exchange, so that a hook can keep its place.
        self.before_exchange: Callable[[Turn], object] = lambda _: None

    def hear(self, turns: Iterable[Turn], ledger: "Ledger | None" = None) -> Heard:
        """With a `ledger`, the turns continue its conversation. The turns are not kept, so a transcript streams."""
        for origin, own in groupby(map(self._spoken, turns), lambda turn: bool(ledger) or turn.origin):
            if origin:
                self._follow(own, ledger)
            else:
                # Each file is a delta of its own, so that it is known again in any company.
                for _, file in groupby(own, lambda turn: turn.file):
                    self.heard.deltas.append([one for turn in file for one in self._sorted(turn, self._adviser)])
        return self.heard

    def _spoken(self, turn: Turn) -> Turn:
        turn, tags = without_tags(
            without_private(prepared(turn), self.heard.warnings.append), self.heard.warnings.append
        )
        turn, archive = without_instructions(turn)
        self.heard.tags += tags
        self.heard.archive = self.heard.archive or archive
        return turn

    def _sorted(self, turn: Turn, adviser: Adviser | None = None) -> list[Statement]:
        found = sort_turn(turn, self._lexicon, self._today, self._numbers, self._settings)
        if adviser and (revised := adviser.revise(turn, found)) is not found:
            found = [replace(one, number=next(self._numbers)) for one in revised]
        return [replace(one, line=turn.line) for one in found] if turn.on_one_line else found

    def _follow(self, turns: Iterator[Turn], ledger: "Ledger | None") -> None:
        from recorder.conversation.exchange import exchanges
        from recorder.conversation.holding import standing_of
        from recorder.conversation.ledger import Ledger
        from recorder.conversation.signals import answers_in, labelled_in

        ledger = ledger or Ledger()
        exact: dict[int, list[Statement]] = {}
        unjudged: dict[int, list[Turn]] = {}
        for exchange in exchanges(turns, self._lexicon):
            self.before_exchange(exchange.turns[0])
            ledger.follow(exchange)
            if self._adviser and not exchange.events(Event.UNHEARD, Event.RECORDED):
                unjudged[ledger.now] = [turn for turn in exchange.turns if turn.event in (None, Event.FEEDBACK)]
            exact[ledger.now] = [*labelled_in(exchange, self._sorted), *answers_in(exchange)]
        self.heard.deltas += [found for number, found in exact.items() if found and number not in ledger.rewound]
        if self._adviser and (unjudged := {at: said for at, said in unjudged.items() if at not in ledger.rewound}):
            judged, advice = self._adviser.judge(ledger.origin, unjudged)
            ledger.judged = sorted({*ledger.judged, *judged})
            self.heard.advice += advice
        self.heard.standings.append(standing_of(ledger, self._settings, self._today))
