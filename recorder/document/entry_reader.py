"""Reading one entry, whether it is a bullet, a table row or a "###" block."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache

from recorder.document.entry import Entry, Form
from recorder.document.fields import FIELDS, field_named, split_fields
from recorder.document.line import read_line, take
from recorder.document.names import column_named, is_named, is_numbering, iso_date, priority_named, state_named
from recorder.document.state_lines import IN_A_ROW, REF_LINE
from recorder.kinds import OPEN, Kind
from recorder.language import fold, worded, wording
from recorder.text.markdown import BULLET, FENCE, cells, unwrapped
from recorder.text.regex import regex
from recorder.text.sub_lines import REMARK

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


# In folded text. A bare number names a task only in a list after a colon.
_TASK = r"#\d{1,9}|t-[0-9a-f]{5,7}|t(?:ask)?-?\d{1,9}|(?<=[:,] )\d{1,9}(?=,|$)"
_DEPENDS = worded(
    rf"(?:(?<![a-z] )(?<!\w)«depends_on»|«depends_on»\**:)[*: ]*((?:(?:{_TASK})(?:[ ,、/&]|and|\([^()]*\))*)+)",
    re.MULTILINE,
)


def read_entry(lines: list[str], section: str, form: Form = Form.BULLET, header: tuple[str, ...] = ()) -> Entry:
    """`section` may be "assumptions", or "" in an archive whose headings say nothing."""
    entry = Entry(**vars(_remembered(tuple(lines), section, form, header)))
    entry.lines, entry.fields = list(entry.lines), dict(entry.fields)
    return entry


# A write reads the whole record again, to check it, and few of its lines have changed.
@lru_cache(maxsize=4096)
def _remembered(own_lines: tuple[str, ...], section: str, form: Form, header: tuple[str, ...]) -> Entry:
    lines = list(own_lines)
    if form is Form.BULLET and len(lines) > 1:
        lines = _with_wrapped_lines_as_one(lines)
    entry = Entry(_SECTION_KIND.get(section, Kind.NOTE), "", lines=lines, section=section, form=form, header=header)
    if form is Form.ROW:
        _read_row(entry)
    elif bullet := BULLET.match(lines[0]):
        read_line(entry, unwrapped(lines[0][bullet.end() :]))
    else:
        read_line(entry, re.sub(r"^\s*#+", "", lines[0]).strip())
    if form is Form.BLOCK:
        for _, role, value in named_values(entry):
            take(entry, role, value)
    if form is not Form.BULLET:
        # A state with words after it counts too, though we could not write it back.
        states = (value for name, _, value in named_values(entry) if column_named(name) == "state")
        take(entry, "state", next(states, ""))
    entry.date = entry.date or iso_date(entry.fields.get("added", ""))
    if section == "done" or (not section and entry.label):
        entry.kind = Kind.DONE
    if len(lines) > 1 or form is Form.ROW:
        named = [match[1] for match in map(REF_LINE.match, entry.sub_lines) if match]
        entry.stored_ref = named[-1] if named else entry.stored_ref
    if "\n" in lines[0].rstrip():
        # Without a Ref field, its REF has always been made from the first line alone.
        first = read_entry([lines[0].partition("\n")[0]], section)
        entry.named_by = first.named_by or wording(first.text)
        entry.named_on = None if first.date == entry.date else first.date
    if entry.kind in OPEN and "after" not in entry.fields and (after := _dependencies_in_words(entry)):
        entry.fields["after"] = entry.implied_after = after
    return entry


def _with_wrapped_lines_as_one(lines: list[str]) -> list[str]:
    joined = lines[:1]
    for number, line in enumerate(lines[1:], 1):
        if FENCE.match(line):
            return joined + lines[number:]
        if _continues(joined[-1], line):
            joined[-1] += line
        else:
            joined.append(line)
    return joined


def _continues(item: str, line: str) -> bool:
    """Whether the line goes on with a list item's sentence."""
    words = line.strip()
    if not words or not BULLET.match(item) or BULLET.match(line) or words.startswith(("|", ">", "<!--", "# ")):
        return False
    if len(re.findall("[(（]", item)) > len(re.findall("[)）]", item)):
        return True
    label = re.match(r"([^\W\d]{2,12})[:：]", words)
    is_a_field = BLOCK_FIELD.match(line) or (label and field_named(label[1]))
    return not is_a_field and not split_fields(unwrapped(item))[1]


def _dependencies_in_words(task: Entry) -> str:
    """What "Depends on: #1" and its like say, as an After field, wherever in the task they stand."""
    is_one_line = task.form is Form.BULLET and len(task.lines) < 2
    if is_one_line and not any(mark in task.text + "".join(task.fields.values()) for mark in "#:："):
        return ""
    columns = [f"{name}: {value}" for name, _, value in named_values(task)] if task.form is Form.ROW else []
    # A dated remark tells of the past.
    details = [detail for detail in task.details if not REMARK.match(detail)]
    text = fold("\n".join([task.text, *task.fields.values(), *details, *columns]))
    listed = re.sub(r"\([^()]*\)", " ", " ".join(match[1] for match in _DEPENDS.finditer(text)))
    named = re.findall(r"t-[0-9a-f]{5,7}|\d+", listed)
    return ", ".join(dict.fromkeys(ref if ref[0] == "t" else f"#{int(ref)}" for ref in named))


@lru_cache(maxsize=64)
def column_roles(header: str) -> tuple[str, ...]:
    names = cells(header)
    roles = [column_named(name) for name in names]
    if "text" not in roles:
        unnamed = [index for index, role in enumerate(roles) if not role and not is_numbering(names[index])]
        titles = [index for index in unnamed if is_named("title", names[index])]
        roles[(titles or unnamed or [-1])[0]] = "text"
    return tuple(role if role not in roles[:index] else "" for index, role in enumerate(roles))


def named_values(entry: Entry) -> Sequence[tuple[str, str, str]]:
    """The name, role and value of a row's cells or a block's fields. A value that does not fit its role has none."""
    if entry.form is Form.ROW:
        return _named_cells(entry.header[0], IN_A_ROW.sub("", entry.lines[0]))
    fields = filter(None, map(BLOCK_FIELD.match, entry.lines[1:]))
    return [_named(field[1], column_named(field[1]), field[2].strip()) for field in fields]


# Reading a row asks for its cells several times.
@lru_cache(maxsize=1)
def _named_cells(header: str, row: str) -> tuple[tuple[str, str, str], ...]:
    return tuple(map(_named, cells(header), column_roles(header), cells(row)))


def _named(name: str, role: str, value: str) -> tuple[str, str, str]:
    return name, role if _fits(role, value) else "", value


def _fits(role: str, value: str) -> bool:
    """As "Two panels left" is no state, and a Source of "Ana" does not mark a guess."""
    if not value.strip("-—"):
        return True
    if role == "source":
        return bool(re.match(FIELDS[role].opening, value))
    readers: dict[str, Callable[[str], object]] = {"state": state_named, "priority": priority_named, "date": iso_date}
    return role not in readers or bool(readers[role](value))


def row_number(row: Entry) -> str:
    """What stands in a column headed "#"."""
    numbers = (value.strip("#* ") for name, _, value in named_values(row) if is_numbering(name))
    return next((number for number in numbers if number.isdecimal() and len(number) < 10), "")


def _read_row(entry: Entry) -> None:
    named = {role: value for _, role, value in named_values(entry)}
    take(entry, "id", named.pop("id", ""))
    read_line(entry, named.pop("text", ""))
    take(entry, "id", row_number(entry))
    for role, value in named.items():
        take(entry, role, value if value.strip("-—") else "")
