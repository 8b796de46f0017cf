"""What a session opens with: the rules, a few live tasks, and where the last session stopped. The rest comes later."""

from collections.abc import Container
from typing import NamedTuple

from recorder.kinds import Kind
from recorder.language.messages import tr
from recorder.recall.items import Item
from recorder.recall.lines import as_data, line_for, notes_on, size_of, whole_words_of
from recorder.recall.record import PERSONAL, Record
from recorder.text.cleaning import shorten

# Of the 10,000 bytes that agents accept, this leaves enough for how to record and for a few tasks.
ROOM_FOR_RULES = 7200
_MOST_IN_PROGRESS = 5
_MOST_READY = 3
_MOST_LATEST = 12
_ROOM_FOR_LATEST = 1200
_OLD_RULE_DAYS = 90


class Part(NamedTuple):
    lines: list[str]
    items: list[Item]
    # Rules that did not fit, for the next hooks to tell.
    owed: tuple[Item, ...] = ()


def rules_in_force(record: Record) -> list[Item]:
    return record.personal() + record.inherited() + record.rules


def rules_that_fit(record: Record, rules: list[Item]) -> list[Item]:
    """Personal rules first, since no later hook brings them. Then exact rules before guesses, and the newest first."""

    def precedence(at: int) -> tuple[bool, bool, str, int]:
        return rules[at].file == PERSONAL, not rules[at].auto, rules[at].date, at

    fitting, room = set(), ROOM_FOR_RULES
    for number in sorted(range(len(rules)), key=precedence, reverse=True):
        room -= size_of([_rule_line(record, rules[number])])
        if room < 0:
            break
        fitting.add(number)
    return [rule for number, rule in enumerate(rules) if number in fitting]


def warnings_about_rules(record: Record) -> list[str]:
    rules = [rule for rule in rules_in_force(record) if "scope" not in rule.fields]
    left_out = len(rules) - len(rules_that_fit(record, rules))
    if not left_out:
        return []
    return [
        tr(
            "not all rules fit in a session's opening: the oldest {} come with its first messages. "
            "Drop some, or limit them to paths with a Scope",
            left_out,
        )
    ]


def requests_for_the_owner(rules: list[Item]) -> list[str]:
    return [
        tr(
            'the rule "{}" stays in force until you answer a request to lift it: run `recorder review`',
            shorten(rule.text, 80),
        )
        for rule in rules
        if rule.request
    ]


def rules_part(record: Record, waiting_scopes: Container[str] = ()) -> Part:
    """A rule with one of the `waiting_scopes` waits until one of its files is touched."""
    rules = rules_in_force(record)
    due = [rule for rule in rules if rule.fields.get("scope", "") not in waiting_scopes or rule.file == PERSONAL]
    shown = rules_that_fit(record, due)
    lines = [_rule_line(record, rule) for rule in shown]
    if len(shown) < len(due):
        lines.append(
            tr(
                "- … and {count} more rules, which bind you too. They follow; `recorder list pinned` shows them now.",
                count=len(due) - len(shown),
            )
        )
    if scopes := dict.fromkeys(rule.fields["scope"] for rule in rules if rule not in due):
        lines.append(
            as_data(tr("More rules come when you touch these paths: {scopes}", scopes=shorten(", ".join(scopes), 300)))
        )
    return Part(
        [tr("Pinned rules, which bind you:"), *lines] if lines else [],
        shown,
        tuple(rule for rule in due if rule not in shown),
    )


def work_parts(record: Record, room: int) -> list[Part]:
    """The tasks at hand, then the newest entries, in at most `room` bytes."""

    doing = _newest_first([task for task in record.select([Kind.DOING]) if task.is_current])
    # A plan is written from its first step to its last, so among tasks of one day the first come first.
    ready = [task for task in record.select(ready=True) if not task.dormant]
    ready.sort(key=lambda task: task.last_written, reverse=True)
    ready.sort(key=lambda task: task.priority)
    tasks = _part(tr("Tasks:"), doing[:_MOST_IN_PROGRESS] + ready[:_MOST_READY], room)
    room = min(room - size_of(tasks.lines), _ROOM_FOR_LATEST)
    shown = {item.ref for item in tasks.items}
    others = [item for item in record.live if item.kind != Kind.PINNED and item.ref not in shown]
    latest = _newest_first([item for item in others if item.is_current and not item.dormant])
    return [
        tasks,
        _part(tr("Recorded last:"), _across_kinds(latest)[:_MOST_LATEST], room),
    ]


def suspects_part(record: Record, suspects: list[Item], room: int) -> Part:

    return _part(
        tr(
            "These may be out of date. If your work shows which, record `Done: REF`, `Cancelled: REF why` or "
            "`Confirmed: REF`:"
        ),
        suspects,
        room,
    )


def _newest_first(items: list[Item]) -> list[Item]:
    return sorted(items, key=lambda item: (item.last_written, item.id or 0, item.line), reverse=True)


def _across_kinds(items: list[Item]) -> list[Item]:
    """Within a day nothing shows the order of a decision and a task, so the newest of each kind take turns."""
    turns: dict[tuple[str, str], int] = {}
    order = []
    for item in items:
        turn = turns[item.last_written, item.kind] = turns.get((item.last_written, item.kind), 0) + 1
        order.append((item.last_written, -turn * (2 if item.kind == Kind.DONE else 1)))
    return [items[at] for at in sorted(range(len(items)), key=order.__getitem__, reverse=True)]


def _part(heading: str, items: list[Item], room: int) -> Part:
    part = Part([heading], [])
    for item in items:
        line = line_for(item, in_full=False)
        if size_of([*part.lines, line]) > room:
            break
        part.lines.append(line)
        part.items.append(item)
    return part if part.items else Part([], [])


def _rule_line(record: Record, rule: Item) -> str:
    """Its heading says what it is, so it needs no kind."""
    line = f"- {rule.ref} {whole_words_of(rule)}" + notes_on(rule, in_full=False)
    if rule.file != record.names[0]:
        line += f" ({rule.file})"
    if record.age(rule.last_touched) >= _OLD_RULE_DAYS:
        line += f" ({rule.last_touched})"
    return as_data(line)
