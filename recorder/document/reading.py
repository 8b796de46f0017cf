"""Reading one entry, whether it is a bullet, a table row or a "###" block."""

import re

from recorder.document.entry import Entry, Form
from recorder.document.line import read_line, take
from recorder.document.names import column_named, iso_date
from recorder.model import Kind
from recorder.text.markdown import BULLET, cells
from recorder.text.regex import regex

BLOCK_FIELD = regex(r"\s*(?:[-*+] )?\*\*([^*:：]{1,20})(?:\*\*[:：]|[:：]\*\*)\s*(.*)")

_SECTION_KIND = {
    "pinned": Kind.PINNED,
    "decisions": Kind.DECISION,
    "todo": Kind.TODO,
    "doing": Kind.DOING,
    "done": Kind.DONE,
    "risks": Kind.RISK,
    "assumptions": Kind.ASSUMPTION,
}


def read_entry(lines: list[str], section: str, form: Form = Form.BULLET, header: tuple[str, ...] = ()) -> Entry:
    """`section` may be "assumptions", or "" in an archive whose headings say nothing."""
    entry = Entry(_SECTION_KIND.get(section, Kind.NOTE), "", lines=lines, section=section, form=form, header=header)
    if form is Form.ROW:
        _read_row(entry)
    elif bullet := BULLET.match(lines[0]):
        read_line(entry, lines[0][bullet.end() :].strip())
    else:
        read_line(entry, re.sub(r"^\s*#+", "", lines[0]).strip())
    if form is Form.BLOCK:
        for match in filter(None, map(BLOCK_FIELD.match, lines[1:])):
            take(entry, column_named(match[1]), match[2].strip())
    entry.date = entry.date or iso_date(entry.fields.get("added", ""))
    if section == "done" or (not section and entry.label):
        entry.kind = Kind.DONE
    return entry


def column_roles(header: str) -> list[str]:
    roles = [column_named(cell) for cell in cells(header)]
    if "text" not in roles:
        roles[roles.index("") if "" in roles else -1] = "text"
    return [role if role not in roles[:index] else "" for index, role in enumerate(roles)]


def _read_row(entry: Entry) -> None:
    named = dict(zip(column_roles(entry.header[0]), cells(entry.lines[0]), strict=False))
    take(entry, "id", named.pop("id", ""))
    read_line(entry, named.pop("text", ""))
    for role, value in named.items():
        take(entry, role, value if value.strip("-—") else "")
