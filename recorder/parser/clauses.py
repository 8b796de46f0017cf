"""Cutting text into sentences and clauses, each with the cues that it holds."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from recorder.language.lexicon import Lexicon, Token
from recorder.language.patterns import Hit, patterns
from recorder.text.cleaning import CHINESE

_LONGEST_ASIDE = 60


@dataclass(eq=False)
class Clause:
    start: int
    end: int
    # Words only: no punctuation, and nothing from inside brackets.
    tokens: list[Token]
    # The punctuation that ends it.
    mark: str
    hits: dict[str, Hit]

    def __contains__(self, cue: str) -> bool:
        return cue in self.hits

    def has(self, *cues: str) -> bool:
        return not self.hits.keys().isdisjoint(cues)

    def precedes(self, cue: str, other: str) -> bool:
        return cue in self.hits and other in self.hits and self.hits[cue].start <= self.hits[other].start

    def matched(self, cue: str) -> list[Token]:
        return self.tokens[slice(*self.hits[cue])]

    def words_of(self, cue: str) -> tuple[str, ...]:
        """The words behind a cue, for --explain."""
        if cue not in self.hits:
            return ()
        words = [token.text for token in patterns("cues", self.tokens).telling(cue, self.matched(cue))]
        return (("" if CHINESE.search(words[0]) else " ").join(words),) if words else ()

    @cached_property
    def size(self) -> float:
        return size_of(self.tokens)


def size_of(words: list[Token]) -> float:
    """Roughly their length in English words."""
    return sum(len(word.text) / 2 if CHINESE.match(word.text) else 1 for word in words)


@lru_cache(maxsize=256)
def read_sentences(text: str, lexicon: Lexicon) -> list[list[Clause]]:
    """Callers share the result, so that a text is read once, and must not change it."""
    sentences: list[list[Clause]] = [[]]
    words: list[Token] = []
    start: int | None = None
    end = 0

    def close(mark: str) -> None:
        nonlocal words, start
        if words and start is not None:
            sentences[-1].append(Clause(start, end, words, mark, _cues_in(words)))
            words, start = [], None
        elif sentences[-1] and mark == "?":
            sentences[-1][-1].mark = mark

    for token, is_word, mark in _with_boundaries(text, lexicon.tokens(text)):
        if mark:
            close(mark)
            if mark in ".!?" and sentences[-1]:
                sentences.append([])
            continue
        start = token.start if start is None else start
        end = token.end
        if is_word:
            words.append(token)
    close("")
    return [sentence for sentence in sentences if sentence]


def _cues_in(words: list[Token]) -> dict[str, Hit]:
    hits = patterns("cues", words).find(words)
    for index, word in enumerate(words):
        for tag in word.tags:
            if tag.startswith("@own_"):
                hits.setdefault(tag[1:], Hit(index, index + 1))
    is_small_talk = all(not word.tags.isdisjoint(("@courtesy", "@small_talk")) for word in words)
    if is_small_talk and any("@courtesy" in word.tags for word in words):
        hits["pleasantry"] = Hit(0, len(words))
    return hits


def _with_boundaries(text: str, tokens: list[Token]) -> Iterator[tuple[Token, bool, str]]:
    """Each token, whether cues may see it, and the boundary that it makes, if any."""
    aside_end = -1
    for index, token in enumerate(tokens):
        previous = tokens[index - 1] if index else token
        following = text[token.end : token.end + 2]
        if token.text in ("(", "[", "【") and index > aside_end:
            aside_end = _aside_end(tokens, index)
            is_link_text = token.text == "[" and text[tokens[aside_end].end : tokens[aside_end].end + 1] in ("(", "[")
            aside_end = -1 if is_link_text else aside_end
        if index <= aside_end:
            # "(maybe)" and "(done)" speak for their clause; longer asides do not.
            alone = tokens[index - 1].text == "(" and index + 1 == aside_end
            yield token, alone and not token.tags.isdisjoint(("@hedge", "@suggest", "@finished")), ""
        elif token.text in ".!?" and len(token.text) == 1:
            ends = not text[token.start].isascii() or not following or following[0] in " *_" or CHINESE.match(following)
            yield token, False, token.text if ends and "@abbreviation" not in previous.tags else ""
        elif token.text in (",", ";", ":"):
            inside_a_number = previous.text[-1].isdigit() and following[:1].isdigit()
            yield token, False, "" if inside_a_number or following == "//" else token.text
        elif token.text in ("—", "–") or (token.text == "-" and text[token.start - 1 : token.end + 1] == " - "):
            yield token, False, "-"
        else:
            spaced = previous.end < token.start and CHINESE.match(previous.text) and CHINESE.match(token.text)
            if spaced or ("@contrast" in token.tags and index):
                yield token, False, " "
            yield token, len(token.text) > 1 or token.text.isalnum() or token.text in "%&", ""


def _aside_end(tokens: list[Token], start: int) -> int:
    depth = 0
    for index in range(start, min(len(tokens), start + _LONGEST_ASIDE)):
        if tokens[index].text in ("(", "[", "【"):
            depth += 1
        elif tokens[index].text in (")", "]", "】"):
            depth -= 1
        if not depth:
            return index
    return -1
