"""What a heading, a lead-in or the words before a colon say about the text that follows."""

import re
from dataclasses import dataclass, replace

from recorder.kinds import Kind
from recorder.language import lists, worded
from recorder.language.lexicon import Lexicon, Token
from recorder.language.patterns import patterns
from recorder.model import ASSISTANT
from recorder.parser.clauses import read_sentences, size_of
from recorder.parser.judge import Place
from recorder.parser.labels import is_crossed, read_mark
from recorder.text.cleaning import CHINESE, shorten
from recorder.text.regex import regex

# Topics that turn the meaning of their items around.
INVERTING = ("forbidden", "set_aside")
_LONGEST_PREFIX = 160
_NUMBERING = worded(r"^(?:[\d.]+|«numeral»+、)\s*")
_NICKNAME = worded("«name_prefix»")
_LAST_ASIDE = regex(r"[(（\[【]([^()（）]+)[)）\]】]$")
_LEAD = regex(r"([^:：,，。`\"]{1,48}?)\s?(?:：|:(?!//|\d)|\s[-–—]\s)\s*(?=\S)")


@dataclass(frozen=True)
class Heritage:
    """What the lines under a heading, a lead-in or a parent item inherit."""

    place: Place
    # A bare label, as in "TODO:" above a list, is final for each item.
    label: Kind | None = None
    # Words that each item needs in order to read right: "Never do this".
    prefix: str = ""
    # Words that an item needs only if it would otherwise read as an order: "Common mistakes".
    warning: str = ""
    # When the rules below hold: "Before each release".
    occasion: str = ""
    owner: str = ""

    @property
    def takes_labels(self) -> bool:
        """A label in an agent's reply may be quoted from anywhere."""
        return not (self.place.in_conversation and self.place.speaker == ASSISTANT)

    def under(self, topic: str, words: str) -> "Heritage":
        if topic == "allowed":
            topic = "pinned" if self.place.topic in ("pinned", "forbidden") else ""
        place = replace(self.place, topic=topic, topic_cue=words.lower(), remote=False)
        prefix = shorten(without_numbering(words), _LONGEST_PREFIX) if topic in INVERTING else ""
        return Heritage(place, prefix=prefix, owner=self.owner)

    def beyond(self, words: str) -> "Heritage":
        """The heritage past a title that gives no topic. Those words may qualify a ban, so they join it."""
        prefix = self.prefix and shorten(f"{self.prefix} › {words}", _LONGEST_PREFIX)
        return replace(self, place=replace(self.place, remote=True), prefix=prefix)

    def warned_by(self, title: str, lexicon: Lexicon) -> "Heritage":
        """A title that no list knows may still forbid its items. If it has a word against them, an order keeps it."""
        if self.prefix or not speaks_against(title, lexicon):
            return self
        return replace(self, warning=shorten(without_numbering(title), _LONGEST_PREFIX))


def speaks_against(title: str, lexicon: Lexicon) -> bool:
    # A listed phrase may hold a denial: "under no circumstances".
    denials = {*lists("words")["not"], *lists("compare")["forbidding"]}
    for word in words_of(title, lexicon):
        if "@warning" in word.tags or word.stem in denials or not denials.isdisjoint(word.text.split()):
            return True
    return is_crossed(title)


def without_numbering(title: str) -> str:
    return _NUMBERING.sub("", title)


def words_of(text: str, lexicon: Lexicon) -> list[Token]:
    bare = re.sub(r"\([^()]*\)|（[^（）]*）", "", without_numbering(text[:300]))
    return [token for token in lexicon.tokens(bare) if token.text[0].isalnum() or len(token.text) > 1]


def topic_for(title: str, speaker: str | None, lexicon: Lexicon, longest: float) -> str:
    """The topic that a title gives, unless it is a statement in itself."""
    topic = topic_of(title, lexicon, longest)
    clause = next((sentence[0] for sentence in read_sentences(title, lexicon)), None) if topic else None
    if not clause:
        return topic
    # An assistant's "Conclusion" sums up an explanation.
    explains = topic == "decision" and speaker == ASSISTANT and "sums_up" in clause
    # "Finished the importer" names its work, and "Remove old assumptions" is an order.
    reports = topic == "done" and "finished" in clause and "announces" not in clause and clause.size > 2
    orders = topic in ("pinned", "risk", "assumption", "decision") and "imperative" in clause and clause.size > 2
    # "After the changes:" looks ahead.
    awaits = topic == "done" and "condition" in clause
    return "" if explains or (reports and longest < 9) or orders or awaits else topic


def topic_of(text: str, lexicon: Lexicon, longest: float) -> str:
    """A name from [headings]. The words that give it must end the title or be most of it: "Technical risks"
    is about risks, and "Risks of the old parser, revisited" is about the parser."""
    words = words_of(text, lexicon)
    if not words or size_of(words) > longest or "](" in text:
        return ""
    headings = patterns("headings", words)
    hits = headings.find(words)
    if "finished" in hits:
        return "done"
    for name in filter(hits.__contains__, headings.names):
        start, end = hits[name]
        joined = any("@and" in word.tags for word in words[:start])
        asks = text.rstrip().endswith(("?", "？")) and end - start < 3
        if name in ("people", "plain") or (size_of(words[end:]) <= 1 and not joined and not asks):
            return name
        if name in INVERTING or (start == 0 and "@and" in words[min(end, len(words) - 1)].tags and name != "pinned"):
            return name
    return ""


def state_of(title: str, lexicon: Lexicon) -> str:
    """The topic that the end of a heading gives: "Phase 2 (in progress)", "Phase 1 ✅"."""
    mark, _, rest = read_mark(title)
    if mark and title.startswith(rest):
        # A tick also decorates, so it only says how to read the verbs below it.
        return "report" if mark is Kind.DONE else mark.value
    aside = _LAST_ASIDE.search(title[-40:])
    topic = topic_of(aside[1], lexicon, 3) if aside else ""
    return topic if topic in ("todo", "doing", "done") else ""


def split_lead(text: str) -> tuple[str, str]:
    """The few words before a colon or dash, and the rest."""
    match = _LEAD.match(text)
    return (match[1], text[match.end() :]) if match else ("", text)


def is_name(text: str, lexicon: Lexicon) -> bool:
    words = words_of(text, lexicon)
    if not words or len(words) > 3 or any("@verb" in word.tags for word in words):
        return False
    if CHINESE.match(text):
        return 2 <= len(text) <= 3 and len(words) > 1 and bool(_NICKNAME.match(text) or "@surname" in words[0].tags)
    return all("@name" in word.tags for word in words)
