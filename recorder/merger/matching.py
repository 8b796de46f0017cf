"""Whether two wordings are one task. No score alone decides: a swapped word vetoes a match."""

import re
from enum import IntEnum
from functools import lru_cache

from recorder.language import fold, wording
from recorder.language.terms import Terms, has_number, listed, opposed, terms_of, weight

_ASIDE = re.compile(r"[(（][^()（）]*[)）]")
_DETAIL = re.compile(r" [-–—] |——")
_AREA = re.compile(r"([^:：`]{1,40})(?:：|: )(.+)")
_CLOSE_SHARE = 0.6
_CLOSE_SPELLING = 72


class Match(IntEnum):
    DIFFERENT = 0
    CLOSE = 1
    SAME = 2


def compare(task: str, other: str, closing: bool = False) -> Match:
    """With `closing`, `other` reports finished work, and must cover all that the task's title asks for."""
    if wording(task) == wording(other):
        return Match.SAME
    task, other = _without_shared_area(task, other)
    (title_a, whole_a), (title_b, whole_b) = _parts(task), _parts(other)
    if opposed(title_a.words, title_b.words):
        return Match.DIFFERENT
    only_a, only_b = _telling(title_a.words - whole_b.words), _telling(title_b.words - whole_a.words)
    if not (only_a and only_b and only_a | only_b <= listed("generic")):
        only_a, only_b = _without_lone_verb(only_a, only_b), _without_lone_verb(only_b, only_a)
    shared = _telling(whole_a.words & whole_b.words) - listed("generic")
    if not shared:
        return Match.DIFFERENT
    if only_a and only_b:
        return _swapped(title_a, title_b, only_a, only_b)
    extra = only_a | only_b
    core = weight(shared)
    if core < 1.5 and extra:
        return Match.CLOSE if weight(extra) <= 1 else Match.DIFFERENT
    doubts = (
        title_a.negated != title_b.negated,
        _reversed(title_a, title_b),
        _details_clash(whole_a, whole_b, core, closing),
        not extra.isdisjoint(listed("shifts")),
        weight(extra) > 1.5 * core + 1,
        closing and weight(only_a) >= 1,
        core < 3 and _changes_head(task if only_a else other, extra),
    )
    if any(doubts):
        return Match.CLOSE if weight(extra) <= 4 * core else Match.DIFFERENT
    return Match.SAME


def says_more(text: str, than: str) -> bool:
    return weight(_telling(terms_of(text).words) - listed("generic")) > weight(
        _telling(terms_of(than).words) - listed("generic")
    )


def _without_shared_area(first: str, second: str) -> tuple[str, str]:
    """Two tasks in "Checkout:" are not alike for that."""
    a, b = _AREA.match(first), _AREA.match(second)
    if a and b and wording(a[1]) == wording(b[1]) and weight(terms_of(a[1]).words) <= 3:
        return a[2], b[2]
    return first, second


@lru_cache(maxsize=4096)
def _parts(text: str) -> tuple[Terms, Terms]:
    """The terms of the title, and of the whole text."""
    title = _DETAIL.split(_ASIDE.sub(" ", _ASIDE.sub(" ", text)), 1)[0]
    return terms_of(title if title.strip() else text), terms_of(text)


def _telling(words: frozenset[str]) -> frozenset[str]:
    return words - listed("particles")


def _without_lone_verb(mine: frozenset[str], theirs: frozenset[str]) -> frozenset[str]:
    return mine if theirs & listed("generic") else mine - listed("generic")


def _swapped(a: Terms, b: Terms, only_a: frozenset[str], only_b: frozenset[str]) -> Match:
    if has_number(only_a) and has_number(only_b) and weight(only_a | only_b) <= 2:
        return Match.DIFFERENT
    shared = weight(_telling(a.words & b.words) - listed("generic"))
    smaller = min(weight(only_a - listed("generic")), weight(only_b - listed("generic")))
    if shared >= 2 and shared / (shared + smaller) > _CLOSE_SHARE:
        return Match.CLOSE
    if shared < 1:
        return Match.DIFFERENT
    from rapidfuzz.fuzz import ratio

    # A typo or another form of one word leaves few shared words but nearly the same letters.
    alike = ratio(" ".join(sorted(only_a)), " ".join(sorted(only_b))) >= _CLOSE_SPELLING
    return Match.CLOSE if alike or not smaller else Match.DIFFERENT


def _reversed(a: Terms, b: Terms) -> bool:
    """ "From MySQL to SQLite" and "from SQLite to MySQL" have the same words."""
    shared = _telling(a.words & b.words) - listed("generic") - listed("choosing")
    order_a, order_b = ([term for term in dict.fromkeys(terms.ordered) if term in shared] for terms in (a, b))
    return a.directed and b.directed and order_a != order_b


def _details_clash(a: Terms, b: Terms, core: float, closing: bool) -> bool:
    only_a, only_b = (_telling(words) - listed("generic") for words in (a.words - b.words, b.words - a.words))
    if not only_a or not only_b:
        return a.negated != b.negated and core < 4
    # A report often replaces a long task's remarks with what was done.
    return not (closing and core >= 4 and weight(only_b) > 2 and not opposed(a.words, b.words))


def _changes_head(longer: str, extra: frozenset[str]) -> bool:
    """Whether the added words make the shorter task a mere modifier: "login page" and "login page footer"."""
    terms = _parts(longer)[0].ordered
    if not extra or terms[-1] not in extra:
        return False
    kept = [term for term in terms if term not in extra]
    first_added = terms[len(terms) - terms[::-1].index(kept[-1])] if kept else terms[0]
    return bool(kept and re.search(rf"{re.escape(kept[-1])}\w{{0,3}} ?{re.escape(first_added)}", fold(longer)))
