"""Following a chat among people. Nobody carries out an order there, so what counts is how the others answer."""

from typing import NamedTuple

from recorder.conversation.claims import LIKELY, Claim, Closure
from recorder.conversation.ledger import named_by
from recorder.conversation.messages import Message, Sentence, read_message
from recorder.kinds import OPEN, PROTECTED, Kind
from recorder.language.lexicon import Lexicon
from recorder.language.terms import share, weight
from recorder.model import USER, Turn
from recorder.parser.wording import without_hedge

# With more people than this it is a public channel, where strangers help each other and share no project.
_LARGEST_TEAM = 15
# How many messages later something may still be an answer.
_NEAR = 4
# A report counts if someone else has spoken of its subject within this many messages.
_RECENT = 20
_LONGEST_CLAIM = 400
_MOST_FOLLOWED = 60


class _Post(NamedTuple):
    turn: Turn
    message: Message


def claims_in_chat(turns: list[Turn], lexicon: Lexicon) -> list[Claim]:
    posts = [_Post(turn, read_message([turn], None, lexicon)) for turn in turns if turn.name]
    is_public = len({post.turn.name for post in posts}) > _LARGEST_TEAM
    claims: list[Claim] = []
    for number, post in enumerate(posts):
        answers = [other for other in posts[number + 1 : number + 1 + _NEAR] if other.turn.name != post.turn.name]
        for sentence in post.message.sentences:
            live = [claim for claim in claims[-_MOST_FOLLOWED:] if not claim.closure]
            _end_what_it_settles(sentence, live, number + 1)
            claim = _claim_of(sentence, post, answers, lexicon)
            if not claim or any(_repeats(claim, old) for old in live):
                continue
            is_report = claim.kind in (Kind.DONE, Kind.DOING)
            is_aside = is_report and not _is_anyone_elses_subject(sentence, posts, number)
            is_among_strangers = is_public and not (sentence.has("word we") and _first_answer(answers))
            if is_aside or is_among_strangers:
                claim.closure = Closure.UNANSWERED
            claim.exchange = number + 1
            claims.append(claim)
    return claims


def _claim_of(sentence: Sentence, post: _Post, answers: list[_Post], lexicon: Lexicon) -> Claim | None:
    is_proposal = bool(sentence.verdict.would_be) or sentence.has("moves")
    kind = sentence.verdict.would_be or sentence.kind
    if is_proposal and (not kind or (kind is Kind.TODO and sentence.has("choice", "negated"))):
        kind = Kind.DECISION
    if not kind or weight(sentence.terms) < 2 or (sentence.verdict.is_weak and not is_proposal):
        return None
    if sentence.has("vague", "personal", "leads_in", "refutes", "refuses") or len(sentence.text) > _LONGEST_CLAIM:
        return None
    odds = min(sentence.odds, 2 * LIKELY) if sentence.kind else 0.0
    claim = Claim(kind, USER, sentence.text, sentence.line, sentence.terms, odds, list(sentence.verdict.cues))
    claim.date, claim.task = post.turn.date, sentence.task
    answer = _first_answer(answers)
    if answer and _refuses(answer.message) and kind in (*PROTECTED, Kind.TODO):
        claim.closure = Closure.REFUSED
    elif answer and not _refuses(answer.message) and kind in (*PROTECTED, Kind.TODO):
        claim.odds = max(claim.odds, LIKELY)
        if is_proposal:
            claim.text = without_hedge(claim.text, lexicon, kind)
        if kind is Kind.TODO and sentence.has("request"):
            claim.owner = answer.turn.name
    elif is_proposal or not _stands_unanswered(sentence, kind):
        claim.closure = Closure.UNANSWERED
    if kind in OPEN and sentence.has("first_person"):
        claim.owner = post.turn.name
    return claim


def _is_anyone_elses_subject(sentence: Sentence, posts: list[_Post], number: int) -> bool:
    around = posts[max(0, number - _RECENT) : number + _NEAR]
    others = (post for post in around if post.turn.name != posts[number].turn.name)
    return any(weight(post.message.terms & sentence.terms) >= 1 for post in others)


def _first_answer(answers: list[_Post]) -> _Post | None:
    """The first yes or no, unless someone has raised a difficulty or another matter by then."""
    for answer in answers:
        if _refuses(answer.message) or _agrees(answer.message):
            return answer
        if any(
            said.has("moves", "asked", "negated", "complains") or said.kind in (*PROTECTED, Kind.TODO)
            for said in answer.message.sentences
        ):
            return None
    return None


def _agrees(message: Message) -> bool:
    return _opens_with(message, "agrees", "takes_on")


def _refuses(message: Message) -> bool:
    return message.has("refuses") or (_opens_with(message, "objects") and not _agrees(message))


def _opens_with(message: Message, *cues: str) -> bool:
    spans = (sentence.span for sentence in message.sentences[:1] if sentence.span)
    return any(span.clauses[0].has(*cues) for span in spans)


def _stands_unanswered(sentence: Sentence, kind: Kind) -> bool:
    """Whether it needs nobody's word: it announces, reports or promises, where the rest only wishes or guesses."""
    if kind is Kind.PINNED:
        return sentence.has("lasting", "standing", "recurring")
    if kind is Kind.TODO:
        return sentence.has("commitment") or (
            sentence.has("need") and sentence.has("we") and not sentence.has("first_person")
        )
    return True


def _end_what_it_settles(sentence: Sentence, live: list[Claim], now: int) -> None:
    if sentence.has("asked", "hedge", "condition"):
        return
    if sentence.has("refutes"):
        _end([claim for claim in live if claim.kind is Kind.DONE], sentence, now, Closure.REFUTED)
    elif sentence.has("cancels", "lifts", "takes_back", "changes_mind"):
        _end([claim for claim in live if claim.kind is not Kind.DONE], sentence, now, Closure.WITHDRAWN)
    elif sentence.kind is Kind.DONE or sentence.has("bare_done"):
        _end([claim for claim in live if claim.kind in OPEN], sentence, now, Closure.FINISHED)


def _end(claims: list[Claim], sentence: Sentence, now: int, closure: Closure) -> None:
    """The claims that the sentence names, or else the last one, if the sentence only points back."""
    points_back = sentence.has("vague", "changes_mind", "refutes", "bare_done")
    latest = [claim for claim in claims[-1:] if points_back and now - claim.exchange <= _NEAR]
    for claim in named_by(sentence.terms, claims) or latest:
        claim.closure = closure


def _repeats(claim: Claim, old: Claim) -> bool:
    return not old.closure and claim.kind is old.kind and share(claim.terms, old.terms) >= 0.7
