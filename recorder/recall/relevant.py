"""The entries that bear on a message or on a file. Wrong recall costs attention, so weak matches stay unsaid."""

import re
from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

from recorder.kinds import Kind
from recorder.language import LANGUAGES, table
from recorder.language.keywords import keywords
from recorder.recall.index import Index, Row, searched_text
from recorder.recall.items import Item
from recorder.recall.ranker import Match, Term, current, rank, terms_in
from recorder.recall.scopes import names, paths_in

_MOST_NAMING_A_FILE = 5
_MOST_RULES_AGAIN = 3
_LONGEST_PATH = 300
_REF = r"(?<![\w&-])(?:(?<!PR )(?<!issue )#(\d{1,9})|([pdtran]-[0-9a-f]{5,7}))\b"
# A message calls for recall if one entry shares rare enough words with it, or enough of a short message's words.
_ENOUGH_EVIDENCE = 4.5
_ENOUGH_COVERAGE = 0.2
# Finished work matches as often as anything else, and is needed less.
_WORTH_OF_DONE = 0.55


class Quota(NamedTuple):
    entries: int
    # What an entry must be worth, as a share of the best match.
    share_of_best: float


# The first message with a subject sets the session's, so it brings more.
_FIRST = Quota(18, 0.25)
_LATER = Quota(6, 0.45)


def for_message(
    index: Index, message: str, told: Container[str], is_first: bool, faded: Container[str] = ()
) -> list[Item]:
    """The entries that it names by REF or by their scope, then the best matches of its words.

    A rule among those `faded` comes again, if the message plainly bears on it.
    """
    named = [row for number, handle in re.findall(_REF, message)[:10] for row in index.with_ref(number or handle)]
    items = _current_items(index, named + _scoped_to(index, _endings(paths_in(message))), told)
    matches = rank(index, _subjects_of(message))
    plain = [match for match in matches if _is_enough(match)]
    if not plain:
        return items
    rules = _current_items(index, [match.row for match in plain if match.row.item.kind == Kind.PINNED], ())
    items += [rule for rule in rules if rule.ref in faded][:_MOST_RULES_AGAIN]
    quota = _FIRST if is_first else _LATER
    matches.sort(key=_worth, reverse=True)
    best = [match.row for match in matches if _worth(match) >= quota.share_of_best * _worth(matches[0])]
    return items + [item for item in _current_items(index, best, told) if item not in items][: quota.entries]


def rules_in(index: Index) -> list[Item]:
    return [row.item for row in index.rules() if row.item.kind == Kind.PINNED and not row.item.superseded]


def for_files(index: Index, paths: Sequence[str], told: Container[str], with_all_rules: bool = False) -> list[Item]:
    """The entries whose scope covers one of the files, then the newest that name one."""
    naming = []
    for path in paths:
        for row in index.with_phrase(path.rpartition("/")[2], 50):
            if "scope" not in row.item.fields and names(" ".join(searched_text(row.item)), path):
                naming.append(row)
    # Finished work that only cites the file says the least about it.
    naming.sort(key=lambda row: row.item.kind == Kind.DONE)
    newest = _current_items(index, naming, ())[:_MOST_NAMING_A_FILE]
    rules = [rule for rule in rules_in(index) if "scope" not in rule.fields] if with_all_rules else []
    items = [*rules, *_current_items(index, _scoped_to(index, paths), ()), *newest]
    return list({item.ref: item for item in items if item.ref not in told}.values())


def _subjects_of(message: str) -> list[Term]:
    """ "Commit it and open a PR" is about no subject of the record."""
    terms = terms_in(message)
    chores = set(keywords(" ".join(table(language, "recall")["chores"] for language in LANGUAGES)))
    return [] if chores.issuperset(term[0] for term in terms) else terms


def _is_enough(match: Match) -> bool:
    return match.evidence >= _ENOUGH_EVIDENCE or match.coverage >= _ENOUGH_COVERAGE


def _worth(match: Match) -> float:
    return match.score * (_WORTH_OF_DONE if match.row.item.kind == Kind.DONE else 1)


def _endings(paths: list[str]) -> list[str]:
    """A message may give a path from anywhere above the project."""
    endings = []
    for path in paths[:30]:
        parts = path[-_LONGEST_PATH:].split("/")
        endings += ["/".join(parts[start:]) for start in range(len(parts))]
    return endings


def _scoped_to(index: Index, paths: Sequence[str]) -> list[Row]:
    rows = [row for row in index.covering(paths) if not row.item.superseded]
    return sorted(rows, key=lambda row: row.item.kind != Kind.PINNED)


def _current_items(index: Index, rows: Iterable[Row], told: Container[str]) -> list[Item]:
    items: dict[str, Item] = {}
    for row in rows:
        if (now := current(index, row)) and now.item.ref not in told and not now.item.is_history:
            items.setdefault(now.item.ref, now.item)
    return list(items.values())
