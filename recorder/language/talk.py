"""The cues under [talk] in the language files, by which people and agents steer a conversation."""

import re
from functools import cache

from recorder.language import LANGUAGES, data, fold
from recorder.text.cleaning import CHINESE


@cache
def _cue(language: str, name: str) -> re.Pattern[str]:
    return re.compile("|".join(data(language)["talk"][name].strip().split("\n")), re.MULTILINE)


def talk(name: str, text: str) -> re.Match[str] | None:
    """Where the text has the cue. Positions are those of the text."""
    return _cue("zh" if not text.isascii() and CHINESE.search(text) else "en", name).search(fold(text))


def is_off_the_record(text: str) -> bool:
    folded = fold(text)
    return any(_cue(language, "private").search(folded) for language in (("en",) if text.isascii() else LANGUAGES))
