"""Judging a sentence, for documents, conversations and the reminder alike: the rules, the hedge gate, the heading."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from recorder.kinds import PROTECTED, Kind
from recorder.model import ASSISTANT, USER
from recorder.parser.clauses import Clause
from recorder.parser.rules import HEADINGS, RULES, NoKind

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
    # Whether another heading or lead-in stands between it and those words.
    remote: bool = False
    # Whether the text has headings. Such texts describe far more often than they ask or report.
    in_document: bool = False
    # In a conversation each sentence stands alone, and the agent's labels are only lead-ins.
    in_conversation: bool = False
    in_rule_file: bool = False
    # Whether it is in a list that explains terms, such as the fields of a form.
    among_definitions: bool = False

    @property
    def signs(self) -> set[str]:
        facts = {
            "listed": self.listed,
            "direct": self.direct,
            "remote": self.remote,
            "in_document": self.in_document,
            "in_rule_file": self.in_rule_file,
            "among_definitions": self.among_definitions,
            "in_report": self.listed and self.topic in ("report", "status"),
        }
        return {self.speaker or "unnamed", f"under_{self.topic or 'nothing'}", *signs_among(facts)}


@dataclass(frozen=True)
class Verdict:
    kind: Kind | None = None
    # The words that decided it, and the sign of the rule that they fit.
    cues: tuple[str, ...] = ()
    rule: str = "topic"
    is_weak: bool = False
    is_noise: bool = False
    # For Needs-Confirmation: what it would be if confirmed.
    would_be: Kind | None = None


NOTHING = Verdict()


def signs_among(facts: Mapping[str, object]) -> set[str]:
    return {name for name, is_so in facts.items() if is_so}


def judge(sentence: list[Clause], place: Place, takes_heading: bool = True) -> list[Verdict]:
    """A verdict for each clause. Only the first sentence of a block takes its heading's kind."""
    verdicts: list[Verdict] = []
    carried: set[str] = set()
    for index, clause in enumerate(sentence):
        before = sentence[index - 1] if index else None
        signs = {*clause.hits, *place.signs, *carried, *_signs_of_position(sentence, index, verdicts)}
        if place.speaker == USER and "tenseless" in clause:
            signs.add("user_order")
        verdict = _by_the_rules(clause, signs)
        if verdict.is_weak and verdict.kind is Kind.TODO and verdicts and verdicts[-1].would_be:
            # "Maybe add a queue, and move the mail there" is doubted as a whole.
            verdict = verdicts[-1]
        if verdict.rule != "instructs":
            verdict = through_gate(verdict, clause, before)
        verdicts.append(_by_speaker(verdict, clause, place))
        carried |= {f"after_{cue}" for cue in ("condition", "background", "recurring") if cue in clause}
        carried.discard("after_narration")
        if verdict.is_noise and verdict.rule != "pleasantry":
            carried.add("after_narration")
    if takes_heading and place.topic in HEADINGS and not is_question(sentence):
        return _under_heading(sentence, verdicts, place)
    return verdicts


def is_question(sentence: list[Clause]) -> bool:
    return sentence[-1].mark == "?" or _asks(sentence[-1])


def _asks(clause: Clause) -> bool:
    """Chinese asks and reports a question in the same words: 确认缓存是否生效 is a task."""
    return "question" in clause and not clause.precedes("inquiry", "question")


def _signs_of_position(sentence: list[Clause], index: int, verdicts: list[Verdict]) -> set[str]:
    clause = sentence[index]
    is_in_question = clause is sentence[-1] or _asks(sentence[0]) or _asks(clause)
    facts = {"asked": is_question(sentence) and is_in_question, "first": not clause.start, "long": clause.size > 3}
    if not index:
        return signs_among({**facts, "opening": True})
    before = sentence[index - 1]
    only_sets_the_scene = "condition" in before or (before.size <= 4 and "finite" not in before)
    facts["opening"] = before.mark in ":-;" or verdicts[-1].is_noise or only_sets_the_scene
    facts["after_lasting"] = "lasting" in before and not verdicts[-1].kind
    return signs_among(facts)


def _by_the_rules(clause: Clause, signs: set[str]) -> Verdict:
    for rule in RULES:
        if not rule.fits(signs, clause.hits):
            continue
        if isinstance(rule.gives, NoKind):
            return Verdict(rule=rule.sign, is_noise=rule.gives is NoKind.NOISE)
        return Verdict(rule.gives, clause.words_of(rule.sign), rule.sign, rule.is_weak)
    return NOTHING


