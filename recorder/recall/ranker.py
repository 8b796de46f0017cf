"""The one ranker, for the hooks, `search`, `recap --about` and `related`: BM25, with some weight on recency."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from recorder.language.keywords import subject_words
from recorder.recall.index import Index, Row

# BM25 only picks the candidates' order among this many; what follows is computed for them alone.
_CANDIDATES = 120
# The newest entries count for this much more. The bonus halves with every so many days of recording.
_RECENCY_BONUS = 1.0
_HALF_LIFE = 3
# Rarity is reckoned as if the record had this many more entries, so that it means the same in a young record.
_UNSEEN_ENTRIES = 100
_MOST_WORDS = 80

# The spellings that count as one word of a query.
Term = Sequence[str]


class Match(NamedTuple):
    row: Row
    score: float
    # How many of the query's words it has, the sum of their rarities, and that sum's share of the whole query's.
    words: float
    evidence: float
    coverage: float


def terms_in(text: str) -> list[Term]:
    """Single letters and small numbers name no subject."""
    words = subject_words(text)[:_MOST_WORDS]
    return [[word] for word in words if len(word) > 1 and not (word.isdigit() and len(word) < 3)]


def rank(
    index: Index,
    terms: Sequence[Term],
    count: int = _CANDIDATES,
    size: int = 0,
    frequencies: Mapping[str, int] | None = None,
) -> list[Match]:
    """The entries that have any of the terms, best first.

    If the index holds only a part of the record, `size` and the `frequencies` of common words are those of the whole.
    """
    candidates = index.best([word for term in terms for word in term], max(count, _CANDIDATES)) if terms else []
    if not candidates:
        return []
    ids = [row.id for row, _ in candidates]
    size, whole_query = size or index.size(), 0.0
    words, evidence = dict.fromkeys(ids, 0.0), dict.fromkeys(ids, 0.0)
    for term in terms:
        frequency, holders = index.holders(term, ids)
        frequency = (frequencies or {}).get(term[0], frequency)
        rarity = math.log((size + _UNSEEN_ENTRIES) / (max(frequency, 1) + 1))
        whole_query += rarity
        for holder in holders:
            words[holder] += 1
            evidence[holder] += rarity
    days_ago = {day: number for number, day in enumerate(index.recent_days(8 * _HALF_LIFE)) if day}
    matches = []
    for row, bm25 in candidates:
        bonus = _RECENCY_BONUS * 0.5 ** (days_ago.get(row.item.date, math.inf) / _HALF_LIFE)
        matches.append(Match(row, bm25 * (1 + bonus), words[row.id], evidence[row.id], evidence[row.id] / whole_query))
    return sorted(matches, key=lambda match: (match.score, match.row.item.date), reverse=True)


def current(index: Index, row: Row) -> Row | None:
    """The entry itself if it still holds, else what took its place, if anything did."""
    followed = set()
    while row.item.superseded:
        heirs = [heir for heir in index.with_ref(row.successor) if heir.id not in followed]
        if not heirs:
            return None
        row = next((heir for heir in heirs if not heir.item.superseded), heirs[-1])
        followed.add(row.id)
    return row
