"""Writing one entry in the form of its neighbours."""

import re
from dataclasses import replace
from typing import NamedTuple

from recorder.document.entry import DEFAULT_PRIORITY, Entry, Form, number_of
from recorder.document.entry_reader import BLOCK_FIELD, column_roles, named_values, row_number
from recorder.document.fields import ORDER
from recorder.document.line import DATED, STATE_TAGS, write_body, write_tags, write_text
from recorder.document.names import column_named, is_numbering, state_in, state_named
from recorder.kinds import OPEN, TASKS, Kind
from recorder.text.markdown import BULLET, CHECKBOX, HEADING, cells, escape, indent_of
from recorder.text.regex import regex
from recorder.text.sub_lines import REMARK

_LETTERED = regex(r"(\*\*|\[|)((?:T|TODO|TASK|ID)-?\d+)((?:\*\*|\])?[:：]?(?:\*\*)? ?)")


class Style(NamedTuple):
    language: str
    newline: str
    indent: str
    # The entry to imitate, and the others of its section for their words.
    neighbour: Entry | None = None
    others: tuple[Entry, ...] = ()


def write_entry(entry: Entry, style: Style) -> list[str]:
    """The entry's lines. Its `lines` hold the old ones, if any; all but the first are carried over."""
    form = style.neighbour.form if style.neighbour else Form.BULLET
    if style.neighbour and form is Form.ROW:
        return [_row(entry, style, style.neighbour) + style.newline]
    below = [_restated(line, entry, style) for line in entry.lines[1:]] if entry.form is Form.BLOCK else entry.lines[1:]
    below = [sub_line(detail, "", style.newline) for detail in (*_unread_cells(entry), *_remarks_in_row(entry))] + below
    if style.neighbour and form is Form.BLOCK:
        head, *fields = _block(entry, style, style.neighbour)
        return [head + style.newline, *(field + style.newline for field in fields), *below]
    head = _bullet(entry, style)
    shallowest = min((indent_of(line) for line in below if line.strip()), default=0)
    shift = " " * (indent_of(head) + 2 - shallowest) if shallowest <= indent_of(head) else ""
    return [head + style.newline, *(shift + line if line.strip() else line for line in below)]


def sub_line(text: str, head: str, newline: str) -> str:
    """A detail bullet to stand under the line `head`."""
    bullet = BULLET.match(head)
    indent = "" if HEADING.match(head) else "  "
    if bullet:
        indent = bullet[1] + " " * (len(bullet[2]) + 1)
    box = text[:4] if text.startswith(("[ ] ", "[x] ")) else ""
    return f"{indent}- {box}{escape(text[len(box) :])}{newline}"


def with_state_line(entry: Entry, words: str, newline: str) -> list[str]:
    """The entry's lines, and one more."""
    if entry.form is not Form.ROW:
        return [*entry.lines, sub_line(words, entry.lines[0], newline)]
    row = entry.lines[0]
    end = len(row.rstrip().removesuffix("|").rstrip())
    return [row[:end] + " <br>" + escape(words).replace("|", "\\|") + row[end:]]


def _bullet(entry: Entry, style: Style) -> str:
    sample = style.neighbour.lines[0] if style.neighbour else ""
    bullet = BULLET.match(sample)
    indent, mark = bullet.groups() if bullet else (style.indent, "-")
    if mark[0].isdigit() and style.neighbour and entry.lines[:1] != style.neighbour.lines[:1]:
        mark = f"{int(mark[:-1]) + 1}{mark[-1]}"
    opening = sample[bullet.end() :] if bullet else ""
    box = ""
    if entry.kind in TASKS and re.match(r"\[[ xX]\] ", opening):
        box = "[x] " if entry.kind is Kind.DONE else "[ ] "
    body = write_body(entry, style.language, entry.kind in DATED)
    return f"{indent}{mark} {box}{_tags(entry, style.neighbour, opening)}{body}"


def _tags(entry: Entry, neighbour: Entry | None, like: str) -> str:
    """Beside a task such as "**T004**: …", an ID takes the same shape."""
    theirs = _LETTERED.match(CHECKBOX.sub("", like, count=1))
    if not theirs or entry.id is None or (entry.kind is Kind.DONE and neighbour and neighbour.date):
        return write_tags(entry, like)
    tags = theirs[1] + _label_like(entry, theirs[2]) + theirs[3]
    if entry.priority not in ("", DEFAULT_PRIORITY):
        tags += f"[{entry.priority}] "
    if entry.kind is Kind.DOING:
        tags += "[DOING] "
    return tags


def _label_like(entry: Entry, sample: str) -> str:
    """Our number in the shape of a neighbour's ID: 12 beside "T008" is "T012"."""
    shape = re.search(r"(#|(?:T|TODO|TASK|ID)-?|^)(\d+)", sample)
    if entry.is_unnumbered:
        return f"[#{entry.label}]"
    if not entry.label.isdigit():
        return entry.label
    return shape[1] + entry.label.zfill(len(shape[2]) if shape[2][0] == "0" else 0) if shape else f"#{entry.label}"


