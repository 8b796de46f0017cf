"""Judging a sentence: each clause in the light of its neighbours, its place and its speaker."""

from recorder.model import ASSISTANT, PROTECTED, Kind
from recorder.parser.clauses import Clause
from recorder.parser.hedging import through_gate
from recorder.parser.inheritance import under_heading
from recorder.parser.rules import as_meant, asked_for, by_cue, stated
from recorder.parser.verdict import NOISE, NOTHING, TOPIC_KINDS, Place, Verdict, demoted

_FIRM_CUES = ("request", "decided", "commitment", "finished", "must", "need", "imperative", "risk", "assumption")


def judge(sentence: list[Clause], place: Place, leading: bool = True) -> list[Verdict]:
    """A verdict for each clause. Only a `leading` sentence, the first of its block, takes its heading's kind."""
    asked = sentence[-1].mark == "?" or _is_question(sentence[-1])
    verdicts: list[Verdict] = []
    conditional = narrating = background = False
    for index, clause in enumerate(sentence):
        opening = index == 0 or sentence[index - 1].mark in ":-;" or verdicts[-1].noise or _is_lead(sentence[index - 1])
        speaks_up = (
            place.speaker != ASSISTANT and clause.has("@we") and clause.first("need", "decided", "should", "must")
        )
        narrating = (narrating and not speaks_up) or _is_narration(clause, place)
        if narrating or _is_pleasantry(clause):
            verdict = NOISE
        elif asked and (index == len(sentence) - 1 or _is_question(sentence[0]) or _is_question(clause)):
            verdict = asked_for(clause, place)
        else:
            verdict = through_gate(as_meant(stated(clause, place, opening, conditional), clause, place), clause)
        if index and verdicts[-1].would_be and verdict.kind is Kind.TODO and verdict.weak:
            verdict = verdicts[-1]
        verdict = through_gate(verdict, None, sentence[index - 1] if index else None)
        if index and "lasting" in sentence[index - 1] and not verdicts[-1].kind and verdict.kind in (None, Kind.TODO):
            verdict = verdict if verdict.noise or asked else by_cue(Kind.PINNED, sentence[index - 1], "lasting")
        background = background or "background" in clause
        if place.topic == "set_aside" and not verdict.noise:
            verdict = NOTHING
        if background and not _survives_background(verdict, clause):
            verdict = NOTHING
        verdicts.append(_by_speaker(verdict, clause, place))
        conditional = conditional or "condition" in clause
    return under_heading(sentence, verdicts, place) if leading and not asked else verdicts


def _is_question(clause: Clause) -> bool:
    """Chinese asks and reports a question in the same words: 确认缓存是否生效 is a task."""
    if "question" not in clause:
        return False
    return "inquiry" not in clause or clause.hits["inquiry"].start > clause.hits["question"].start


def _survives_background(verdict: Verdict, clause: Clause) -> bool:
    """History, hearsay and explanation hold no rules or reports, but may still lead to a request or a decision."""
    if "background" in clause:
        start = clause.hits["background"].start
        return verdict.noise or any(clause.hits[cue].start < start for cue in _FIRM_CUES if cue in clause)
    return (
        verdict.noise or verdict.kind is Kind.RISK or bool(clause.first("request", "decided", "commitment", "lasting"))
    )


def _is_lead(clause: Clause) -> bool:
    """Whether a clause only sets the scene for the next one."""
    return "condition" in clause or (clause.size <= 4 and "finite" not in clause)


def _is_pleasantry(clause: Clause) -> bool:
    if all(not token.tags.isdisjoint(("@courtesy", "@small_talk")) for token in clause.tokens):
        return clause.has("@courtesy")
    return "pleasantry" in clause and ("request" not in clause or clause.hits["request"].start < 2)


def _is_narration(clause: Clause, place: Place) -> bool:
    if place.speaker == ASSISTANT and clause.first("agent_narration", "offer"):
        return not clause.first("decided", "assumption", "proposal") or "offer" in clause
    return "narration" in clause and not clause.first("decided", "assumption")


def _by_speaker(verdict: Verdict, clause: Clause, place: Place) -> Verdict:
    """An assistant cannot bind the project by itself."""
    if place.speaker != ASSISTANT or verdict.kind not in PROTECTED or TOPIC_KINDS.get(place.topic) in PROTECTED:
        return verdict
    chose = verdict.kind is Kind.DECISION and (clause.has("@we") or not clause.start)
    return demoted(verdict, ASSISTANT) if chose else NOTHING
