"""Commit messages as reports of finished work."""

import datetime
import re
from dataclasses import dataclass

from recorder.language.secrets import mask
from recorder.text.cleaning import clean, one_line, shorten
from recorder.text.regex import regex

LOG_FORMAT = "--format=%x01%h%x02%as%x02%s%x02"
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


def read_commits(log: str, own_files: set[str]) -> list[Commit]:
    """`log` is the output of `git log -z --name-only` in `LOG_FORMAT`."""
    commits = []
    for record in re.finditer(r"\x01([0-9a-f]+)\x02([\d-]+)\x02([^\x00]*)\x02([^\x01]*)", log):
        subject = shorten(mask(one_line(clean(record[3]))), 300)
        files = set(filter(None, re.split(r"[\x00\n]", record[4])))
        only_ours = files and all(name in own_files or ".memory/" in name for name in files)
        if subject and not only_ours and not _UNFINISHED.match(subject):
            parts = match.groups("") if (match := _CONVENTIONAL.fullmatch(subject)) else ("", "", subject)
            commits.append(Commit(record[1], datetime.date.fromisoformat(record[2]), subject, *parts))
    return commits
