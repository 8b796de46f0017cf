"""The whole record, arranged for one page."""

import datetime
from collections import Counter
from contextlib import suppress
from typing import NamedTuple

from recorder.document.links import is_bookkeeping
from recorder.model import OPEN, TASKS, Kind
from recorder.recall.items import Item
from recorder.recall.record import Record
from recorder.recall.status import waiting_in

_WEEKS = 16
_RECENTLY_FINISHED = 5


class Week(NamedTuple):
    monday: datetime.date
    opened: int
    finished: int


class Overview(NamedTuple):
    waiting: list[Item]
    rules: list[Item]
    # Ready, in progress, blocked and recently finished.
    board: dict[str, list[Item]]
    dormant: list[Item]
    decisions: list[Item]
    # For each REF, the rules and decisions that it took the place of.
    replaced: dict[str, list[Item]]
    risks: list[Item]
    tried: list[Item]
    weeks: list[Week]
    everything: list[Item]


def overview(record: Record) -> Overview:
    pairs = [*zip(record.progress.entries, record.live, strict=True)]
    pairs += zip(record.archive.entries, record.archived(), strict=True)
    pairs.sort(key=lambda pair: (pair[1].date, pair[1].id or 0, pair[1].line), reverse=True)
    standing = [item for _, item in pairs if not item.superseded]
    replaced: dict[str, list[Item]] = {}
    for entry, item in pairs:
        if item.superseded == "overturned":
            replaced.setdefault(record.successor_of(entry), []).append(item)
    tasks = sorted((item for item in standing if item.kind in OPEN), key=lambda task: task.priority)
    awake = [task for task in tasks if not task.dormant and not task.finished_in]
    finished = [task for task in tasks if task.finished_in] + [item for item in standing if item.kind == Kind.DONE]
    return Overview(
        waiting_in(record.live),
        record.inherited() + [item for item in standing if item.kind == Kind.PINNED],
        {
            "ready": [task for task in awake if task.kind == Kind.TODO and not task.waits_for],
            "doing": [task for task in awake if task.kind == Kind.DOING and not task.waits_for],
            "blocked": [task for task in awake if task.waits_for],
            "finished": finished[:_RECENTLY_FINISHED],
        },
        [task for task in tasks if task.dormant and not task.finished_in],
        [item for item in standing if item.kind == Kind.DECISION],
        replaced,
        [item for item in standing if item.kind in (Kind.RISK, Kind.ASSUMPTION)],
        [item for entry, item in pairs if entry.is_failed_approach and not item.superseded],
        _weeks([item for _, item in pairs if item.kind in TASKS and item.superseded in ("", "dropped")]),
        [item for _, item in pairs if not is_bookkeeping(item.text)],
    )


def _weeks(tasks: list[Item]) -> list[Week]:
    """A finished task no longer has the day when it was opened. IDs only grow, so later tasks show the latest day."""
    opened: Counter[datetime.date] = Counter()
    finished: Counter[datetime.date] = Counter()
    earliest = datetime.date.max
    for task in sorted({task.ref: task for task in tasks}.values(), key=lambda task: task.id or 0, reverse=True):
        with suppress(ValueError, OverflowError):
            day = datetime.date.fromisoformat(task.date)
            monday = day - datetime.timedelta(day.weekday())
            earliest = min(earliest, monday) if task.id else monday
            opened[earliest if task.kind == Kind.DONE else monday] += 1
            finished[monday] += task.kind == Kind.DONE and not task.superseded
    if not opened:
        return []
    last = max(opened | finished)
    count = min(_WEEKS, (last - min(opened)).days // 7 + 1)
    mondays = [last - datetime.timedelta(weeks=back) for back in reversed(range(count))]
    return [Week(monday, opened[monday], finished[monday]) for monday in mondays]
