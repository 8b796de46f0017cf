"""Removing our own recap and output from a conversation that repeats them."""

import re
from functools import cache

from recorder.language import LANGUAGES, headlines
from recorder.language.messages import in_language
from recorder.text.regex import regex

_RESULTS = (
    headlines.RECORDED,
    headlines.UPDATED_FILE,
    headlines.ARCHIVED,
    headlines.UNRESOLVED,
    headlines.DRY_RUN,
    headlines.NOTHING_SAID,
    headlines.NOTHING_NEW,
    headlines.GAVE_NOTHING,
    headlines.RECAP_LEFT_OUT,
    headlines.RELATED,
    headlines.TIDY_HINT,
)
_KINDS = r"(?:Pinned|Decision|TODO|Doing|Done|Risk|Assumption|Confirm\?|Note|Question|Tried)"
# A related entry or a suspect. The line below it is only offered, and must not act.
_OFFER = regex(rf"(?:> )?  (?:#\d+|[a-z]-[0-9a-f]{{5,7}}) {_KINDS}: ")


def _pattern(language: str, message: str) -> str:
    return re.sub(r"\\\{\w+\\\}", r"\\S.{0,80}", re.escape(in_language(language, message)))


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str]]:
    titles = "|".join(_pattern(language, headlines.RECAP_TITLE) for language in LANGUAGES)
    results = "|".join(_pattern(language, message) for language in LANGUAGES for message in _RESULTS)
    actions = "|".join(in_language(language, action) for language in LANGUAGES for action in headlines.ACTIONS)
    rows = rf"(?:{actions}) +{_KINDS}  |(?:#\d+|[a-z]-[0-9a-f]{{5,7}})  +{_KINDS} |- \d{{4}}-\d\d-\d\d(?: ›|: ~~)"
    headers = "|".join("  +".join(in_language(language, headlines.COLUMNS).split()) for language in LANGUAGES)
    return re.compile(titles), re.compile(rf"(?:{results}|{headers})$|{rows}")


def without_echo(text: str) -> str:
    """Line numbers stay as they were."""
    if "recorder" not in text and "  " not in text and text.isascii() and ".md" not in text and "# " not in text:
        return text
    title, own_line = _patterns()
    lines = text.split("\n")
    in_recap = follows_offer = False
    for index, raw in enumerate(lines):
        line = raw.lstrip("> ").rstrip()
        in_recap = bool(title.match(line)) or (in_recap and (not line or line.startswith(("## ", "- ", "_"))))
        is_offer = bool(_OFFER.match(raw))
        if in_recap or own_line.match(line) or is_offer or (follows_offer and "    " in raw[:6]):
            lines[index] = ""
        follows_offer = is_offer
    return "\n".join(lines)
