"""Whether a new rule or decision contradicts an old one, or gives up what it chose.

Both have grave effects, so likeness is not enough: the two must say the same, word for word, but for one thing.
"""

import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from recorder.language import lists
from recorder.language.lexicon import Token, lexicon
from recorder.language.messages import tr
from recorder.language.terms import has_number, is_denial, listed, opposed, term_of, terms_of, weight
from recorder.text.cleaning import CHINESE

_OPPOSITE = "one forbids what the other asks for"
_OTHER_VALUE = "they give different values for the same thing"


class _Stance(NamedTuple):
    # Two denials cancel: "Never merge without a review" asks for a review.
    forbids: bool
    # What it is about, in order, without modals and verbs of choosing.
    words: tuple[str, ...]
    # The name that follows "use", and the one that follows "instead of".
    chosen: frozenset[str]
    given_up: frozenset[str]
    # The numbers that give something a value, as opposed to naming it.
    values: frozenset[str]


def contradiction(old_text: str, new_text: str) -> str:
    """How they contradict each other, in words for people, or "" if they do not."""
    old, new = _read(old_text), _read(new_text)
    if old.forbids != new.forbids:
        ban, demand = (old.words, new.words) if old.forbids else (new.words, old.words)
        # "Never use tabs" also covers "Code must use tabs", which only adds a subject.
        return tr(_OPPOSITE) if ban and demand[-len(ban) :] == ban and weight(set(demand[: -len(ban)])) <= 1 else ""
    if len(old.words) != len(new.words):
        return ""
    swaps = [(was, now) for was, now in zip(old.words, new.words, strict=True) if was != now]
    if len(swaps) != 1:
        return ""
    [(was, now)] = swaps
    if was in old.values and now in new.values:
        return tr(_OTHER_VALUE)
    if old.forbids or not opposed(frozenset([was]), frozenset([now])):
        return ""
    if was in old.chosen and now in new.chosen:
        return tr(_OTHER_VALUE)
    return tr(_OPPOSITE) if was in listed("switches") and len(old.words) > 1 else ""


def gives_up(old_text: str, new_text: str) -> bool:
    """Whether the new decision names, as given up, the one choice that the old one made."""
    old, new = _read(old_text), _read(new_text)
    if not new.given_up or old.forbids or _only_choice(old_text) != new.given_up:
        return False
    old_purpose = set(old.words) - new.given_up
    new_purpose = set(new.words) - new.given_up - new.chosen
    return new_purpose <= old_purpose or bool(new.chosen and not old_purpose)


def are_rivals(old_text: str, new_text: str) -> bool:
    """Whether two decisions may not both hold. This is only ever a reason to ask."""
    if contradiction(old_text, new_text) or gives_up(old_text, new_text):
        return True
    old, new = _read(old_text), _read(new_text)
    if not old.chosen or not new.chosen or old.chosen == new.chosen or old.forbids or new.forbids:
        return False
    purpose = set(old.words) - old.chosen
    return bool(purpose) and purpose == set(new.words) - new.chosen


@lru_cache(maxsize=4096)
def _read(text: str) -> _Stance:
    tokens = lexicon().tokens(text, literal=True)
    chosen, given_up = _name_after(tokens, "choosing"), _name_after(tokens, "replacing")
    # "From" gives something up only beside a verb of change.
    if not given_up and any(term_of(token) in listed("changing") for token in tokens):
        given_up = _name_after(tokens, "origins")
    if given_up:
        chosen = _name_after(tokens, "directions", skip=given_up) or chosen - given_up
    forbids = sum(map(is_denial, tokens)) % 2 == 1 and not given_up
    grammar = listed("choosing") | listed("replacing") | listed("changing") | listed("particles") | listed("origins")
    words = tuple(term for term in terms_of(text).ordered if term not in grammar)
    numbers = _values(tokens, forbids) | (frozenset() if forbids else chosen)
    return _Stance(forbids, words, chosen, given_up, frozenset(term for term in numbers if has_number({term})))


def _only_choice(text: str) -> frozenset[str]:
    """What a decision chooses; nothing if it lists several things."""
    tokens = lexicon().tokens(text, literal=True)
    if any("@and" in token.tags or token.text in (",", ";", "、", "+", "plus") for token in tokens):
        return frozenset()
    if chosen := _read(text).chosen:
        names_more = any(text[token.start].isupper() and term_of(token) not in chosen for token in _after_with(tokens))
        return frozenset() if names_more else chosen
    # Without a verb of choosing, as in "Store orders in SQLite", the choice is the one name.
    names = [token for token in tokens[1:] if "@name" in token.tags or text[token.start].isupper()]
    return _name_at(tokens[tokens.index(names[0]) :]) if len(names) == 1 else frozenset()


def _after_with(tokens: list[Token]) -> list[Token]:
    return [token for before, token in pairwise(tokens) if before.text == "with"]


def _values(tokens: list[Token], forbids: bool) -> frozenset[str]:
    """In "within 30 seconds" the number is a value. In "migration 0004" and "never open port 22" it is a name."""
    words = lists("compare")
    values = set()
    for index, token in enumerate(tokens[1:], 1):
        before = tokens[index - 1]
        has_unit = re.fullmatch(r"[\d.]+[a-z]{1,3}", token.text) or any(map(_is_unit, tokens[index + 1 : index + 2]))
        is_attribute = before.text in words["attributes"] and index > 1 and not forbids
        if has_unit or is_attribute or before.text in words["before_value"] or before.stem in words["before_value"]:
            values.add(term_of(token))
    return frozenset(values)


def _is_unit(token: Token) -> bool:
    forms = {token.text, token.text.removesuffix("s"), token.stem}
    if CHINESE.match(token.text):
        forms.add(token.text[0])
    return not forms.isdisjoint(lists("compare")["units"])


def _name_after(tokens: list[Token], word_list: str, skip: frozenset[str] = frozenset()) -> frozenset[str]:
    markers = lists("compare")[word_list]
    for index, token in enumerate(tokens):
        if token.text in markers or token.stem in markers:
            name = _name_at(tokens[index + 1 : index + 8])
            if name and not skip.issuperset(name):
                return name
    return frozenset()


def _name_at(tokens: list[Token]) -> frozenset[str]:
    """The first name among the tokens: one foreign word with its version, or a run of Chinese."""
    grammar = listed("choosing") | listed("particles") | listed("origins")
    name: list[str] = []
    for token in tokens:
        term = term_of(token)
        is_noun = term and term not in grammar and "@verb" not in token.tags
        if name and not (is_noun and (term[0].isdigit() or (CHINESE.match(term) and CHINESE.match(name[-1])))):
            break
        if is_noun:
            name.append(term)
    return frozenset(name)
