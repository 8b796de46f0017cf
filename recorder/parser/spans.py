"""Grouping the judged clauses of one block into stretches of text that each read well alone."""

from dataclasses import dataclass

from recorder.kinds import Kind
from recorder.language.lexicon import Token
from recorder.language.terms import term_of
from recorder.model import ASSISTANT
from recorder.parser.clauses import Clause
from recorder.parser.judge import Place, Verdict, judge


@dataclass(eq=False)
class Span:
    verdict: Verdict
    clauses: list[Clause]
    # The clause whose cues decided the verdict.
    core: Clause

    @property
    def size(self) -> float:
        return sum(clause.size for clause in self.clauses)

    @property
    def tokens(self) -> list[Token]:
        return [token for clause in self.clauses for token in clause.tokens]

    def absorb(self, other: "Span") -> None:
        self.clauses += other.clauses
        if not self.verdict.kind:
            self.verdict, self.core = other.verdict, other.core


def read_spans(sentences: list[list[Clause]], place: Place) -> list[Span]:
    """A sentence that says nothing to record gives a span of noise."""
    spans: list[Span] = []
    for sentence in sentences:
        is_first = all(span.verdict.is_noise for span in spans)
        own = _within_sentence(sentence, judge(sentence, place, takes_heading=is_first), place)
        if spans and not place.in_conversation and _belong_together(spans[-1], own[0], place):
            spans[-1].absorb(own.pop(0))
        spans += own
    # What an agent remarks on its way to the next keystroke is narration too.
    narrates = place.speaker == ASSISTANT and spans and spans[-1].verdict.rule in ("narration", "agent_narration")
    for span in spans:
        if _says_nothing(span) or (narrates and not span.verdict.kind and not span.verdict.is_noise):
            span.verdict = Verdict(is_noise=True)
    return spans


def _within_sentence(sentence: list[Clause], verdicts: list[Verdict], place: Place) -> list[Span]:
    spans: list[Span] = []
    for clause, verdict in zip(sentence, verdicts, strict=True):
        span = Span(verdict, [clause], clause)
        last = spans[-1] if spans else None
        if last and verdict.is_noise and not verdicts[-1].is_noise:
            last.clauses.append(clause)
        elif last and verdict.is_noise == last.verdict.is_noise and not _stands_apart(last, span, place):
            last.absorb(span)
        else:
            # "If it rains," belongs to what follows it.
            if last and "condition" in last.clauses[-1] and last.core is not last.clauses[-1]:
                span.clauses.insert(0, last.clauses.pop())
            spans.append(span)
    return spans


def _stands_apart(span: Span, following: Span, place: Place) -> bool:
    """Whether a clause starts a second statement within its sentence."""
    first, second, clause, mark = span.verdict, following.verdict, following.core, span.clauses[-1].mark
    if not first.kind or not second.kind or clause.size < 2 or "@because" in clause.tokens[0].tags or mark == ":":
        return False
    if first.kind is second.kind:
        reports_again = first.rule == second.rule == "finished" and "@filler" not in clause.tokens[0].tags
        return not place.listed and "depends" not in clause and (mark == ";" or reports_again)
    if mark == ";":
        return True
    if second.is_weak:
        return first.kind is Kind.DONE and not first.is_weak and not place.listed
    # A need that follows a risk is its remedy. One that follows a decision, and names no work, is its reason.
    explains = first.kind is Kind.RISK or (first.kind is Kind.DECISION and "verb" not in clause)
    return not (second.kind is Kind.TODO and explains) and not _is_hollow(following)


def _belong_together(span: Span, following: Span, place: Place) -> bool:
    """Whether a sentence joins the one before it."""
    if span.verdict.is_noise or following.verdict.is_noise:
        return False
    first, second = span.verdict.kind, following.verdict.kind
    leans_back = "depends" in following.core or "depends" in following.clauses[0] or _is_hollow(following)
    if first and second:
        return first is second and (place.listed or leans_back)
    if second:
        return leans_back or following.size <= 2 or (place.listed and span.size <= 12)
    return not first or place.listed or leans_back or "@because" in following.tokens[0].tags


def _is_hollow(span: Span) -> bool:
    """Whether it names no work at all: "Can you do that by tomorrow?"."""
    return all(not term_of(token) or token.tags & {"@plain_verb", "@moment", "@day"} for token in span.tokens)


def _says_nothing(span: Span) -> bool:
    if span.verdict.kind is Kind.TODO and _is_hollow(span):
        return True
    return all(clause.has("agrees", "bare_done") for clause in span.clauses)
