"""The words that carry a text's meaning, reduced to one form each, so that two texts can be compared."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple

from recorder.language import lists, worded
from recorder.language.lexicon import Token, lexicon
from recorder.text.cleaning import CHINESE

_NUMBER = worded(r"\d|^«number_word»$")
_SYMBOLS = frozenset("<>≤≥=")


@cache
def listed(name: str) -> frozenset[str]:
    """One of the lists under [compare], in reduced form."""
    return frozenset(_reduced(word) for word in lists("compare")[name])


@cache
def _synonyms() -> dict[str, str]:
    groups = [group.split("|") for group in lists("compare")["synonyms"]]
    return {_stem(word): _stem(group[0]) for group in groups for word in group}


@cache
def _rivals() -> dict[str, set[str]]:
    rivals: dict[str, set[str]] = {}
    for group in lists("compare")["opposites"]:
        words = {_reduced(word) for word in group.split("|")}
        for word in words:
            rivals.setdefault(word, set()).update(words - {word})
    return rivals


@lru_cache(maxsize=8192)
def _stem(word: str) -> str:
    if len(word) > 3 and word.isascii() and word.isalpha() and not word.endswith(("ss", "us")):
        return re.sub(r"(?:ies|ie|y)$", "y", word) if word.endswith(("ies", "ie")) else re.sub(r"e?s$|e$", "", word)
    return word


def _reduced(word: str) -> str:
    return _synonyms().get(_stem(word), _stem(word))


def term_of(token: Token) -> str:
    """The reduced form, or "" for punctuation and words that carry no meaning."""
    if len(token.text) == 1 and not token.text.isalnum():
        return token.text if token.text in _SYMBOLS else ""
    term = _synonyms().get(_stem(token.text)) or _reduced(token.stem)
    return "" if token.text in _empty() or token.stem in _empty() else term


@cache
def _empty() -> frozenset[str]:
    return frozenset(lists("compare")["empty"])


def weight(terms: frozenset[str] | set[str]) -> float:
    """Chinese words that are not in the lists come as single characters, each worth half a word."""
    return sum(0.5 if len(term) == 1 and CHINESE.match(term) else 1 for term in terms)


def opposed(first: frozenset[str], second: frozenset[str]) -> bool:
    """Whether a word that only one side has excludes a word that only the other has."""
    return any(not _rivals().get(term, set()).isdisjoint(second - first) for term in first - second)


def has_number(terms: Iterable[str]) -> bool:
    return any(_NUMBER.search(term) for term in terms)


def is_denial(token: Token) -> bool:
    return "@not" in token.tags or _reduced(token.stem) in listed("forbidding")


def share(part: frozenset[str], whole: frozenset[str]) -> float:
    """How much of the first the second repeats."""
    return weight(part & whole) / weight(part) if part else 0.0


class Terms(NamedTuple):
    ordered: tuple[str, ...]
    words: frozenset[str]
    negated: bool
    directed: bool

    def overlap(self, other: "Terms") -> float:
        """How much of this text the other one repeats: 0 to 1, or -1 if they exclude each other."""
        mine, theirs = self.words - listed("generic"), other.words - listed("generic")
        mine -= listed("particles")
        if opposed(self.words, other.words) or (has_number(mine - theirs) and has_number(theirs - mine)):
            return -1
        return weight(mine & theirs) / weight(mine) if mine else 1


@lru_cache(maxsize=8192)
def terms_of(text: str) -> Terms:
    tokens = lexicon().tokens(text, literal=True)
    denials = list(filter(is_denial, tokens))
    ordered = tuple(filter(None, (term_of(token) for token in tokens if token not in denials)))
    directed = any(token.text in lists("compare")["directions"] for token in tokens)
    return Terms(ordered, frozenset(ordered), bool(denials), directed)
