"""What the cues of one clause say, in order of precedence. The rules know no language."""

from dataclasses import replace

from recorder.model import ASSISTANT, USER, Kind
from recorder.parser.clauses import Clause
from recorder.parser.hedging import hedge_in
from recorder.parser.verdict import NOISE, NOTHING, Place, Verdict, demoted
from recorder.settings import CUE_KINDS


def stated(clause: Clause, place: Place, opening: bool, conditional: bool) -> Verdict:
    for name in CUE_KINDS[:-1]:
        if own := next((token for token in clause.tokens if f"@own_{name}" in token.tags), None):
            return Verdict(Kind(name), (own.text,), rule="own")
    if "condition" in clause and not clause.first("risk", "assumption", "request", "need"):
        return NOTHING
    verdicts = (
        _outlook(clause, conditional),
        _rule(clause, place, opening),
        _decision(clause, conditional),
        _state(clause, place, opening, conditional),
        _task(clause, place, opening),
    )
    found = [verdict for verdict in verdicts if verdict.kind]
    return next((verdict for verdict in found if not verdict.weak), found[0] if found else NOTHING)


def asked_for(clause: Clause, place: Place) -> Verdict:
    if place.speaker == ASSISTANT:
        return NOISE
    if "request" in clause and "@we" not in clause.matched("request")[0].tags and "real_question" not in clause:
        return by_cue(Kind.TODO, clause, "request")
    if "joint_request" in clause and place.speaker == USER:
        return by_cue(Kind.TODO, clause, "joint_request")
    return demoted(NOTHING, clause.phrase("proposal")) if "proposal" in clause else NOTHING


def as_meant(verdict: Verdict, clause: Clause, place: Place) -> Verdict:
    """A proposal is a doubt, and a guess at a cause is nothing."""
    if verdict.kind in (Kind.RISK, Kind.ASSUMPTION):
        return verdict
    firm = verdict.kind in (Kind.DECISION, Kind.DONE, Kind.DOING) or "request" in clause
    before = min(
        (hit.start for cue, hit in clause.hits.items() if cue in ("decided", "finished", "request")), default=99
    )
    if _proposes(clause) and not (firm and before <= clause.hits["proposal"].start):
        chooses = "choice" in clause and verdict.kind in (None, Kind.TODO)
        return demoted(Verdict(Kind.DECISION) if chooses else verdict, clause.phrase("proposal"))
    # In a message, a doubtful claim about some work is worth confirming even without a cue of its own.
    about_work = clause.has("@verb") and not (clause.start or place.document or place.speaker == ASSISTANT)
    hedge = hedge_in(clause) if verdict.kind or about_work else ""
    if hedge and ("guess" in clause or (verdict.weak and place.speaker != USER)):
        return NOTHING
    return replace(verdict, kind=Kind.TODO) if hedge and not verdict.kind else verdict


def _proposes(clause: Clause) -> bool:
    """In 根据建议修改了封面, the word for a proposal is only a noun."""
    noun = range(*clause.hits["advice"]) if "advice" in clause else ()
    return "proposal" in clause and clause.hits["proposal"].start not in noun


def by_cue(kind: Kind, clause: Clause, cue: str, weak: bool = False) -> Verdict:
    return Verdict(kind, (clause.phrase(cue),), weak, rule=cue)


def _outlook(clause: Clause, conditional: bool) -> Verdict:
    """Risks and assumptions, unless they are only the object of some work: "add a risk column"."""
    for kind, cue in ((Kind.ASSUMPTION, "assumption"), (Kind.RISK, "risk")):
        if cue in clause and "no_risk" not in clause:
            work = [clause.hits[other].start for other in ("imperative", "finished", "request") if other in clause]
            if (
                min(work, default=len(clause.tokens)) >= clause.hits[cue].start
                or kind is Kind.ASSUMPTION
                or "proposal" in clause
            ):
                return by_cue(kind, clause, cue)
    if conditional and "consequence" in clause:
        return by_cue(Kind.RISK, clause, "consequence")
    return NOTHING


