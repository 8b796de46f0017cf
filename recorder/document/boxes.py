"""A checkbox is a task wherever it stands, and changes where it stands."""

import re
from dataclasses import replace

from recorder.document.entry import TASK_SECTIONS, Entry, Form
from recorder.document.entry_reader import read_entry
from recorder.document.fields import split_fields, write_fields
from recorder.document.line import write_text
from recorder.document.names import priority_under
from recorder.kinds import TASKS, Kind
from recorder.text.markdown import BULLET, CHECKBOX, unwrapped


def has_box(line: str) -> bool:
    bullet = BULLET.match(line) if "]" in line else None
    return bool(bullet and CHECKBOX.match(line, bullet.end()))


def has_steps(entry: Entry) -> bool:
    """Whether checkboxes below it are part of it. Otherwise they are tasks, and it only names their group."""
    return bool(entry.label or (entry.date and entry.kind not in TASKS))


def read_live_entry(lines: list[str], section: str, form: Form, header: tuple[str, ...] = ()) -> Entry:
    if form is Form.BULLET and section not in ("pinned", "decisions") and has_box(lines[0]):
        entry = read_entry(lines, "doing" if section == "doing" else "todo")
        entry.section = section
        return entry
    entry = read_entry(lines, section or "todo", form, header)
    entry.section = section
    if not section and re.match(r"\s*[-*+] \d{4}-", lines[0]) and entry.kind is Kind.TODO:
        entry.kind = Kind.DONE
    if section in TASK_SECTIONS and not entry.label and entry.text.startswith(("✅", "✔", "~~")):
        entry.kind = Kind.DONE
    return entry


def changed_in_place(old: Entry, new: Entry, language: str) -> str:
    """The first line, with as few changes as will say the new state, words and fields."""
    line = old.lines[0].rstrip("\r\n")
    bullet = BULLET.match(line)
    assert bullet
    box, rest = line[bullet.end() : bullet.end() + 3], line[bullet.end() + 4 :]
    if new.text != old.text:
        rest = unwrapped(rest)
    if new.kind is not old.kind:
        box = "[x]" if new.kind is Kind.DONE else "[ ]"
        rest = re.sub(r"^((?:\[P\d\] ?)?)\[(?:OPEN|DOING|DONE)\] ?", r"\1", rest)
        if new.kind is Kind.DOING:
            rest = f"[DOING] {rest}"
    if new.priority != old.priority:
        rest = rest.replace(f"[{old.priority}]", "", 1).lstrip()
        if new.priority:
            rest = f"[{new.priority}] {rest}"
    if new.text != old.text:
        words = next((written for written in (write_text(old), old.text) if written in rest), None)
        rest = rest.replace(words, write_text(new), 1) if words else f"{old.label} {write_text(new)}".lstrip()
    if new.fields_to_write != old.fields_to_write or (new.text != old.text and not words):
        bare = split_fields(rest.rstrip().removesuffix(old.comment))[0]
        rest = bare + write_fields(new.fields_to_write, language) + old.comment
    return f"{bullet[0]}{box} {rest}{old.lines[0][len(line) :]}"


def in_its_place(old: Entry, lines: list[str]) -> Entry:
    new = read_live_entry(lines, old.section, Form.BULLET)
    priority = new.priority or priority_under(old.under.split(" › "))
    return replace(new, priority=priority, under=old.under, twin=old.twin, is_loose=old.is_loose)
