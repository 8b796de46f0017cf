"""The words by which files and deltas name a kind, a state, a column or a day."""

import re
from functools import lru_cache

from recorder.document.fields import field_named
from recorder.language import fold, meanings, worded
from recorder.model import Kind

DATE = r"(\d{4})«after_year»(\d\d?)«after_month»(\d\d?)«after_day»?"
_DATE = worded(DATE)


def iso_date(text: str) -> str:
    match = _DATE.search(text)
    return f"{match[1]}-{match[2]:0>2}-{match[3]:0>2}" if match else ""


@lru_cache(maxsize=256)
def state_named(word: str) -> Kind | None:
    name = meanings("states").get(_bare(word))
    return Kind(name) if name else None


def kind_named(word: str) -> Kind | None:
    name = meanings("labels").get(_bare(word))
    return Kind(name) if name else None


def priority_named(word: str) -> str:
    return word.upper() if re.fullmatch(r"[Pp]\d", word) else meanings("priorities").get(_bare(word), "")


def column_named(heading: str) -> str:
    """What a table column or a block's field holds: "id", "state", "date", "priority", "text", a field or ""."""
    return meanings("columns").get(_bare(heading)) or field_named(_bare(heading)) or ""


def is_placeholder(line: str) -> bool:
    return len(line) < 40 and _bare(line) in meanings("placeholders")


def _bare(text: str) -> str:
    return re.sub(r"[\W_]+", " ", fold(text)).strip()
