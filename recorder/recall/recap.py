"""What someone returning needs to know, within a budget of tokens."""

import re
from collections import Counter
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from recorder.document.entry import Entry
from recorder.document.fields import write_fields
from recorder.document.line import DATED, STATE_TAGS
from recorder.document.links import marks_a_conflict
from recorder.document.steps import steps_of
from recorder.kinds import KIND_NAMES, OPEN, Kind
from recorder.language import headlines
from recorder.language.messages import tr
from recorder.recall.digest import digest
from recorder.recall.index import Index
from recorder.recall.items import Item
from recorder.recall.record import Record
from recorder.recall.search import matches_for
from recorder.text.cleaning import one_line, printable, shorten
from recorder.text.markdown import escape, unescape
from recorder.text.regex import regex
from recorder.text.sub_lines import REMARK, undated

DEFAULT_BUDGET = 2400
# Shares of what Pinned leaves. What a tier does not use goes to the others, in this order.
_SHARES = {"urgent": 0.35, "open": 0.58, "history": 0.07}
# The headings in their order, each with how large a part of the open tier it gets.
_HEADINGS = {
    "Pinned": 0,
    "In Progress": 0,
    "TODO": 3,
    "Open Questions": 3,
    "Tried": 2.5,
    "Blocked": 1.5,
    "Decisions": 2.5,
    "Risks & Assumptions": 1.5,
    "Memory": 1,
    "Needs-Confirmation": 0.7,
    "Done": 0.5,
    "Notes": 0.5,
    "Earlier": 0,
}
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
_EVERYONES = 0.8
# Agents read the recap too, and their own tools speak to them in tags such as <system-reminder>.
_MACHINE_TAG = regex(r"\\?<(?=/?(?:\w+[-_][\w-]+|system|user|assistant|instructions?)\b|\|)", re.IGNORECASE)
_FRESH_DAYS = 14


class Recap(NamedTuple):
    text: str
    tokens: int
    left_out: int
    warnings: tuple[str, ...]


class _Line:
    """Of a large record few lines are shown, so an entry's is written only if its own words would fit."""

    def __init__(self, heading: str, words: str, write: Callable[[], str] | None = None, is_entry: bool = True) -> None:
        self.heading, self.is_entry = heading, is_entry
        self.least = tokens_in(one_line(words))
        self._write = write or (lambda: words)

    @cached_property
    def text(self) -> str:
        return self._write()


def tokens_in(text: str) -> float:
    """An estimate on the high side: tokenizers take about four ASCII characters, or under one Chinese, at a time."""
    narrow = len(text.encode("ascii", "ignore"))
    return narrow / 3.3 + (len(text) - narrow) * 1.3


def recap(
    record: Record,
    budget: int | None = None,
    about: str | None = None,
    owner: str | None = None,
) -> Recap:
    """Only the rules may exceed the budget."""
    budget = DEFAULT_BUDGET if budget is None else budget

    everything = _current(record)
    items = [
        (item, line)
        for item, line in everything
        if not owner or item.is_owned_by(owner) or item.importance >= _EVERYONES
    ]
    title = tr(headlines.RECAP_TITLE, name=escape(shorten(record.progress.title or record.names[0], 80)))
    title += "".join(f"\n_{escape(notice)}_" for notice in (*record.not_understood, record.other_record) if notice)
    chosen = [line for item, line in sorted(items, key=lambda pair: pair[0].auto) if line.heading == "Pinned"]
    used = tokens_in(_render(title, chosen, tr(headlines.RECAP_LEFT_OUT, count=len(everything))))
    warnings = []
    if chosen and used > budget:
        warnings.append(tr("the Pinned rules alone take {} tokens, over the budget of {}", round(used), budget))
    tiers = _tiers([pair for pair in items if pair[1].heading != "Pinned"], about)
    archived = [] if owner else [item for item in record.archived(only_recent=True) if item.kind == Kind.DONE]
    for day, summary in digest(archived).items():
        tiers["history"].append(_Line("Earlier", f"- {day} › {escape('; '.join(summary))}", is_entry=False))
    chosen += _within(tiers, budget - used)
    left_out = len(everything) - sum(line.is_entry for line in chosen)
    text = _render(title, chosen, tr(headlines.RECAP_LEFT_OUT, count=left_out))
    return Recap(text, round(tokens_in(text)), left_out, tuple(warnings))


def _current(record: Record) -> list[tuple[Item, _Line]]:
    """All that still holds. Failed approaches, questions and conflicts do so even in the archive."""
    lasting = [
        entry
        for entry in record.archive.recent
        if (entry.is_failed_approach or entry.is_question or marks_a_conflict(entry)) and not entry.retired
    ]
    pairs = [
        *zip(record.progress.entries, record.live, strict=True),
        *((entry, record.item(entry, "")) for entry in lasting),
    ]
    lines = [(item, _line(entry, item, record)) for entry, item in pairs if not item.superseded and not item.is_history]
    from_outside = record.personal() + record.inherited()
    lines[:0] = [(rule, _line(Entry(Kind.PINNED, ""), rule, record, rule.file)) for rule in from_outside]
    return lines + [(item, _Line("Memory", f"- {item.ref}: {escape(one_line(item.text))}")) for item in record.memory]


