"""Following claims from one exchange to the next.

Four things change a claim outright: a report finishes a request, a refutation reopens it, a cancellation or a change
of mind ends it, and a rewind takes it back. Whatever else happens is a sign for the weights.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field

from recorder.conversation.choices import Offer, agrees, offer_in
from recorder.conversation.claims import TITLE_WEIGHTS, Claim
from recorder.conversation.messages import Length, Outcome, Sentence, Talk
from recorder.conversation.proposing import claims_of_user, titles_of_work, unfinished_steps, warnings_of_assistant
from recorder.conversation.standing import Ending
from recorder.language.terms import share, weight
from recorder.language.weights import band, score
from recorder.model import OPEN, PROTECTED, USER, Event, Kind, Turn

_LONGEST_CLAIM = 400
# For how many exchanges later words still bear on a claim without naming it.
NEAR = 4


@dataclass
class Ledger:
    # The agent and the session.
    origin: str = ""
    claims: list[Claim] = field(default_factory=list)
    now: int = 0
    thread: int = 0
    offer: Offer = field(default_factory=Offer)
    # The latest commits and pull requests, which a transcript may name again.
    cited: list[str] = field(default_factory=list)

    def follow(self, talk: Talk) -> list[tuple[Sentence, Ending]]:
        """Returns the sentences that may speak against an entry from before."""
        self.now = talk.exchange.number
        self._note_reactions(talk)
        self._choose_thread(talk)
        objections = self._hear_objections(talk)
        spoken_against = {sentence.text for sentence, _ in objections}
        self._add(talk, (claim for claim in claims_of_user(talk, self.offer) if claim.text not in spoken_against))
        answered = self._settle_requests(talk)
        self._add(talk, self.choose_titles(titles_of_work(talk, answered)))
        self._add(talk, warnings_of_assistant(talk))
        self._follow_lists(talk)
        self._note_evidence(talk)
        self.offer = offer_in(talk, self.offer)
        return objections

    def rewind(self, taken_back: range) -> None:
        self.offer = Offer()
        for claim in self.claims:
            if claim.exchange in taken_back:
                claim.ending = Ending.REWOUND
            elif claim.ended_in in taken_back:
                claim.ending, claim.ended_in, claim.touched = None, 0, taken_back.stop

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
        return [claim for claim in self.claims if claim.kind in kinds and not claim.ending]

    def _add(self, talk: Talk, claims: Iterable[Claim]) -> None:
        for claim in claims:
            claim.exchange, claim.thread, claim.date = self.now, self.thread, str(talk.exchange.date or "")
            if len(claim.text) <= _LONGEST_CLAIM and not self._repeats_a_request(claim):
                self.claims.append(claim)

    def _repeats_a_request(self, claim: Claim) -> bool:
        if claim.kind is not Kind.TODO or claim.listed:
            return False
        earlier = (request for request in self._live(Kind.TODO) if request.confidence >= claim.confidence)
        return any(min(share(old.terms, claim.terms), share(claim.terms, old.terms)) >= 0.8 for old in earlier)

    def _end(self, claim: Claim, ending: Ending, words: str = "") -> None:
        claim.ending, claim.ended_by, claim.ended_in = ending, words, self.now

    def _note_reactions(self, talk: Talk) -> None:
        """Of several fixes for one fault only the last counts, so each return to a subject casts doubt on a report."""
        prompt = talk.prompt
        finds_fault = prompt.has("complains", "refutes") or prompt.has_output
        for claim in self._live(Kind.DONE, *OPEN):
            age = self.now - max(claim.exchange, claim.touched)
            if age > NEAR:
                continue
            claim.context.add(band("later: age", age, 2, 3))
            if age == 1:
                cues = ("complains", "accepts", "goes_on", "asked")
                claim.context.update(f"next: {cue}" for cue in cues if prompt.has(cue))
                claim.context.add(band("next: repeats", share(claim.terms, prompt.terms), 0.15, 0.4, 0.7))
                claim.context.add(f"next: reply {talk.ending}")
            if weight(prompt.terms & claim.terms) >= 2 and share(prompt.terms, claim.terms) >= 0.2:
                claim.context.add("later: complaint" if finds_fault else "later: mention")
            if any(share(claim.terms, report.terms) >= 0.5 for report in talk.reports):
                claim.context.add("later: report")

    def _choose_thread(self, talk: Talk) -> None:
        """A prompt that names nothing new goes on with the work at hand."""
        said = talk.prompt.sentences
        goes_on = all(sentence.has("goes_on", "agrees", "vague") and not sentence.has("accepts") for sentence in said)
        if not goes_on or not self.thread:
            self.thread = self.now

    def _hear_objections(self, talk: Talk) -> list[tuple[Sentence, Ending]]:
        objections = []
        for sentence in talk.prompt.sentences:
            if sentence.has("condition"):
                continue
            is_firm = not sentence.has("asked", "hedge")
            if is_firm and sentence.has("lifts"):
                self._call_off(sentence, talk, self._live(*PROTECTED), Ending.WITHDRAWN)
                objections.append((sentence, Ending.WITHDRAWN))
            elif is_firm and (sentence.has("cancels") or self._drops_a_request(sentence)):
                self._call_off(sentence, talk, self._live(*OPEN), Ending.CANCELLED)
                objections.append((sentence, Ending.CANCELLED))
            elif is_firm and sentence.has("drops") and not talk.reports:
                # The task may be one from before this conversation.
                objections.append((sentence, Ending.CANCELLED))
            elif sentence.has("refutes") and not self._refute(sentence):
                objections.append((sentence, Ending.REFUTED))
        for message in (talk.prompt, talk.reply):
            for sentence in message.sentences:
                if sentence.has("takes_back"):
                    risks = self._live(Kind.RISK, Kind.ASSUMPTION)
                    for risk in _named_by(message.terms, risks, 0.25) or _said_in(self.now - 1, risks):
                        self._end(risk, Ending.WITHDRAWN, sentence.text)
        return objections

    def _drops_a_request(self, sentence: Sentence) -> bool:
        """ "Drop the RSS feed" cancels a request for one. Without such a request, it is an order."""
        return sentence.has("drops") and bool(_named_by(sentence.terms, self._live(*OPEN)))

    def _call_off(self, sentence: Sentence, talk: Talk, claims: list[Claim], ending: Ending) -> None:
        meant = _named_by(sentence.terms, claims) or _named_by(talk.prompt.terms, claims)
        if not meant and weight(sentence.terms) <= 2 and sentence.task is None:
            meant = _said_in(self.now - 1, claims)
        for claim in meant:
            self._end(claim, ending, sentence.text)

    def _refute(self, sentence: Sentence) -> bool:
        """End the last report on the work that the sentence means, and reopen its requests. False if there is none."""
        work = [claim for claim in self.claims if claim.kind in (Kind.DONE, Kind.TODO)]
        work = [claim for claim in work if claim.ending in (None, Ending.FINISHED) and not claim.is_deferred]
        if not work:
            return False
        named = [claim for claim in _named_by(sentence.terms, work) if weight(claim.terms & sentence.terms) >= 2]
        self.thread = (named or work)[-1].thread
        thread = [claim for claim in work if claim.thread == self.thread]
        latest = max(max(claim.exchange, claim.touched) for claim in thread)
        for claim in thread:
            if claim.kind is Kind.DONE and claim.exchange == latest:
                self._end(claim, Ending.REFUTED, sentence.text)
            elif claim.kind is Kind.TODO and claim.touched == latest:
                claim.ending, claim.touched = None, self.now
        return True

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
                self._end(request, Ending.FINISHED)
            answered.append(request)
        return answered

    def _follow_lists(self, talk: Talk) -> None:
        """Of approved plans and the agent's own task lists, only what is unfinished at the end is a task."""
        lists = talk.exchange.events(Event.PLAN, Event.TASKS, Event.TASK)
        if self.offer.plan and agrees(talk.prompt):
            lists.insert(0, Turn(self.offer.plan, line=talk.exchange.turns[0].line, event=Event.PLAN))
        for update in lists:
            # An update may give only the state of a task.
            if update.text != "[ ]":
                for step in self._live(Kind.TODO):
                    if step.listed in (update.name or update.event, Event.PLAN):
                        self._end(step, Ending.FINISHED)
                self._add(talk, unfinished_steps(update, talk))
        for step in _said_in(self.now, self._live(Kind.TODO)):
            is_carried_out = step.listed == Event.PLAN and talk.reports and not talk.failures
            if is_carried_out or (step.listed and talk.outcome(step.terms, False) is Outcome.FINISHED):
                self._end(step, Ending.FINISHED)

    def _note_evidence(self, talk: Talk) -> None:
        named = dict.fromkeys(turn.name for turn in talk.exchange.events(Event.EVIDENCE))
        new = [name for name in named if name not in self.cited]
        self.cited = (self.cited + new)[-50:]
        first = self.now - 1 if talk.prompt.has("accepts") else self.now
        for report in self._live(Kind.DONE):
            if report.exchange >= first and not report.evidence:
                report.evidence = ", ".join(new[-3:])


def _worth_as_title(title: Claim) -> tuple[bool, float]:
    is_plain_order = title.speaker == USER and title.length is not Length.LONG
    return is_plain_order, score(TITLE_WEIGHTS, title.title_signs)


def _said_in(exchange: int, claims: list[Claim]) -> list[Claim]:
    return [claim for claim in claims if claim.exchange == exchange]


def _named_by(terms: frozenset[str], claims: list[Claim], enough: float = 0.4) -> list[Claim]:
    """The claims that these words name best."""
    shares = {}
    for claim in claims:
        shares[claim] = share(claim.terms, terms)
        if weight(claim.terms & terms) >= 2:
            shares[claim] = max(shares[claim], share(terms, claim.terms))
    least = max(enough, 0.7 * max(shares.values(), default=0))
    return [claim for claim in claims if shares[claim] >= least]
