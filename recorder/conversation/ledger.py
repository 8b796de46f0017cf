"""Following claims from one exchange to the next.

Three things change a claim outright: a report finishes a request, a refutation reopens it, and a cancellation or a
change of mind ends it. Whatever else happens is a sign for the weights.
"""

import datetime
from collections.abc import Iterable
from dataclasses import dataclass, field

from recorder.conversation.choices import Offer, offer_in
from recorder.conversation.claims import LIKELY, TITLE_WEIGHTS, Claim, Closure
from recorder.conversation.messages import Length, Message, Outcome, Sentence, Talk
from recorder.conversation.new_claims import claims_of_user, fault_reported, titles_of_work, warnings_of_assistant
from recorder.kinds import OPEN, PROTECTED, Kind
from recorder.language.terms import share, weight
from recorder.language.weights import band, score
from recorder.model import USER, Event

_LONGEST_CLAIM = 400
# For how many exchanges later words still bear on a claim without naming it.
_NEAR = 4
# How many older tasks, rules and risks are followed, so that a long conversation costs no more for each turn.
_MOST_LASTING = 60


@dataclass
class Objection:
    """A sentence against something that the record may hold from before."""

    sentence: Sentence
    closure: Closure
    # The claims of this conversation that it ended.
    against: list[Claim]
    date: datetime.date | None


