"""Whether a new rule or decision contradicts an old one."""

import re
from functools import lru_cache
from typing import NamedTuple

from recorder.language import lists
from recorder.language.lexicon import Token, lexicon
from recorder.language.terms import has_number, listed, opposed, term_of, terms_of, weight
from recorder.text.cleaning import CHINESE


class _Claim(NamedTuple):
    negated: bool
    # What it is about, without modals and verbs of choosing.
    words: frozenset[str]
    # What follows "use", and what follows "instead of".
    chosen: frozenset[str]
    given_up: frozenset[str]
    changes: bool
    # The numbers that give something a value, as opposed to naming it.
    values: frozenset[str]


def contradiction(old: str, new: str, one_choice: bool) -> str:
    """The name of the message that says how they contradict each other, or "" if they do not.

    Two decisions on one matter leave `one_choice`. Two rules may each ask for something: HTTPS, and UTC.
    """
    return next((found for a in _claims(old) for b in _claims(new) if (found := _between(a, b, one_choice))), "")


def _between(a: _Claim, b: _Claim, one_choice: bool) -> str:
    if b.given_up and b.given_up <= a.words and not a.negated and not (b.chosen and b.chosen <= a.words):
        return "replaces" if _same_purpose(a, b, b.given_up) else ""
    only_a, only_b, shared = a.words - b.words, b.words - a.words, a.words & b.words
    if a.negated != b.negated:
        # Both may hold if each has words of its own, or if the ban is on something much narrower.
        return "opposite" if shared and not (only_a and only_b) and weight(only_a | only_b) <= weight(shared) else ""
    if not only_a or not only_b:
        return ""
    if shared and weight(only_a) <= 2 and weight(only_b) <= 2 and _all_numbers(only_a | only_b):
        return "other_value" if only_a <= a.values and only_b <= b.values else ""
    if a.negated:
        return ""
    if a.chosen and b.chosen and not a.chosen & b.chosen:
        purpose_a, purpose_b = a.words - a.chosen, b.words - b.chosen
        if opposed(a.chosen, b.chosen) and (purpose_a <= purpose_b or purpose_b <= purpose_a):
            return "other_value"
        if b.changes and purpose_a and purpose_b and _same_purpose(a, b, a.chosen):
            return "replaces"
        if one_choice and purpose_a and purpose_a == purpose_b:
            return "other_value"
    swapped_state = opposed(a.words, b.words) and not (only_a | only_b).isdisjoint(listed("switches"))
    return "opposite" if swapped_state and weight(only_a | only_b) <= 2 and shared else ""


def _all_numbers(words: frozenset[str]) -> bool:
    return all(has_number(frozenset((word,))) for word in words)


def _same_purpose(a: _Claim, b: _Claim, dropped: frozenset[str]) -> bool:
    purpose_a, purpose_b = a.words - dropped - a.chosen, b.words - b.chosen
    smaller = min(weight(purpose_a), weight(purpose_b))
    return weight(purpose_a & purpose_b) >= smaller * 0.6


@lru_cache(maxsize=4096)
def _claims(text: str) -> list[_Claim]:
    """The text as one claim, unless it both asks and forbids: "use tabs, never spaces"."""
    parts = [part for part in re.split(r"[,，;；]", text)[:6] if part.strip()]
    if len({terms_of(part).negated for part in parts}) > 1:
        claims = [_claim(part) for part in parts]
        return [
            claims[0],
            *(
                claim
                for claim in claims[1:]
                if claim.chosen or (claim.negated and not claims[0].negated and claims[0].chosen)
            ),
        ]
    return [_claim(text)]


def _claim(text: str) -> _Claim:
    tokens = lexicon().tokens(text, literal=True)
    chosen = _after(tokens, "choosing")
    given_up = _after(tokens, "replacing")
    terms = terms_of(text)
    grammar = listed("choosing") | listed("replacing") | listed("changing") | listed("particles")
    changes = any(term_of(token) in listed("changing") for token in tokens)
    # "From" gives something up only beside a verb of change.
    given_up = given_up or (_after(tokens, "origins") if changes else given_up)
    if given_up and chosen <= given_up:
        chosen = _after(tokens, "directions", skip=given_up)
    negated = terms.negated and not given_up
    values = _values(tokens, negated) | (frozenset() if negated else chosen)
    return _Claim(negated, terms.words - grammar - given_up, chosen, given_up, changes, values)


def _values(tokens: list[Token], negated: bool) -> frozenset[str]:
    """In "within 30 seconds" the number is a value. In "migration 0004" and "never open port 22" it is a name."""
    words = lists("compare")
    found = set()
    for index, (before, token, after) in enumerate(zip([None, *tokens], tokens, [*tokens[1:], None], strict=False)):
        has_unit = re.fullmatch(r"[\d.]+[a-z]{1,3}", token.text) or (after and _is_unit(after))
        is_attribute = (
            before and (before.text in words["attributes"] or "." in token.text) and index > 1 and not negated
        )
        if has_unit or is_attribute or (before and {before.text, before.stem} & set(words["before_value"])):
            found.add(term_of(token))
    return frozenset(found)


def _is_unit(token: Token) -> bool:
    return not {token.text, token.text.removesuffix("s"), token.stem, token.text[0] * (token.text > "z")}.isdisjoint(
        lists("compare")["units"]
    )


def _after(tokens: list[Token], name: str, skip: frozenset[str] = frozenset()) -> frozenset[str]:
    """The name that follows a word from a list: one foreign word with its version, or a run of Chinese."""
    markers = lists("compare")[name]
    for index, token in enumerate(tokens):
        if token.text not in markers and token.stem not in markers:
            continue
        run: list[str] = []
        for other in tokens[index + 1 : index + 8]:
            term = term_of(other)
            plain = term and term not in listed("choosing") | listed("particles") and "@verb" not in other.tags
            if run and not (plain and (term[0].isdigit() or (CHINESE.match(term) and CHINESE.match(run[-1])))):
                break
            run += [term] if plain else []
        if run and not skip.issuperset(run):
            return frozenset(run)
    return frozenset()
