"""What someone returning needs to know, within a budget of tokens."""

from dataclasses import dataclass

from recorder.document.fields import write_fields
from recorder.language import say
from recorder.model import OPEN, Kind
from recorder.recall.digest import digest
from recorder.recall.items import Item, Record
from recorder.text.cleaning import one_line
from recorder.text.markdown import escape

DEFAULT_BUDGET = 2400
# Shares of what Pinned leaves. What a tier does not use goes to the others, in this order.
_SHARES = {"critical": 0.35, "relevant": 0.45, "summarised": 0.2}
_HEADINGS = (
    "Pinned",
    "In Progress",
    "TODO",
    "Decisions",
    "Risks & Assumptions",
    "Memory",
    "Needs-Confirmation",
    "Done",
    "Notes",
    "Earlier",
)
_HEADING_OF: dict[str, str] = {
    Kind.PINNED: "Pinned",
    Kind.DOING: "In Progress",
    Kind.TODO: "TODO",
    Kind.DECISION: "Decisions",
    Kind.RISK: "Risks & Assumptions",
    Kind.ASSUMPTION: "Risks & Assumptions",
    Kind.NEEDS_CONFIRMATION: "Needs-Confirmation",
    Kind.DONE: "Done",
    Kind.NOTE: "Notes",
}
_RECENT_DONE = 10
_RECENT_NOTE_DAYS = 2
_EVERYONES = 0.8


@dataclass(frozen=True)
class Recap:
    text: str
    tokens: int
    left_out: int
    warnings: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class _Line:
    heading: str
    text: str
    is_entry: bool = True


def tokens_in(text: str) -> float:
    """An estimate on the high side: tokenizers take about four ASCII characters, or under one Chinese, at a time."""
    narrow = len(text.encode("ascii", "ignore"))
    return narrow / 3.3 + (len(text) - narrow) * 1.3


def recap(record: Record, budget: int | None = None, about: str | None = None, owner: str | None = None) -> Recap:
    budget = DEFAULT_BUDGET if budget is None else budget
    language = record.progress.language
    everything = [*record.live, *record.memory]
    items = [one for one in everything if not owner or one.is_owned_by(owner) or one.importance >= _EVERYONES]
    title = say(language, "recap_title", name=escape(record.progress.title or record.names[0]))
    chosen = [_line(item, language) for item in items if item.kind == Kind.PINNED]
    used = tokens_in(_render(title, chosen, say(language, "left_out", count=len(everything))))
    warnings = (
        (f"the Pinned rules alone take {used:.0f} tokens, over the budget of {budget}",)
        if chosen and used > budget
        else ()
    )
    tiers = _tiers(record, items, about, personal=bool(owner))
    chosen += _within(tiers, budget - used)
    left_out = len(everything) - sum(line.is_entry for line in chosen)
    text = _render(title, chosen, say(language, "left_out", count=left_out))
    return Recap(text, round(tokens_in(text)), left_out, warnings)


def _tiers(record: Record, items: list[Item], about: str | None, personal: bool) -> dict[str, list[_Line]]:
    topical = [0.0] * len(items)
    if about:
        from recorder.recall.search import relevance

        topical = relevance(items, about)
    ranked = sorted(
        zip(topical, items, strict=True), key=lambda one: (one[0], one[1].importance, one[1].date), reverse=True
    )
    tiers: dict[str, list[Item]] = {name: [] for name in _SHARES}
    older = []
    for score, item in ranked:
        if item.kind == Kind.DOING or item.priority == "P0":
            tiers["critical"].append(item)
        elif item.kind != Kind.PINNED and (item.kind not in (Kind.DONE, Kind.NOTE) or score >= 0.5):
            tiers["relevant"].append(item)
        elif item.kind == Kind.DONE:
            older.append(item)
    older.sort(key=lambda item: item.date, reverse=True)
    fresh = [
        one
        for score, one in ranked
        if one.kind == Kind.NOTE and score < 0.5 and one.date and record.age(one.date) <= _RECENT_NOTE_DAYS
    ]
    tiers["summarised"] = (
        older[:_RECENT_DONE] + sorted(fresh, key=lambda item: (item.date, item.line), reverse=True)[:3]
    )
    if not about:
        tiers["relevant"] = _in_turn(tiers["relevant"])
    lines = {name: [_line(item, record.progress.language) for item in tier] for name, tier in tiers.items()}
    archived = [] if personal else [item for item in record.archived(only_recent=True) if item.kind == Kind.DONE]
    for day, summary in digest([*older[_RECENT_DONE:], *archived]).items():
        lines["summarised"].append(_Line("Earlier", f"- {day} › {escape('; '.join(summary))}", is_entry=False))
    return lines


def _in_turn(items: list[Item]) -> list[Item]:
    """The best of each section in turn, so that a hundred decisions cannot crowd out every task."""
    seen: dict[str, int] = {}
    turns = []
    for item in items:
        heading = _HEADING_OF.get(item.kind, "Memory")
        seen[heading] = seen.get(heading, 0) + 1
        turns.append(seen[heading] / max(item.importance, 0.001) ** 2)
    return [item for _, item in sorted(zip(turns, items, strict=True), key=lambda pair: pair[0])]


def _within(tiers: dict[str, list[_Line]], room: float) -> list[_Line]:
    taken: set[_Line] = set()
    headings: set[str] = set()
    spent = 0.0
    for shares in (_SHARES, dict.fromkeys(_SHARES, 1.0)):
        for name, lines in tiers.items():
            limit = min(room, spent + room * shares[name])
            for line in (line for line in lines if line not in taken):
                cost = tokens_in(line.text + "\n" + ("" if line.heading in headings else f"\n## {line.heading}\n"))
                if spent + cost <= limit:
                    taken.add(line)
                    headings.add(line.heading)
                    spent += cost
    return [line for lines in tiers.values() for line in lines if line in taken]


def _line(item: Item, language: str) -> _Line:
    text = escape(one_line(item.text))
    if item.superseded:
        text = f"~~{text}~~ ({say(language, 'is_overturned')})"
    if item.kind in OPEN:
        prefix = f"[{item.priority}][{'OPEN' if item.kind == Kind.TODO else 'DOING'}][#{item.ref}] "
    elif item.kind in (Kind.DECISION, Kind.DONE, Kind.NOTE):
        prefix = (f"{item.date}: " if item.date else "") + ("" if item.id is None else f"[#{item.ref}] ")
    else:
        prefix = {Kind.RISK.value: "Risk: ", Kind.ASSUMPTION.value: "Assumption: ", "context": f"{item.ref}: "}.get(
            item.kind, ""
        )
    details = "".join(f"\n  - {escape(detail)}" for detail in item.details)
    return _Line(
        _HEADING_OF.get(item.kind, "Memory"), f"- {prefix}{text}{write_fields(item.fields, language)}{details}"
    )


def _render(title: str, lines: list[_Line], footer: str) -> str:
    parts = [title]
    for heading in _HEADINGS:
        if own := [line.text for line in lines if line.heading == heading]:
            parts.append("\n".join([f"## {heading}", *own]))
    return "\n\n".join([*parts, footer]) + "\n"
