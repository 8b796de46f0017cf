"""The words by which files and deltas name a kind, a state, a column or a day."""

import re
from functools import lru_cache

from recorder.document.fields import field_named
from recorder.kinds import Kind
from recorder.language import fold, lists, meanings, worded

DATE = r"(\d{4})«after_year»(\d\d?)«after_month»(\d\d?)«after_day»?"
_DATE = worded(DATE)
STATE_MARKS = {
    **dict.fromkeys("✅☑☒✔✓", Kind.DONE),
    **dict.fromkeys("⏳🚧🔄", Kind.DOING),
    **dict.fromkeys("☐⬜", Kind.TODO),
}


def iso_date(text: str) -> str:
    match = _DATE.search(text)
    return f"{match[1]}-{match[2]:0>2}-{match[3]:0>2}" if match else ""


@lru_cache(maxsize=256)
def state_named(word: str) -> Kind | None:
    name = meanings("states").get(_bare(word))
    return Kind(name) if name else None


@lru_cache(maxsize=256)
def state_in(words: str) -> Kind | None:
    """The state that a cell or a field starts with, as in "Done (v1.2)" or "✅"."""
    return state_named(re.split(r"[(（,，:：]| [-–—]", words)[0]) or STATE_MARKS.get(words[:1])


def kind_named(word: str) -> Kind | None:
    name = meanings("labels").get(_bare(word))
    return Kind(name) if name else None


@lru_cache(maxsize=256)
def priority_named(word: str) -> str:
    return word.upper() if re.fullmatch(r"[Pp]\d", word) else meanings("priorities").get(_bare(word), "")


def column_named(heading: str) -> str:
    """What a table column or a block's field holds: "id", "state", "date", "priority", "text", a field or ""."""
    return meanings("columns").get(_bare(heading)) or field_named(_bare(heading)) or ""


def is_named(what: str, title: str) -> bool:
    """Whether a heading, a label or the head of a column is in that list of [layout]."""
    return _bare(title) in lists("layout")[what]


def is_numbering(column: str) -> bool:
    return column.strip("* ") == "#" or is_named("numbering", column)


def sets_aside(title: str, text: str) -> bool:
    """Whether a line under this title is out of scope, or explains a state. A chart has a legend too."""
    words = _bare_title(title)
    if is_named("aside", words):
        return bool(state_in(text)) or not _starts_with_a_verb(text)
    return words.startswith(tuple(lists("layout")["excluded"]))


def _starts_with_a_verb(text: str) -> bool:
    verbs = lists("words")["verb"]
    return fold(text).partition(" ")[0] in verbs or (not text[:2].isascii() and fold(text[:2]) in verbs)


@lru_cache(maxsize=256)
def priority_in(title: str) -> str:
    """The priority that a heading gives its tasks, as "High Priority" does and "High-level design" does not."""
    if numbered := re.search(r"\bP\d\b", title):
        return numbered[0]
    words = _bare_title(title)
    return priority_named(words) or priority_named(re.sub("|".join(lists("layout")["beside_priority"]), "", words))


def priority_under(titles: list[str]) -> str:
    """That of the nearest heading that gives one."""
    return next(filter(None, map(priority_in, reversed(titles))), "")


def is_placeholder(line: str) -> bool:
    return len(line) < 40 and _bare(line) in meanings("placeholders")


@lru_cache(maxsize=256)
def _bare(text: str) -> str:
    return re.sub(r"[\W_]+", " ", fold(text)).strip()


@lru_cache(maxsize=256)
def _bare_title(title: str) -> str:
    """Without its number, and without a gloss in brackets."""
    return _bare(re.split(r"[(（]", title[:80])[0]).lstrip("0123456789 ")
