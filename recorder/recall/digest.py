"""A few short lines for each day. They are derived on demand, and replace nothing."""

from collections.abc import Iterable

from recorder.kinds import Kind
from recorder.recall.items import Item
from recorder.text.cleaning import shorten

LINES = 3
WIDTH = 50
_RANKS: dict[str, int] = {Kind.DONE: 0, Kind.DECISION: 0, Kind.PINNED: 2}


def by_day(items: Iterable[Item], since: str = "") -> dict[str, list[Item]]:
    """Newest day first, and within a day what was finished and decided first."""
    days: dict[str, list[Item]] = {}
    for item in items:
        if item.date and item.date >= since and item.is_current:
            days.setdefault(item.date, []).append(item)
    return {day: sorted(days[day], key=_rank) for day in sorted(days, reverse=True)}


def _rank(item: Item) -> tuple[int, float]:
    """Rules come last: cut short, they mislead."""
    return _RANKS.get(item.kind, 1), -item.importance


def digest(items: Iterable[Item], since: str = "") -> dict[str, list[str]]:
    return {
        day: [_line(item.outcome or item.text) for item in best[:LINES]] for day, best in by_day(items, since).items()
    }


def _line(text: str) -> str:
    """Cut between words where there are any."""
    cut = text.rfind(" ", WIDTH * 2 // 3, WIDTH)
    return text[:cut].rstrip(",;:") + "…" if len(text) > WIDTH and cut > 0 else shorten(text, WIDTH)
