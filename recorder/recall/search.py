"""Ranked search that forgives typos and needs no spaces in Chinese."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from heapq import nlargest
from itertools import chain
from math import log

from recorder.errors import RecorderError
from recorder.language import fold, lists
from recorder.language.messages import tr
from recorder.recall.items import Item, Record
from recorder.text.regex import regex

_TERM = regex(r"[\u3400-\u9fff]+|[^\W\u3400-\u9fff_]+")
_ENOUGH = 0.3
_SHORTLIST = 1000


def search(record: Record, words: str, limit: int) -> list[Item]:
    """The raw lines are ranked first, so that only the best of a large record need be read as entries."""
    if not words.strip():
        raise RecorderError(tr("The query is empty. Say what to look for."))
    live = record.progress.entries
    raw = [fold(entry.under + "".join(entry.lines)).lower() for entry in live]
    lines = fold(record.archive.old).lower().split("\n")
    query = _Query(words, [*raw, *lines, *map(_text, record.memory)])
    room = max(limit, _SHORTLIST)
    if len(live) > room:
        live = [live[at] for at in sorted(query.best(raw, room))]
    old = record.archive.holding(query.best(lines, room)) if len(lines) > room else record.archive.entries
    items = [record.item(entry, record.names[0]) for entry in live] + record.memory
    items += [record.item(entry, record.names[1]) for entry in old]
    scored = [(score, item) for score, item in zip(query.relevance(items), items, strict=True) if score >= _ENOUGH]
    # Among equal matches, a short entry is more about the query than a long one that mentions it.
    scored.sort(
        key=lambda one: (round(one[0], 2), -(len(one[1].text) // 60), one[1].importance, one[1].date), reverse=True
    )
    return [item for _, item in scored[:limit]]


def relevance(items: Sequence[Item], words: str) -> list[float]:
    """How well each item answers the query, from 0 to a little over 1."""
    return _Query(words, list(map(_text, items))).relevance(items)


class _Query:
    """Words that are rare in the corpus count for more."""

    def __init__(self, words: str, corpus: Sequence[str]) -> None:
        self._phrase = phrase = fold(words).lower().strip()
        self.number = int(phrase[1:]) if re.fullmatch(r"#\d{1,9}", phrase) else None
        found = _TERM.findall(phrase)
        terms = [word for word in found if word not in lists("compare")["empty"]] or found or [phrase]
        vocabulary = cache(lambda: _vocabulary(corpus))
        self._terms = []
        for term in terms if self.number is None else ():
            misspelt = _near_spellings(term, vocabulary)
            rarity = log(2 + len(corpus) / (1 + sum(map(bool, _hits(term, misspelt, corpus)))))
            self._terms.append((term, misspelt, rarity))

    def relevance(self, items: Sequence[Item]) -> list[float]:
        scores = zip(items, self._scores(list(map(_text, items))), strict=True)
        return [1.0 if item.id == self.number is not None else score for item, score in scores]

    def best(self, texts: Sequence[str], count: int) -> list[int]:
        """The positions of the best raw texts; of equals, the later."""
        scores = self._scores(texts)
        if self.number is not None:
            # An ID may be written in many ways, but not as part of a date.
            written = re.compile(rf"(?<!\d)(?<!\d-)0*{self.number}(?![\d-])")
            scores = [score + bool(written.search(text)) for score, text in zip(scores, texts, strict=True)]
        return [at for _, at in nlargest(count, ((score, at) for at, score in enumerate(scores) if score))]

    def _scores(self, texts: Sequence[str]) -> list[float]:
        if self.number is not None:
            mention = re.compile(rf"{self._phrase}\b")
            return [0.5 * bool(mention.search(text)) for text in texts]
        totals = [0.2 * (self._phrase in text) for text in texts]
        possible = sum(rarity for _, _, rarity in self._terms)
        for term, misspelt, rarity in self._terms:
            hits, share = _hits(term, misspelt, texts), rarity / possible
            totals = [total + hit * share if hit else total for total, hit in zip(totals, hits, strict=True)]
        return totals


def _text(item: Item) -> str:
    key = item.ref if item.kind == "context" else ""
    return fold(" ".join([key, item.text, *item.fields.values(), *item.details, item.why])).lower()


def _hits(term: str, misspelt: Sequence[str], texts: Sequence[str]) -> list[float]:
    if term >= "\u3400":
        pairs = [term[index : index + 2] for index in range(len(term) - 1)] or [term]
        return [1.0 if term in text else 0.8 * sum(map(text.__contains__, pairs)) / len(pairs) for text in texts]
    whole = re.compile(rf"{re.escape(term)}(?![a-z0-9])(?<![a-z0-9].{{{len(term)}}})")
    return [
        (1.0 if whole.search(text) else 0.8 * (len(term) > 2))
        if term in text
        else (0.6 if misspelt and any(map(text.__contains__, misspelt)) else 0.0)
        for text in texts
    ]


def _vocabulary(texts: Sequence[str]) -> list[str]:
    pieces = set(chain.from_iterable(map(str.split, texts)))
    return list({word for word in _TERM.findall(" ".join(pieces)) if len(word) > 3 and not word.isdigit()})


def _near_spellings(term: str, vocabulary: Callable[[], list[str]]) -> list[str]:
    if len(term) < 4 or not term.isalpha() or term >= "\u3400":
        return []
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    near = process.extract(term, vocabulary(), scorer=OSA.distance, score_cutoff=1 + (len(term) > 7), limit=None)
    return [word for word, _, _ in near if word != term]
