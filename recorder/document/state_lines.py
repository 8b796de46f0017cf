"""The sub-lines that say how an entry stands: "Ended: 2026-03-02, By: d-91c70b2", "Reopened", "Ref" and "Forbid".

A table's row can have no sub-line, so there they stand at the end of the last cell, each after a <br>. So do
its dated remarks.
"""

from typing import NamedTuple

from recorder.checks.forbid import FORMS, NOTHING
from recorder.document.fields import NAMED_REF
from recorder.language import table
from recorder.text.regex import regex

REF_LINE = regex(rf"Ref[:：] ?({NAMED_REF})$")
FORBID_LINE = regex(rf"Forbid[:：] ?({FORMS}|{NOTHING})$")
STATE_LINE = regex(
    r"(?P<word>Ended|Reopened)[:：] ?(?P<date>\d{4}-\d\d-\d\d|\?)[,，]? ?"
    rf"(?:By[:：] ?(?P<successor>{NAMED_REF}|#\d+)[,，]? ?)?(?:[^\W\d]{{2,8}}[:：] ?)?(?P<reason>.*)"
)
IN_A_ROW = regex(
    r" ?(?<!\\)<br>(?:Remark: (?=\d{4}-)|(?=(?:Ended|Reopened|Ref|Forbid)[:：]))"
    r"((?:\\.|(?!<br>)[^|\\])*?)(?= *(?:<br>|\||$))"
)


class Ending(NamedTuple):
    date: str
    # The REF of what took its place, if anything did.
    successor: str = ""
    reason: str = ""


def ending_in(sub_lines: list[str]) -> Ending | None:
    """The last state line decides."""
    for line in reversed(sub_lines):
        if match := STATE_LINE.match(line):
            ending = Ending(match["date"].strip("?"), (match["successor"] or "").lstrip("#"), match["reason"])
            return ending if match["word"] == "Ended" else None
    return None


def successor_in(why: str) -> str:
    """The REF in a reason such as "→ #7", by which a line says what took an entry's place. Else ""."""
    return why.lstrip("→ #") if why.startswith(("→ ", "#")) else ""


def state_line(language: str, word: str, value: str, successor: str = "", reason: str = "") -> str:
    style = table(language, "file")
    parts = {word: value or "?", "By": successor, style["fields"]["reason"]: reason}
    return str(style["comma"]).join(name + style["colon"] + words for name, words in parts.items() if words)
