"""Ranked search that forgives typos and needs no spaces in Chinese."""

import re
from collections.abc import Sequence
from math import log

from recorder.errors import RecorderError
from recorder.language import fold, lists
from recorder.language.messages import tr
from recorder.recall.items import Item, Record
from recorder.text.regex import regex

_TERM = regex(r"[\u3400-\u9fff]+|[^\W\u3400-\u9fff_]+")


def search(record: Record, query: str) -> list[Item]:
    if not query.strip():
        raise RecorderError(tr("The query is empty. Say what to look for."))
    items = [*record.live, *record.memory, *record.archived()]
    scored = [(score, item) for score, item in zip(relevance(items, query), items, strict=True) if score >= 0.3]
    # Among equal matches, a short entry is more about the query than a long one that mentions it.
    scored.sort(
        key=lambda one: (round(one[0], 2), -(len(one[1].text) // 60), one[1].importance, one[1].date), reverse=True
    )
    return [item for _, item in scored]


def relevance(items: Sequence[Item], query: str) -> list[float]:
    """How well each item answers the query, from 0 to a little over 1. Rare words count for more."""
    phrase = fold(query).lower().strip()
    if match := re.fullmatch(r"#(\d{1,9})", phrase):
        return [
            1.0 if item.id == int(match[1]) else 0.5 * bool(re.search(rf"{phrase}\b", _text(item))) for item in items
        ]
    texts = list(map(_text, items))
    words = _TERM.findall(phrase)
    totals, possible = [0.0] * len(items), 0.0
    for term in [word for word in words if word not in lists("compare")["empty"]] or words or [phrase]:
        hits = _hits(term, texts)
        rarity = log(2 + len(items) / (1 + sum(map(bool, hits))))
        totals = [total + hit * rarity for total, hit in zip(totals, hits, strict=True)]
        possible += rarity
    return [total / possible + 0.2 * (phrase in text) for total, text in zip(totals, texts, strict=True)]


def _text(item: Item) -> str:
    key = item.ref if item.kind == "context" else ""
    return fold(" ".join([key, item.text, *item.fields.values(), *item.details, item.why])).lower()


def _hits(term: str, texts: Sequence[str]) -> list[float]:
    if term >= "\u3400":
        pairs = [term[index : index + 2] for index in range(len(term) - 1)] or [term]
        return [1.0 if term in text else 0.8 * sum(pair in text for pair in pairs) / len(pairs) for text in texts]
    whole = re.compile(rf"(?<![a-z0-9]){re.escape(term)}(?![a-z0-9])")
    misspelt = _near_spellings(term, texts)
    return [
        (1.0 if whole.search(text) else 0.8 * (len(term) > 2))
        if term in text
        else 0.6 * any(word in text for word in misspelt)
        for text in texts
    ]


def _near_spellings(term: str, texts: Sequence[str]) -> list[str]:
    if len(term) < 4 or not term.isalpha():
        return []
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    vocabulary = list({word for word in _TERM.findall(" ".join(texts)) if len(word) > 3})
    near = process.extract(term, vocabulary, scorer=OSA.distance, score_cutoff=1 + (len(term) > 7), limit=None)
    return [word for word, _, _ in near]
