"""Table rows, where a column's header or one cell gives the kind."""

from recorder.document.fields import FIELDS
from recorder.document.names import column_named, priority_named, state_named
from recorder.kinds import Kind
from recorder.language.lexicon import Lexicon
from recorder.parser.candidates import Candidate
from recorder.parser.clauses import read_sentences
from recorder.parser.judge import NOTHING, Place, Verdict
from recorder.parser.labels import read_mark
from recorder.parser.layout import Block
from recorder.parser.rules import HEADINGS
from recorder.parser.topics import topic_of
from recorder.parser.wording import plain


def read_row(row: Block, place: Place, lexicon: Lexicon) -> list[Candidate]:
    """The row as one statement: its cells joined, except those that are fields."""
    personal = sum(topic_of(title, lexicon, 2) == "people" for title in row.header[:12])
    if place.topic == "people" or personal * 2 > len(row.header[:3]):
        return []
    verdict = _verdict_of_table(row, place, lexicon)
    texts: list[str] = []
    fields: dict[str, str] = {}
    for title, cell in zip(row.header or [""] * len(row.parts), map(plain, row.parts), strict=False):
        role = column_named(title)
        state = state_named(cell) or (read_mark(cell[:1])[0] if role == "state" else None)
        if state and texts and verdict.kind not in (Kind.RISK, Kind.DECISION):
            verdict = Verdict(state, (cell.lower(),))
        elif role == "priority" and priority_named(cell):
            fields[role] = priority_named(cell)
        elif _is_a_field(role) and texts and cell.strip("-—"):
            fields[role] = cell
        elif cell.strip("-—") and not (cell.isdigit() and not texts):
            texts.append(cell)
    return [Candidate(verdict, " · ".join(texts), row.line, fields=fields, signs={"row"})] if texts else []


def _is_a_field(role: str) -> bool:
    return role in ("mitigation", "reason") or (role in FIELDS and FIELDS[role].is_short)


def _verdict_of_table(row: Block, place: Place, lexicon: Lexicon) -> Verdict:
    for title in row.header[:3]:
        topic = "todo" if column_named(title) in ("owner", "due") else topic_of(plain(title), lexicon, 3)
        if topic in ("todo", "risk", "decision", "assumption"):
            return Verdict(HEADINGS[topic].gives, (title.lower(),))
    if place.topic not in HEADINGS or place.topic == "hedged":
        return NOTHING
    kind = HEADINGS[place.topic].gives
    # Tables among rules are mostly reference material, and a row of bans would read as its opposite.
    if kind is Kind.PINNED and not any(_states_a_rule(cell, lexicon) for cell in row.parts[:12]):
        return NOTHING
    return Verdict(kind, (place.topic_cue,))


def _states_a_rule(cell: str, lexicon: Lexicon) -> bool:
    sentences = read_sentences(plain(cell), lexicon)
    return any(clause.has("must", "ban", "bare_ban", "general") for sentence in sentences for clause in sentence)
