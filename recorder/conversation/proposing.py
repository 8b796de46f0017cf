"""The claims that one exchange adds to the ledger."""

import re
from collections.abc import Iterator
from dataclasses import replace

from recorder.conversation.choices import Offer, agrees, picked
from recorder.conversation.claims import LIKELY, Claim, claim_from
from recorder.conversation.messages import Length, Outcome, Sentence, Talk, separate_orders, terms_in
from recorder.language import fold
from recorder.language.terms import share
from recorder.language.weights import band
from recorder.model import ASSISTANT, OPEN, USER, Kind, Turn
from recorder.parser.wording import capitalised, tidy

_MOST_STEPS = 5
_STEP = r"(?m)^( *)([-*+]|\d+[.)]) +(?:\[([ xX])\] )?(.+)"


def claims_of_user(talk: Talk, offer: Offer) -> Iterator[Claim]:
    if offer.proposal and agrees(talk.prompt):
        yield _accepted(offer.kind, offer.proposal, offer, talk, "agreed to")
    for sentence in talk.prompt.sentences:
        kind = sentence.verdict.would_be or sentence.kind
        if option := picked(sentence, offer):
            yield _accepted(Kind.DECISION, option, offer, talk, "picked")
        elif sentence.has("remembers") and kind is not Kind.PINNED:
            yield given_claim(Kind.NOTE, USER, _thing_to_remember(sentence), sentence.line, talk, "remember")
        elif not kind or _only_steers(sentence, offer):
            continue
        elif kind in OPEN:
            # Where the reply owns up to a failure, each order may have ended differently.
            for order in separate_orders(sentence, talk.lexicon) if talk.failures else [sentence]:
                request = claim_from(order, kind, talk)
                request.is_deferred = order.has("defers") or (
                    talk.length is not Length.LONG and talk.prompt.has("defers")
                )
                if request.is_deferred or not order.has("errand"):
                    yield request
        elif not sentence.has("refutes", "leads_in"):
            yield claim_from(sentence, kind, talk)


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


def _thing_to_remember(sentence: Sentence) -> str:
    assert sentence.span
    clause = next(clause for clause in sentence.span.clauses if "remembers" in clause)
    following = clause.tokens[clause.hits["remembers"].end]
    return capitalised(sentence.text[max(0, fold(sentence.text).find(following.text)) :])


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
    asked = talk.prompt.terms.union(*(request.terms for request in answered))
    # A step towards a request that failed is no finished work.
    has_failed = answered and all(request.outcome is Outcome.FAILED for request in answered)
    for sentence in talk.reply.sentences if talk.reports and not has_failed else ():
        may_head = talk.length is Length.LONG and sentence.has("place<1", "title")
        if (sentence in talk.reports or may_head) and not sentence.has("vague", "fails", "asked", "under_set_aside"):
            signs = [band("answers", share(sentence.terms, asked), 0.1, 0.3, 0.6)]
            signs += [f"request: {request.outcome}" for request in answered]
            rest = frozenset[str]().union(*(other.terms for other in talk.reply.sentences if other is not sentence))
            signs.append(band("shared with its reply", share(sentence.terms, rest), 0.2, 0.5, 0.8))
            if sentence is talk.reports[0]:
                signs.append("first report")
            if not sentence.verdict.is_noise:
                titles.append(claim_from(sentence, Kind.DONE, talk, *signs))
    steps = [said.text for said in talk.reports if not said.has("vague", "leads_in", "title") and len(said.text) < 200]
    for title in titles:
        title.answers = [request.text for request in answered if request.outcome is Outcome.FINISHED][:3]
        title.details = [step for step in steps if step != title.text][:_MOST_STEPS]
    return titles


def _title_from_request(request: Claim, talk: Talk) -> Claim:
    title = replace(request, kind=Kind.DONE, odds=max(request.odds, LIKELY), ending=None, ended_in=0, touched=0)
    echo = band("echoed", share(request.terms, talk.reply.terms), 0.2, 0.5, 0.8)
    title.length, title.context = talk.length, {*talk.signs, f"request: {request.outcome}", echo}
    return title


def unfinished_steps(plan: Turn, talk: Talk) -> Iterator[Claim]:
    """Of a plan, the outermost list counts."""
    items = re.findall(_STEP, plan.text)
    steps = [item for item in items if item[1][0].isdigit() or item[2]] or items
    outermost = min((len(indent) for indent, *_ in steps), default=0)
    for indent, _, box, text in steps:
        if len(indent) == outermost and box not in ("x", "X"):
            step = given_claim(Kind.TODO, ASSISTANT, tidy(text.replace("**", "")), plan.line, talk, "unticked")
            step.listed = plan.name or str(plan.event)
            yield step
