"""Cutting text into tokens. The longest known phrase wins, which is how 主要 hides 要."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from recorder.language import fold, lists
from recorder.text.regex import regex

_PIECE = regex(
    r"(?P<code>`[^`\n]{1,300}`)"
    r"|(?P<link>https?://[!#-'*-;=?-~]*[\w/=#-])"
    r"""|(?P<quote>"[^"\n]{1,200}"|「[^」\n]{1,200}」|『[^』\n]{1,200}』|《[^》\n]{1,80}》|(?<![a-z0-9])'[^'\n]{2,80}'(?![a-z]))"""
    r"|(?P<struck>~~[^~\n]{1,300}~~)"
    r"|(?P<ticket>#\d{1,9}\b)"
    r"|(?P<word>let's|[a-z]{1,8}n't|'(?:s|ll|ve|re|m|d)\b|[@/.]?[a-z0-9_\xc0-\u052f]++(?:[-./+#][a-z0-9_]++)*+(?:\+\+|#)?)"
    r"|(?P<han>[\u3400-\u9fff]+)"
    r"|[^\s*]",
    re.ASCII,
)
_NO_TAGS: frozenset[str] = frozenset()
_TYPOS = {
    "dont": "don't",
    "cant": "can't",
    "wont": "won't",
    "lets": "let's",
    "doesnt": "doesn't",
    "im": "i",
    "ive": "i",
}


class Token(NamedTuple):
    text: str
    start: int
    end: int
    # The token's own text, and each of its classes as "@class".
    tags: frozenset[str]
    # A verb's plain form.
    stem: str


