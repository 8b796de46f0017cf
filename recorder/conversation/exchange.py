"""One prompt, and all that the agent said and did about it."""

import datetime
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from recorder.conversation.sentences import Message, Sentence, read_message, share
from recorder.language.lexicon import Lexicon
from recorder.language.weights import band
from recorder.model import ASSISTANT, USER, Event, Kind, Turn

# Between its tool calls an agent only narrates. Its last messages say how things stand.
_LAST_MESSAGES = 2


@dataclass
class Exchange:
    lexicon: Lexicon
    turns: list[Turn] = field(default_factory=list)

    def is_over_at(self, turn: Turn) -> bool:
        """Several prompts in a row are one, unless the later one replaces the earlier."""
        if not self.turns or turn.speaker != USER or turn.event not in (None, Event.UNHEARD, Event.REWIND):
            return False
        is_answered = any(one.speaker == ASSISTANT or one.event for one in self.turns)
        return is_answered or bool(turn.event) or any(one.parent == turn.parent != "" for one in self.turns)

    def events(self, *kinds: Event) -> list[Turn]:
        return [turn for turn in self.turns if turn.event in kinds]

    def spoken(self, speaker: str) -> list[Turn]:
        return [turn for turn in self.turns if turn.speaker == speaker and turn.event in (None, Event.FEEDBACK)]

    @property
    def date(self) -> datetime.date | None:
        return next((turn.date for turn in self.turns if turn.date), None)

    @cached_property
    def prompt(self) -> Message:
        return read_message(self.spoken(USER), USER, self.lexicon)

    @cached_property
    def reply(self) -> Message:
        return read_message(self.spoken(ASSISTANT)[-_LAST_MESSAGES:], ASSISTANT, self.lexicon)

    @property
    def is_brief(self) -> bool:
        return len(self.prompt.sentences) <= 4 and len(self.reply.sentences) <= 6

    @cached_property
    def failures(self) -> list[Sentence]:
        return [one for one in self.reply.sentences if "fails" in one and not one.has("cue condition", "question")]

    @cached_property
    def reports(self) -> list[Sentence]:
        return [
            one
            for one in self.reply.sentences
            if (one.verdict.kind is Kind.DONE or one.has("cue bare_done", "announces"))
            and not one.has("fails", "question", "cue condition", "pending", "cue prediction", "under todo", "box todo")
        ]

    @cached_property
    def ending(self) -> str:
        """How the reply leaves things."""
        last = self.reply.sentences[-1:]
        if not last:
            return "no reply"
        if last[0].has("pending", "cue narration", "leads in") and not last[0].has("cue offer"):
            return "pending"
        if self.reports:
            return "report"
        return "asks back" if "question" in last[0] else "advice" if self.reply.has("advises") else "talk"

    def outcome(self, terms: frozenset[str], is_asked_here: bool) -> str:
        """What the reply says about a request. Only "finished" finishes it."""
        reported, failed = (
            max((share(terms, one.terms) for one in said), default=0) for said in (self.reports, self.failures)
        )
        if failed >= (0.3 if is_asked_here else 0.5) and failed >= reported * 0.7:
            return "failed"
        only_noted = all(one.has("plans", "defers") or one.has("vague") for one in self.reports) and self.reply.has(
            "plans"
        )
        if reported >= (0.3 if is_asked_here else 0.6) and not only_noted:
            return "finished"
        if not is_asked_here:
            return ""
        if any("rest" in one or "vague" in one or not self.reports for one in self.failures):
            return "failed"
        if self.ending != "report":
            return self.ending
        return (
            "finished"
            if self.reports[0].has("vague", "cue bare_done", "refers back") and not only_noted
            else "other report"
        )

    @cached_property
    def features(self) -> set[str]:
        prompt, reply = self.prompt, self.reply
        cues = ("refutes", "complains", "goes_on", "question", "reads as todo", "errand", "defers", "limiter")
        found = {f"prompt {cue}" for cue in cues if prompt.has(cue)} | ({"prompt pasted"} if prompt.pasted else set())
        cues = ("fails", "verified", "announces", "advises", "plans", "under done", "under todo", "cue prediction")
        found |= {f"reply {cue}" for cue in cues if reply.has(cue)} | ({"reply pasted"} if reply.pasted else set())
        sizes = band("reply reports", len(self.reports), 1, 2, 4), band("reply length", len(reply.sentences), 2, 5, 15)
        return {*found, *sizes, f"reply ends in {self.ending}"}


def exchanges(turns: Iterable[Turn], lexicon: Lexicon) -> Iterator[Exchange]:
    exchange = Exchange(lexicon)
    for turn in turns:
        if exchange.is_over_at(turn):
            yield exchange
            exchange = Exchange(lexicon)
        exchange.turns.append(turn)
    yield from [exchange] if exchange.turns else ()
