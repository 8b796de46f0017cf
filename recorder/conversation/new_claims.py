"""The claims that one exchange adds to the ledger."""

from collections.abc import Iterator
from dataclasses import replace

from recorder.conversation.choices import Offer, agrees, picked
from recorder.conversation.claims import LIKELY, Claim, claim_from
from recorder.conversation.messages import (
    Length,
    Message,
    Outcome,
    Sentence,
    Talk,
    names_something,
    separate_orders,
    terms_in,
)
from recorder.kinds import OPEN, Kind
from recorder.language.terms import share
from recorder.language.weights import band
from recorder.model import USER

_MOST_STEPS = 5
_A_SHORT_MESSAGE = 30


def claims_of_user(talk: Talk, offer: Offer) -> Iterator[Claim]:
    if offer.proposal and agrees(talk.prompt):
        yield _accepted(offer.kind, offer.proposal, offer, talk, "agreed to")
    if offer.subject and _puts_off_the_offer(talk.prompt):
        request = _accepted(Kind.TODO, offer.subject, offer, talk, "put off")
        request.is_deferred, request.signs = True, {"postpones"}
        yield request
        return
    for sentence in talk.prompt.sentences:
        kind = sentence.verdict.would_be or sentence.kind
        if option := picked(sentence, offer):
            yield _accepted(Kind.DECISION, option, offer, talk, "picked")
        elif sentence.has("remembers"):
            # These are exact, so no guess is needed.
            continue
        elif kind is not Kind.PINNED and _puts_work_off(sentence):
            request = given_claim(Kind.TODO, USER, sentence.text, sentence.line, talk, "put off")
            request.is_deferred, request.signs = True, {"postpones"}
            if talk.prompt.size > _A_SHORT_MESSAGE:
                request.length, request.context = Length.LONG, {*talk.signs, "put off"}
            yield request
        elif not kind or _only_steers(sentence, offer):
            continue
        elif kind in OPEN:
            # Where the reply owns up to a failure, each order may have ended differently.
            orders = separate_orders(sentence, talk.lexicon) if talk.failures else [sentence]
            for order in orders:
                request = claim_from(order, kind, talk)
                request.is_deferred = order.has("defers") or _all_is_put_off(talk)
                if request.is_deferred or not order.has("errand"):
                    yield request
        elif not sentence.has("refutes", "leads_in") and not (kind is Kind.DONE and sentence.has("tried")):
            claim = claim_from(sentence, kind, talk)
            claim.is_hedged |= kind is Kind.PINNED and _may_be_for_one_turn(sentence, talk)
            yield claim


def _accepted(kind: Kind, text: str, offer: Offer, talk: Talk, how: str) -> Claim:
    claim = given_claim(kind, USER, text, talk.prompt.sentences[0].line, talk, how)
    if not offer.is_plain:
        claim.length, claim.context = Length.LONG, {how, *talk.signs}
    return claim


def _only_steers(sentence: Sentence, offer: Offer) -> bool:
    """Whether it speaks only of earlier sentences, or of nothing by name."""
    if sentence.has("cancels") and not sentence.has("chooses"):
        return True
    return sentence.has("vague", "lifts", "takes_back", "goes_on") or bool(offer.options and sentence.has("picks"))


def _all_is_put_off(talk: Talk) -> bool:
    """As in "We need a dark theme. But that can wait." A sentence with an order of its own puts off only that."""
    remarks = (sentence for sentence in talk.prompt.sentences if sentence.kind is None or sentence.has("vague"))
    return talk.length is not Length.LONG and any(remark.has("defers") for remark in remarks)


def _may_be_for_one_turn(rule: Sentence, talk: Talk) -> bool:
    """ "Never mention the price" after an order, or a bare "must" that the reply carries out."""
    if rule.has("lasting") or (rule.has("recurring") and talk.length is not Length.LONG):
        return False
    if rule.verdict.rule in ("recurring", "after_recurring"):
        # "Each time I save, it should reload" may describe a feature that the reply builds.
        return True
    is_carried_out = talk.length is Length.LONG and not rule.has("standing", "negated", "stance")
    return is_carried_out or _follows_an_order(rule, talk.prompt)


def _follows_an_order(sentence: Sentence, prompt: Message) -> bool:
    before = prompt.sentences[: prompt.sentences.index(sentence)]
    return any((other.kind is Kind.TODO or other.has("asked")) and not other.is_labelled for other in before)


