"""Commit messages as reports of finished work."""

import datetime
import re
from dataclasses import dataclass

from recorder.checks.checker import is_among
from recorder.language.privacy import is_off_the_record, screened
from recorder.text.cleaning import clean, one_line, shorten
from recorder.text.regex import regex

LOG_FORMAT = "--format=%x01%h%x02%as%x02%s%x02"
_COMMIT = regex(r"\x01([0-9a-f]+)\x02([\d-]+)\x02([^\x00]*)\x02([^\x01]*)")
_CONVENTIONAL = regex(r"([a-z]{2,10})(?:\(([^)]{1,40})\))?!?[:：] ?(.+)")
_UNFINISHED = regex(r"(?:fixup|squash|amend)! |\[?wip\b|[a-z]+(?:\(.*\))?: wip\b|.*[\[(]wip[\])]", re.IGNORECASE)


@dataclass(frozen=True)
class Commit:
    hash: str
    date: datetime.date
    subject: str
    # From a subject like "fix(parser): …", else empty.
    kind: str
    scope: str
    summary: str
    files: frozenset[str]


def read_commits(log: str, own_files: list[str]) -> list[Commit]:
    """`log` is the output of `git log -z --name-only` in `LOG_FORMAT`."""
    commits = []
    for record in _COMMIT.finditer(log):
        subject = "" if is_off_the_record(record[3]) else shorten(one_line(screened(clean(record[3]))), 300)
        files = _files_in(record)
        only_ours = files and all(is_among(name, own_files) or ".memory/" in name for name in files)
        if subject and not only_ours and not _UNFINISHED.match(subject):
            kind, scope, summary = (
                match.groups("") if (match := _CONVENTIONAL.fullmatch(subject)) else ("", "", subject)
            )
            commits.append(
                Commit(
                    record[1], datetime.date.fromisoformat(record[2]), subject, kind, scope, summary, frozenset(files)
                )
            )
    return commits


def last_touched(log: str) -> dict[str, str]:
    """Each file in the log, with the day of its newest commit."""
    days: dict[str, str] = {}
    for record in _COMMIT.finditer(log):
        for name in _files_in(record):
            days.setdefault(name, record[2])
    return days


def _files_in(record: re.Match[str]) -> set[str]:
    return set(filter(None, re.split(r"[\x00\n]", record[4])))
