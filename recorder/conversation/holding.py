"""Choosing, from all the claims of a conversation, the few that hold now."""

import datetime
from itertools import groupby

from recorder.conversation.claims import Claim
from recorder.conversation.ledger import Ledger
from recorder.conversation.sentences import share
from recorder.conversation.standing import Standing
from recorder.document.entry import KIND_NAMES
from recorder.document.fields import source_of
from recorder.language import wording
from recorder.language.talk import talk
from recorder.model import PROTECTED, USER, Kind, Statement
from recorder.parser.fields import cited_in, read_fields
from recorder.parser.wording import tidy
from recorder.settings import Settings

_MOST_DOUBTS = 2
_MOST_IN_AN_EXCHANGE = {Kind.DONE: 1, Kind.TODO: 4, Kind.PINNED: 4, Kind.DECISION: 2, Kind.RISK: 1, Kind.NOTE: 4}
_CUES = {
    Kind.PINNED: {
        "reads as pinned",
        "recurring",
        "stance",
        "rebuke",
        "remembers",
        "cue must",
        "cue ban",
        "cue bare_ban",
        "cue general",
    },
    Kind.DECISION: {"reads as decision", "chooses", "cue decided", "cue choice", "picked", "agreed to"},
}
_HEDGED = "reads as needs_confirmation"


def holding(ledger: Ledger, settings: Settings) -> tuple[list[Claim], list[Claim]]:
    """The claims that become entries, and those that become doubts."""
    chosen: list[Claim] = []
    unsure: list[Claim] = []
    for _, group in groupby(
        (one for one in ledger.claims if one.exchange not in ledger.judged), lambda one: one.exchange
    ):
        own: list[Claim] = []
        for one in sorted((one for one in group if not one.fate), key=_precedence):
            threshold = settings.threshold(one.kind)
            is_hedged = _HEDGED in one.features and one.kind not in (Kind.RISK, Kind.DONE)
            if one.kind in PROTECTED and not _has_cue(one):
                continue
            if one.kind is Kind.NOTE or (one.confidence >= threshold and not is_hedged):
                own += [one] * _has_room(one, own)
            elif one.speaker == USER and one.kind is not Kind.DONE and _is_doubt(one, threshold, is_hedged):
                unsure.append(one)
        chosen += own
    answered = {text: one.exchange for one in chosen if one.kind is Kind.DONE for text in (one.text, *one.answers)}
    chosen = [one for one in chosen if one.kind is not Kind.TODO or answered.get(one.text, 0) < one.exchange]
    chosen = _without_repeats(chosen)
    said = {one.text for one in chosen} | set(answered)
    doubts = _without_repeats(sorted((one for one in unsure if one.text not in said), key=lambda one: -one.confidence))
    return sorted(chosen, key=lambda one: (one.exchange, one.line)), doubts[:_MOST_DOUBTS]


def _has_cue(one: Claim) -> bool:
    """No weights make a rule or a decision of a sentence that has no word for one, or that is meant for one turn."""
    seen = set(one.features)
    is_for_one_turn = one.kind is Kind.PINNED and "limiter" in seen and "recurring" not in seen
    return bool(seen & _CUES[one.kind]) and not is_for_one_turn


def _precedence(one: Claim) -> tuple[bool, bool, float]:
    return (
        one.kind is Kind.NOTE,
        one.kind is not Kind.PINNED,
        -(one.as_title if one.kind is Kind.DONE else one.confidence),
    )


def _is_doubt(one: Claim, threshold: float, is_hedged: bool) -> bool:
    if is_hedged and "cue proposal" in one.features:
        return (
            one.kind is (Kind.DECISION if "cue choice" in one.features else Kind.TODO)
            and "question" not in one.features
        )
    return one.kind in PROTECTED and one.confidence >= threshold / 2


