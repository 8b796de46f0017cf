"""Deciding the kind of each clause from its cues, its place and its speaker. The rules know no language."""

from dataclasses import dataclass, replace

from recorder.model import ASSISTANT, PROTECTED, USER, Kind
from recorder.parser.clauses import Clause
from recorder.settings import CUE_KINDS

# The kind that a heading or lead-in gives to the lines below it.
TOPIC_KINDS = {
    "pinned": Kind.PINNED,
    "forbidden": Kind.PINNED,
    "decision": Kind.DECISION,
    "todo": Kind.TODO,
    "doing": Kind.DOING,
    "done": Kind.DONE,
    "risk": Kind.RISK,
    "assumption": Kind.ASSUMPTION,
    "hedged": Kind.NEEDS_CONFIRMATION,
}
# What a clause may still be, by its own firm cue, under a heading of another kind.
_OVERRULES = {
    Kind.PINNED: (Kind.DONE, Kind.DECISION),
    Kind.DECISION: (Kind.PINNED, Kind.TODO, Kind.DONE),
    Kind.TODO: (Kind.DOING, Kind.DONE),
    Kind.DOING: (Kind.DONE,),
    Kind.DONE: (Kind.DOING, Kind.TODO),
    Kind.RISK: (Kind.ASSUMPTION, Kind.TODO, Kind.DECISION),
    Kind.ASSUMPTION: (),
    Kind.NEEDS_CONFIRMATION: (Kind.DONE,),
}
_NEAR_THE_START = 80
_HEDGEABLE = (Kind.PINNED, Kind.DECISION, Kind.TODO, Kind.DOING, Kind.DONE)


@dataclass(frozen=True)
class Place:
    """Where a sentence stands."""

    speaker: str | None = None
    # A name from [headings] in the language files, and the words that gave it.
    topic: str = ""
    topic_cue: str = ""
    listed: bool = False
    # Whether it comes straight after the words that gave the topic.
    direct: bool = False
    # Whether the text is a document with headings. Documents describe far more often than they ask or report.
    document: bool = False


@dataclass(frozen=True)
class Verdict:
    # None for prose that holds nothing structured.
    kind: Kind | None = None
    cues: tuple[str, ...] = ()
    # A weak verdict rests on the shape of the clause, and cannot start a statement in mid-sentence.
    weak: bool = False
    noise: bool = False
    # For Needs-Confirmation: what it would be if confirmed.
    would_be: Kind | None = None


NOTHING = Verdict()
NOISE = Verdict(noise=True)


def judge(sentence: list[Clause], place: Place, leading: bool = True) -> list[Verdict]:
    """A verdict for each clause. Only a `leading` sentence, the first of its block, takes its heading's kind."""
    asked = sentence[-1].mark == "?" or "question" in sentence[-1]
    verdicts: list[Verdict] = []
    conditional = narrating = False
    for index, clause in enumerate(sentence):
        opening = index == 0 or sentence[index - 1].mark in ":-;" or verdicts[-1].noise or _is_lead(sentence[index - 1])
        narrating = narrating or _is_narration(clause, place)
        if narrating or _is_pleasantry(clause):
            verdict = NOISE
        elif asked and (index == len(sentence) - 1 or "question" in sentence[0] or "question" in clause):
            verdict = _question(clause, place)
        else:
            verdict = _hedged(_statement(clause, place, opening, conditional), clause, place)
        if index and verdicts[-1].would_be and verdict.kind is Kind.TODO and verdict.weak:
            verdict = verdicts[-1]
        if index and _only_hedges(sentence[index - 1]) and verdict.kind in _HEDGEABLE:
            verdict = demoted(verdict, sentence[index - 1].phrase("hedge"))
        if index and "lasting" in sentence[index - 1] and not verdicts[-1].kind and verdict.kind in (None, Kind.TODO):
            verdict = verdict if verdict.noise or asked else _found(Kind.PINNED, sentence[index - 1], "lasting")
        if _too_faint(verdict, clause, place):
            verdict = NOTHING
        verdicts.append(_by_speaker(verdict, clause, place))
        conditional = conditional or "condition" in clause
    return _under_heading(sentence, verdicts, place) if leading and not asked else verdicts


