"""Search: the ranker, with a tolerance of typos and of parts of words."""

import re

from recorder.errors import RecorderError
from recorder.language import headlines
from recorder.language.keywords import keywords, subject_words
from recorder.language.messages import tr
from recorder.recall.index import Index, searched_text
from recorder.recall.items import Item
from recorder.recall.ranker import Match, Term, rank

_ENOUGH_OF_THE_QUERY = 0.3
_MOST_SPELLINGS = 30
_REF = r"#(\d{1,9}[a-z]?)|([pdtran]-[0-9a-f]{5,7})"


def search(index: Index, query: str, limit: int) -> list[Item]:
    if not query.strip():
        raise RecorderError(tr("The query is empty. Say what to look for."))
    if ref := re.fullmatch(_REF, query.strip().lower()):
        return _by_ref(index, ref[0], ref[1] or ref[2])[:limit]
    matches = [match for match in matches_for(index, query, limit) if match.coverage >= _ENOUGH_OF_THE_QUERY]
    # Whoever searches wants all of their words, and what still holds before its history.
    matches.sort(
        key=lambda match: (-round(match.coverage, 1), match.row.item.is_history, bool(match.row.item.superseded))
    )
    return [match.row.item for match in matches[:limit]]


def matches_for(index: Index, query: str, count: int) -> list[Match]:
    if not index.finds_words:
        raise RecorderError(tr(headlines.NO_FULL_TEXT))
    words = subject_words(query) or keywords(query)
    known = index.spellings()
    return rank(index, [_spellings_of(word, index, known) for word in words[:60]], count)


def _spellings_of(word: str, index: Index, known: list[str]) -> Term:
    """The word, the longer words that hold it and, if the record has neither, those that it may be a typo of."""
    is_chinese = word >= "\u3400"
    longer = [other for other in known if word in other] if len(word) > 3 or is_chinese else []
    # The index keeps the spellings of entries that have left it.
    longer = longer if longer and index.holders(longer[:200], [])[0] else []
    if longer or len(word) < 4 or not word.isalpha() or index.holders([word], [])[0]:
        return sorted({word, *longer}, key=len)[:_MOST_SPELLINGS]
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    near = process.extract(
        word, known, scorer=OSA.distance, score_cutoff=2 if len(word) > 7 else 1, limit=_MOST_SPELLINGS
    )
    return [word, *(other for other, _, _ in near)]


def _by_ref(index: Index, written: str, ref: str) -> list[Item]:
    """The entry and its earlier forms, then the entries that mention it."""
    own = sorted((row.item for row in index.with_ref(ref)), key=lambda item: bool(item.superseded))
    mention = re.compile(rf"{written}\b")
    others = (row.item for row in index.with_phrase(ref, 1000))
    return own + [item for item in others if item.ref != ref and mention.search(" ".join(searched_text(item)))]
