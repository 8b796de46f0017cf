"""A claim: one sentence of a conversation that may become an entry, and how sure we are of it."""

import datetime
from dataclasses import dataclass, field
from enum import StrEnum

from recorder.conversation.messages import Length, Outcome, Sentence, Talk
from recorder.kinds import KIND_NAMES, Kind
from recorder.language.weights import probability, score
from recorder.model import ASSISTANT, USER, Guessed, Source, Statement
from recorder.parser.fields import cited_in, read_fields
from recorder.parser.wording import tidy

# For what is no reading of prose, such as a picked option.
LIKELY = 2.0
TITLE_WEIGHTS = "the title of some work"


class Closure(StrEnum):
    """What put an end to a claim. `--explain` shows these words."""

    FINISHED = "finished"
    REFUTED = "refuted"
    CANCELLED = "cancelled"
    WITHDRAWN = "withdrawn"
    REFUSED = "turned down"
    UNANSWERED = "nobody took it up"
    DISPUTED = "the user went on about it"
    STALE = "the conversation moved on"
    RECORDED = "the agent recorded this exchange itself"


@dataclass(eq=False)
class Claim:
    kind: Kind
    speaker: str
    text: str
    line: int
    terms: frozenset[str]
    # The judge's log-odds for the sentence alone, and the words that decided its kind.
    odds: float
    cues: list[str] = field(default_factory=list)
    # The signs of the sentence, and what the conversation around it shows. Their weights correct those odds.
    signs: set[str] = field(default_factory=set)
    context: set[str] = field(default_factory=set)
    length: Length = Length.PLAIN
    is_hedged: bool = False
    is_deferred: bool = False
    exchange: int = 0
    # The last exchange that was about it. Exchanges about one piece of work share a thread.
    touched: int = 0
    thread: int = 0
    date: datetime.date | None = None
    owner: str = ""
    task: int | None = None
    # For a request: what the last reply about it said.
    outcome: Outcome | None = None
    closure: Closure | None = None
    # For a report: its steps, the reply's sentences, the requests that it answers, and its commits.
    details: list[str] = field(default_factory=list)
    told_in: list[Sentence] = field(default_factory=list)
    answers: list[str] = field(default_factory=list)
    evidence: str = ""

    @property
    def weights(self) -> str:
        """The name of its table in weights.json."""
        return f"a {self.length} exchange"

    @property
    def weighed_signs(self) -> list[str]:
        """In a plain exchange, a sentence counts just as it would in a document."""
        if self.length is Length.PLAIN or (self.length is Length.BRIEF and self._is_clear_in_brief):
            return []
        return ["always", *(f"{self.speaker}'s {self.kind}: {sign}" for sign in self.context | self.signs)]

    @property
    def _is_clear_in_brief(self) -> bool:
        """A brief reply casts doubt only on a request that it leaves open, and on a report that nobody asked for."""
        if self.kind is Kind.DONE:
            return self.outcome is Outcome.FINISHED
        return self.kind is not Kind.TODO or (self.is_deferred and "reply: reports<1" in self.context)

    @property
    def confidence(self) -> float:
        return probability(self.own_odds + score(self.weights, self.weighed_signs))

    @property
    def own_odds(self) -> float:
        return self.odds / 2 if self.length is Length.LONG else self.odds

    @property
    def title_signs(self) -> list[str]:
        """What shows how well a report or a request names the whole of its exchange's work."""
        own = [
            sign for sign in self.signs | self.context if not sign.startswith(("prompt:", "reply:", "next:", "later:"))
        ]
        return [*own, *(f"{self.speaker}: {sign}" for sign in own)]

    def as_statement(self, origin: str, today: datetime.date, is_doubt: bool = False) -> Statement:
        kind = Kind.NEEDS_CONFIRMATION if is_doubt else self.kind
        text, fields = read_fields(kind, self.text, self.date or today, {"evidence": self.evidence})
        # Where the request is the title, the report that names the commit is a sub-line.
        if kind is Kind.DONE and (evidence := cited_in("\n".join(self.details))):
            fields.setdefault("evidence", evidence)
        # "@src" in a prompt names a file, not an owner. A REF in prose may be quoted from anywhere.
        fields = {name: value for name, value in fields.items() if name not in ("owner", "replaces", "about")}
        fields["source"] = str(Source(Guessed.BY_CUES, f"{origin}/{max(self.exchange, self.touched)}"))
        if self.owner:
            fields["owner"] = self.owner
        if is_doubt:
            fields["kind"] = KIND_NAMES[self.kind]
        return Statement(
            kind,
            tidy(text),
            self.line,
            (*self.cues, *filter(None, [self.outcome])),
            fields,
            tuple(self.details),
            self.date,
            task=self.task,
            confidence=self.confidence,
            aliases=(self.text, *self.answers),
        )


def claim_from(sentence: Sentence, kind: Kind, talk: Talk, *context: str) -> Claim:
    speaker = USER if sentence.has(USER) else ASSISTANT
    odds = min(sentence.odds, 2 * LIKELY) if sentence.kind else 0.0
    claim = Claim(kind, speaker, sentence.text, sentence.line, sentence.terms, odds, list(sentence.verdict.cues))
    claim.signs, claim.context, claim.length = (
        sentence.signs,
        {f"by {sentence.verdict.rule}", *talk.signs, *context},
        talk.length,
    )
    # A rule that is nearly all that the user said does not depend on how much work the reply does.
    if kind is Kind.PINNED and talk.prompt.size <= 25:
        claim.length = Length.BRIEF
    claim.is_hedged, claim.task = bool(sentence.verdict.would_be), sentence.task
    return claim
