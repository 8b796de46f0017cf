"""An entry as an agent is told it: one line of bounded length, which cannot pass for anything but data."""

import re

from recorder.kinds import KIND_NAMES, PROTECTED, Kind
from recorder.language.messages import tr
from recorder.recall.items import Item
from recorder.text.cleaning import one_line, printable
from recorder.text.sub_lines import REMARK

_LONGEST_TEXT = 200
_LONGEST_RULE = 6000
_LONGEST_NOTE = 140
_TELLING_FIELDS = ("reason", "mitigation")


def line_for(item: Item, in_full: bool = True) -> str:
    """Its REF, kind, date and words. `in_full` adds its reason. A rule or decision is never cut short."""
    text = whole_words_of(item) if item.kind in PROTECTED else _cut(item.text, _LONGEST_TEXT)
    if item.outcome:
        text += f" → {_cut(item.outcome, _LONGEST_NOTE)}"
    head = " ".join(filter(None, (item.handle, kind_shown(item), item.date)))
    return as_data(f"- {head}: {text}{notes_on(item, in_full)}")


def whole_words_of(item: Item) -> str:
    """With its sub-lines. Only a hand-written entry can be longer than the limit."""
    return _cut(f"{item.text}: {'; '.join(item.details)}" if item.details else item.text, _LONGEST_RULE)


def kind_shown(item: Item) -> str:
    if item.is_question:
        return "Question"
    name = KIND_NAMES[Kind(item.kind)] if item.kind != "context" else "Memory"
    return f"{name} P0" if item.priority == "P0" else name


def notes_on(item: Item, in_full: bool) -> str:
    notes = ["auto"] if item.auto else []
    notes += [_cut(mark, _LONGEST_NOTE) for mark in item.marks()]
    if item.confirmed and item.kind != Kind.PINNED:
        notes.append(tr("confirmed {date}", date=item.confirmed))
    if "scope" in item.fields:
        notes.append(tr("only in {scope}", scope=item.fields["scope"]))
    if item.kind == Kind.DOING:
        notes += _where_it_stands(item)
    if in_full:
        notes += [_cut(item.fields[name], 2 * _LONGEST_NOTE) for name in _TELLING_FIELDS if name in item.fields]
    return f" ({'; '.join(notes)})" if notes else ""


def _where_it_stands(task: Item) -> list[str]:
    """What an agent needs to go on with it after a compaction."""
    notes = [task.fields["owner"]] if "owner" in task.fields else []
    if task.open_steps:
        notes.append(tr("open steps: {steps}", steps=" / ".join(task.open_steps)))
    notes += list(filter(REMARK.match, task.details))[-1:]
    return [_cut(note, 2 * _LONGEST_NOTE) for note in notes]


def as_data(text: str) -> str:
    return without_tags(one_line(printable(text)))


def without_tags(text: str) -> str:
    """Agents' own tools speak to the model in tags, such as <system-reminder>."""
    return re.sub(r"<(?=\s*/\s*[^\W\d]|[^\W\d]|[|!?])", "&lt;", text) if "<" in text else text


def size_of(lines: list[str]) -> int:
    return sum(len(line.encode()) + 1 for line in lines)


def _cut(text: str, most_bytes: int) -> str:
    raw = text.encode()
    return text if len(raw) <= most_bytes else raw[: most_bytes - 3].decode(errors="ignore").rstrip() + "…"
