"""Reading one entry, whether it is a bullet, a table row or a "###" block."""

import re
from functools import lru_cache

from recorder.document.entry import TASK_SECTIONS, Entry, Form, number_of
from recorder.document.fields import field_named, split_fields
from recorder.language import fold, meanings, worded
from recorder.model import TASKS, Kind
from recorder.text.markdown import BULLET, cells, unescape
from recorder.text.regex import regex

_DATE = r"(\d{4})«after_year»(\d\d?)«after_month»(\d\d?)«after_day»?"
DATE = worded(_DATE)
BLOCK_FIELD = regex(r"\s*(?:[-*+] )?\*\*([^*:：]{1,20})(?:\*\*[:：]|[:：]\*\*)\s*(.*)")

_PREFIX = worded(
    r"(?:\*\*)?(?:\[(?P<box>[ xX✓~/-])\](?=\s)"
    rf"|\[?(?P<date>{_DATE})(?:[ T]\d\d?:\d\d(?::\d\d)?)?\]?"
    r"|\[(?P<tag>[^\[\]]{1,24})\](?!\()"
    r"|(?P<label>#\d+[a-z]?|(?:T|TODO|TASK|ID)-?\d+)(?=[\s:：*])"
    r"|(?P<word>[^\W\d][\w-]{1,20})(?:\*\*)?(?=[:：]| \|))"
    r"(?:\*\*)?\s*(?:[:：|](?:\*\*(?=\s))?|[–—-](?=\s))?\s*"
)
# A shortcut for the line that fills big files. It reads just as the general rules would.
_USUAL_TASK = regex(
    r"- \[(P\d)\]\[(OPEN|DOING)\]\[#(\d{1,9})\] ((?!(?:T|TODO|TASK|ID)-?\d)[^\W\d][^\\:：|(（\n]*[^\\:：|(（\s])"
    r" ?[(（]Added[:：] ?(\d{4}-\d\d-\d\d)[)）]\s*$"
)
_SECTION_KIND = {
    "pinned": Kind.PINNED,
    "decisions": Kind.DECISION,
    "todo": Kind.TODO,
    "doing": Kind.DOING,
    "done": Kind.DONE,
    "risks": Kind.RISK,
    "assumptions": Kind.ASSUMPTION,
}
_BOXES = {"x": Kind.DONE, "X": Kind.DONE, "✓": Kind.DONE, "~": Kind.DOING, "/": Kind.DOING, "-": Kind.DOING}
_SIBLINGS = {
    Kind.RISK: (Kind.RISK, Kind.ASSUMPTION),
    Kind.ASSUMPTION: (Kind.RISK, Kind.ASSUMPTION),
    Kind.NOTE: (Kind.NEEDS_CONFIRMATION,),
}


def read_entry(lines: list[str], section: str, form: Form = Form.BULLET, header: tuple[str, ...] = ()) -> Entry:
    """`section` may be "assumptions", or "" in an archive whose headings say nothing."""
    entry = Entry(_SECTION_KIND.get(section, Kind.NOTE), "", lines=lines, section=section, form=form, header=header)
    if form is Form.ROW:
        _read_row(entry)
    elif form is Form.BULLET and section in ("todo", "doing") and (usual := _USUAL_TASK.match(lines[0])):
        entry.priority, state, entry.label, entry.text, entry.date = usual.groups()
        entry.kind, entry.fields = Kind.DOING if state == "DOING" else entry.kind, {"added": entry.date}
        return entry
    else:
        bullet = BULLET.match(lines[0])
        _read_head(entry, (lines[0][bullet.end() :] if bullet else re.sub(r"^\s*#+", "", lines[0])).strip())
    if form is Form.BLOCK:
        for match in filter(None, map(BLOCK_FIELD.match, lines[1:])):
            _take(entry, column_named(match[1]), match[2].strip())
    entry.date = entry.date or iso_date(entry.fields.get("added", ""))
    if section == "done" or (not section and entry.label):
        entry.kind = Kind.DONE
    return entry


def iso_date(text: str) -> str:
    match = DATE.search(text)
    return f"{match[1]}-{match[2]:0>2}-{match[3]:0>2}" if match else ""


