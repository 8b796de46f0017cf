"""The two messages of an exchange as the judge reads them, and what the reply makes of a request."""

import re
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from itertools import pairwise

from recorder.conversation.exchange import Exchange
from recorder.kinds import Kind
from recorder.language.lexicon import Lexicon, Token
from recorder.language.terms import listed, share, term_of
from recorder.language.weights import band
from recorder.model import ASSISTANT, USER, Turn
from recorder.parser.candidates import Candidate
from recorder.parser.judge import Place, signs_among
from recorder.parser.layout import Shape, read_blocks
from recorder.parser.sorter import Sorter
from recorder.parser.wording import capitalised, tidy

_NAMES_NO_WORK = ("@vague", "@adverb", "@filler", "@be", "@have", "@we", "@courtesy", "@not", "@determiner")
_VERBS = ("@verb", "@past", "@finished", "@plain_verb")
# What is worth reading of a long message: its start and its end.
_FIRST_BLOCKS, _LAST_BLOCKS = 40, 10
_LONGEST_MESSAGE = 30_000
# Between its tool calls an agent only narrates. Its last messages say how things stand.
_LAST_MESSAGES = 2


class Outcome(StrEnum):
    """What a reply makes of a request."""

    FINISHED = "reported done"
    FAILED = "reported as not done"
    OTHER_REPORT = "answered by a report"
    PENDING = "left pending"
    TALK = "only discussed"


class Length(StrEnum):
    """How much goes on in an exchange. The more, the less one sentence of it says alone."""

    # A few words, and a reply of one short line.
    PLAIN = "plain"
    BRIEF = "brief"
    LONG = "long"


@dataclass(eq=False)
class Sentence(Candidate):
    # The reduced words that say what it is about.
    terms: frozenset[str] = frozenset()


@dataclass
class Message:
    sentences: list[Sentence] = field(default_factory=list)
    # Whether it holds a log, a trace or code.
    has_output: bool = False

    def has(self, *signs: str) -> bool:
        return any(sentence.has(*signs) for sentence in self.sentences)

    @cached_property
    def size(self) -> float:
        return sum(sentence.span.size for sentence in self.sentences if sentence.span)

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset[str]().union(*(sentence.terms for sentence in self.sentences))


class Talk:
    """What was said in one exchange."""

    def __init__(self, exchange: Exchange, lexicon: Lexicon) -> None:
        self.exchange = exchange
        self.lexicon = lexicon
        self.prompt = read_message(exchange.spoken(USER), USER, lexicon)
        self.reply = read_message(exchange.spoken(ASSISTANT)[-_LAST_MESSAGES:], ASSISTANT, lexicon)
        self.failures = [
            said for said in self.reply.sentences if said.has("fails") and not said.has("condition", "asked")
        ]
        self.reports = list(filter(_is_report, self.reply.sentences))

    @cached_property
    def length(self) -> Length:
        if self.prompt.size > 45 or self.reply.size > 50 or self.reply.has_output:
            return Length.LONG
        is_plain = (
            self.reply.size <= 12 and not self.reply.has("leads_in", "asked", "fails") and not self.prompt.has("errand")
        )
        return Length.PLAIN if is_plain else Length.BRIEF

    @cached_property
    def ending(self) -> Outcome:
        """How the reply leaves things, whatever was asked."""
        last = self.reply.sentences[-1] if self.reply.sentences else None
        if not last or (last.has("narration", "agent_narration", "leads_in") and not last.has("offer")):
            return Outcome.PENDING
        return Outcome.OTHER_REPORT if self.reports else Outcome.TALK

    def outcome(self, request: frozenset[str], is_at_hand: bool) -> Outcome | None:
        """None if the reply is not about it. The request at hand need not be named as fully as an older one."""
        reported = max((share(request, report.terms) for report in self.reports), default=0)
        failed = max((share(request, failure.terms) for failure in self.failures), default=0)
        if failed >= (0.3 if is_at_hand else 0.5) and failed >= reported * 0.7:
            return Outcome.FAILED
        # Putting work on a list does not finish it.
        is_only_noted = self.reply.has("plans") and all(said.has("plans", "defers", "vague") for said in self.reports)
        if reported >= (0.3 if is_at_hand else 0.6) and not is_only_noted:
            return Outcome.FINISHED
        if not is_at_hand:
            return None
        if any(failure.has("rest", "vague") or not self.reports for failure in self.failures):
            return Outcome.FAILED
        if self.ending is Outcome.OTHER_REPORT and self.reports[0].has("vague", "refers_back") and not is_only_noted:
            return Outcome.FINISHED
        return self.ending

    @cached_property
    def signs(self) -> set[str]:
        """What is worth weighing about the exchange as a whole."""
        prompt_cues = ("refutes", "complains", "goes_on", "asked", "errand", "defers", "one_off", "rebuke")
        reply_cues = ("fails", "verified", "reports", "advises", "plans", "under_done", "under_todo", "prediction")
        return {
            "always",
            *(f"prompt: {cue}" for cue in prompt_cues if self.prompt.has(cue)),
            *(f"reply: {cue}" for cue in reply_cues if self.reply.has(cue)),
            *signs_among({"prompt: output": self.prompt.has_output, "reply: output": self.reply.has_output}),
            band("prompt: sentences", len(self.prompt.sentences), 2, 4, 8, 16),
            band("reply: sentences", len(self.reply.sentences), 5, 15),
            band("reply: reports", len(self.reports), 1, 2, 4),
            band("exchange", self.exchange.number, 2, 4, 10),
            f"reply: {self.ending}",
        }


