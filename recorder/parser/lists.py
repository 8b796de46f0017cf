"""What a list, or a run of paragraphs, is as a whole: a footer, definitions, a report, or rules for an occasion."""

from collections import Counter
from dataclasses import replace
from itertools import takewhile

from recorder.kinds import Kind
from recorder.language.lexicon import Lexicon
from recorder.model import ASSISTANT
from recorder.parser.clauses import read_sentences
from recorder.parser.judge import Place
from recorder.parser.labels import read_label
from recorder.parser.layout import Block, Shape
from recorder.parser.prose import read_prose
from recorder.parser.topics import (
    Heritage,
    is_name,
    topic_for,
)
from recorder.parser.wording import plain, tidy
from recorder.text.regex import regex

_LONGEST_FOOTER = 8
_TERM = regex(r"(?:`[^`]{1,60}`|[^:：,，。`]{1,24}?) ?(?:[(（][^()（）]*[)）])? ?(?:[:：]|\s[-–—]\s)\s*(?=\S)")


def footer_of(blocks: list[Block], place: Place, lexicon: Lexicon) -> list[Block]:
    """The last paragraphs after a list, if any of them tells the reader how to join or subscribe."""
    last = list(takewhile(lambda block: block.shape is Shape.PARAGRAPH, reversed(blocks)))
    if place.speaker or place.in_rule_file or len(last) == len(blocks) or len(last) > _LONGEST_FOOTER:
        return []
    clauses = (clause for block in last for said in read_sentences(block.text, lexicon) for clause in said)
    return last if any("boilerplate" in clause for clause in clauses) else []


def qualified(heritage: Heritage, title: str, lexicon: Lexicon) -> Heritage:
    """The rules below "When you edit a migration:" hold only then."""
    clauses = (clause for sentence in read_sentences(title, lexicon) for clause in sentence)
    if any(clause.has("condition", "qualifies") for clause in clauses):
        return replace(heritage, occasion=tidy(title))
    return heritage.warned_by(tidy(title), lexicon)


def defines_terms(items: list[Block], lexicon: Lexicon) -> bool:
    """Whether most items are like "email: must be unique". "Imports: always use aliases" gives an order instead."""
    texts = [plain(item.text) for item in items[:12] if item.shape is Shape.ITEM]
    terms = definitions = 0
    for text in texts:
        term = _TERM.match(text)
        sentences = read_sentences(text[term.end() :], lexicon) if term else []
        terms += bool(sentences)
        if sentences and not sentences[0][0].has("instructs", "has_subject"):
            definitions += 1
    return len(texts) > 1 and definitions * 2 >= len(texts) and terms * 2 > len(texts)


def place_by_majority(items: list[Block], heritage: Heritage, follows_a_report: bool, lexicon: Lexicon) -> Place:
    """Items agree with each other. Verbs may have no tense, so a list that is mostly finished work is a report."""
    listed = replace(heritage, place=replace(heritage.place, listed=True))
    kinds: Counter[Kind | None] = Counter()
    for item in items[:12]:
        found = read_prose(item, listed, lexicon)
        kinds[found[0].kind if found and not found[0].is_labelled else None] += 1
    if follows_a_report or kinds[Kind.DONE] * 3 >= kinds.total() > 1:
        return replace(heritage.place, topic="report", topic_cue="in a report")
    if kinds[Kind.PINNED] * 2 > kinds.total() > 3:
        return replace(heritage.place, topic="pinned", topic_cue="among rules")
    return heritage.place


def heritage_of_group(text: str, heritage: Heritage, lexicon: Lexicon) -> Heritage | None:
    """The heritage that an item gives its children, if it is only a title or a person's name."""
    if heritage.takes_labels and (label := read_label(text)):
        return None if label.text else replace(heritage, label=label.kind)
    title = tidy(text)
    if ":" in title or "：" in title:
        return None
    if topic := topic_for(text, heritage.place.speaker, lexicon, 4):
        return heritage.under(topic, title).warned_by(title, lexicon)
    if heritage.place.in_rule_file or heritage.place.topic in ("pinned", "forbidden"):
        clauses = [clause for sentence in read_sentences(title, lexicon) for clause in sentence]
        if not any(clause.has("instructs", "binds", "finite") for clause in clauses) or clauses[0].has("condition"):
            return qualified(heritage.beyond(title), title, lexicon) if len(clauses) < 2 else None
    if heritage.place.speaker != ASSISTANT and is_name(title, lexicon):
        return replace(heritage, owner=title)
    return None