@lru_cache(maxsize=256)
def state_named(word: str) -> Kind | None:
    name = meanings("states").get(_bare(word))
    return Kind(name) if name else None


def kind_named(word: str) -> Kind | None:
    name = meanings("labels").get(_bare(word))
    return Kind(name) if name else None


def column_named(heading: str) -> str:
    """What a table column or a block's field holds: "id", "state", "date", "priority", "text", a field or ""."""
    return meanings("columns").get(_bare(heading)) or field_named(_bare(heading)) or ""


def column_roles(header: str) -> list[str]:
    roles = [column_named(cell) for cell in cells(header)]
    if "text" not in roles:
        roles[roles.index("") if "" in roles else -1] = "text"
    return [role if role not in roles[:index] else "" for index, role in enumerate(roles)]


def is_placeholder(line: str) -> bool:
    return len(line) < 40 and _bare(line) in meanings("placeholders")


def _bare(text: str) -> str:
    return re.sub(r"[\W_]+", " ", fold(text)).strip()


def _read_head(entry: Entry, head: str) -> None:
    if head.endswith("-->") and (start := head.find("<!--")) > 0 and head.count("`", 0, start) % 2 == 0:
        head, entry.comment = head[:start].rstrip(), head[len(head[:start].rstrip()) :]
    head, entry.fields = split_fields(head)
    position = 0
    # Where a field gives the date, a date in front is text. But a task that was finished by hand has both.
    taken: set[str] = {"date"} if "added" in entry.fields and entry.section not in TASK_SECTIONS else set()
    while (match := _PREFIX.match(head, position)) and match.end() < len(head):
        role, value = _role(entry, match)
        if not role or role in taken or (role == "date" and taken - {"box"} and not _dates_done(entry, match)):
            break
        taken.add(role)
        _take(entry, role, value)
        # Bold that opens before the prefix and closes after the text belongs to neither.
        if match[0].count("**") == 1:
            head = head[: match.end()] + head[match.end() :].replace("**", "", 1)
        position = match.end()
    entry.text = unescape(head[position:])


def _dates_done(entry: Entry, date: re.Match[str]) -> bool:
    """Whether a date among a finished task's tags, as in "[P1][DONE] 2026-03-05: [#4]", stands before its ID."""
    return not entry.label and entry.section in TASK_SECTIONS and date.string.startswith("[#", date.end())


def _role(entry: Entry, match: re.Match[str]) -> tuple[str, str]:
    for role in ("box", "date"):
        if match[role]:
            return role, match[role]
    word = match["tag"] or match["label"] or match["word"]
    if entry.kind in _SIBLINGS and kind_named(word) in _SIBLINGS[entry.kind]:
        return "sibling", word
    if entry.section not in (*TASK_SECTIONS, ""):
        return "", ""
    if match["label"] or word.startswith("#") or (match["tag"] and word[0].isalpha() and number_of(word) is not None):
        return "id", word
    if re.fullmatch(r"P\d", word):
        return "priority", word
    is_tag = match["tag"] or match[0].rstrip().endswith("|")
    return ("state", word) if is_tag and state_named(word) else ("", "")


def _take(entry: Entry, role: str, value: str) -> None:
    if role == "date":
        entry.date = entry.date or iso_date(value)
    elif role == "id":
        if entry.section in (*TASK_SECTIONS, "") and re.search(r"\w", value):
            entry.label = entry.label or value.strip("[]*#` ")
    elif role == "priority":
        entry.priority = value if re.fullmatch(r"P\d", value) else meanings("priorities").get(_bare(value), "")
    elif role in ("box", "state"):
        state = _BOXES.get(value) if role == "box" else state_named(value)
        if state and entry.kind in TASKS:
            entry.kind = max(entry.kind, state, key=TASKS.index)
    elif role == "sibling":
        entry.kind = kind_named(value) or entry.kind
    elif role and role != "text" and value:
        entry.fields.setdefault(role, value)


def _read_row(entry: Entry) -> None:
    values = cells(entry.lines[0])
    roles = column_roles(entry.header[0])
    named = dict(zip(roles, values, strict=False))
    _take(entry, "id", named.pop("id", ""))
    _read_head(entry, named.pop("text", ""))
    for role, value in named.items():
        _take(entry, role, value if value.strip("-—") else "")
