"""When a line takes the kind of its heading, and when its own cues win."""

from dataclasses import replace

from recorder.model import ASSISTANT, Kind
from recorder.parser.clauses import Clause
from recorder.parser.hedging import HEDGEABLE, through_gate
from recorder.parser.verdict import NOTHING, TOPIC_KINDS, Place, Verdict

# What a clause may still be, by its own firm cue, under a heading of another kind.
_OVERRULES = {
    Kind.PINNED: (Kind.DONE, Kind.DECISION),
    Kind.DECISION: (Kind.PINNED, Kind.TODO, Kind.DONE, Kind.RISK, Kind.ASSUMPTION),
    Kind.TODO: (Kind.DOING, Kind.DONE),
    Kind.DOING: (Kind.DONE,),
    Kind.DONE: (Kind.DOING, Kind.TODO, Kind.RISK),
    Kind.RISK: (Kind.ASSUMPTION, Kind.TODO, Kind.DECISION),
    Kind.ASSUMPTION: (),
    Kind.NEEDS_CONFIRMATION: (Kind.DONE, Kind.DECISION),
}


def under_heading(sentence: list[Clause], verdicts: list[Verdict], place: Place) -> list[Verdict]:
    kind = TOPIC_KINDS.get(place.topic)
    index = next((index for index, verdict in enumerate(verdicts) if not verdict.noise), None)
    if not kind or index is None or any(clause.first("undecided", "no_risk") for clause in sentence[:2]):
        return verdicts
    given = Verdict(kind, (place.topic_cue,), would_be=Kind.TODO if kind is Kind.NEEDS_CONFIRMATION else None)
    own = next((at for at, verdict in enumerate(verdicts) if verdict.kind), index)
    found = verdicts[own]
    if found.would_be and kind in HEDGEABLE and ASSISTANT not in found.cues:
        given = replace(found, would_be=kind)
    elif (gated := through_gate(given, sentence[index])) is not given:
        given = gated
    elif _overrules(found, kind, sentence[own], own == index, place):
        given = found
    elif (not found.kind and _only_describes(sentence[index], kind, place)) or (
        kind is Kind.DONE and "unfinished" in sentence[index] and sentence[index].has("@not")
    ):
        return verdicts
    if own > index + 1 and given.kind is not kind:
        return [*verdicts[:index], Verdict(kind, (place.topic_cue,)), *verdicts[index + 1 :]]
    return [*verdicts[:index], given, *[NOTHING] * (own - index), *verdicts[own + 1 :]]


def _overrules(found: Verdict, kind: Kind, clause: Clause, comes_first: bool, place: Place) -> bool:
    if found.weak or found.kind not in _OVERRULES[kind]:
        return False
    if kind is Kind.DECISION:
        # What was resolved is a decision in any mood, unless it hands work to someone.
        return "owner" in clause or (not place.direct and (found.kind is not Kind.TODO or "need" in clause))
    return comes_first or found.kind not in (Kind.TODO, Kind.RISK)


def _only_describes(clause: Clause, kind: Kind, place: Place) -> bool:
    """Whether a line with no cue of its own is commentary, rather than one of the things that its heading lists."""
    if (
        place.remote
        and place.topic in ("pinned", "decision")
        and not clause.first("imperative", "choice", "standing", "prescribes")
    ):
        # A heading further up is too little to bind the project.
        return True
    if clause.first("condition", "nothing", "background") or (kind is Kind.DECISION and "discussed" in clause):
        return kind is not Kind.RISK or "nothing" in clause
    if "@struck" in clause.tokens[0].tags and kind is not Kind.DONE:
        return True
    if kind is Kind.DECISION and "finding" in clause:
        return True
    if not place.listed and not place.direct:
        return place.speaker is not None or kind is not Kind.TODO
    return kind in (Kind.TODO, Kind.DOING, Kind.NEEDS_CONFIRMATION) and "finite" in clause and not clause.has("@modal")
