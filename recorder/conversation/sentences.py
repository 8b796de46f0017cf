"""A message as sentences, each with all that can be seen in it. Nothing is decided here."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from recorder.language.lexicon import Lexicon, Token
from recorder.language.talk import talk
from recorder.language.terms import listed, term_of, weight
from recorder.language.weights import band
from recorder.model import ASSISTANT, USER, Kind, Turn
from recorder.parser.clauses import read_sentences
from recorder.parser.labels import is_labelled, read_mark
from recorder.parser.layout import Block, Shape, read_blocks
from recorder.parser.prose import wording_of
from recorder.parser.spans import Span, read_spans
from recorder.parser.topics import Scope, split_lead, topic_for
from recorder.parser.verdict import NOTHING, Place, Verdict
from recorder.parser.wording import capitalised, plain, tidy

_TALK = {
    USER: (
        *("refutes", "complains", "accepts", "goes_on", "defers", "cancels", "lifts", "takes_back"),
        *("limiter", "stance", "recurring", "rebuke", "remembers", "chooses", "warns", "approves"),
    ),
    ASSISTANT: (
        *("fails", "rest", "pending", "advises", "hands_over", "verified", "announces", "plans", "offers"),
        *("defers", "takes_back", "warns"),
    ),
}
_NAMES_NO_WORK = ("@vague", "@adverb", "@filler", "@be", "@have", "@we", "@courtesy", "@not", "@determiner")
_REPORTS = ("@verb", "@past", "@finished", "@plain_verb")
# What is worth reading of a long message: its start and its end.
_MOST_BLOCKS = 40
_LONGEST_BLOCK = 2000
_LONGEST_MESSAGE = 100_000


@dataclass(eq=False)
class Sentence:
    text: str
    line: int
    speaker: str
    verdict: Verdict = NOTHING
    # The reduced words that say what it is about.
    terms: frozenset[str] = frozenset()
    features: set[str] = field(default_factory=set)
    # The orders that it joins, if it holds several.
    parts: list["Sentence"] = field(default_factory=list)

    def __contains__(self, feature: str) -> bool:
        return feature in self.features

    def has(self, *features: str) -> bool:
        return not self.features.isdisjoint(features)


@dataclass
class Message:
    sentences: list[Sentence] = field(default_factory=list)
    # Whether it holds a log, a trace or code.
    pasted: bool = False

    def has(self, *features: str) -> bool:
        return any(sentence.has(*features) for sentence in self.sentences)

    @property
    def terms(self) -> frozenset[str]:
        return frozenset[str]().union(*(sentence.terms for sentence in self.sentences))


def share(part: frozenset[str], whole: frozenset[str]) -> float:
    """How much of the first the second repeats."""
    return weight(part & whole) / weight(part) if part else 0.0


def read_message(turns: list[Turn], speaker: str, lexicon: Lexicon) -> Message:
    message = Message()
    for turn in turns:
        blocks = list(_flat(read_blocks(turn.text[:_LONGEST_MESSAGE], turn.line)))
        message.pasted = message.pasted or any(block.shape is Shape.MACHINE for block in blocks)
        spoken = [block for block in blocks if block.shape not in (Shape.MACHINE, Shape.ROW)]
        found = _sentences(spoken[:_MOST_BLOCKS] + spoken[_MOST_BLOCKS:][-10:], speaker, lexicon)
        message.sentences += [replace(one, line=turn.line) if turn.on_one_line else one for one in found]
    count = len(message.sentences)
    for index, sentence in enumerate(message.sentences):
        for one in (sentence, *sentence.parts):
            one.features |= {band("place", index, 1, 2, 4, 8), band("length", count, 2, 4, 8, 16)}
            one.features |= {"last"} if index == count - 1 else set()
    return message


def _flat(blocks: list[Block]) -> Iterator[Block]:
    for block in blocks:
        yield block
        yield from _flat(block.children)


def _sentences(blocks: list[Block], speaker: str, lexicon: Lexicon) -> Iterator[Sentence]:
    section = scope = top = Scope(Place(speaker))
    for block in blocks:
        mark, is_box, text = read_mark(plain(block.text[:_LONGEST_BLOCK]))
        is_title = block.shape is Shape.HEADING or (block.text.endswith("**") and block.text.startswith("**"))
        scope = top if is_title else scope if block.shape is Shape.ITEM else section
        inner = scope
        lead, rest = split_lead(text)
        if lead and (topic := topic_for(lead, speaker, lexicon, 4)) and not is_title:
            inner, text = (
                replace(scope.under(topic, lead), prefix=""),
                text if topic in ("forbidden", "set_aside") else rest,
            )
        place = replace(inner.place, listed=block.shape is Shape.ITEM)
        seen = {block.shape.value, f"under {place.topic or 'nothing'}"}
        seen |= {name for name, is_so in (("title", is_title), ("nested", block.depth > 1 and not is_title)) if is_so}
        seen |= {f"{'box' if is_box else 'mark'} {mark}"} if mark else set()
        if not is_labelled(plain(block.text[:60])) or (
            speaker == ASSISTANT and inner is not scope and not talk("rating", text)
        ):
            for clauses in read_sentences(text, lexicon):
                spans = read_spans([clauses], place)
                for span in spans or [Span(NOTHING, clauses, clauses[0])]:
                    one = _sentence(span, text, inner.prefix, block.line_at(span.core.start), speaker)
                    for each in (one, *one.parts):
                        each.features |= seen if spans else {*seen, "noise"}
                    yield one
        if is_title or text.endswith((":", "：")):
            words = re.split(r"[.!?] |[。！？]", text)[-1]
            topic = topic_for(words, speaker, lexicon, 9)
            scope = top.under(topic, tidy(words)) if topic else scope if block.shape is Shape.ITEM else top
            section = scope if is_title else section


def _sentence(span: Span, text: str, prefix: str, line: int, speaker: str) -> Sentence:
    last = span.clauses[-1]
    whole = text[span.clauses[0].start : last.end]
    tokens = [token for clause in span.clauses for token in clause.tokens]
    verdict = span.verdict
    features = {f"cue {name}" for clause in span.clauses for name in clause.hits}
    features |= {f"reads as {verdict.kind or 'nothing'}", band("size", span.size, 3, 6, 12, 20, 35)}
    features |= {f"{verdict.kind} by {verdict.rule}"} if verdict.kind else set()
    features |= {name for name in _TALK[speaker] if talk(name, whole)}
    features |= {f"word {token.text}" for token in tokens if token.text.isalpha()}
    features |= {f"opens with word {tokens[0].text}"}
    marks = {
        "question": last.mark == "?" or "question" in last,
        "leads in": last.mark == ":",
        "dangles": last.mark == ":" and "@preposition" in tokens[-1].tags,
        "verbless": all(token.tags.isdisjoint(("@verb", "@plain_verb", "@maybe_verb")) for token in tokens),
        "code": any("@code" in token.tags or "/" in token.text[1:] for token in tokens),
        "refers back": any("@refers" in token.tags for token in tokens[:5]),
        "shouts": whole.isupper(),
        "chinese": any("@char" in token.tags for token in tokens) or tokens[0].text >= "\u3400",
        "negated": any("@not" in token.tags for token in tokens),
    }
    sentence = _of_tokens(wording_of(span, text, prefix), tokens, line, speaker, verdict, features)
    sentence.features |= {name for name, is_so in marks.items() if is_so}
    if speaker == USER and verdict.kind is Kind.TODO:
        for part in _orders(span):
            words = capitalised(tidy(text[part[0].start : part[-1].end]))
            sentence.parts.append(_of_tokens(words, part, line, speaker, verdict, sentence.features - _OF_TOKENS))
    return sentence


_OF_TOKENS = {"vague", "errand"}


def _of_tokens(text: str, tokens: list[Token], line: int, speaker: str, verdict: Verdict, seen: set[str]) -> Sentence:
    named = [token for token in tokens if term_of(token) and token.tags.isdisjoint(_NAMES_NO_WORK)]
    things = [token for token in named if "@number" not in token.tags]
    things = [token for token in things if token.tags.isdisjoint(_REPORTS) or "@nounlike" in token.tags]
    verb = next((token for token in tokens if not token.tags.isdisjoint(("@verb", "@errand"))), None)
    inner = (word for token in named for word in re.findall(r"[^\W_]+", term_of(token)) or [term_of(token)])
    terms = frozenset(inner) - listed("generic") - listed("particles")
    # "Fixed and pushed" names nothing. In "fixed the export", the second verb is the work.
    features = seen | (
        {"vague"}
        if not things or (len(named) == 1 and things[0].tags & {"@past", "@verb"} and verb is tokens[0])
        else set()
    )
    return Sentence(
        text, line, speaker, verdict, terms, features | ({"errand"} if verb and "@errand" in verb.tags else set())
    )


def _orders(span: Span) -> list[list[Token]]:
    """ "Fix the typo, add an export and update the README" is three orders."""
    parts: list[list[Token]] = []
    for clause in span.clauses:
        may_start = True
        for token in clause.tokens:
            is_joint = not token.tags.isdisjoint(("@and", "@filler", "@courtesy"))
            if may_start and not is_joint and ("@verb" in token.tags or not parts):
                while parts and parts[-1] and not parts[-1][-1].tags.isdisjoint(("@and", "@filler")):
                    parts[-1].pop()
                parts.append([])
            if parts:
                parts[-1].append(token)
            may_start = is_joint and (may_start or "@and" in token.tags or "@aside" in token.tags)
    whole = [part for part in parts if len(part) > 1 and not any("@pronoun" in token.tags for token in part)]
    return parts if len(whole) == len(parts) > 1 else []
