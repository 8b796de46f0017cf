"""Grouping the judged clauses of one block into stretches of text that each read well alone."""

from dataclasses import dataclass

from recorder.language.terms import term_of
from recorder.model import ASSISTANT, Kind
from recorder.parser.clauses import Clause
from recorder.parser.judge import judge
from recorder.parser.verdict import Place, Verdict


@dataclass(eq=False)
class Span:
    verdict: Verdict
    clauses: list[Clause]
    # The clause whose cues decided the verdict.
    core: Clause

    @property
    def size(self) -> float:
        return sum(clause.size for clause in self.clauses)


def read_spans(sentences: list[list[Clause]], place: Place) -> list[Span]:
    spans: list[Span] = []
    adjacent = narrates = False
    for sentence in sentences:
        verdicts = judge(sentence, place, leading=not spans)
        narrates = verdicts[-1].noise and any(clause.first("narration", "agent_narration") for clause in sentence)
        for index, span in enumerate(_within(sentence, verdicts, place)):
            if adjacent and not index and _belong_together(spans[-1], span, place):
                _absorb(spans[-1], span)
            else:
                spans.append(span)
        adjacent = bool(spans) and spans[-1].clauses[-1] is sentence[-1]
    if narrates and place.speaker == ASSISTANT:
        # What an agent remarks on its way to the next keystroke is narration too.
        spans = [span for span in spans if span.verdict.kind]
    return [span for span in spans if not _says_nothing(span)]


def _within(sentence: list[Clause], verdicts: list[Verdict], place: Place) -> list[Span]:
    spans: list[Span] = []
    for clause, verdict in zip(sentence, verdicts, strict=True):
        if verdict.noise:
            if spans and clause is not sentence[-1] and not verdicts[-1].noise:
                spans[-1].clauses.append(clause)
        elif spans and not _stands_apart(spans[-1], clause, verdict, place):
            _absorb(spans[-1], Span(verdict, [clause], clause))
        else:
            # "If it rains," belongs to what follows it.
            waiting = spans and len(spans[-1].clauses) > 1 and "condition" in spans[-1].clauses[-1]
            opening = [spans[-1].clauses.pop()] if waiting and spans[-1].core is not spans[-1].clauses[-1] else []
            spans.append(Span(verdict, [*opening, clause], clause))
    return spans


def _absorb(span: Span, other: Span) -> None:
    span.clauses += other.clauses
    if not span.verdict.kind:
        span.verdict, span.core = other.verdict, other.core


def _stands_apart(span: Span, clause: Clause, verdict: Verdict, place: Place) -> bool:
    """Whether a clause starts a second statement within its sentence."""
    if not verdict.kind or not span.verdict.kind or clause.size < 2 or "@because" in clause.tokens[0].tags:
        return False
    mark = span.clauses[-1].mark
    if span.verdict.kind is Kind.DECISION and verdict.kind is Kind.TODO and mark == "," and not clause.has("@verb"):
        # In "going with Postgres, we need transactions", the need is the reason.
        return False
    if verdict.kind is not span.verdict.kind:
        if verdict.weak:
            return mark == ";" or (span.verdict.kind is Kind.DONE and not place.listed and not span.verdict.weak)
        return (
            mark != ":"
            and not _is_hollow(Span(verdict, [clause], clause))
            and not (span.verdict.kind is Kind.RISK and verdict.kind is Kind.TODO and mark != ";")
        )
    if place.listed or "depends" in clause:
        return False
    reports_again = verdict.kind is Kind.DONE and "finished" in clause and "finished" in span.core and clause.size > 3
    return mark == ";" or (reports_again and mark != ":" and "@filler" not in clause.tokens[0].tags)


def _belong_together(span: Span, following: Span, place: Place) -> bool:
    """Whether a sentence joins the one before it."""
    first, second = span.verdict.kind, following.verdict.kind
    leans_back = "depends" in following.core or "depends" in following.clauses[0] or _is_hollow(following)
    if first and second:
        return first is second and (place.listed or leans_back)
    if second:
        return leans_back or following.size <= 2 or (place.listed and span.size <= 12)
    return not first or place.listed or leans_back or "@because" in following.clauses[0].tokens[0].tags


def _is_hollow(span: Span) -> bool:
    """Whether it names no work at all: "Can you do that by tomorrow?"."""
    tokens = (token for clause in span.clauses for token in clause.tokens)
    return all(not term_of(token) or not token.tags.isdisjoint(("@plain_verb", "@moment", "@day")) for token in tokens)


def _says_nothing(span: Span) -> bool:
    return (span.verdict.kind is Kind.TODO and _is_hollow(span)) or all(
        "agrees" in clause or "bare_done" in clause for clause in span.clauses
    )
