"""Hearing a delta, whole and once. A document is sorted line by line; a conversation is followed to its end."""

import datetime
from dataclasses import dataclass, field, replace
from itertools import count, groupby
from typing import Protocol

from recorder.conversation.chat import claims_in_chat
from recorder.conversation.exact import answer_in, things_to_remember
from recorder.conversation.exchange import Exchange, exchanges
from recorder.conversation.ledger import Ledger
from recorder.conversation.left_out import Accounts
from recorder.conversation.messages import Talk
from recorder.conversation.outcome import judge_claims, standing_objections
from recorder.deltas.echo import without_echo
from recorder.deltas.speech import admitted, asks_to_remember, has_label, line_in, without_instructions
from recorder.deltas.tags import Tag, without_tags
from recorder.kinds import KIND_NAMES, PROTECTED, Kind
from recorder.language.lexicon import lexicon
from recorder.language.messages import tr
from recorder.model import ASSISTANT, LONGEST_ENTRY, USER, Event, LeftOut, Statement, Turn
from recorder.parser.decision_records import read_decision_record
from recorder.parser.sorter import sort_turn
from recorder.settings import Settings
from recorder.text.cleaning import fingerprint

# The name of a field, and the marks around it.
_BESIDE_A_FIELD = 14


class Adviser(Protocol):
    """A model's opinion, in place of the word lists'."""

    def revise(self, turn: Turn, by_rules: list[Statement]) -> list[Statement]:
        """What one turn of a document says."""

    def judge(self, origin: str, exchanges: list[list[Turn]]) -> list[Statement]:
        """The changes that a conversation calls for."""


@dataclass
class Heard:
    # What documents say, and what conversations say exactly. Each list is one delta, to be merged in order.
    deltas: list[list[Statement]] = field(default_factory=list)
    # What else may hold at the end of a conversation, and its words against entries that the record may have.
    guesses: list[Statement] = field(default_factory=list)
    objections: list[Statement] = field(default_factory=list)
    tags: list[Tag] = field(default_factory=list)
    archive: bool = False
    # False for a document that was typed or piped.
    may_be_replay: bool = True
    left_out: list[LeftOut] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # Why something that was said exactly could not be stored.
    refusals: list[str] = field(default_factory=list)

    @property
    def statements(self) -> list[Statement]:
        return [statement for group in (*self.deltas, self.guesses) for statement in group]

    @property
    def marks(self) -> list[str]:
        """A fingerprint of each statement and tag."""
        return [*map(_mark, self.statements + self.objections), *map(_tag_mark, self.tags)]

    def set_aside(self, marks: set[str]) -> None:
        """A hook offers nothing twice, so that what the owner has undone or deleted does not come back."""
        self.deltas = [[said for said in delta if _mark(said) not in marks] for delta in self.deltas]
        self.guesses = [guess for guess in self.guesses if _mark(guess) not in marks]
        self.objections = [objection for objection in self.objections if _mark(objection) not in marks]
        self.tags = [tag for tag in self.tags if _tag_mark(tag) not in marks]

    def keep_only_what_is_exact(self) -> list[Statement]:
        """For when nobody is looking. Returns the likely rules and decisions among the guesses, as doubts."""
        doubts = []
        for guess in self.guesses:
            if guess.kind in PROTECTED:
                fields = {**guess.fields, "kind": KIND_NAMES[guess.kind]}
                doubts.append(replace(guess, kind=Kind.NEEDS_CONFIRMATION, fields=fields))
        self.deltas = [[said for said in delta if said.is_exact] for delta in self.deltas]
        self.guesses, self.objections = [], []
        return doubts


def _mark(statement: Statement) -> str:
    words = f"{statement.action or statement.kind} {statement.text}"
    if statement.source:
        return fingerprint(words)
    given = {name: value for name, value in statement.fields.items() if name != "due"}
    return fingerprint(words, repr(given), *statement.details)


def _tag_mark(tag: Tag) -> str:
    return fingerprint(tag.group, tag.key, tag.value)


def hear(
    turns: list[Turn],
    settings: Settings,
    today: datetime.date,
    adviser: Adviser | None = None,
    as_document: bool = False,
) -> Heard:
    """With `as_document`, a conversation too is sorted line by line."""
    listener = _Listener(settings, today, adviser)
    heard = listener.heard
    spoken = [listener.without_commands(turn) for turn in admitted(turns, heard.left_out.append, heard.warnings.append)]
    if damaged := sum(turn.event is Event.DAMAGED for turn in turns):
        heard.warnings.append(tr("damaged records in the transcript: {}. The rest was read", damaged))
    if as_document:
        spoken = [replace(turn, origin="") for turn in spoken if not turn.event]
    # Each file is a delta of its own, so that it is known again in any company.
    for (_, origin), group in groupby(spoken, lambda turn: (turn.file, turn.origin)):
        if origin:
            listener.hear_conversation(list(group))
        else:
            listener.hear_document(list(group))
    heard.left_out.sort(key=lambda left_out: left_out.line)
    return heard