def through_gate(verdict: Verdict, clause: Clause, before: Clause | None = None) -> Verdict:
    """A hedge or a proposal in the clause, or in a few words that lead up to it, demotes to Needs-Confirmation."""
    if verdict.kind not in _HEDGEABLE:
        return verdict
    is_firm_first = any(clause.precedes(cue, "proposal") for cue in ("decided", "finished", "request"))
    if verdict.rule == "proposal" or ("proposal" in clause and "advice" not in clause and not is_firm_first):
        return demoted(verdict, clause.words_of("proposal"))
    if "own_hedge" in clause:
        return demoted(verdict, clause.words_of("own_hedge"))
    if "hedge" in clause and not clause.has("hedged_detail", "permission"):
        return demoted(verdict, clause.words_of("hedge"))
    if before and "hedge" in before and before.size <= (4 if "condition" in before else 2):
        return demoted(verdict, before.words_of("hedge"))
    return verdict


def demoted(verdict: Verdict, cues: tuple[str, ...]) -> Verdict:
    all_cues = tuple(dict.fromkeys((*verdict.cues, *cues)))
    return replace(verdict, kind=Kind.NEEDS_CONFIRMATION, cues=all_cues, is_weak=False, would_be=verdict.kind)


def _by_speaker(verdict: Verdict, clause: Clause, place: Place) -> Verdict:
    """An assistant cannot bind the project by itself."""
    heading = HEADINGS.get(place.topic)
    if place.speaker != ASSISTANT or verdict.kind not in PROTECTED or (heading and heading.gives in PROTECTED):
        return verdict
    has_chosen = verdict.kind is Kind.DECISION and ("we" in clause or not clause.start)
    return demoted(verdict, (ASSISTANT,)) if has_chosen else NOTHING


def _under_heading(sentence: list[Clause], verdicts: list[Verdict], place: Place) -> list[Verdict]:
    """The sentence takes its heading's kind, unless it has a firm cue of its own or is only commentary."""
    heading = HEADINGS[place.topic]
    spoken = [index for index, verdict in enumerate(verdicts) if not verdict.is_noise]
    if not spoken or any(clause.has("undecided", "no_risk") for clause in sentence[:2]):
        return verdicts
    first = spoken[0]
    decisive = next((index for index in spoken if verdicts[index].kind), first)
    own = verdicts[decisive]
    given = Verdict(heading.gives, (place.topic_cue,))
    if heading.gives is Kind.NEEDS_CONFIRMATION:
        given = replace(given, would_be=Kind.TODO)
    # A hedge does not make a forbidden thing less so: "Guess what the user might want".
    if place.topic != "forbidden" and own.rule != "instructs":
        given = through_gate(given, sentence[decisive if own.would_be and decisive <= first + 1 else first])
    if _keeps_its_kind(own, sentence[decisive], place) and decisive <= first + 1 and not given.would_be:
        return verdicts
    if not own.kind and _is_commentary(sentence[first], place):
        return verdicts
    if decisive > first + 1 and own.kind is not heading.gives:
        return [*verdicts[:first], given, *verdicts[first + 1 :]]
    return [*verdicts[:first], given, *[NOTHING] * (decisive - first), *verdicts[decisive + 1 :]]


def _keeps_its_kind(own: Verdict, clause: Clause, place: Place) -> bool:
    if own.is_weak or own.kind not in HEADINGS[place.topic].yields_to:
        return False
    # What a meeting resolved is a decision in any mood, unless it hands work to someone.
    if place.topic == "decision" and "owner" not in clause:
        return not place.direct and (own.kind is not Kind.TODO or "need" in clause)
    return True


def _is_commentary(clause: Clause, place: Place) -> bool:
    if clause.has(*HEADINGS[place.topic].unless.split()):
        return True
    if place.topic == "pinned" and (place.among_definitions or (place.in_rule_file and not place.listed)):
        return True
    # Under a sub-heading of finished work, "Scope: the main table" only describes it.
    if place.remote and (place.among_definitions or (clause.mark == ":" and clause.size <= 3)):
        return True
    if place.topic == "done" and "future" in clause:
        return True
    # A heading further up is too little to bind the project.
    if place.remote and place.topic in ("pinned", "decision"):
        return not clause.has("imperative", "choice", "standing", "prescribes")
    return not place.listed and not place.direct and (place.speaker is not None or place.topic != "todo")
