"""Table rows, where a column's header or one cell gives the kind."""

from recorder.document.reading import column_named, state_named
from recorder.language.lexicon import Lexicon
from recorder.model import Kind
from recorder.parser.clauses import read_sentences
from recorder.parser.fields import priority_named
from recorder.parser.found import Found
from recorder.parser.layout import Block
from recorder.parser.topics import topic_of
from recorder.parser.verdict import NOTHING, TOPIC_KINDS, Place, Verdict
from recorder.parser.wording import plain

_MARKS = {"✅": Kind.DONE, "✔": Kind.DONE, "⏳": Kind.DOING, "🚧": Kind.DOING, "🔄": Kind.DOING}


def read_row(row: Block, place: Place, lexicon: Lexicon) -> list[Found]:
    """The row as one statement: its cells joined, except those that are fields."""
    personal = sum(topic_of(title, lexicon, 2) == "people" for title in row.header[:12])
    if place.topic == "people" or personal * 2 > len(row.header[:3]):
        return []
    kind = TOPIC_KINDS.get(place.topic)
    if kind is Kind.PINNED and not any(_states_a_rule(cell, lexicon) for cell in row.parts[:12]):
        # Tables among rules are mostly reference material, and a row of bans would read as its opposite.
        kind = None
    verdict = Verdict(kind, (place.topic_cue,)) if kind not in (None, Kind.NEEDS_CONFIRMATION) else NOTHING
    for title in row.header[:3]:
        topic = "todo" if column_named(title) in ("owner", "due") else topic_of(plain(title), lexicon, 3)
        if topic in ("todo", "risk", "decision", "assumption"):
            verdict = Verdict(TOPIC_KINDS[topic], (title.lower(),))
            break
    texts: list[str] = []
    fields: dict[str, str] = {}
    for title, cell in zip(row.header or [""] * len(row.parts), map(plain, row.parts), strict=False):
        role = column_named(title)
        state = state_named(cell) or (_MARKS.get(cell[:1]) if role == "state" else None)
        if state and texts and verdict.kind not in (Kind.RISK, Kind.DECISION):
            verdict = Verdict(state, (cell.lower(),))
        elif role == "priority" and priority_named(cell):
            fields[role] = priority_named(cell)
        elif role in ("owner", "due", "mitigation", "reason") and texts and cell.strip("-—"):
            fields[role] = cell
        elif cell.strip("-—") and not (cell.isdigit() and not texts):
            texts.append(cell)
    return [Found(verdict, " · ".join(texts), row.line, fields=fields, features={"row"})] if texts else []


def _states_a_rule(cell: str, lexicon: Lexicon) -> bool:
    sentences = read_sentences(plain(cell), lexicon)
    return any(clause.first("must", "ban", "bare_ban", "general") for sentence in sentences for clause in sentence)
