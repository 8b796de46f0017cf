"""Guessing from a conversation: following it with a ledger, and choosing the few claims that hold at its end."""

import datetime
from dataclasses import replace

from recorder.conversation.claims import Claim
from recorder.conversation.ledger import NEAR, Ledger
from recorder.conversation.messages import Talk
from recorder.conversation.standing import LeftOut, Objection, Standing
from recorder.language.messages import tr
from recorder.model import KIND_NAMES, PROTECTED, USER, Guessed, Kind, Source, Statement
from recorder.settings import Settings

_MOST_DOUBTS = 2
# How many tasks, rules and risks are still followed when they are no longer near.
_MOST_LASTING = 40


class Follower:
    """The ledger keeps only what later words can still change, so that a turn costs the same late in a session."""

    def __init__(self, ledger: Ledger, settings: Settings) -> None:
        self._ledger = ledger
        self._settings = settings
        self._standing = Standing(ledger.origin, ledger.now)
        # The claims that have left the ledger during this run.
        self._settled: list[Claim] = []

    def follow(self, talk: Talk) -> None:
        exchange = talk.exchange
        self._standing.now = exchange.number
        if exchange.rewinds:
            self._rewind(exchange.rewinds)
        self._settle_old_claims(exchange.number)
        source = {"source": str(Source(Guessed.BY_CUES, self._standing.origin, exchange.number))}
        for sentence, ending in self._ledger.follow(talk):
            words = Statement(
                Kind.NOTE, sentence.text, sentence.line, fields=source, task=sentence.task, confidence=0.5
            )
            self._standing.objections.append(Objection(words, ending))

    def standing(self, today: datetime.date) -> Standing:
        standing = self._standing
        claims = sorted(self._settled + self._ledger.claims, key=lambda claim: (claim.exchange, claim.line))
        doubts = self._doubts(claims)
        for claim in claims:
            if self._holds(claim):
                standing.guesses.append(claim.as_statement(standing.origin, today))
            elif claim not in doubts:
                why = claim.ending or tr("a {} needs {}", KIND_NAMES[claim.kind], self._settings.threshold(claim.kind))
                statement = replace(claim.as_statement(standing.origin, today), left_out=why)
                standing.left_out.append(LeftOut(statement, claim.ending, claim.ended_by))
        standing.guesses += [doubt.as_statement(standing.origin, today, is_doubt=True) for doubt in doubts]
        return standing

    def _rewind(self, taken_back: range) -> None:
        self._ledger.rewind(taken_back)
        self._settled = [claim for claim in self._settled if claim.exchange not in taken_back]
        self._standing.rewound.update(taken_back)
        self._standing.objections = [
            objection
            for objection in self._standing.objections
            if objection.statement.source and objection.statement.source.exchange not in taken_back
        ]

    def _settle_old_claims(self, now: int) -> None:
        claims = self._ledger.claims
        lasting = [claim for claim in claims if claim.kind is not Kind.DONE and self._holds(claim)]
        kept = {*lasting[-_MOST_LASTING:], *self._doubts(claims)}
        kept.update(claim for claim in claims if now - max(claim.exchange, claim.touched, claim.ended_in) <= NEAR)
        self._settled += [claim for claim in claims if claim not in kept]
        self._ledger.claims = [claim for claim in claims if claim in kept]

    def _holds(self, claim: Claim) -> bool:
        return not claim.ending and not claim.is_hedged and claim.confidence >= self._settings.threshold(claim.kind)

    def _doubts(self, claims: list[Claim]) -> list[Claim]:
        """The likeliest of the user's hedged proposals, and of the rules and decisions that fall short."""
        unsure = []
        for claim in claims:
            may_matter = claim.speaker == USER and (claim.is_hedged or claim.kind in PROTECTED) and not claim.ending
            if may_matter and not self._holds(claim) and claim.confidence >= self._settings.threshold(claim.kind) / 2:
                unsure.append(claim)
        return sorted(unsure, key=lambda claim: -claim.confidence)[:_MOST_DOUBTS]
