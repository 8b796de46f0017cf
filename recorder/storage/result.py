"""What a command did, for Python and as JSON."""

from dataclasses import asdict, dataclass, field

from recorder.model import Change, LeftOut, Related, Statement
from recorder.storage.files import Edit


@dataclass
class Result:
    """What a command did, or in a dry run would do. Names with an underscore are internal."""

    statements: list[Statement] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    skipped: list[Change] = field(default_factory=list)
    archived: dict[str, int] = field(default_factory=lambda: {"notes": 0, "done": 0})
    warnings: list[str] = field(default_factory=list)
    related: list[Related] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    # The file that the changes went into, if they wait for a fold: "progress.d/….md".
    pending: str | None = None
    _moves: list[Change] = field(default_factory=list, repr=False)
    _refusals: list[str] = field(default_factory=list, repr=False)
    # If words were forgotten, no undo data may keep them.
    _forgets: bool = field(default=False, repr=False)
    _edits: list[Edit] = field(default_factory=list, repr=False)

    def _absorb(self, other: "Result") -> None:
        for name in ("changes", "warnings", "left_out", "_moves", "_edits"):
            getattr(self, name).extend(getattr(other, name))
        for name, count in other.archived.items():
            self.archived[name] += count


def as_data(result: Result) -> dict[str, object]:
    return {
        "statements": [
            {
                "line": said.line,
                "kind": said.kind,
                "text": said.text,
                "cues": said.cues,
                "fields": said.fields,
                "details": said.details,
                "action": said.action,
                "refs": said.refs,
                "confidence": said.confidence,
                "auto": said.source is not None,
            }
            for said in result.statements
        ],
        "changes": list(map(Change.as_data, result.changes)),
        "skipped": list(map(Change.as_data, result.skipped)),
        "archived": result.archived,
        "moved": list(map(Change.as_data, result._moves)),
        "warnings": result.warnings,
        "pending": result.pending,
        "left_out": list(map(asdict, result.left_out)),
        "related": list(map(asdict, result.related)),
    }