def _puts_off_the_offer(prompt: Message) -> bool:
    """As "Not today" and "That can wait" do, which name nothing themselves."""
    opening = prompt.sentences[:1]
    points_back = any(said.has("vague", "refers_back", "depends", "objects") for said in opening)
    return (
        points_back
        and prompt.has("postpones", "defers")
        and prompt.size <= _A_SHORT_MESSAGE
        and not prompt.has("cancels")
    )


def _puts_work_off(sentence: Sentence) -> bool:
    """As "Let's leave the export for later" does, though it orders nothing."""
    if not sentence.span or not sentence.has("postpones") or sentence.has("asked", "cancels"):
        return False
    return "condition" not in sentence.span.clauses[0] and names_something(sentence.span.tokens)


def fault_reported(prompt: Message, talk: Talk) -> Claim | None:
    """A prompt that only describes a fault asks for its fix."""
    for sentence in prompt.sentences:
        names_it = not sentence.verdict.is_noise and not sentence.has("vague", "leads_in", "size<3", "refutes")
        if names_it and prompt.size <= _A_SHORT_MESSAGE and talk.length is not Length.LONG:
            return given_claim(Kind.TODO, USER, sentence.text, sentence.line, talk, "still not fixed")
    return None


def warnings_of_assistant(talk: Talk) -> Iterator[Claim]:
    """An agent binds nobody, and its lists of next steps are mostly stale by the end. Its warnings count."""
    for sentence in talk.reply.sentences:
        is_warning = not sentence.has("vague", "leads_in", "title", "takes_back", "size<3")
        if sentence.kind in (Kind.RISK, Kind.ASSUMPTION) and is_warning:
            yield claim_from(sentence, sentence.kind, talk)


def given_claim(kind: Kind, speaker: str, text: str, line: int, talk: Talk, cue: str) -> Claim:
    """A claim whose kind comes from what was done with its words, rather than from the words."""
    return Claim(kind, speaker, text, line, terms_in(talk.lexicon.tokens(text, literal=True)), LIKELY, [cue])


def titles_of_work(talk: Talk, answered: list[Claim]) -> list[Claim]:
    """Each way to name the work that the reply reports: by a request that it answers, or by one of its sentences."""
    titles = []
    for request in answered:
        is_reported = request.outcome is Outcome.FINISHED or (
            request.outcome is Outcome.OTHER_REPORT and talk.length is Length.LONG
        )
        if is_reported and request.speaker == USER and not request.is_hedged:
            titles.append(_title_from_request(request, talk))
    # A step towards a request that failed is no finished work.
    has_failed = answered and all(request.outcome is Outcome.FAILED for request in answered)
    if talk.reports and not has_failed:
        titles += _titles_from_reply(talk, answered)
    steps = [said.text for said in talk.reports if not said.has("vague", "leads_in", "title") and len(said.text) < 200]
    for title in titles:
        title.told_in = talk.reports
        title.answers = [request.text for request in answered if request.outcome is Outcome.FINISHED][:3]
        title.details = [step for step in steps if step != title.text][:_MOST_STEPS]
    return titles


def _title_from_request(request: Claim, talk: Talk) -> Claim:
    title = replace(request, kind=Kind.DONE, odds=max(request.odds, LIKELY), closure=None, touched=0)
    echo = band("echoed", share(request.terms, talk.reply.terms), 0.2, 0.5, 0.8)
    title.length, title.context = talk.length, {*talk.signs, f"request: {request.outcome}", echo}
    return title


def _titles_from_reply(talk: Talk, answered: list[Claim]) -> Iterator[Claim]:
    asked = talk.prompt.terms.union(*(request.terms for request in answered))
    for sentence in talk.reply.sentences:
        may_head = talk.length is Length.LONG and sentence.has("place<1", "title")
        names_no_work = sentence.verdict.is_noise or sentence.has("vague", "fails", "asked", "under_set_aside")
        if names_no_work or not (sentence in talk.reports or may_head):
            continue
        rest = frozenset[str]().union(*(other.terms for other in talk.reply.sentences if other is not sentence))
        signs = [f"request: {request.outcome}" for request in answered]
        signs.append(band("answers", share(sentence.terms, asked), 0.1, 0.3, 0.6))
        signs.append(band("shared with its reply", share(sentence.terms, rest), 0.2, 0.5, 0.8))
        if sentence is talk.reports[0]:
            signs.append("first report")
        yield claim_from(sentence, Kind.DONE, talk, *signs)
