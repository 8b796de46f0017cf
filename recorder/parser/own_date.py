"""The day that a document gives itself, as minutes do."""

import datetime
import re

from recorder.language import fold, lists
from recorder.language.lexicon import Lexicon
from recorder.model import Turn
from recorder.parser.dates import find_date
from recorder.parser.topics import topic_of
from recorder.parser.wording import plain
from recorder.text.markdown import HEADING


def days_in(turn: Turn, lexicon: Lexicon, today: datetime.date) -> dict[int, datetime.date]:
    """Each line from which a day holds: a meeting's title, a heading that is a date, or a line that gives one."""
    days: dict[int, datetime.date] = {}
    is_ahead, is_first = False, True
    for number, line in enumerate(turn.text.split("\n"), turn.line):
        heading = HEADING.match(line)
        is_title = heading or (is_first and len(line) < 80 and not re.search("[:：。]|\\.$", line))
        if heading or line.rstrip("* ").endswith((":", "：")):
            # The date of the next meeting, or of a plan, is not the date of what was said.
            is_ahead = topic_of(plain(line.strip("#:： ")), lexicon, 9) in ("logistics", "todo")
        date = None
        if is_title and not is_ahead and (is_first or _is_about_a_meeting(line) or re.match(r"#+ +\d{4}", line)):
            date = date_of_title(line, today)
        elif not is_ahead and not line.startswith((" ", "\t")) and re.search(r"\d{4}", line):
            date = date_of_line(line, today)
        if date and (heading or not is_first or _is_about_a_meeting(line) or date_of_line(line, today)):
            days[number] = date
        is_first = is_first and not line.strip()
    return days


def _is_about_a_meeting(title: str) -> bool:
    return any(word in fold(title) for word in lists("dates")["meeting"])


def date_of_line(line: str, today: datetime.date) -> datetime.date | None:
    """That of a line such as "Date: 2024-05-06". A day that is still to come dates nothing."""
    name, _, value = re.sub(r"\|", ":", fold(plain(line[:200])).strip("|-*> ")).partition(":")
    return date_of_title(value, today) if name.strip("* ") in lists("dates")["of_a_document"] else None


def date_of_title(title: str, today: datetime.date) -> datetime.date | None:
    date = find_date(title[:200], today)
    return date if date and date <= today else None