class Lexicon:
    def __init__(self, added: tuple[tuple[str, str], ...], removed: tuple[str, ...]) -> None:
        self._classes: dict[str, set[str]] = {}
        self._reach: dict[str, int] = {}
        self._known: dict[str, tuple[frozenset[str], str]] = {}
        self._irregular = dict(pair.split(">") for pair in lists("irregular")["past"])
        self._endings = [(name, *rule.split(">")) for name, rules in lists("endings").items() for rule in rules]
        for name, words in lists("words").items():
            for word in words:
                self._classes.setdefault(word, set()).add("@" + name)
        for table in ("cues", "headings", "compare", "facts"):
            self._classes |= {word: set() for word in _literals(table) if word not in self._classes}
        for word in self._classes:
            if " " in word or not word.isascii():
                self._learn(word)
        for kind, phrase in added:
            self._learn(" ".join(fold(phrase).split())).add("@own_" + kind)
        for phrase in removed:
            word = " ".join(fold(phrase).split())
            self._learn(word)
            self._known[word] = _NO_TAGS, word

    def tokens(self, text: str, literal: bool = False) -> list[Token]:
        """Code, quotations, struck text and links are one token each. With `literal`, their words count too."""
        folded = fold(text)
        if literal:
            folded = re.sub(r"""[`"「」『』《》~]|(?<![a-z])'|'(?![a-z])""", " ", folded)
        pieces = list(_PIECE.finditer(folded))
        tokens: list[Token] = []
        resume = 0
        for index, piece in enumerate(pieces):
            start, end = piece.span()
            if end <= resume:
                continue
            if piece.lastgroup == "han":
                found = list(self._segment(folded, max(start, resume), end))
            elif piece.lastgroup == "word":
                found = [self._phrase(text, folded, pieces, index)]
            else:
                tag = f"@{piece.lastgroup}" if piece.lastgroup else piece[0]
                found = [Token(piece[0], start, end, frozenset((tag,)), piece[0])]
            tokens += found
            resume = found[-1].end
        return tokens

    def _learn(self, word: str) -> set[str]:
        first, size = (word.split()[0], word.count(" ") + 1) if word.isascii() else (word[0], len(word))
        if size > self._reach.get(first, 1):
            self._reach[first] = size
        return self._classes.setdefault(word, set())

    def _segment(self, folded: str, start: int, end: int) -> Iterator[Token]:
        while start < end:
            size = self._reach.get(folded[start], 1)
            while size > 1 and folded[start : start + size] not in self._classes:
                size -= 1
            word = folded[start : start + size]
            yield Token(word, start, start + len(word), *self._look_up(word))
            start += len(word)

    def _phrase(self, text: str, folded: str, pieces: list[re.Match[str]], index: int) -> Token:
        start, end = pieces[index].span()
        word = _TYPOS.get(pieces[index][0], pieces[index][0])
        tags, stem = self._look_up(word)
        reach = max(self._reach.get(word, 1), self._reach.get(stem, 1))
        for last in reversed(pieces[index + 1 : index + reach]):
            rest = " ".join(["", *folded[end : last.end()].split()])
            if word + rest in self._classes:
                return Token(word + rest, start, last.end(), *self._look_up(word + rest))
            if "@verb" in self._classes.get(stem + rest, ()) and word != "working":
                forms = tags & {"@past", "@ing", "@verbs"} or {"@ing" if word.endswith("ing") else "@past"}
                return Token(word + rest, start, last.end(), frozenset(forms), stem + rest)
        unknown = word not in self._classes and len(tags) == 1
        if unknown:
            tags |= {"@latin", self._guess(word, text[start:end])}
        if word[0] == "@" or (unknown and text[start:end].istitle() and word.isalpha() and not word.endswith("ing")):
            tags |= {"@name"}
        return Token(word, start, end, tags, stem)

    def _guess(self, word: str, written: str) -> str:
        """No list holds every verb, so an unknown word gets a class from its ending, for patterns that expect one."""
        if not word.replace("-", "").isalpha() or not written[1:].islower():
            return "@latin"
        for form, ending, _ in self._endings:
            if word.endswith(ending) and len(word) > len(ending) + 2 and not word.endswith(("ss", "eed")):
                return "@maybe_" + form
        return "@maybe_verb" if written.islower() else "@latin"

    def _look_up(self, word: str) -> tuple[frozenset[str], str]:
        if word not in self._known:
            tags, stem = {word, *self._classes.get(word, ())}, word
            if word[0].isdigit():
                tags.add("@number")
            elif len(word) == 1 and word >= "\u3400":
                tags.add("@char")
            elif word in self._irregular:
                tags.add("@past")
                stem = self._irregular[word]
            elif word.isascii() and "@verb" not in tags:
                for form, base in self._bases(word):
                    classes = self._classes.get(base, ())
                    if "@verb" in classes or "@plain_verb" in classes:
                        if "@verb" in classes or not form:
                            tags.add("@" + (form or "verb"))
                        stem = base
                        break
            self._known[word] = frozenset(tags), stem
        return self._known[word]

    def _bases(self, word: str) -> Iterator[tuple[str, str]]:
        """What the word could be a form of: "re-enabled" of "enable", "pinned" of "pin"."""
        if word.startswith("re-"):
            word = word[3:]
            yield "", word
        for form, ending, replacement in self._endings:
            if word.endswith(ending) and len(base := word.removesuffix(ending)) > 1:
                yield form, base + replacement
                if base[-1] == base[-2] and base[-1] not in "aeiou":
                    yield form, base[:-1]


def _literals(table: str) -> Iterator[str]:
    """The words that a table names outright, so that text is cut to match them."""
    text = "|".join(member for members in lists(table).values() for member in members)
    if table == "compare":
        return iter(set(text.split("|")))
    return (word.replace("_", " ") for word in set(re.findall(r"(?<![@\w])[^\W_][\w'-]*", text)))


def lexicon(added: tuple[tuple[str, str], ...] = (), removed: tuple[str, ...] = ()) -> Lexicon:
    # Cached directly, `lexicon()` and `lexicon((), ())` would each build their own.
    return _shared(added, removed)


_shared = cache(Lexicon)