def demoted(verdict: Verdict, cue: str) -> Verdict:
    return Verdict(Kind.NEEDS_CONFIRMATION, (*verdict.cues, cue), would_be=verdict.kind or Kind.TODO)


def hedge_in(clause: Clause) -> str:
    if clause.has("@own_hedge"):
        return next(token.text for token in clause.tokens if "@own_hedge" in token.tags)
    if "hedge" not in clause:
        return ""
    # In "fix the bugs that might crash it", the doubt is about the bugs.
    start, end = clause.hits["hedge"]
    embedded = any("@relative" in token.tags for token in clause.tokens[2:start]) or (
        start > 1 and any("@attributive" in token.tags for token in clause.tokens[end : end + 3])
    )
    return "" if embedded and end < len(clause.tokens) else clause.phrase("hedge")


def _too_faint(verdict: Verdict, clause: Clause, place: Place) -> bool:
    """A cue that is enough in a message needs more support in a document, and deep inside a long passage."""
    if place.speaker == USER or not verdict.kind:
        return False
    buried = clause.start > _NEAR_THE_START and not place.direct
    if verdict.weak:
        return buried or (place.document and verdict.kind is Kind.TODO)
    if place.document and not place.listed and buried and verdict.kind in (Kind.PINNED, Kind.TODO):
        return not clause.first("standing", "owner", "request")
    return False


def _is_lead(clause: Clause) -> bool:
    """Whether a clause only sets the scene for the next one."""
    return "condition" in clause or (clause.size <= 4 and "finite" not in clause)


def _only_hedges(clause: Clause) -> bool:
    return "hedge" in clause and (clause.size <= 2 or ("condition" in clause and clause.size <= 4))


def _is_pleasantry(clause: Clause) -> bool:
    if all(not token.tags.isdisjoint(("@courtesy", "@small_talk")) for token in clause.tokens):
        return clause.has("@courtesy")
    return "pleasantry" in clause and ("request" not in clause or clause.hits["request"].start < 2)


def _is_narration(clause: Clause, place: Place) -> bool:
    if place.speaker == ASSISTANT and clause.first("agent_narration", "offer"):
        return not clause.first("decided", "assumption", "proposal") or "offer" in clause
    return "narration" in clause and not clause.first("decided", "assumption")


def _found(kind: Kind, clause: Clause, cue: str, weak: bool = False) -> Verdict:
    return Verdict(kind, (clause.phrase(cue),), weak)


def _question(clause: Clause, place: Place) -> Verdict:
    if place.speaker == ASSISTANT:
        return NOISE
    if "request" in clause and "@we" not in clause.matched("request")[0].tags and "real_question" not in clause:
        return _found(Kind.TODO, clause, "request")
    if "joint_request" in clause and place.speaker == USER:
        return _found(Kind.TODO, clause, "joint_request")
    return demoted(NOTHING, clause.phrase("proposal")) if "proposal" in clause else NOTHING


def _statement(clause: Clause, place: Place, opening: bool, conditional: bool) -> Verdict:
    for name in CUE_KINDS[:-1]:
        if own := next((token for token in clause.tokens if f"@own_{name}" in token.tags), None):
            return Verdict(Kind(name), (own.text,))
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


def _outlook(clause: Clause, conditional: bool) -> Verdict:
    """Risks and assumptions, unless they are only the object of some work: "add a risk column"."""
    for kind, cue in ((Kind.ASSUMPTION, "assumption"), (Kind.RISK, "risk")):
        if cue in clause and "no_risk" not in clause:
            work = [clause.hits[other].start for other in ("imperative", "finished", "request") if other in clause]
            if min(work, default=len(clause.tokens)) >= clause.hits[cue].start or "proposal" in clause:
                return _found(kind, clause, cue)
    if conditional and "consequence" in clause:
        return _found(Kind.RISK, clause, "consequence")
    return NOTHING


