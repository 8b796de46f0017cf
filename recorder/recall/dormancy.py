"""Which open tasks and questions the project has moved on from.

That is measured in later entries, not in idle days, so a holiday changes nothing. Nothing is written.
"""

from bisect import bisect_right

from recorder.kinds import Kind
from recorder.model import LATER_ENTRIES
from recorder.recall.items import Item


def mark_dormant(items: list[Item], archived_dates: list[str]) -> None:
    dates = sorted([*(item.date for item in items if item.date), *archived_dates])
    for item in items:
        later = len(dates) - bisect_right(dates, item.last_touched)
        item.dormant = later >= LATER_ENTRIES and _may_sleep(item)


def _may_sleep(item: Item) -> bool:
    is_open = item.kind in (Kind.TODO, Kind.NEEDS_CONFIRMATION) and bool(item.last_touched)
    is_pressing = item.priority == "P0" or "due" in item.fields or item.is_about_a_rule or item.claimed_by
    return is_open and not is_pressing
