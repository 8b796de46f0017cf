"""The hedge gate: a doubt in a statement's own clause, or in a few words that lead up to it, demotes the statement."""

from recorder.model import Kind
from recorder.parser.clauses import Clause
from recorder.parser.verdict import Verdict, demoted

HEDGEABLE = (Kind.PINNED, Kind.DECISION, Kind.TODO, Kind.DOING, Kind.DONE)


def through_gate(verdict: Verdict, clause: Clause | None, before: Clause | None = None) -> Verdict:
    """Every statement passes here, whether a cue, a heading, a label or a model gave it its kind."""
    if verdict.kind not in HEDGEABLE:
        return verdict
    hedge = (hedge_in(clause) if clause else "") or (before.phrase("hedge") if before and _only_hedges(before) else "")
    return demoted(verdict, hedge) if hedge else verdict


def hedge_in(clause: Clause) -> str:
    if clause.has("@own_hedge"):
        return next(token.text for token in clause.tokens if "@own_hedge" in token.tags)
    if "hedge" not in clause or ("permission" in clause and clause.hits["permission"][0] == clause.hits["hedge"][0]):
        return ""
    # In "fix the bugs that might crash it", the doubt is about the bugs.
    start, end = clause.hits["hedge"]
    embedded = any("@relative" in token.tags for token in clause.tokens[2:start]) or (
        start > 1 and any("@attributive" in token.tags for token in clause.tokens[end : end + 3])
    )
    # Likewise where a firm word stands outside the phrase that the hedge opens, which Chinese puts before its noun.
    closes = next((at for at in range(end, len(clause.tokens) - 1) if "@attributive" in clause.tokens[at].tags), 0)
    firm = (clause.hits[name].start for name in ("must", "ban") if name in clause)
    embedded = embedded or bool(start and closes and any(not start <= at <= closes for at in firm))
    return "" if embedded and end < len(clause.tokens) else clause.phrase("hedge")


def _only_hedges(clause: Clause) -> bool:
    return "hedge" in clause and (clause.size <= 2 or ("condition" in clause and clause.size <= 4))