def _rule(clause: Clause, place: Place, opening: bool) -> Verdict:
    if "error_text" in clause and clause.hits["error_text"].start <= min(hit.start for hit in clause.hits.values()):
        return NOTHING
    one_off = "one_off" in clause and "lasting" not in clause and place.topic != "pinned"
    if "must" in clause and "error_text" not in clause:
        if any("@relative" in token.tags for token in clause.tokens[1 : clause.hits["must"].start]) and "standing" not in clause:
            return NOTHING
        if one_off or (place.topic == "todo" and "standing" not in clause):
            return _found(Kind.TODO, clause, "must") if not clause.has("@not") else NOTHING
        return _found(Kind.PINNED, clause, "must")
    if one_off or "error_text" in clause:
        return NOTHING
    if "lasting" in clause and clause.size > 3 and not clause.first("need", "not_needed", "risk", "condition", "decided"):
        return _found(Kind.PINNED, clause, "lasting")
    cue = clause.first("ban", "habit", "bare_ban")
    if cue and opening and ((cue != "habit" and "standing" in clause) or "general" in clause or (place.speaker is None and cue != "habit" and clause.start == 0)):
        return _found(Kind.PINNED, clause, cue)
    return NOTHING


def _decision(clause: Clause, conditional: bool) -> Verdict:
    if "decided" in clause and not conditional and "undecided" not in clause:
        return _found(Kind.DECISION, clause, "decided")
    return NOTHING


def _state(clause: Clause, place: Place, opening: bool, conditional: bool) -> Verdict:
    """Work that is under way or finished."""
    asks = [clause.hits[cue].start for cue in ("request", "need", "should", "imperative") if cue in clause]
    for cue in ("progress", "finished", "past", "past_anywhere", "gerund"):
        if cue not in clause or conditional or min(asks, default=len(clause.tokens)) < clause.hits[cue].start:
            continue
        if cue == "progress":
            return _found(Kind.DOING, clause, cue)
        if clause.first("unfinished", "embedded_condition", "prediction") and clause.hits[cue].start:
            continue
        if "unfinished" in clause and clause.hits["unfinished"].start <= clause.hits[cue].end:
            continue
        if cue == "finished" and place.speaker == USER and "imperative" in clause:
            continue
        if cue == "finished":
            return _found(Kind.DONE, clause, cue)
        explains = place.topic in ("detail", "options") or (place.topic == "plain" and place.speaker == ASSISTANT)
        if place.speaker == USER or explains or not opening:
            continue
        if cue == "past" or (cue == "past_anywhere" and place.listed):
            return _found(Kind.DONE, clause, cue, weak=True)
        if cue == "gerund" and place.speaker is None and place.topic in ("doing", "done", "status", "report") and "finite" not in clause:
            return _found(Kind.DOING, clause, cue, weak=True)
    verb_first = clause.first("imperative", "maybe_imperative", "gerund", "loose_order")
    if place.topic == "report" and verb_first and not clause.start and not clause.first("finite", "need", "request"):
        return Verdict(Kind.DONE, (place.topic_cue,), weak=True) if "tenseless" in clause or place.speaker else NOTHING
    return NOTHING


def _task(clause: Clause, place: Place, opening: bool) -> Verdict:
    if "not_needed" in clause:
        return NOTHING
    if place.speaker == ASSISTANT:
        stated = "need" in clause and not clause.start and place.topic not in ("plain", "options", "detail")
        return _found(Kind.TODO, clause, "need", weak=True) if stated else NOTHING
    if cue := clause.first("request", "need", "commitment", "should"):
        return _found(Kind.TODO, clause, cue)
    if place.topic in ("plain", "detail", "options", "status") or "prediction" in clause:
        return NOTHING
    if place.speaker == USER:
        cue = clause.first("imperative", "loose_order", "passive_need", "wish")
        cue = cue or ("maybe_imperative" if opening and "maybe_imperative" in clause and "finite" not in clause else "")
    else:
        cue = "imperative" if "imperative" in clause and opening and "finite" not in clause else ""
        cue = cue or clause.first("passive_need")
    return _found(Kind.TODO, clause, cue, weak=True) if cue else NOTHING


