"""Due dates. dateutil only ever sees a span that already looks like a date."""

import datetime
import re
from functools import cache

from recorder.language import LANGUAGES, fold, form, items, lists, meanings, table, worded


def _any(words: list[str]) -> str:
    return "|".join(sorted(map(re.escape, words), key=len, reverse=True))


@cache
def _date_pattern() -> re.Pattern[str]:
    words = lists("dates")
    month, day = rf"(?:{_any(words['months'])})\b\.?", r"\d\d?(?:st|nd|rd|th)?\b"
    return worded(
        r"(?<![a-z0-9#./-])(?:(?P<year>\d{4})«after_year» ?(?P<month>\d\d?)«after_month» ?(?P<day>\d\d?)(?!\d)"
        r" ?«after_day»?"
        r"|(?P<this_month>\d\d?) ?«month_unit» ?(?P<this_day>\d\d?) ?«after_day»"
        r"|(?P<first>\d\d?)[/.-](?P<second>\d\d?)[/.-](?P<last_year>\d{4})"
        rf"|(?P<spelt>(?:{month} {day}|{day}[ -](?:of )?{month})(?:,?[ -]\d{{4}})?)"
        rf"|(?:(?:(?P<next>{_any(words['next_week'])})|{_any(words['this_week'])}) ?)?"
        rf"(?P<weekday>{_any(list(meanings('weekdays')))})(?![a-z'])"
        rf"|(?P<near>{_any(list(meanings('days')))})(?![a-z']))"
    )


def read_date(text: str, today: datetime.date, past: bool = False) -> datetime.date | None:
    """The date that the whole text spells. With `past`, a weekday or a day without a year is the last such day."""
    match = _date_pattern().fullmatch(fold(text).strip())
    date = _resolve(match, today) if match else None
    if past and match and date and date > today and not match["near"] and not re.search(r"\d{4}", text):
        return date - datetime.timedelta(7) if match["weekday"] else _a_year_before(date)
    return date


def read_time_ago(text: str, today: datetime.date) -> datetime.date | None:
    """ "3 days ago", "last week", "last Friday"."""
    for language in LANGUAGES:
        words = table(language, "ago")
        if not (match := re.fullmatch(words["pattern"], fold(text).strip())):
            continue
        count, unit, weekday = match.groups()
        if weekday:
            return read_date(weekday, today - datetime.timedelta(1), past=True)
        days = dict(pair.split(">") for pair in items(words["units"]))[unit]
        return today - datetime.timedelta(int(days) * (int(count) if count.isdecimal() else 1))
    return None


def _a_year_before(date: datetime.date) -> datetime.date | None:
    return None if (date.month, date.day) == (2, 29) else date.replace(year=date.year - 1)


def find_date(text: str, today: datetime.date) -> datetime.date | None:
    """The first date that is written with its year."""
    if not re.search(r"\d{4}", text):
        return None
    for match in _date_pattern().finditer(fold(text)):
        if re.search(r"\d{4}", match[0]):
            return _resolve(match, today)
    return None


def find_due(text: str, today: datetime.date) -> datetime.date | None:
    """A date that is marked as a deadline, or a coming day that opens the task."""
    folded, words = fold(text), lists("dates")
    for match in _date_pattern().finditer(folded):
        before, after = folded[: match.start()].rstrip(" :"), folded[match.end() :].lstrip()
        marked = re.search(rf"(?<![a-z])(?:{_any(words['due_before'])})$", before[-20:])
        followed = re.match(rf"{form('time_of_day')}?(?:{_any(words['due_after'])})", after)
        coming = match["next"] or (match["near"] and int(meanings("days")[match["near"]]) > 0)
        if marked or followed or coming or (match["weekday"] and (not after or not before)):
            return _resolve(match, today)
    return None


def _resolve(match: re.Match[str], today: datetime.date) -> datetime.date | None:
    try:
        if match["near"]:
            return today + datetime.timedelta(int(meanings("days")[match["near"]]))
        if match["weekday"]:
            ahead = int(meanings("weekdays")[match["weekday"]]) - today.weekday()
            return today + datetime.timedelta(ahead + 7 if match["next"] else ahead % 7)
        if match["year"]:
            return datetime.date(int(match["year"]), int(match["month"]), int(match["day"]))
        if match["last_year"]:
            month, day = sorted((int(match["first"]), int(match["second"])))
            # 03/04/2026 could be either; it stays in the text and fills no field.
            return datetime.date(int(match["last_year"]), month, day) if day > 12 or day == month else None
        if match["spelt"]:
            from dateutil.parser import parse

            date = parse(match["spelt"], default=datetime.datetime(today.year, 1, 1)).date()
        else:
            date = datetime.date(today.year, int(match["this_month"]), int(match["this_day"]))
        long_past = (today - date).days > 90 and not re.search(r"\d{4}", match[0])
        return date.replace(year=date.year + 1) if long_past else date
    except (ValueError, OverflowError):
        return None
