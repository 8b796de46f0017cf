"""The words by which a text is found: words, the parts of identifiers, and pairs of Chinese characters."""

import re
from functools import cache

from recorder.language import fold, items, table
from recorder.text.regex import regex

_WORD = regex(r"[^\W_]+")
_HUMP = regex(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_CHINESE_RUN = regex("([\u3400-\u9fff]+)")


def keywords(text: str) -> list[str]:
    """ "sendReceipt" gives itself, "send" and "receipt". 导出功能 gives 导出, 出功 and 功能."""
    found = []
    for index, part in enumerate([text] if text.isascii() else _CHINESE_RUN.split(text)):
        if index % 2:
            run = fold(part)
            found += [run[start : start + 2] for start in range(len(run) - 1)] or [run]
            continue
        for word in _WORD.findall(part):
            found.append(fold(word).lower())
            if not word.islower() and len(pieces := _HUMP.split(word)) > 1:
                found += map(str.lower, pieces)
    return found


def subject_words(text: str) -> list[str]:
    """The keywords of a question or request, each once, without those that only ask: "why did we choose"."""
    if not text.isascii():
        text = _chinese_asking().sub(" ", _CHINESE_RUN.sub(lambda run: fold(run[0]), text))
    return [word for word in dict.fromkeys(keywords(text)) if word not in _asking("en")]


@cache
def _asking(language: str) -> frozenset[str]:
    return frozenset(items(table(language, "recall")["asking"]))


@cache
def _chinese_asking() -> re.Pattern[str]:
    return re.compile("|".join(sorted(_asking("zh"), key=len, reverse=True)))
