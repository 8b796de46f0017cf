"""What holds at the end of a conversation: a few guesses, fewer doubts, and why the rest was left out."""

import datetime
from dataclasses import dataclass, field

from recorder.conversation.claims import Claim, Closure
from recorder.conversation.ledger import Objection
from recorder.kinds import KIND_NAMES, PROTECTED, Kind
from recorder.language.messages import tr
from recorder.language.terms import share
from recorder.model import USER, Action, Guessed, LeftOut, Source, Statement
from recorder.settings import Settings

_MOST_DOUBTS = 2
# What an objection asks for, and of which kind of entry.
_OBJECTIONS = {
    Closure.CANCELLED: (Action.CANCELLED, Kind.TODO),
    Closure.WITHDRAWN: (Action.CANCELLED, Kind.PINNED),
    Closure.REFUTED: (Action.REOPENED, Kind.DONE),
}


@dataclass
class Conclusion:
    guesses: list[Statement] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)


def judge_claims(claims: list[Claim], origin: str, settings: Settings, today: datetime.date) -> Conclusion:
    conclusion = Conclusion()
    claims = sorted(claims, key=lambda claim: (claim.exchange, claim.line))
    doubts = _doubts_among(claims, settings)
    for claim in claims:
        if _holds(claim, settings):
            conclusion.guesses.append(claim.as_statement(origin, today))
        elif claim.closure:
            why = tr(claim.closure)
            conclusion.left_out += [LeftOut(said.line, said.text, why) for said in claim.told_in]
            conclusion.left_out.append(LeftOut(claim.line, claim.text, why))
        elif claim not in doubts:
            why = tr("a {} needs {}", KIND_NAMES[claim.kind], settings.threshold(claim.kind))
            conclusion.left_out.append(LeftOut(claim.line, claim.text, why))
    conclusion.guesses += [doubt.as_statement(origin, today, is_doubt=True) for doubt in doubts]
    return conclusion


def standing_objections(objections: list[Objection], claims: list[Claim], origin: str) -> list[Statement]:
    """Those that the conversation did not go back on. Each asks about an entry, if the record has one that it means."""
    live = [claim for claim in claims if not claim.closure]
    statements = []
    for objection in objections:
        sentence = objection.sentence
        action, kind = _OBJECTIONS[objection.closure]
        subjects = [sentence.terms, *(claim.terms for claim in objection.against)]
        threads = {claim.thread for claim in objection.against}
        later = (claim for claim in live if claim.line >= sentence.line and claim.kind is kind)
        if any(
            claim.thread in threads or any(share(claim.terms, terms) >= 0.5 for terms in subjects) for claim in later
        ):
            continue
        statements.append(
            Statement(
                kind,
                sentence.text,
                sentence.line,
                fields={"source": str(Source(Guessed.BY_CUES, origin))},
                date=objection.date,
                task=sentence.task,
                action=action,
                confidence=0.5,
                aliases=tuple(claim.text for claim in objection.against),
            )
        )
    return statements


def _holds(claim: Claim, settings: Settings) -> bool:
    return not claim.closure and not claim.is_hedged and claim.confidence >= settings.threshold(claim.kind)


def _doubts_among(claims: list[Claim], settings: Settings) -> list[Claim]:
    """The likeliest of the user's hedged proposals, and of the rules and decisions that fall short."""
    unsure = []
    for claim in claims:
        may_matter = claim.speaker == USER and (claim.is_hedged or claim.kind in PROTECTED) and not claim.closure
        if may_matter and not _holds(claim, settings) and claim.confidence >= settings.threshold(claim.kind) / 2:
            unsure.append(claim)
    return sorted(unsure, key=lambda claim: -claim.confidence)[:_MOST_DOUBTS]
