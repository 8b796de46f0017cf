"""The whole record, arranged for one page."""

import datetime
from collections import Counter
from typing import NamedTuple

from recorder.document.entry import Entry
from recorder.kinds import OPEN, TASKS, Kind
from recorder.recall.items import Item
from recorder.recall.record import Record
from recorder.recall.status import Status

_WEEKS = 16


class Week(NamedTuple):
    monday: datetime.date
    opened: int
    finished: int


class Overview(NamedTuple):
    status: Status
    rules: list[Item]
    # Ready, in progress, blocked, and finished lately.
    board: dict[str, list[Item]]
    dormant: list[Item]
    decisions: list[Item]
    # For each REF, the rules and decisions that it took the place of.
    replaced: dict[str, list[Item]]
    # For each of those, the REF of what took its place.
    successors: dict[str, str]
    risks: list[Item]
    tried: list[Item]
    weeks: list[Week]
    everything: list[Item]


def overview(record: Record, status: Status) -> Overview:
    pairs = [*zip(record.progress.entries, record.live, strict=True)]
    pairs += zip(record.archive.entries, record.archived(), strict=True)
    pairs.sort(key=lambda pair: (pair[1].date, pair[1].id or 0, pair[1].line), reverse=True)
    standing = [item for _, item in pairs if not item.superseded]
    replaced: dict[str, list[Item]] = {}
    for entry, item in pairs:
        if item.superseded == "overturned":
            replaced.setdefault(entry.successor, []).append(item)
    tasks = sorted((item for item in standing if item.kind in OPEN), key=lambda task: task.priority)
    awake = [task for task in tasks if not task.dormant and not task.finished_in]
    return Overview(
        status,
        record.inherited() + [item for item in standing if item.kind == Kind.PINNED],
        {
            "ready": [task for task in awake if task.is_ready],
            "doing": status.doing,
            "blocked": [task for task in awake if task.waits_for and task not in status.doing],
            "finished": status.finished,
        },
        [task for task in tasks if task.dormant and not task.finished_in],
        [item for item in standing if item.kind == Kind.DECISION],
        replaced,
        {old.ref: ref for ref, olds in replaced.items() for old in olds if ref},
        [item for item in standing if item.kind in (Kind.RISK, Kind.ASSUMPTION)],
        [item for entry, item in pairs if entry.is_failed_approach and not item.superseded],
        _weeks([entry for entry, item in pairs if item.kind in TASKS and item.superseded in ("", "dropped")]),
        [item for _, item in pairs if not item.is_history],
    )


def _weeks(tasks: list[Entry]) -> list[Week]:
    """A finished task that does not say when it was added counts only as finished."""
    opened: Counter[datetime.date] = Counter()
    finished: Counter[datetime.date] = Counter()
    for task in {task.ref: task for task in tasks}.values():
        is_done = task.kind == Kind.DONE
        opened.update(_monday_of(task.fields.get("added", "") if is_done else task.date))
        if is_done and not task.retired:
            finished.update(_monday_of(task.date))
    mondays = [*opened, *finished]
    if not mondays:
        return []
    count = min(_WEEKS, (max(mondays) - min(mondays)).days // 7 + 1)
    shown = [max(mondays) - datetime.timedelta(weeks=back) for back in reversed(range(count))]
    return [Week(monday, opened[monday], finished[monday]) for monday in shown]


def _monday_of(date: str) -> list[datetime.date]:
    """Empty if it is no valid date."""
    try:
        day = datetime.date.fromisoformat(date)
        return [day - datetime.timedelta(day.weekday())]
    except (ValueError, OverflowError):
        return []