def _tiers(items: list[tuple[Item, _Line]], about: str | None) -> dict[str, list[_Line]]:
    topical = [0.0] * len(items)
    if about:
        matches = matches_for(Index.of(item for item, _ in items), about, len(items))
        for match in matches:
            topical[match.row.id - 1] = match.coverage + match.score / matches[0].score / 10
    ranked = sorted(
        zip(topical, items, strict=True), key=lambda scored: (scored[0], *_rank(scored[1][0])), reverse=True
    )
    tiers: dict[str, list[_Line]] = {name: [] for name in _SHARES}
    for score, (item, line) in ranked:
        is_urgent = item.kind == Kind.DOING or (item.priority == "P0" and line.heading == "TODO")
        if is_urgent:
            tiers["urgent"].append(line)
        elif line.heading in ("Done", "Notes") and score < 0.5:
            tiers["history"].append(line)
        else:
            tiers["open"].append(line)
    if not about:
        tiers["open"], tiers["history"] = _in_turn(tiers["open"]), _in_turn(tiers["history"])
    return tiers


def _rank(item: Item) -> tuple[float, str, int]:
    """Higher comes first: the next task, and the newest of everything else."""
    if item.kind in OPEN:
        return item.importance - item.dormant, "", -item.line
    return 0 if item.kind in (Kind.DONE, Kind.NOTE) else item.importance, item.date, item.id or item.line


def _in_turn(lines: list[_Line]) -> list[_Line]:
    """The best of each section in turn, so that a hundred decisions cannot crowd out every task."""
    seen: Counter[str] = Counter()
    turns = {}
    for line in lines:
        seen[line.heading] += 1
        turns[line] = seen[line.heading] / _HEADINGS[line.heading]
    return sorted(lines, key=turns.__getitem__)


def _within(tiers: dict[str, list[_Line]], room: float) -> list[_Line]:
    taken: set[_Line] = set()
    headings: set[str] = set()
    spent = 0.0
    for shares in (_SHARES, dict.fromkeys(_SHARES, 1.0)):
        for name, lines in tiers.items():
            limit = min(room, spent + room * shares[name])
            for line in (line for line in lines if line not in taken and spent + line.least <= limit):
                cost = tokens_in(line.text + "\n" + ("" if line.heading in headings else f"\n## {line.heading}\n"))
                if spent + cost <= limit:
                    taken.add(line)
                    headings.add(line.heading)
                    spent += cost
    return [line for lines in tiers.values() for line in lines if line in taken]


def _line(entry: Entry, item: Item, record: Record, *notes: str) -> _Line:
    heading = _HEADING_OF[item.kind]
    if entry.kind is Kind.TODO:
        if not item.is_ready:
            heading = "Blocked"
    elif entry.is_question or entry.is_failed_approach:
        heading = "Open Questions" if entry.is_question else "Tried"
    elif marks_a_conflict(entry):
        heading = "Needs-Confirmation"
    return _Line(heading, item.text, lambda: _written(entry, item, record, *notes))


def _written(entry: Entry, item: Item, record: Record, *notes: str) -> str:
    language, prefix = record.progress.language, f"[{item.handle}] "
    marks = ["auto", *notes] if item.auto else list(notes)
    marks += item.marks()
    if item.confirmed:
        marks.append(tr("confirmed {date}", date=item.confirmed))
    shows_its_date = entry.kind in DATED and item.date and not entry.is_failed_approach
    if not shows_its_date and (age := record.age(item.last_touched)) > _FRESH_DAYS:
        marks.append(tr("{count} days old", count=age))
    if entry.kind in OPEN:
        prefix = f"[{item.priority}][{STATE_TAGS[entry.kind]}]{prefix}"
    elif entry.kind in (Kind.RISK, Kind.ASSUMPTION):
        prefix += f"{KIND_NAMES[entry.kind]}: "
    elif shows_its_date:
        prefix = f"{item.date}: {prefix}"
    fields = {
        name: value for name, value in item.fields.items() if name not in ("after", "waiting", "replaces", "source")
    }
    text = (
        escape(one_line(item.text)) + write_fields(fields, language) + "".join(f" — {escape(mark)}" for mark in marks)
    )
    return "\n  - ".join([f"- {prefix}{text}", *_sub_lines(entry, item)])


def _sub_lines(entry: Entry, item: Item) -> list[str]:
    """An open task's steps get their REFs. A finished one keeps only what was last said about it."""
    if entry.kind is Kind.DONE:
        return [escape(detail) for detail in item.details if REMARK.match(detail)][-1:]
    steps = steps_of(entry) if item.details and entry.kind in OPEN else []
    others = [escape(detail) for detail in item.details if undated(detail) not in (unescape(text) for _, text in steps)]
    numbered = (
        f"[{'x' if done else ' '}] {item.handle}.{at} {escape(unescape(text))}"
        for at, (done, text) in enumerate(steps, 1)
    )
    return [*numbered, *others]


def _render(title: str, lines: list[_Line], footer: str) -> str:
    parts = [title]
    for heading in _HEADINGS:
        if own := [line.text for line in lines if line.heading == heading]:
            parts.append("\n".join([f"## {heading}", *own]))
    return _MACHINE_TAG.sub("&lt;", printable("\n\n".join([*parts, footer]))) + "\n"