def _state_word(entry: Entry, style: Style) -> str:
    """The word that this section already uses for the entry's state."""
    for other in style.others:
        words = [match[2] for match in map(BLOCK_FIELD.match, other.lines) if match]
        if other.form is Form.ROW:
            words = cells(other.lines[0])
        for word in words:
            if state_named(word) is entry.kind:
                return word.strip()
    return STATE_TAGS.get(entry.kind, "")


def _still_holds(state: str, entry: Entry) -> bool:
    """Words such as "Two panels left" hold until the task is finished."""
    return state_in(state) is entry.kind or (not state_in(state) and entry.kind is not Kind.DONE)


def _row(entry: Entry, style: Style, neighbour: Entry) -> str:
    names, roles = cells(neighbour.header[0]), column_roles(neighbour.header[0])
    sample = dict(zip(roles, cells(neighbour.lines[0]), strict=False))
    same_table = entry.header == neighbour.header
    has_its_place = "id" in roles or (
        same_table and entry.section == neighbour.section and row_number(entry) == entry.label
    )
    label = f"[#{entry.label}] " if entry.label and not has_its_place else ""
    if entry.priority not in ("", DEFAULT_PRIORITY) and "priority" not in roles and entry.kind in OPEN:
        label = f"[{entry.priority}]{label or ' '}"
    details = [detail for detail in entry.details if not REMARK.match(detail)]
    details += [] if same_table else _unread_cells(entry)
    values = {
        **{name: escape(value) for name, value in entry.fields_to_write.items()},
        "id": _label_like(entry, sample.get("id", "")) if entry.label else "",
        "state": _state_word(entry, style),
        "date": entry.date,
        "priority": entry.priority,
        "text": label + write_body(entry, style.language, "date" in roles, tuple(roles)),
    }
    if details:
        text = write_text(entry)
        values["text"] = values["text"].replace(text, "; ".join([text, *map(escape, details)]), 1)
    old = named_values(entry) if same_table else []
    row = []
    for index, role in enumerate(roles):
        _, read_as, cell = old[index] if index < len(old) else ("", role, "")
        if role == "state" and cell and _still_holds(cell, entry):
            row.append(cell)
        elif is_numbering(names[index]) and not role:
            row.append(cell or entry.label)
        else:
            row.append(values.get(role) or ("" if read_as in ORDER else cell))
    row[-1] += "".join(f" <br>Remark: {escape(detail)}" for detail in entry.details if REMARK.match(detail))
    return style.indent + "| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |"


def _remarks_in_row(entry: Entry) -> list[str]:
    if entry.form is not Form.ROW:
        return []
    return [detail for detail in replace(entry, lines=entry.lines[:1]).details if REMARK.match(detail)]


def _unread_cells(entry: Entry) -> list[str]:
    """What a row holds that we do not understand, so that it survives a move out of its table."""
    if entry.form is not Form.ROW or not entry.lines:
        return []
    unread = [(name, value) for name, role, value in named_values(entry) if value and not role]
    return [f"{name}: {value}" for name, value in unread if not (is_numbering(name) and value == entry.label)]


def _block(entry: Entry, style: Style, neighbour: Entry) -> list[str]:
    marks = neighbour.lines[0].split()[0]
    present = {column_named(match[1]) for match in map(BLOCK_FIELD.match, entry.lines[1:]) if match}
    fields = {"date": entry.date} if entry.label else {}
    if entry.kind in OPEN:
        fields = {"state": _state_word(entry, style), "priority": entry.priority or DEFAULT_PRIORITY, **fields}
    shaped = next((other.label for other in style.others if other.id is not None and not other.label.isdigit()), "")
    prefix = f"{entry.date} - " if entry.date else ""
    if entry.label:
        prefix = f"{_label_like(entry, shaped)}: "
    names = {"id": "ID", "state": "Status", "priority": "Priority", "date": "Date"}
    theirs = {column_named(match[1]): match for match in map(BLOCK_FIELD.match, neighbour.lines[1:]) if match}
    is_in_headings = any(other.id is not None and other.label in other.lines[0] for other in style.others)
    if entry.label and ("id" in present or ("id" in theirs and not is_in_headings)):
        fields, prefix = {"id": _label_like(entry, theirs["id"][2] if "id" in theirs else ""), **fields}, ""
    mark = next(("- " for match in theirs.values() if BULLET.match(match[0]) and not prefix), "")
    return [
        f"{style.indent}{marks} {prefix}{write_body(entry, style.language, True, tuple(present))}",
        *(
            f"{style.indent}{mark}**{names[role]}**: {value}"
            for role, value in fields.items()
            if value and role not in present
        ),
    ]


def _restated(line: str, entry: Entry, style: Style) -> str:
    """A block's own field line, brought up to date."""
    match = BLOCK_FIELD.match(line)
    if not match:
        return line
    role, old = column_named(match[1]), match[2].strip()
    value = {
        "id": "" if number_of(old.strip("[]*#` ")) in (entry.id, None) else _label_like(entry, old),
        "state": "" if _still_holds(old, entry) else _state_word(entry, style),
        "priority": entry.priority if re.fullmatch(r"P\d", old) or entry.priority == "P0" else "",
        "date": entry.date if entry.kind is Kind.DONE else "",
    }.get(role, escape(entry.fields_to_write.get(role, "")))
    return line[: match.start(2)] + value + style.newline if value and value != escape(old) else line