@dataclass
class Ledger:
    # Every claim so far, and those that later words can still change.
    claims: list[Claim] = field(default_factory=list)
    followed: list[Claim] = field(default_factory=list)
    objections: list[Objection] = field(default_factory=list)
    now: int = 0
    thread: int = 0
    offer: Offer = field(default_factory=Offer)
    # The prompt that opened the work at hand.
    first_prompt: Message = field(default_factory=Message)
    first_prompt_in: int = 0
    # Whether the last reply reported any work.
    had_report: bool = False
    # Whether there has been a long exchange. In such a session, much is done that no reply names.
    is_at_work: bool = False
    # The commits and pull requests so far, which a transcript may name again.
    cited: set[str] = field(default_factory=set)

    def follow(self, talk: Talk) -> None:
        self.now = talk.exchange.number
        self._stop_following_old_claims()
        self.is_at_work |= talk.length is Length.LONG
        self._note_reactions(talk)
        self._choose_thread(talk)
        earlier = len(self.objections)
        self._hear_objections(talk)
        if self.thread == self.now:
            self.first_prompt, self.first_prompt_in = talk.prompt, self.now
        spoken_against = {objection.sentence.text for objection in self.objections[earlier:]}
        self._add(talk, (claim for claim in claims_of_user(talk, self.offer) if claim.text not in spoken_against))
        answered = self._settle_requests(talk)
        self._add(talk, self.choose_titles(titles_of_work(talk, answered)))
        self._add(talk, warnings_of_assistant(talk))
        self._note_evidence(talk)
        if talk.exchange.events(Event.RECORDED):
            for claim in _said_in(self.now, self.followed):
                claim.closure = Closure.RECORDED
            del self.objections[earlier:]
        self.offer, self.had_report = offer_in(talk, self.offer), bool(talk.reports)

    def _stop_following_old_claims(self) -> None:
        patience = 1 if self.is_at_work else _NEAR
        for request in self._live(*OPEN):
            # Nobody leaves their own order undone and unmentioned for long, unless they have put it off.
            is_put_off = request.is_deferred and (not self.is_at_work or "postpones" in request.signs)
            is_unexplained = not is_put_off and request.outcome is not Outcome.FAILED
            if is_unexplained and self.now - max(request.exchange, request.touched) > patience:
                request.closure = Closure.STALE
        lasting = [claim for claim in self.followed if claim.kind is not Kind.DONE and not claim.closure]
        kept = set([claim for claim in lasting if claim.confidence >= 0.25][-_MOST_LASTING:])
        kept.update(claim for claim in self.followed if self.now - max(claim.exchange, claim.touched) <= _NEAR)
        self.followed = [claim for claim in self.followed if claim in kept]

    def choose_titles(self, titles: list[Claim]) -> list[Claim]:
        """One piece of work is one Done. Each order that was carried out is a piece of work."""
        titles = sorted(titles, key=_worth_as_title)
        chosen = titles[-1:]
        for title in reversed(titles[:-1]):
            is_another_order = all(
                title.outcome is other.outcome is Outcome.FINISHED and share(title.terms, other.terms) < 0.2
                for other in chosen
            )
            if is_another_order:
                chosen.append(title)
        return chosen

    def _live(self, *kinds: Kind) -> list[Claim]:
        return [claim for claim in self.followed if claim.kind in kinds and not claim.closure]

    def _add(self, talk: Talk, claims: Iterable[Claim]) -> None:
        for claim in claims:
            claim.exchange, claim.thread, claim.date = self.now, self.thread, talk.exchange.date
            if len(claim.text) <= _LONGEST_CLAIM and not self._repeats_a_request(claim):
                self.claims.append(claim)
                self.followed.append(claim)

    def _repeats_a_request(self, claim: Claim) -> bool:
        if claim.kind is not Kind.TODO:
            return False
        earlier = (request for request in self._live(Kind.TODO) if request.confidence >= claim.confidence)
        return any(min(share(old.terms, claim.terms), share(claim.terms, old.terms)) >= 0.8 for old in earlier)

    def _note_reactions(self, talk: Talk) -> None:
        """Of several fixes for one fault only the last counts, so each return to a subject casts doubt on a report."""
        prompt = talk.prompt
        finds_fault = prompt.has("complains", "refutes") or prompt.has_output
        for claim in self._live(Kind.DONE, *OPEN):
            age = self.now - max(claim.exchange, claim.touched)
            if age > _NEAR:
                continue
            claim.context.add(band("later: age", age, 2, 3))
            if age == 1:
                cues = ("complains", "accepts", "goes_on", "asked")
                claim.context.update(f"next: {cue}" for cue in cues if prompt.has(cue))
                claim.context.add(band("next: repeats", share(claim.terms, prompt.terms), 0.15, 0.4, 0.7))
                claim.context.add(f"next: reply {talk.ending}")
            if weight(prompt.terms & claim.terms) >= 2 and share(prompt.terms, claim.terms) >= 0.2:
                claim.context.add("later: complaint" if finds_fault else "later: mention")
                if finds_fault and age == 1 and claim.kind is Kind.DONE and not prompt.has("accepts", "refutes"):
                    claim.closure = Closure.DISPUTED
            if any(share(claim.terms, report.terms) >= 0.5 for report in talk.reports):
                claim.context.add("later: report")

    def _choose_thread(self, talk: Talk) -> None:
        """A prompt that names nothing new goes on with the work at hand."""
        said = talk.prompt.sentences
        goes_on = all(sentence.has("goes_on", "agrees", "vague") and not sentence.has("accepts") for sentence in said)
        if not goes_on or not self.thread:
            self.thread = self.now

    def _hear_objections(self, talk: Talk) -> None:
        for sentence in talk.prompt.sentences:
            if sentence.has("condition"):
                continue
            is_firm = not sentence.has("asked", "hedge", "postpones")
            if is_firm and sentence.has("lifts"):
                self._call_off(sentence, talk, self._live(*PROTECTED), Closure.WITHDRAWN)
            elif is_firm and (sentence.has("cancels") or self._drops_a_request(sentence)):
                self._call_off(sentence, talk, self._live(*OPEN), Closure.CANCELLED)
            elif is_firm and sentence.has("drops") and not talk.reports:
                # The task may be one from before this conversation.
                self._call_off(sentence, talk, [], Closure.CANCELLED)
            elif sentence.has("refutes") or self._goes_on_about_it(sentence, talk):
                self._refute(sentence, talk)
            elif sentence.has("tried") and self._only_tells_what_was_seen(talk):
                for report in _said_in(self.now - 1, self._live(Kind.DONE)):
                    report.is_hedged, report.speaker = True, USER
        for message in (talk.prompt, talk.reply):
            if message.has("takes_back"):
                risks = self._live(Kind.RISK, Kind.ASSUMPTION)
                for risk in named_by(message.terms, risks, 0.25) or _said_in(self.now - 1, risks):
                    risk.closure = Closure.WITHDRAWN

    def _goes_on_about_it(self, sentence: Sentence, talk: Talk) -> bool:
        """Whether the first words after a report go back to its fault, and ask for nothing else."""
        prompt = talk.prompt
        if not self.had_report or sentence not in prompt.sentences[:2] or sentence.kind in (Kind.TODO, *PROTECTED):
            return False
        # "Thanks, but…" accepts nothing.
        if prompt.has("accepts") and not prompt.has("word but", "word however", "objects"):
            return False
        if sentence.has("persists") or (
            prompt.has_output and all(said.has("vague", "tried") for said in prompt.sentences)
        ):
            return True
        is_same_subject = share(sentence.terms, self.first_prompt.terms) >= 0.3 or sentence.has("vague")
        return is_same_subject and sentence.has("complains", "negated") and not sentence.has("no_risk", "pleasantry")

    def _only_tells_what_was_seen(self, talk: Talk) -> bool:
        """Whether the user has tried the work, and neither accepts it nor moves on. It is in doubt then."""
        moves_on = any(sentence.kind in (Kind.TODO, *PROTECTED) for sentence in talk.prompt.sentences)
        return self.had_report and not moves_on and not talk.prompt.has("accepts")

    def _drops_a_request(self, sentence: Sentence) -> bool:
        """ "Drop the RSS feed" cancels a request for one. Without such a request, it is an order."""
        return sentence.has("drops") and bool(named_by(sentence.terms, self._live(*OPEN)))

    def _call_off(self, sentence: Sentence, talk: Talk, claims: list[Claim], closure: Closure) -> None:
        meant = named_by(sentence.terms, claims) or named_by(talk.prompt.terms, claims)
        if not meant and weight(sentence.terms) <= 2 and sentence.task is None:
            meant = _said_in(self.now - 1, claims)
        for claim in meant:
            claim.closure = closure
        self.objections.append(Objection(sentence, closure, meant, talk.exchange.date))

    def _refute(self, sentence: Sentence, talk: Talk) -> None:
        """End the last report on the work that the sentence means, and reopen its requests."""
        work = [claim for claim in self.followed if claim.kind in (Kind.DONE, Kind.TODO)]
        work = [
            claim
            for claim in work
            if claim.closure in (None, Closure.FINISHED, Closure.DISPUTED) and not claim.is_deferred
        ]
        named = [claim for claim in named_by(sentence.terms, work) if weight(claim.terms & sentence.terms) >= 2]
        if work:
            self.thread = (named or work)[-1].thread
        thread = [claim for claim in work if claim.thread == self.thread]
        latest = max((max(claim.exchange, claim.touched) for claim in thread), default=0)
        reports = [claim for claim in thread if claim.kind is Kind.DONE and claim.exchange == latest]
        requests = [claim for claim in thread if claim.kind is Kind.TODO and claim.touched == latest]
        for report in reports:
            report.closure = Closure.REFUTED
        for request in requests:
            request.closure, request.touched = None, self.now
            if talk.length is not Length.LONG:
                request.odds = max(request.odds, LIKELY)
        if not requests and self.had_report and (fault := fault_reported(self.first_prompt, talk)):
            self.thread = self.first_prompt_in
            self._add(talk, [fault])
        self.objections.append(Objection(sentence, Closure.REFUTED, reports, talk.exchange.date))

    def _settle_requests(self, talk: Talk) -> list[Claim]:
        """Note what the reply says about each open request. Returns those that it is about."""
        answered = []
        for request in self._live(*OPEN):
            is_at_hand = request.thread == self.thread and request.speaker == USER and not request.is_deferred
            if not (outcome := talk.outcome(request.terms, is_at_hand)):
                continue
            request.length, request.context = talk.length, {*talk.signs, f"request: {outcome}"}
            request.outcome, request.touched = outcome, self.now
            if outcome is Outcome.FINISHED:
                request.closure = Closure.FINISHED
            answered.append(request)
        return answered

    def _note_evidence(self, talk: Talk) -> None:
        named = dict.fromkeys(turn.name for turn in talk.exchange.events(Event.EVIDENCE))
        new = [name for name in named if name not in self.cited]
        self.cited.update(new)
        first = self.now - 1 if talk.prompt.has("accepts") else self.now
        for report in self._live(Kind.DONE):
            if report.exchange >= first and not report.evidence:
                report.evidence = ", ".join(new[-3:])


def _worth_as_title(title: Claim) -> tuple[bool, float]:
    is_plain_order = title.speaker == USER and title.length is not Length.LONG
    return is_plain_order, score(TITLE_WEIGHTS, title.title_signs)


def _said_in(exchange: int, claims: list[Claim]) -> list[Claim]:
    return [claim for claim in claims if claim.exchange == exchange]


def named_by(terms: frozenset[str], claims: list[Claim], enough: float = 0.4) -> list[Claim]:
    """The claims that these words name best."""
    shares = {}
    for claim in claims:
        shares[claim] = share(claim.terms, terms)
        if weight(claim.terms & terms) >= 2:
            shares[claim] = max(shares[claim], share(terms, claim.terms))
    least = max(enough, 0.7 * max(shares.values(), default=0))
    return [claim for claim in claims if shares[claim] >= least]
