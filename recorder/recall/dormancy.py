"""Which open tasks and questions the project has moved on from.

That is measured in later entries, not in idle days, so a holiday changes nothing. Nothing is written.
"""

import datetime
from bisect import bisect_right
from dataclasses import replace

from recorder.model import OPEN, Kind
from recorder.recall.items import Item

# The project has moved on once this many entries have a later date.
LATER_ENTRIES = 25


def with_dormancy(items: list[Item], today: datetime.date) -> list[Item]:
    dates = sorted(item.date for item in items if item.date)
    marked = []
    for item in items:
        if _may_sleep(item, today) and len(dates) - bisect_right(dates, item.last_touched) >= LATER_ENTRIES:
            item = replace(item, dormant=True)
        marked.append(item)
    return marked


def _may_sleep(item: Item, today: datetime.date) -> bool:
    is_open = item.kind in (*OPEN, Kind.NEEDS_CONFIRMATION) and bool(item.last_touched)
    return is_open and item.priority != "P0" and not today.isoformat() <= item.fields.get("due", "") < "3"