def _has_room(one: Claim, chosen: list[Claim]) -> bool:
    """One sentence makes one entry, except that a choice may also be carried out."""
    if any(other.text == one.text and {one.kind, other.kind} != {Kind.DECISION, Kind.DONE} for other in chosen):
        return False
    if one.listed:
        return True
    rivals = [other for other in chosen if other.kind is one.kind]
    if one.kind is Kind.DONE and rivals and "outcome finished" in one.features and "reads as todo" in one.features:
        # Each order that was carried out is a piece of work.
        return (
            all(other.speaker == USER and share(one.terms, other.terms) < 0.2 for other in rivals) and len(rivals) < 3
        )
    return len(rivals) < _MOST_IN_AN_EXCHANGE[one.kind]


def _without_repeats(claims: list[Claim]) -> list[Claim]:
    """The first wording stands. The agent's way of saying that a request is still open is no second task."""
    kept: list[Claim] = []
    known: set[tuple[Kind, str]] = set()
    for one in sorted(claims, key=lambda one: one.kind is Kind.TODO and one.speaker != USER):
        near = (
            other for other in kept[-40:] if other.kind is one.kind is Kind.TODO and not (one.listed and other.listed)
        )
        repeats = any(
            (other.thread == one.thread and (other.exchange != one.exchange or "fails" in one.features))
            or share(other.terms, one.terms) >= (0.8 if one.speaker == USER else 0.5)
            for other in near
        )
        if not repeats and (one.kind, wording(one.text)) not in known:
            kept.append(one)
            known.add((one.kind, wording(one.text)))
    return kept


def as_statement(one: Claim, origin: str, today: datetime.date, doubted: bool = False) -> Statement:
    date = datetime.date.fromisoformat(one.date) if one.date else None
    kind = Kind.ASSUMPTION if one.kind is Kind.RISK and "reads as assumption" in one.features else one.kind
    kind = Kind.NEEDS_CONFIRMATION if doubted else kind
    text, fields = read_fields(kind, one.text, date or today, {"evidence": one.evidence})
    # Where the request is the title, the report that names the commit is a sub-line.
    if kind is Kind.DONE and (evidence := cited_in("\n".join(one.details))):
        fields.setdefault("evidence", evidence)
    # "@src" in a prompt names a file, not an owner.
    fields = {name: value for name, value in fields.items() if name != "owner"}
    fields["source"] = source_of(origin, max(one.exchange, one.touched))
    fields |= {"kind": KIND_NAMES[one.kind]} if doubted else {}
    aliases = (one.text, *one.answers)
    return Statement(
        kind,
        tidy(text),
        one.line,
        one.cues,
        fields,
        tuple(one.details),
        date,
        "guess",
        _task_in(*aliases),
        confidence=one.confidence,
        aliases=aliases,
    )


def standing_of(ledger: Ledger, settings: Settings, today: datetime.date) -> Standing:
    chosen, doubts = holding(ledger, settings)
    kept = {*chosen, *doubts}
    guesses = [as_statement(one, ledger.origin, today, one in doubts) for one in (*chosen, *doubts)]
    rest = [_left_out(one, ledger.origin, settings) for one in ledger.claims if one not in kept]
    objections = [
        Statement(
            Kind.NOTE,
            text,
            ledger.prompts[at - 1][0],
            fields={"source": source_of(ledger.origin, at)},
            action=action,
            task=_task_in(text),
            confidence=0.5,
        )
        for at, text, action in ledger.objections
        if at not in ledger.judged
    ]
    return Standing(ledger.origin, ledger.now, guesses, rest, objections)


def _task_in(*texts: str) -> int | None:
    named = next(filter(None, (talk("names_task", text) for text in texts)), None)
    return int(named[named.lastindex or 0]) if named else None


def _left_out(one: Claim, origin: str, settings: Settings) -> Statement:
    threshold, confidence = settings.threshold(one.kind), one.confidence
    why = one.fate or (f"< {threshold}" if confidence < threshold else "not the best of its exchange")
    return Statement(
        one.kind,
        one.text,
        one.line,
        fields={"source": source_of(origin, one.exchange)},
        remark=one.ended_by,
        confidence=confidence,
        aliases=(one.text, *one.answers),
        left_out=why,
    )
