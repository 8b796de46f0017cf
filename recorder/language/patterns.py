"""Matching the phrase patterns of the language files against tokens. docs/contributing.md gives the syntax.

Patterns are interpreted rather than compiled to regular expressions: there is nothing to compile at start-up,
and since every repeat is bounded, matching is linear in the length of the text.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from recorder.language import items, table
from recorder.language.lexicon import Token

_GAPS = {"_": (1, 1), "_?": (0, 1), "..": (0, 4), "...": (0, 14)}
_REPEATS = {"?": (0, 1), "*": (0, 3)}
_MOST_FILLERS = 4


class _Step(NamedTuple):
    names: frozenset[str]
    least: int
    most: int
    # "" takes tokens among the names, "~" takes any others, "!" only looks, "<" and ">" mark a capture.
    mode: str


class _Pattern(NamedTuple):
    name: str
    steps: tuple[_Step, ...]
    # Each step that must take a token. Most patterns are ruled out by these alone.
    needs: tuple[frozenset[str], ...]


class Hit(NamedTuple):
    """The tokens that a pattern matched, or those that it captured."""

    start: int
    end: int


class Patterns:
    def __init__(self, table_name: str, language: str) -> None:
        self.names: list[str] = list(table(language, table_name))
        self._spelt: dict[str, set[str]] = {name: set() for name in self.names}
        self.language = language
        self._anchored: dict[str, list[_Pattern]] = {}
        self._floating: dict[str, list[_Pattern]] = {}
        for name, sources in table(language, table_name).items():
            for source in items(sources):
                words = source.replace("<", "< ").replace(">", " >").split()
                index = self._anchored if words[0] == "^" else self._floating
                steps = tuple(_step(word) for word in words if word != "^")
                needs = (step.names for step in steps[1:] if step.least and not step.mode and "$" not in step.names)
                pattern = _Pattern(name, steps, tuple(needs))
                self._spelt[name].update(*(step.names for step in pattern.steps if not step.mode))
                for tag in _first_tags(pattern.steps):
                    index.setdefault(tag, []).append(pattern)

    def find(self, tokens: Sequence[Token]) -> dict[str, Hit]:
        """The first hit of each name; the longest, if several start together."""
        starts: dict[str, int] = {}
        hits: dict[str, Hit] = {}
        tags = [token.tags for token in tokens]
        present = frozenset[str]().union(*tags)
        opening = True
        for start, own in enumerate(tags):
            indexes = [self._anchored, self._floating] if opening else [self._floating]
            for index in indexes:
                for tag in ("", *own):
                    for name, steps, needs in index.get(tag, ()):
                        if starts.get(name, start) != start or any(map(present.isdisjoint, needs)):
                            continue
                        if marks := _match(steps, 0, tags, start):
                            hit = Hit(*marks[:2]) if len(marks) > 1 else Hit(start, marks[0])
                            hits[name], starts[name] = max(hit, hits.get(name, hit)), start
            opening = opening and "@filler" in own and start < _MOST_FILLERS
        return hits

    def telling(self, name: str, tokens: Sequence[Token]) -> Sequence[Token]:
        """Of the tokens in a hit, those worth showing: the words that the pattern spells out, else the first few."""
        spelt = [token for token in tokens if token.text in self._spelt.get(name, ())]
        return spelt if any("@determiner" not in token.tags for token in spelt) else tokens[:3]


@cache
def _step(word: str) -> _Step:
    if word in "<>":
        return _Step(frozenset(), 0, 0, word)
    if word in _GAPS:
        return _Step(frozenset(), *_GAPS[word], "~")
    mode = word[0] if word[0] in "!~" else ""
    least, most = _REPEATS.get(word[-1], (1, 1))
    names = word.removeprefix(mode).rstrip("?*").split("|")
    return _Step(frozenset(name if name[0] == "@" else name.replace("_", " ") for name in names), least, most, mode)


def _first_tags(steps: Sequence[_Step]) -> set[str]:
    """The tags that a match can start with; "" if any token will do."""
    tags: set[str] = set()
    for step in steps:
        if step.mode == "~":
            break
        tags |= set() if step.mode else step.names
        if step.least and not step.mode:
            return tags
    return {""}


def _match(steps: Sequence[_Step], index: int, tags: Sequence[frozenset[str]], at: int) -> tuple[int, ...]:
    """The positions of the capture marks, if any, then the end of the match. Empty if there is no match."""
    if index == len(steps):
        return (at,)
    names, least, most, mode = steps[index]
    if not most:
        rest = _match(steps, index + 1, tags, at)
        return rest and (at, *rest)
    if at == len(tags):
        passes = "$" not in names if mode == "!" else not least or "$" in names
        return _match(steps, index + 1, tags, at) if passes else ()
    if mode == "!":
        return _match(steps, index + 1, tags, at) if names.isdisjoint(tags[at]) else ()
    if index == len(steps) - 1 and not names and not least:
        return (min(len(tags), at + most),)
    for count in range(most + 1):
        if count >= least and (rest := _match(steps, index + 1, tags, at + count)):
            return rest
        if at + count == len(tags) or names.isdisjoint(tags[at + count]) != (mode == "~"):
            break
    return ()


def patterns(table_name: str, tokens: Sequence[Token]) -> Patterns:
    """The patterns for the language that these tokens are in. Word classes are shared, for mixed text."""
    chinese = sum(token.text >= "\u3400" and token.text[0].isalpha() for token in tokens)
    return _patterns(table_name, "zh" if chinese * 4 >= len(tokens) > 0 else "en")


_patterns = cache(Patterns)
