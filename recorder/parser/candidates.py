"""A statement while its turn is still being read: its signs, its confidence, and how it is finished."""

import datetime
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from recorder.kinds import KIND_NAMES, OPEN, TASKS, Kind
from recorder.language.messages import tr
from recorder.language.weights import probability, score
from recorder.model import LONGEST_TEXT, Action, Statement, Turn
from recorder.parser.fields import read_fields
from recorder.parser.judge import Verdict
from recorder.parser.labels import read_refs
from recorder.parser.spans import Span
from recorder.parser.wording import in_pieces, tidy, within_limit
from recorder.settings import Settings
from recorder.text.cleaning import shorten

SENTENCE_WEIGHTS = "a sentence"
LABEL = "label"
CHECKBOX = "checkbox"
# The odds of what is not weighed.
_SURE = 30.0
# Such a file is there to give rules.
_IN_A_RULE_FILE = 2.0


@dataclass(eq=False)
class Candidate:
    verdict: Verdict
    text: str
    line: int
    # The clauses that it is made of. A labelled line and a table's row have none.
    span: Span | None = None
    # Its cues, and what was seen around it.
    signs: set[str] = field(default_factory=set)
    task: int | None = None
    action: Action = Action.NONE
    fields: dict[str, str] = field(default_factory=dict)
    details: list[str] = field(default_factory=list)
    # The report that this finished step belongs under, and the number of its own statement once it has one.
    summary: "Candidate | None" = None
    number: int | None = None
    # A title or a fragment says nothing unless details join it.
    needs_details: bool = False
    # The day that its document gives.
    date: datetime.date | None = None

    @property
    def kind(self) -> Kind | None:
        return self.verdict.kind

    @property
    def is_labelled(self) -> bool:
        return self.verdict.rule == LABEL

    @property
    def is_weighed(self) -> bool:
        """Labels, checkboxes and the user's own cues are taken at their word."""
        return bool(self.kind) and self.verdict.rule not in (LABEL, CHECKBOX, f"own_{self.kind}")

    @property
    def weighed_signs(self) -> list[str]:
        """Each sign counts once for all kinds, and once for this kind."""
        signs = ["always", f"by {self.verdict.rule}", *self.signs]
        return [*signs, *(f"{self.kind}: {sign}" for sign in signs)]

    @property
    def odds(self) -> float:
        """The log-odds that its kind is right."""
        if self.kind is Kind.PINNED and self.has("in_rule_file") and not self.is_labelled:
            return _IN_A_RULE_FILE
        return score(SENTENCE_WEIGHTS, self.weighed_signs) if self.is_weighed else _SURE

    def has(self, *signs: str) -> bool:
        return not self.signs.isdisjoint(signs)


def finish(
    candidate: Candidate, turn: Turn, today: datetime.date, numbers: Iterator[int], settings: Settings
) -> Iterator[Statement]:
    """One statement. Prose that is too long becomes Notes, since a part may not say what the whole does."""
    if candidate.needs_details and not candidate.details:
        return
    whole = _weighed(candidate, turn, settings)
    if whole.kind is Kind.PINNED and turn.scope:
        whole = replace(whole, fields={"scope": turn.scope, **whole.fields})
    details, overflow = within_limit(candidate.text, candidate.details)
    pieces = [candidate.text]
    if whole.is_exact:
        details, overflow = tuple(candidate.details), []
    elif len(candidate.text) > LONGEST_TEXT and not (turn.is_rule_file and whole.kind is Kind.PINNED):
        whole, pieces = replace(whole, kind=Kind.NOTE, fields={}, task=None), in_pieces(candidate.text)
    first = _with_fields(replace(whole, text=pieces[0], number=next(numbers)), whole.date or today)
    candidate.number = first.number
    yield replace(first, details=details)
    for piece in pieces[1:]:
        yield replace(whole, text=f"…{tidy(piece)}", number=next(numbers))
    for detail in overflow:
        text = f"{shorten(candidate.text, 40)} › {detail}"
        yield Statement(Kind.NOTE, text, candidate.line, date=whole.date, number=next(numbers))


def _weighed(candidate: Candidate, turn: Turn, settings: Settings) -> Statement:
    """Prose below its threshold is a Note."""
    verdict, kind = candidate.verdict, candidate.kind or Kind.NOTE
    confidence = probability(candidate.odds) if candidate.is_weighed else 1.0
    statement = Statement(
        kind, candidate.text, candidate.line, verdict.cues, date=turn.date or candidate.date, confidence=confidence
    )
    if confidence < settings.threshold(kind):
        why = tr("a {} needs {}", KIND_NAMES[kind], settings.threshold(kind))
        return replace(statement, kind=Kind.NOTE, why_demoted=why)
    fields = dict(candidate.fields)
    if kind in OPEN and turn.name and candidate.has("first_person"):
        fields.setdefault("owner", turn.name)
    if verdict.would_be:
        fields["kind"] = KIND_NAMES[verdict.would_be]
    return replace(
        statement,
        fields=fields,
        is_exact=candidate.is_labelled,
        task=candidate.task,
        action=candidate.action,
        part_of=candidate.summary.number if candidate.summary else None,
    )


def _with_fields(statement: Statement, today: datetime.date) -> Statement:
    may_name = statement.is_exact and statement.kind in (*TASKS, Kind.NOTE)
    is_remark = may_name and not statement.text.startswith("[") and bool(read_refs(statement.text)[0])
    text, fields = read_fields(statement.kind, statement.text, today, statement.fields, is_remark)
    if text != statement.text or not statement.is_exact:
        text = tidy(text, exact=statement.is_exact)
    refs, remark = read_refs(text) if is_remark or statement.action else ((), "")
    return replace(statement, text=text, fields=fields, refs=refs, remark=remark)
