"""The batch that `/tidy` has an agent check against the code, which is where the truth is."""

from collections.abc import Sequence
from typing import NamedTuple

from recorder.kinds import OPEN, Kind
from recorder.language.keywords import keywords, subject_words
from recorder.recall.items import Item
from recorder.recall.record import Record
from recorder.recall.scopes import paths_in

_MOST_TASKS = 15
_MOST_OTHERS = 5
_MOST_COMMITS = 3
_NEWEST_COMMITS = 500


class ToCheck(NamedTuple):
    entry: Item
    # Later commits that touch what it names, the likeliest first.
    commits: list[Item]


def batch_to_check(record: Record, commits: Sequence[Item]) -> list[ToCheck]:
    """The open tasks, then other entries; those that have gone unconfirmed longest come first."""
    items = [item for item in record.live if item.is_current and item.confirmed != record.today.isoformat()]
    items.sort(key=lambda item: item.last_touched)
    tasks = [item for item in items if item.kind in OPEN]
    others = [item for item in items if item.kind in (Kind.DECISION, Kind.RISK, Kind.ASSUMPTION, Kind.NOTE)]
    words = [(commit, set(keywords(commit.text))) for commit in commits[:_NEWEST_COMMITS]]
    return [ToCheck(item, _commits_on(item, words)) for item in tasks[:_MOST_TASKS] + others[:_MOST_OTHERS]]


def _commits_on(item: Item, commits: list[tuple[Item, set[str]]]) -> list[Item]:
    """A commit's details are its files."""
    text = " ".join([item.text, item.fields.get("context", ""), *item.details])
    endings, words = tuple(f"/{path}" for path in paths_in(text)), set(subject_words(item.text))
    likelihood = {}
    for number, (commit, its_words) in enumerate(commits):
        touches_a_file = any(f"/{file}".endswith(endings) for file in commit.details)
        shared = len(words & its_words)
        if commit.date >= item.last_touched and (touches_a_file or shared > 1):
            likelihood[number] = shared + touches_a_file
    return [commits[number][0] for number in sorted(likelihood, key=lambda at: -likelihood[at])[:_MOST_COMMITS]]
