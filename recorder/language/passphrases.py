"""Secrets of several words or groups: passphrases, seed phrases and backup codes. Also a password that was just set."""

import re
from collections.abc import Iterator
from functools import cache

from recorder.language import lists

_REACH = 60
# A seed phrase has at least twelve words, and may hold any word at all.
_SEED_LENGTH = 12
_QUOTED = r"""["'`“「]([^"'`”」\n]{6,300})["'`”」]"""
_WORDS = r"(?:\d\d?[.)] ?)?(?:[a-z]{2,12}\d{0,4}|[\u3400-\u9fff]{1,2}(?![\u3400-\u9fff]))"
# A code has a digit, or is groups of capitals. A year, a count and a date are none.
_CODE = (
    r"(?<![\w.#/-])(?!\d{4}-\d\d-\d\d|(?:19|20)\d\d\b(?![ -]\d))"
    r"(?:(?=[A-Za-z-]{0,30}\d)[A-Za-z\d]{3,}(?:-[A-Za-z\d]{3,})+|(?=[A-Za-z]{0,20}\d)[A-Za-z\d]{6,}|\d{4}(?: \d{4})+"
    r"|[A-Z]{4,6}(?:-[A-Z]{4,6})+)(?![A-Za-z\d/])"
)


def any_of(name: str) -> str:
    """One list of [secrets], as a piece of a regular expression."""
    words = sorted(lists("secrets")[name], key=len, reverse=True)
    return "|".join(re.escape(word).replace("\\ ", "[ _-]?") for word in words)


def phrases_in(text: str, folded: str) -> Iterator[tuple[int, int]]:
    link = rf"(?:[:=]|(?<![a-z])(?:{any_of('says')})(?![a-z]))(?:[:\s]|(?:{any_of('aside')})(?![a-z]))*"
    for name in re.finditer(rf"(?:{any_of('phrase')})s?", folded):
        for gap in re.compile(rf"{link}| (?=[\"'`])").finditer(folded, name.end(), name.end() + _REACH):
            if re.search(r"\.(?: |$)|;", folded[name.end() : gap.start()]):
                break
            if span := _phrase_at(text, folded, gap.end()):
                yield span
                break


def _phrase_at(text: str, folded: str, start: int) -> tuple[int, int] | None:
    if quoted := re.compile(_QUOTED).match(text, start):
        return quoted.span(1) if " " in quoted[1] else None
    run = re.compile(rf"{_WORDS}(?:,?\s+{_WORDS}){{2,40}}(?![a-z])").match(folded, start)
    words = list(re.finditer(r"[^\W\d]\w*", run[0])) if run else []
    plain = next((at for at, word in enumerate(words) if word[0] in _grammar()), len(words))
    if len(words) >= _SEED_LENGTH and sum(word[0] in _grammar() for word in words[:_SEED_LENGTH]) <= 2:
        plain = max(plain, len(words) - len(words) % 3)
    if plain < 3 or (plain == 3 and (len(words) > 3 or words[0][0].endswith(("ed", "ly", "ing")))):
        return None
    return start, start + words[plain - 1].end()


@cache
def _grammar() -> frozenset[str]:
    """Words that show a sentence going on, where a phrase has none."""
    classes = ("determiner", "preposition", "joiner", "finite", "subject", "not", "adverb")
    return frozenset(word for name in classes for word in lists("words")[name]) - {"one", "two", "three"}


def codes_in(text: str, folded: str) -> Iterator[tuple[int, int]]:
    """They come in lists, on one line or on several."""
    for name in re.finditer(rf"(?:{any_of('codes')})s?", folded):
        position, reach = name.end(), _REACH
        while code := re.compile(_CODE, re.ASCII).search(text, position, position + reach + 60):
            if code.start() - position > reach or re.search(r"[a-z]\. |。", folded[position : code.start()]):
                break
            yield code.span()
            position, reach = code.end(), 10


def new_passwords_in(folded: str) -> Iterator[tuple[int, int]]:
    """In "reset the password to sunshine" the verb shows that "to" leads to the value."""
    whose = r"(?: (?:for|of|on) [^.,;\n]{1,40}?)?"
    changed = rf"\b(?:{any_of('changes')})\b[^.,;\n]{{0,40}}?(?:{any_of('password')})\b{whose}"
    value = r"([a-z][a-z-]{3,40})(?=$|[.,;!)\n]| (\w+))"
    for match in re.finditer(rf"{changed} (?:back )?to (?:just |be )?{value}", folded):
        word, following = match[1], match[2]
        is_all_that_is_said = not following or following in lists("secrets")["after_a_value"]
        if is_all_that_is_said and word not in _grammar() and word not in lists("secrets")["no_value"]:
            yield match.span(1)
