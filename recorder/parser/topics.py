"""What a heading, a lead-in or the words before a colon say about the text that follows."""

import re
from dataclasses import dataclass, replace

from recorder.language.lexicon import Lexicon, Token
from recorder.language.patterns import patterns
from recorder.model import Kind
from recorder.parser.verdict import Place
from recorder.text.cleaning import CHINESE

_LONGEST_HEADING = 9
_NUMBERING = re.compile(r"^(?:[\d.]+|[一二三四五六七八九十]+、)\s*")
_LEAD = re.compile(r"([^:：,，。`\"]{1,48}?)\s?(?:[:：](?!//|\d)|\s[-–—]\s)\s*(?=\S)")


@dataclass(frozen=True)
class Scope:
    """What the lines under a heading, a lead-in or a parent item inherit."""

    place: Place
    # A bare label, as in "TODO:" above a list, is final for each item.
    label: Kind | None = None
    # Words that each item needs in order to read right: "Never do this".
    prefix: str = ""
    owner: str = ""

    def under(self, topic: str, words: str) -> "Scope":
        place = replace(self.place, topic=topic, topic_cue=words.lower())
        return Scope(place, prefix=words if topic == "forbidden" else "", owner=self.owner)


def words_of(text: str, lexicon: Lexicon) -> list[Token]:
    bare = re.sub(r"\([^()]*\)|（[^（）]*）", "", _NUMBERING.sub("", text[:300]))
    return [token for token in lexicon.tokens(bare) if token.text[0].isalnum() or len(token.text) > 1]


def size_of(words: list[Token]) -> float:
    return sum(len(word.text) / 2 if CHINESE.match(word.text) else 1 for word in words)


def topic_of(text: str, lexicon: Lexicon, longest: float = _LONGEST_HEADING) -> str:
    """A name from [headings]. A linked title names a subject, not a kind."""
    words = words_of(text, lexicon)
    if size_of(words) > longest or "](" in text:
        return ""
    hits = patterns("headings").find(words)
    return next((name for name in patterns("headings").names if name in hits), "")


def split_lead(text: str) -> tuple[str, str]:
    """The few words before a colon or dash, and the rest."""
    match = _LEAD.match(text)
    return (match[1], text[match.end() :]) if match else ("", text)


def is_name(text: str, lexicon: Lexicon) -> bool:
    words = words_of(text, lexicon)
    if not words or len(words) > 3 or any("@verb" in word.tags for word in words):
        return False
    if CHINESE.match(text):
        return 2 <= len(text) <= 3 and len(words) > 1 and (text[0] in "小老阿" or "@surname" in words[0].tags)
    return all("@name" in word.tags for word in words)