def _hedged(verdict: Verdict, clause: Clause, place: Place) -> Verdict:
    """The hedge gate."""
    if verdict.kind in (Kind.RISK, Kind.ASSUMPTION):
        return verdict
    firm = verdict.kind in (Kind.DECISION, Kind.DONE, Kind.DOING) or "request" in clause
    before = min(
        (hit.start for cue, hit in clause.hits.items() if cue in ("decided", "finished", "request")), default=99
    )
    if "proposal" in clause and not (firm and before < clause.hits["proposal"].start):
        return demoted(verdict, clause.phrase("proposal"))
    hedge = hedge_in(clause) if verdict.kind else ""
    if hedge and ("guess" in clause or (verdict.weak and place.speaker != USER)):
        return NOTHING
    return demoted(verdict, hedge) if hedge else verdict


def _by_speaker(verdict: Verdict, clause: Clause, place: Place) -> Verdict:
    """An assistant cannot bind the project by itself."""
    if place.speaker != ASSISTANT or verdict.kind not in PROTECTED or TOPIC_KINDS.get(place.topic) in PROTECTED:
        return verdict
    return demoted(verdict, ASSISTANT) if verdict.kind is Kind.DECISION else NOTHING


def _overrules(found: Verdict, kind: Kind, clause: Clause, comes_first: bool, place: Place) -> bool:
    if found.weak or found.kind not in _OVERRULES[kind]:
        return False
    if kind is Kind.DECISION:
        # What was resolved is a decision in any mood, unless it hands work to someone.
        return "owner" in clause or (not place.direct and (found.kind is not Kind.TODO or "need" in clause))
    return comes_first or found.kind is not Kind.TODO


def _only_describes(clause: Clause, kind: Kind, place: Place) -> bool:
    """Whether a line with no cue of its own is commentary, rather than one of the things that its heading lists."""
    if clause.first("condition", "nothing"):
        return kind is not Kind.RISK or "nothing" in clause
    if not place.listed and not place.direct:
        return place.speaker is not None or kind not in (Kind.TODO, Kind.DECISION)
    return kind in (Kind.TODO, Kind.DOING, Kind.NEEDS_CONFIRMATION) and "finite" in clause and not clause.has("@modal")


def _under_heading(sentence: list[Clause], verdicts: list[Verdict], place: Place) -> list[Verdict]:
    kind = TOPIC_KINDS.get(place.topic)
    index = next((index for index, verdict in enumerate(verdicts) if not verdict.noise), None)
    if not kind or index is None or any(clause.first("undecided", "no_risk") for clause in sentence[:2]):
        return verdicts
    given = Verdict(kind, (place.topic_cue,), would_be=Kind.TODO if kind is Kind.NEEDS_CONFIRMATION else None)
    own = next((at for at, verdict in enumerate(verdicts) if verdict.kind), index)
    found = verdicts[own]
    if found.would_be and kind in _HEDGEABLE and ASSISTANT not in found.cues:
        given = replace(found, would_be=kind)
    elif kind in _HEDGEABLE and (hedge := hedge_in(sentence[index])):
        given = demoted(given, hedge)
    elif _overrules(found, kind, sentence[own], own == index, place):
        given = found
    elif not found.kind and _only_describes(sentence[index], kind, place):
        return verdicts
    elif kind is Kind.DONE and "unfinished" in sentence[index] and sentence[index].has("@not"):
        return verdicts
    if own > index + 1 and given.kind is not kind:
        return [*verdicts[:index], Verdict(kind, (place.topic_cue,)), *verdicts[index + 1 :]]
    return [*verdicts[:index], given, *[NOTHING] * (own - index), *verdicts[own + 1 :]]