def _is_report(sentence: Sentence) -> bool:
    if sentence.has("fails", "asked", "condition", "narration", "agent_narration", "prediction", "under_todo"):
        return False
    return sentence.kind is Kind.DONE or sentence.has("bare_done", "reports")


def read_message(turns: list[Turn], speaker: str | None, lexicon: Lexicon) -> Message:
    message = Message()
    for turn in turns:
        blocks = read_blocks(turn.text[:_LONGEST_MESSAGE], turn.line)
        message.has_output |= any(block.shape is Shape.MACHINE for block in blocks)
        sorter = Sorter(Place(speaker, in_conversation=True), lexicon)
        sorter.read(blocks[:_FIRST_BLOCKS] + blocks[_FIRST_BLOCKS:][-_LAST_BLOCKS:])
        for candidate in sorter.sentences:
            if candidate.span:
                sentence = _about(Sentence(**vars(candidate)), candidate.span.tokens)
                sentence.line = turn.line if turn.on_one_line else sentence.line
                sentence.signs |= {"a few lines", band("place", len(message.sentences), 1, 2, 4, 8)}
                message.sentences.append(sentence)
    return message


def terms_in(tokens: list[Token]) -> frozenset[str]:
    terms: set[str] = set()
    for token in tokens:
        if (term := term_of(token)) and token.tags.isdisjoint(_NAMES_NO_WORK):
            terms.update(re.findall(r"[^\W_]+", term))
    return frozenset(terms) - listed("generic") - listed("particles")


def names_something(tokens: list[Token]) -> bool:
    """Whether a thing is named, besides words of time and of putting off."""
    return bool(terms_in([token for token in tokens if token.tags.isdisjoint(("@day", "@moment", "@putting_off"))]))


def _about(sentence: Sentence, tokens: list[Token]) -> Sentence:
    """The sentence with its terms, and with signs for what its words name."""
    words = [token for token in tokens if term_of(token) and token.tags.isdisjoint((*_NAMES_NO_WORK, "@number"))]
    things = [word for word in words if word.tags.isdisjoint(_VERBS) or "@nounlike" in word.tags]
    # In 补上重试, the second verb is the thing.
    things += [second for first, second in pairwise(tokens) if first in words and "@verb" in first.tags & second.tags]
    verb = next((token for token in tokens if not token.tags.isdisjoint(("@verb", "@errand"))), None)
    facts = {
        # "Fixed and pushed" names nothing, and neither does "Test it".
        "vague": sentence.task is None and (not things or words == [verb] == tokens[:1]),
        "errand": verb and "@errand" in verb.tags,
        "refers_back": any("@refers" in token.tags for token in tokens[:5]),
    }
    signs = sentence.signs - facts.keys() | signs_among(facts)
    signs.update(f"word {token.text}" for token in tokens if token.text.isalpha())
    return replace(sentence, terms=terms_in(tokens), signs=signs)


def separate_orders(request: Sentence, lexicon: Lexicon) -> list[Sentence]:
    """ "Fix the typo, add an export and update the README" is three orders."""
    orders: list[list[Token]] = [[]]
    tokens = lexicon.tokens(request.text)
    for token, following in zip(tokens, [*tokens[1:], None], strict=True):
        is_joint = token.text in ",;" or not token.tags.isdisjoint(("@and", "@aside"))
        if is_joint and following and not following.tags.isdisjoint(("@verb", "@and", "@aside")):
            orders.append([])
        else:
            orders[-1].append(token)
    orders = list(filter(None, orders))
    if any(len(order) < 2 or any("@pronoun" in token.tags for token in order) for order in orders):
        return [request]
    return [
        _about(replace(request, text=capitalised(tidy(request.text[order[0].start : order[-1].end]))), order)
        for order in orders
    ]
