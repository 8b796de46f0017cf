"""The owner's view: what waits, what is in progress, and what has changed."""

from typing import NamedTuple

from recorder.document.entry import Fate
from recorder.kinds import Kind
from recorder.recall.items import Item
from recorder.recall.record import Record

_USUAL_DAYS = 7
_ENDED = (Fate.DROPPED, Fate.MERGED, "overturned")
_RANKS: dict[str, int] = {Kind.PINNED: 0, Kind.DECISION: 1}


class Status(NamedTuple):
    since: str
    waiting: list[Item]
    doing: list[Item]
    added: list[Item]
    finished: list[Item]
    retired: list[Item]


def waiting_in(items: list[Item]) -> list[Item]:
    """Requests to end a rule, then questions, then doubts."""
    doubts = [item for item in items if item.kind == Kind.NEEDS_CONFIRMATION and not item.superseded]
    return sorted(doubts, key=lambda item: (not item.is_about_a_rule, not item.is_question))


def status(record: Record, since: str = "", then: Record | None = None) -> Status:
    """What changed from the day `since` on or, given the record as it was `then`, from that."""
    items = [*record.live, *record.archived(only_recent=not since)]
    items = [item for item in items if item.kind != Kind.NEEDS_CONFIRMATION and not item.is_history]
    days = sorted({day for item in items for day in (item.date, item.superseded_on) if day})
    since = since or (days[-_USUAL_DAYS:] or [record.today.isoformat()])[0]
    standing = [item for item in items if not item.superseded]
    # An archived entry that ended stands in the archive twice, and only the later line has the day.
    ended = [
        item for item in items if item.superseded in _ENDED and (item.superseded_on or item.file == record.names[0])
    ]
    if then:
        earlier = [*then.live, *then.archived()]
        known = {(item.first_ref, item.kind == Kind.DONE) for item in earlier if not item.superseded}
        had_ended = {item.first_ref for item in earlier if item.superseded in _ENDED}
        new = [item for item in standing if (item.first_ref, item.kind == Kind.DONE) not in known]
        ended = [item for item in ended if item.first_ref not in had_ended]
    else:
        new = [item for item in standing if item.date >= since]
        ended = [item for item in ended if item.superseded_on >= since]
    return Status(
        since,
        waiting_in(record.live),
        [item for item in record.live if item.is_current and (item.kind == Kind.DOING or item.claimed_by)],
        _rules_first([item for item in new if item.kind != Kind.DONE]),
        _rules_first([item for item in new if item.kind == Kind.DONE]),
        _rules_first(ended),
    )


def _rules_first(items: list[Item]) -> list[Item]:
    newest = sorted(items, key=lambda item: (item.superseded_on or item.date, item.id or 0, item.line), reverse=True)
    return sorted(newest, key=lambda item: _RANKS.get(item.kind, 2))
