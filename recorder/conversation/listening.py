"""Hearing a delta. A document is sorted line by line; a conversation is followed to its end."""

import datetime
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import count, groupby
from typing import TYPE_CHECKING, Protocol

from recorder.conversation.exchange import Exchange, Timeline, exchanges
from recorder.conversation.standing import Standing
from recorder.deltas.speech import has_label, prepared, without_instructions, without_private
from recorder.deltas.tags import Tag, without_tags
from recorder.language import data, language_of
from recorder.language.lexicon import lexicon
from recorder.model import ASSISTANT, LONGEST_TEXT, USER, Event, Kind, Statement, Turn
from recorder.parser.sorter import sort_turn
from recorder.parser.wording import tidy
from recorder.settings import Settings
from recorder.text.cleaning import fingerprint, one_line, shorten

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
        groups = [*self.deltas, self.advice, *(standing.guesses for standing in self.standings)]
        return [statement for group in groups for statement in group]

    @property
    def marks(self) -> list[str]:
        """A fingerprint of each statement and tag."""
        stated = [_mark(statement) for delta in (*self.deltas, self.advice) for statement in delta]
        return [*stated, *map(_tag_mark, self.tags), *self.held_marks]

    @property
    def held_marks(self) -> list[str]:
        return [_mark(guess) for standing in self.standings for guess in _guessed_in(standing)]

    @property
    def left_out_marks(self) -> list[str]:
        return [_mark(claim.statement) for standing in self.standings for claim in standing.left_out]

    def set_aside(self, marks: set[str]) -> None:
        """A hook offers nothing twice, so that what the owner has undone or deleted does not come back."""
        self.deltas = [[said for said in delta if _mark(said) not in marks] for delta in self.deltas]
        self.advice = [change for change in self.advice if _mark(change) not in marks]
        self.tags = [tag for tag in self.tags if _tag_mark(tag) not in marks]
        for standing in self.standings:
            standing.offered = [guess for guess in _guessed_in(standing) if _mark(guess) in marks]


def _guessed_in(standing: Standing) -> list[Statement]:
    return standing.guesses + [objection.statement for objection in standing.objections]


def _mark(statement: Statement) -> str:
    words = f"{statement.action or statement.kind} {statement.text}"
    if statement.source:
        return fingerprint(words)
    given = {name: value for name, value in statement.fields.items() if name != "due"}
    return fingerprint(words, repr(given), *statement.details)


def _tag_mark(tag: Tag) -> str:
    return fingerprint(tag.group, tag.key, tag.value)


@dataclass
class Conversation:
    """Where listening stands. A hook keeps this between its runs."""

    timeline: Timeline = field(default_factory=Timeline)
    # None once the agent does the recording: nothing is guessed then.
    ledger: "Ledger | None" = None
    # The last exchange that a model has read. The word lists leave those alone.
    judged: int = 0
    # Called before each exchange, so that a hook can keep its place.
    before_exchange: Callable[[Exchange], object] = lambda _: None


class Listener:
    def __init__(self, settings: Settings, today: datetime.date, adviser: Adviser | None = None) -> None:
        self.heard = Heard()
        self._settings, self._today, self._adviser = settings, today, adviser
        self._lexicon = lexicon(settings.add_cues, settings.remove_cues)
        self._numbers = count()

    def hear(self, turns: Iterable[Turn], conversation: Conversation | None = None) -> Heard:
        """Given a `conversation`, the turns continue it. The turns are not kept, so a transcript streams."""
        for origin, group in groupby(map(self._spoken, turns), lambda turn: bool(conversation) or turn.origin):
            if origin:
                self._hear_conversation(group, conversation or _new_conversation())
                continue
            # Each file is a delta of its own, so that it is known again in any company.
            for _, file in groupby(group, lambda turn: turn.file):
                self.heard.deltas.append([said for turn in file for said in self._sorted(turn, self._adviser)])
        return self.heard

    def _spoken(self, turn: Turn) -> Turn:
        turn = without_private(prepared(turn), self.heard.warnings.append)
        turn, tags = without_tags(turn, self.heard.warnings.append)
        turn, archive = without_instructions(turn)
        self.heard.tags += tags
        self.heard.archive |= archive
        return turn

    def _sorted(self, turn: Turn, adviser: Adviser | None = None) -> list[Statement]:
        found = sort_turn(turn, self._lexicon, self._today, self._numbers, self._settings)
        if adviser and (revised := adviser.revise(turn, found)) is not found:
            found = [replace(statement, number=next(self._numbers)) for statement in revised]
        return [replace(statement, line=turn.line) for statement in found] if turn.on_one_line else found

    def _hear_conversation(self, turns: Iterator[Turn], conversation: Conversation) -> None:
        from recorder.conversation.following import Follower
        from recorder.conversation.messages import Talk

        talk: Iterable[Exchange] = exchanges(turns)
        if self._adviser and conversation.ledger:
            talk = list(talk)
            self._ask_the_model(self._adviser, talk, conversation)
        follower = None
        exact: dict[int, list[Statement]] = {}
        for exchange in talk:
            conversation.before_exchange(exchange)
            conversation.timeline.place(exchange)
            is_heard = not exchange.events(Event.UNHEARD)
            for number in exchange.rewinds:
                exact.pop(number, None)
            if is_heard and (statements := list(self._exact_in(exchange))):
                exact[exchange.number] = statements
            if exchange.events(Event.RECORDED):
                conversation.ledger = None
            if conversation.ledger:
                conversation.ledger.origin = conversation.ledger.origin or exchange.turns[0].origin
                follower = follower or Follower(conversation.ledger, self._settings)
                is_to_guess = is_heard and exchange.number > conversation.judged
                follower.follow(Talk(exchange if is_to_guess else replace(exchange, turns=[]), self._lexicon))
        self.heard.deltas += exact.values()
        if follower:
            self.heard.standings.append(follower.standing(self._today))

    def _ask_the_model(self, adviser: Adviser, talk: list[Exchange], conversation: Conversation) -> None:
        timeline = replace(conversation.timeline)
        speech: dict[int, list[Turn]] = {}
        for exchange in talk:
            timeline.place(exchange)
            for number in exchange.rewinds:
                speech.pop(number, None)
            if not exchange.events(Event.UNHEARD, Event.RECORDED):
                speech[exchange.number] = exchange.spoken(USER, ASSISTANT)
        if speech:
            judged, advice = adviser.judge(talk[0].turns[0].origin, speech)
            conversation.judged = max([conversation.judged, *judged])
            self.heard.advice += advice

    def _exact_in(self, exchange: Exchange) -> Iterator[Statement]:
        """The labelled lines that the user typed, and the user's answers in dialogs."""
        for turn in exchange.spoken(USER):
            if has_label(turn.text):
                yield from (statement for statement in self._sorted(turn) if statement.is_exact)
        for turn in exchange.events(Event.ANSWER):
            question, answer = one_line(turn.name), tidy(one_line(turn.text))
            gap = " " if question.endswith(("?", "？")) else data(language_of(question))["file"]["colon"]
            if answer:
                text = shorten(question + gap + answer if question else answer, LONGEST_TEXT)
                yield Statement(Kind.DECISION, text, turn.line, ("dialog",), date=turn.date, is_exact=True)


def _new_conversation() -> Conversation:
    from recorder.conversation.ledger import Ledger

    return Conversation(ledger=Ledger())
