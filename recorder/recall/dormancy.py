"""Which open tasks and questions the project has moved on from.

That is measured in later entries, not in idle days, so a holiday changes nothing. Nothing is written.
"""

import datetime
from bisect import bisect_right

from recorder.model import LATER_ENTRIES, OPEN, Kind
from recorder.recall.items import Item


def mark_dormant(items: list[Item], archived_dates: list[str], today: datetime.date) -> None:
    dates = sorted([*(item.date for item in items if item.date), *archived_dates])
    for item in items:
        later = len(dates) - bisect_right(dates, item.last_touched)
        item.dormant = later >= LATER_ENTRIES and _may_sleep(item, today)


def _may_sleep(item: Item, today: datetime.date) -> bool:
    is_open = item.kind in (*OPEN, Kind.NEEDS_CONFIRMATION) and bool(item.last_touched)
    return (
        is_open
        and not item.is_about_a_rule
        and item.priority != "P0"
        and not today.isoformat() <= item.fields.get("due", "") < "3"
    )
