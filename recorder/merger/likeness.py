"""Whether two wordings are one task. No score alone decides: a swapped word vetoes a match."""

from enum import IntEnum
from functools import lru_cache
from itertools import pairwise

from recorder.language import wording
from recorder.language.lexicon import lexicon
from recorder.language.terms import Terms, has_number, listed, opposed, term_of, terms_of, weight
from recorder.text.regex import regex

_ASIDE = regex(r"[(（][^()（）]*[)）]")
_DETAIL = regex(r" [-–—] |——")
_STOP = regex(r"[：；。]|[:;.] ")
_AREA = regex(r"([^:：`]{1,40})(?:：|: )(.+)")
_CLOSE_SHARE = 0.6
_CLOSE_SPELLING = 72


class Likeness(IntEnum):
    DIFFERENT = 0
    CLOSE = 1
    SAME = 2


def compare(task: str, other: str, closing: bool = False) -> Likeness:
    """With `closing`, `other` reports finished work, and must cover all that the task's title asks for."""
    if wording(task) == wording(other):
        return Likeness.SAME
    task, other = _without_shared_area(task, other)
    headline = _shared_headline(task, other)
    (title_a, whole_a), (title_b, whole_b) = _parts(task, headline), _parts(other, headline)
    if opposed(title_a.words, title_b.words):
        return Likeness.DIFFERENT
    only_a, only_b = _missing(title_a, whole_b), _missing(title_b, whole_a)
    # Adding a thing and fixing it are two tasks. Otherwise such verbs may be left out.
    if only_a.isdisjoint(listed("distinct")) or only_b.isdisjoint(listed("distinct")):
        only_a, only_b = only_a - listed("generic"), only_b - listed("generic")
    shared = _telling(whole_a.words & whole_b.words) - listed("generic")
    if not shared:
        return Likeness.DIFFERENT
    if only_a and only_b:
        slight = min(weight(only_a), weight(only_b)) <= weight(shared) / 5 and not has_number(only_a | only_b)
        if not slight or _in_one_slot(title_a, title_b, only_a, only_b):
            return _swapped(title_a, title_b, only_a, only_b)
    extra = only_a | only_b
    core = weight(shared)
    if core < 1.5 and extra:
        return Likeness.CLOSE if weight(extra) <= 1 else Likeness.DIFFERENT
    doubts = (
        title_a.negated != title_b.negated,
        _reversed(title_a, title_b),
        _details_clash(whole_a, whole_b, weight(_telling(title_a.words & title_b.words) - listed("generic")), closing),
        not extra.isdisjoint(listed("shifts")),
        weight(extra) > 1.5 * core + 1,
        closing and weight(only_a) >= max(1, core / 4),
        _narrows(task if only_a else other, extra, core),
    )
    if any(doubts):
        return Likeness.CLOSE if weight(extra) <= 4 * core else Likeness.DIFFERENT
    return Likeness.SAME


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


def _shared_headline(first: str, second: str) -> bool:
    """Whether both open with the same words, up to a colon or full stop, and those are enough to name a task."""
    a, b = (terms_of(_STOP.split(_title(text), 1)[0]).words for text in (first, second))
    return a == b and weight(a) > 3


def _title(text: str) -> str:
    title = _DETAIL.split(_ASIDE.sub(" ", _ASIDE.sub(" ", text)), 1)[0]
    return title if title.strip() else text


@lru_cache(maxsize=4096)
def _parts(text: str, headline: bool = False) -> tuple[Terms, Terms]:
    """The terms of the title, and of the whole text."""
    return terms_of(_STOP.split(_title(text), 1)[0] if headline else _title(text)), terms_of(text)


def _telling(words: frozenset[str]) -> frozenset[str]:
    return words - listed("particles")


def _missing(terms: Terms, other: Terms) -> frozenset[str]:
    """The words that the other text lacks. A path and its last part name the same file."""
    theirs = other.words | {path.rpartition("/")[2] for path in other.words if "." in path}
    return frozenset(
        word for word in _telling(terms.words - theirs) if "." not in word or word.rpartition("/")[2] not in other.words
    )


def _swapped(a: Terms, b: Terms, only_a: frozenset[str], only_b: frozenset[str]) -> Likeness:
    if has_number(only_a) and has_number(only_b) and weight(only_a | only_b) <= 2:
        return Likeness.DIFFERENT
    shared = weight(_telling(a.words & b.words) - listed("generic"))
    smaller = min(weight(only_a - listed("generic")), weight(only_b - listed("generic")))
    if shared >= 2 and shared / (shared + smaller) > _CLOSE_SHARE:
        return Likeness.CLOSE
    if shared < 1:
        return Likeness.DIFFERENT
    from rapidfuzz.fuzz import ratio

    # A typo or another form of one word leaves few shared words but nearly the same letters.
    alike = ratio(" ".join(sorted(only_a)), " ".join(sorted(only_b))) >= _CLOSE_SPELLING
    return Likeness.CLOSE if alike or not smaller else Likeness.DIFFERENT


def _reversed(a: Terms, b: Terms) -> bool:
    """ "From MySQL to SQLite" and "from SQLite to MySQL" have the same words."""
    shared = _telling(a.words & b.words) - listed("generic") - listed("choosing")
    order_a, order_b = ([term for term in dict.fromkeys(terms.ordered) if term in shared] for terms in (a, b))
    return a.directed and b.directed and order_a != order_b


def _details_clash(a: Terms, b: Terms, title: float, closing: bool) -> bool:
    """Remarks get rewritten as work goes on, and a report puts its results there. A swap is another matter."""
    only_a, only_b = (_telling(words) - listed("generic") for words in (a.words - b.words, b.words - a.words))
    if not only_a or not only_b:
        return False
    renumbered = has_number(only_a) and has_number(only_b) and weight(only_a | only_b) <= 4
    if renumbered or opposed(a.words, b.words) or max(weight(only_a), weight(only_b)) <= 1.5:
        return True
    return title < (2 if closing and weight(only_b) > 3 else 3.5)


def _in_one_slot(a: Terms, b: Terms, only_a: frozenset[str], only_b: frozenset[str]) -> bool:
    """Whether the words that differ stand in the same place, so that one side has swapped them."""

    def neighbours(terms: Terms, own: frozenset[str]) -> set[tuple[str, str]]:
        pairs = list(pairwise(["", *terms.ordered, ""]))
        return {("after", x) for x, y in pairs if y in own} | {("before", y) for x, y in pairs if x in own}

    return not neighbours(a, only_a).isdisjoint(neighbours(b, only_b))


def _narrows(longer: str, extra: frozenset[str], core: float) -> bool:
    """Whether the added words name a part of the shorter task, or another thing, rather than a detail of it:
    "the footer of the login page", 登录页的页脚, "login page footer"."""
    tokens = lexicon().tokens(_title(longer), literal=True)
    silent = {"", *listed("particles")}
    terms = [(index, term in extra) for index, term in enumerate(map(term_of, tokens)) if term not in silent]
    shared = [index for index, is_extra in terms if not is_extra]
    if not extra or not shared or len(shared) == len(terms):
        return False
    after = tokens[shared[-1] + 1 : shared[-1] + 2]
    if after and terms[-1][1] and ("@attributive" in after[0].tags or (core < 3 and term_of(after[0]) in extra)):
        return True
    first_noun = next((index for index in shared if tokens[index].tags.isdisjoint(("@verb", "@past"))), 0)
    before = [token for token in tokens[:first_noun] if term_of(token) in extra or "@within" in token.tags]
    return len(before) > 1 and "@within" in before[-1].tags