def _rule(clause: Clause, place: Place, opening: bool) -> Verdict:
    if "error_text" in clause and clause.hits["error_text"].start <= min(hit.start for hit in clause.hits.values()):
        return NOTHING
    one_off = "one_off" in clause and "lasting" not in clause and place.topic != "pinned"
    if "must" in clause and "error_text" not in clause:
        if (
            any("@relative" in token.tags for token in clause.tokens[1 : clause.hits["must"].start])
            and "standing" not in clause
        ):
            return NOTHING
        if one_off or (place.topic == "todo" and "standing" not in clause):
            return (
                by_cue(Kind.TODO, clause, "must") if not clause.has("@not") and place.speaker != ASSISTANT else NOTHING
            )
        return by_cue(Kind.PINNED, clause, "must")
    if one_off or "error_text" in clause:
        return NOTHING
    if (
        "lasting" in clause
        and clause.size > 3
        and not clause.first("need", "not_needed", "risk", "condition", "decided")
    ):
        return by_cue(Kind.PINNED, clause, "lasting")
    cue = clause.first("general", "ban", "habit", "bare_ban")
    if (
        cue
        and opening
        and (
            (cue != "habit" and "standing" in clause)
            or cue == "bare_ban"
            or "general" in clause
            or (place.speaker is None and cue != "habit" and clause.start == 0)
        )
    ):
        return by_cue(Kind.PINNED, clause, cue)
    return NOTHING


def _decision(clause: Clause, conditional: bool) -> Verdict:
    if "decided" in clause and not conditional and not clause.first("undecided", "condition"):
        return by_cue(Kind.DECISION, clause, "decided")
    return NOTHING


def _state(clause: Clause, place: Place, opening: bool, conditional: bool) -> Verdict:
    """Work that is under way or finished."""
    asks = [clause.hits[cue].start for cue in ("request", "need", "should", "imperative") if cue in clause]
    if "completed" in clause and not conditional and not clause.first("unfinished", "request", "need"):
        return by_cue(Kind.DONE, clause, "completed")
    for cue in ("progress", "finished", "past", "past_anywhere", "gerund"):
        if cue not in clause or conditional or min(asks, default=len(clause.tokens)) < clause.hits[cue].start:
            continue
        if cue == "progress":
            return by_cue(Kind.DOING, clause, cue)
        if clause.first("unfinished", "embedded_condition", "prediction") and clause.hits[cue].start:
            continue
        if "unfinished" in clause and clause.hits["unfinished"].start <= clause.hits[cue].end:
            continue
        if "adjectival" in clause and clause.hits["adjectival"].start == clause.hits[cue].start:
            continue
        if cue == "finished" and place.speaker == USER and "imperative" in clause:
            continue
        if cue == "finished":
            return by_cue(Kind.DONE, clause, cue)
        explains = place.topic in ("detail", "options") or (place.topic == "plain" and place.speaker == ASSISTANT)
        if (place.speaker == USER and "tenseless" in clause) or explains or not opening:
            continue
        if cue == "past" or (cue == "past_anywhere" and place.listed):
            return by_cue(Kind.DONE, clause, cue, weak=True)
        if (
            cue == "gerund"
            and place.speaker is None
            and place.topic in ("doing", "done", "status", "report")
            and "finite" not in clause
        ):
            return by_cue(Kind.DOING, clause, cue, weak=True)
    verb_first = clause.first("imperative", "maybe_imperative", "gerund", "loose_order")
    if (
        place.topic in ("report", "status")
        and place.listed
        and verb_first
        and not clause.start
        and not clause.first("finite", "need", "request")
    ):
        return Verdict(Kind.DONE, (place.topic_cue,), weak=True) if "tenseless" in clause or place.speaker else NOTHING
    return NOTHING


def _task(clause: Clause, place: Place, opening: bool) -> Verdict:
    if "not_needed" in clause:
        return NOTHING
    if place.speaker == ASSISTANT:
        stated = "need" in clause and not clause.start and place.topic not in ("plain", "options", "detail")
        return by_cue(Kind.TODO, clause, "need", weak=True) if stated else NOTHING
    if cue := clause.first("request", "need", "commitment", "should"):
        return by_cue(Kind.TODO, clause, cue)
    if place.topic in ("plain", "detail", "options", "status") or "prediction" in clause:
        return NOTHING
    if place.speaker == USER:
        cue = clause.first("imperative", "loose_order", "passive_need", "wish")
        cue = cue or ("maybe_imperative" if opening and "maybe_imperative" in clause and "finite" not in clause else "")
    else:
        cue = "imperative" if "imperative" in clause and opening and "finite" not in clause else ""
        cue = cue or clause.first("passive_need")
    return by_cue(Kind.TODO, clause, cue, weak=True) if cue else NOTHING
