"""A statement while its turn is still being read, and how it is finished."""

import datetime
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from recorder.document.entry import KIND_NAMES
from recorder.language.weights import probability, score
from recorder.model import OPEN, TASKS, Kind, Statement, Turn
from recorder.parser.clauses import Clause
from recorder.parser.fields import read_fields
from recorder.parser.labels import read_refs
from recorder.parser.verdict import Verdict
from recorder.parser.wording import in_pieces, tidy, within_limit
from recorder.settings import Settings
from recorder.text.cleaning import shorten

DOCUMENT = "a line of a document"


@dataclass(eq=False)
class Found:
    verdict: Verdict
    text: str
    line: int
    # The clause whose cues decided the verdict.
    core: Clause | None = None
    task: int | None = None
    action: str = ""
    fields: dict[str, str] = field(default_factory=dict)
    details: list[str] = field(default_factory=list)
    summary: "Found | None" = None
    # The number of its first statement, once it is finished.
    number: int | None = None
    # A title or a fragment says nothing unless details join it.
    needs_details: bool = False
    # What was seen in and around it, for the weights.
    features: set[str] = field(default_factory=set)

    @property
    def kind(self) -> Kind | None:
        return self.verdict.kind

    @property
    def labelled(self) -> bool:
        return self.verdict.rule == "label"

    @property
    def first_person(self) -> bool:
        return bool(self.core and "@myself" in self.core.tokens[0].tags)


def features_of(found: Found) -> list[str]:
    """Each counts once for all kinds, and once for its own."""
    seen = {"always", f"by {found.verdict.rule}", *found.features, *["weak"] * found.verdict.weak}
    return [*seen, *(f"{found.kind}: {name}" for name in seen if not name.startswith("word "))]


def confidence_of(found: Found) -> float:
    """Labels, checkboxes and the user's own cues are not weighed."""
    is_stated = found.labelled or not found.kind or found.verdict.rule in ("box", "own")
    return 1.0 if is_stated else probability(score(DOCUMENT, features_of(found)))


def finish(
    found: Found, turn: Turn, today: datetime.date, numbers: Iterator[int], settings: Settings
) -> Iterator[Statement]:
    if found.needs_details and not found.details:
        return
    kind, confidence, left_out = found.kind or Kind.NOTE, confidence_of(found), ""
    if found.kind and confidence < settings.threshold(kind):
        kind, left_out = Kind.NOTE, f"{kind} < {settings.threshold(kind)}"
        found.verdict, found.fields, found.summary = replace(found.verdict, would_be=None), {}, None
    details, overflow = within_limit(found.text, found.details)
    known = {"owner": turn.name} if kind in OPEN and found.first_person else {}
    may_name, action = found.labelled and kind in (*TASKS, Kind.NOTE), found.action
    for piece in in_pieces(found.text):
        is_remark = may_name and piece[0] != "[" and bool(read_refs(piece)[0])
        text, fields = read_fields(kind, piece, turn.date or today, known | found.fields, is_remark)
        refs, remark = read_refs(tidy(text)) if is_remark or action else ((), "")
        if found.verdict.would_be:
            fields["kind"] = KIND_NAMES[found.verdict.would_be]
        number = next(numbers)
        found.number = number if found.number is None else found.number
        yield Statement(
            kind,
            tidy(text),
            found.line,
            found.verdict.cues,
            fields,
            details,
            date=turn.date,
            rule=found.verdict.rule if found.kind else "",
            task=found.task,
            refs=refs,
            remark=remark,
            action=action,
            number=number,
            part_of=found.summary.number if found.summary else None,
            confidence=confidence,
            left_out=left_out,
        )
        kind, details, may_name, action = Kind.NOTE if refs else kind, (), False, ""
    for detail in overflow:
        yield Statement(
            Kind.NOTE, f"{shorten(found.text, 40)} › {detail}", found.line, date=turn.date, number=next(numbers)
        )