class _Listener:
    def __init__(self, settings: Settings, today: datetime.date, adviser: Adviser | None) -> None:
        self.heard = Heard()
        self._settings, self._today, self._adviser = settings, today, adviser
        self._lexicon = lexicon(settings.add_cues, settings.remove_cues)
        self._numbers = count()
        # What is known of why words of the delta in hand were left out.
        self._reasons: list[LeftOut] = []

    def without_commands(self, turn: Turn) -> Turn:
        """Carry out its tags and instructions, and take out what only repeats recorder's own output."""
        text = without_echo(turn.text)
        for index, (before, after) in enumerate(zip(turn.text.split("\n"), text.split("\n"), strict=True)):
            if before.strip() and not after:
                self.heard.left_out.append(LeftOut(line_in(turn, index), before, tr("recorder's own output")))
        turn, tags = without_tags(replace(turn, text=text), self.heard.warnings.append)
        turn, archive = without_instructions(turn)
        self.heard.tags += tags
        self.heard.archive |= archive
        return turn

    def hear_document(self, turns: list[Turn]) -> None:
        statements: list[Statement] = []
        why = tr("a greeting, narration or a detail that states nothing")
        for turn in turns:
            if record := read_decision_record(turn, self._lexicon, self._today):
                found, why = record
            elif turn.is_rule_file:
                found = [said for said in self._sorted(turn) if said.kind is Kind.PINNED or said.is_exact]
                why = tr("it states no rule")
            else:
                found = self._sorted(turn, self._adviser)
            statements += self._that_fit(found)
        self.heard.deltas.append(statements)
        self._account_for(turns, statements, why)

    def hear_conversation(self, turns: list[Turn]) -> None:
        origin, is_chat = turns[0].origin, not any(turn.speaker for turn in turns)
        talk = [Exchange([turn]) for turn in turns] if is_chat else list(exchanges(turns))
        exact = [found for exchange in talk if (found := self._exact_in(exchange))]
        self.heard.deltas += exact
        if self._adviser:
            guesses = self._adviser.judge(origin, [_speech_in(one) for one in talk if not one.events(Event.RECORDED)])
        else:
            ledger = Ledger(claims_in_chat(turns, self._lexicon)) if is_chat else self._followed(talk)
            conclusion = judge_claims(ledger.claims, origin, self._settings, self._today)
            guesses, self._reasons = conclusion.guesses, self._reasons + conclusion.left_out
            self.heard.objections += standing_objections(ledger.objections, ledger.claims, origin)
        self.heard.guesses += guesses
        statements = [*guesses, *(said for delta in exact for said in delta)]
        self._account_for(turns, statements, tr("spent by the end of the conversation"))

    def _followed(self, talk: list[Exchange]) -> Ledger:
        ledger = Ledger()
        for exchange in talk:
            ledger.follow(Talk(exchange, self._lexicon))
        return ledger

    def _exact_in(self, exchange: Exchange) -> list[Statement]:
        found: list[Statement] = []
        for turn in exchange.turns:
            if turn.event is Event.ANSWER:
                found += answer_in(turn)
            elif turn.speaker != ASSISTANT and has_label(turn.text):
                found += [statement for statement in self._sorted(turn) if statement.is_exact]
            if turn.speaker == USER and turn.event is not Event.ANSWER and asks_to_remember(turn.text):
                found += things_to_remember(turn, self._lexicon)
        return self._that_fit(found)

    def _sorted(self, turn: Turn, adviser: Adviser | None = None) -> list[Statement]:
        found = sort_turn(turn, self._lexicon, self._today, self._numbers, self._settings)
        if adviser:
            found = [replace(statement, number=next(self._numbers)) for statement in adviser.revise(turn, found)]
        return [replace(statement, line=turn.line) for statement in found] if turn.on_one_line else found

    def _that_fit(self, statements: list[Statement]) -> list[Statement]:
        """Half of a rule may say the opposite of the whole, so what does not fit in one entry is refused."""
        fitting = []
        for statement in statements:
            size = len(statement.text) + sum(len(value) + _BESIDE_A_FIELD for value in statement.fields.values())
            if size <= LONGEST_ENTRY:
                fitting.append(statement)
                continue
            why = tr("too long for one entry, which holds {} characters. Shorten it, or say it in parts", LONGEST_ENTRY)
            self._reasons.append(LeftOut(statement.line, "", why))
            self.heard.refusals.append(tr("line {}: {}", statement.line, why))
        return fitting

    def _account_for(self, turns: list[Turn], statements: list[Statement], usual_reason: str) -> None:
        accounts = Accounts(statements, self._reasons, self._lexicon)
        for turn in turns:
            self.heard.left_out += accounts.left_out_of(turn, usual_reason)
        self._reasons = []


def _speech_in(exchange: Exchange) -> list[Turn]:
    """For a model, each person in a chat is a user."""
    turns = (turn for turn in exchange.turns if turn.event in (None, Event.FEEDBACK))
    return [replace(turn, speaker=turn.speaker or USER) for turn in turns]
