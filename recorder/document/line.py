"""The grammar of an entry's first line, for reading and for writing.

A line is tags, text and fields: "[P1][OPEN][#7] Add CSV export (Owner: Ana)". Text that could pass for a tag or for
fields gets a backslash, so that whatever is written reads back the same.
"""

import re

from recorder.document.entry import DEFAULT_PRIORITY, TASK_SECTIONS, Entry, number_of
from recorder.document.fields import (
    PENDING_HANDLE,
    escape_brackets,
    split_fields,
    unescape_brackets,
    words_for_ref,
    write_fields,
)
from recorder.document.names import DATE, iso_date, kind_named, priority_named, state_in, state_named
from recorder.kinds import KIND_NAMES, OPEN, TASKS, Kind
from recorder.language import table, worded
from recorder.text.markdown import escape, unescape
from recorder.text.regex import regex

STATE_TAGS = {Kind.TODO: "OPEN", Kind.DOING: "DOING", Kind.DONE: "DONE"}
BOX_STATES = {" ": Kind.TODO, **dict.fromkeys("~/-", Kind.DOING), **dict.fromkeys("xX✓", Kind.DONE)}
# These kinds have their date in front. The others have an Added field.
DATED = (Kind.DECISION, Kind.DONE, Kind.NOTE)
# The tags as `write_tags` gives them.
OWN_TAGS = (
    r"(?:\[(?P<priority>P\d)\] ?\[(?P<state>OPEN|DOING)\] ?|\d{4}-\d\d-\d\d: )"
    rf"(?:\[#(?P<id>\d{{1,9}}|{PENDING_HANDLE})\] )?"
)

_TAGS_OF_AN_OPEN_TASK = regex(r"\[(?P<priority>P\d)\]\[(?P<state>OPEN|DOING)\]\[(?P<id>#\d{1,9})\] (?=\w)")
# Any one tag, as people write them.
_TAG = worded(
    r"(?:\*\*)?(?:\[(?P<box>[ xX✓~/-])\](?=\s)"
    rf"|\[?(?P<date>{DATE})(?:[ T]\d\d?:\d\d(?::\d\d)?)?\]?"
    r"|\[(?P<bracketed>[^\[\]]{1,24})\](?!\()"
    r"|(?P<label>#\d+[a-z]?|(?:T|TODO|TASK|ID)-?\d+)(?=[\s:：*])"
    r"|(?P<word>[^\W\d][\w-]{1,20})(?:\*\*)?(?=[:：]| \|))"
    r"(?:\*\*)?\s*(?:[:：|](?:\*\*(?=\s))?|[–—-](?=\s))?\s*"
)
# As mdformat leaves them. Where we escape a bracket, it is only the opening one.
_ESCAPED_TAGS = regex(r"^(?:\d{4}-\d\d-\d\d: )?(?:\\\[[^\[\]\\]{1,24}\\\] ?)+")
_ESCAPED_TAG = regex(r"^([^\W\d][\w-]{1,20})\\(?=[:：])")
# Kinds that share a section are told apart by a word in front.
_SIBLINGS = {
    Kind.RISK: (Kind.RISK, Kind.ASSUMPTION),
    Kind.ASSUMPTION: (Kind.RISK, Kind.ASSUMPTION),
    Kind.NOTE: (Kind.NEEDS_CONFIRMATION,),
}
_NAMED_IN_FRONT = (Kind.RISK, Kind.ASSUMPTION, Kind.NEEDS_CONFIRMATION)


def read_line(entry: Entry, line: str) -> None:
    """Fill in an entry, whose section is known, from its first line without the list mark."""
    line, entry.comment = _split_comment(line)
    head, entry.fields = split_fields(line)
    entry.stored_ref = entry.fields.pop("ref", "")
    if entry.kind in TASKS:
        entry.priority = entry.fields.pop("priority", entry.priority)
    text = _take_tags(entry, _ESCAPED_TAGS.sub(lambda tags: tags[0].replace("\\", ""), head) if "\\]" in head else head)
    entry.text = unescape(unescape_brackets(_ESCAPED_TAG.sub(r"\1", text))) if "\\" in text else text
    if not entry.label and not entry.stored_ref and line.endswith((")", "）")):
        entry.named_by = words_for_ref(text + line[len(head) :])


def write_tags(entry: Entry, like: str = "") -> str:
    """The tags in front of the text, spaced and bracketed `like` a neighbour's line."""
    tags = []
    gap = " "
    if entry.kind in OPEN:
        tags = [f"[{entry.priority or DEFAULT_PRIORITY}]", f"[{STATE_TAGS[entry.kind]}]"]
        gap = " " if re.match(r"\[P\d\] \[", like) else ""
    elif entry.kind in DATED and entry.date:
        tags = [f"[{entry.date}]" if re.match(r"\[\d{4}-", like) else f"{entry.date}:"]
    if entry.label:
        tags.append(f"[#{entry.label}]")
    return gap.join(tags) + " " if tags else ""


def write_body(entry: Entry, language: str, is_dated: bool, elsewhere: tuple[str, ...] = ()) -> str:
    """The text, and those fields that have no place `elsewhere`, such as in a table's columns."""
    fields = {name: value for name, value in entry.fields_to_write.items() if name not in elsewhere}
    if entry.kind is Kind.DONE:
        if entry.priority != DEFAULT_PRIORITY and "priority" not in elsewhere:
            fields["priority"] = entry.priority
    elif is_dated or "added" in elsewhere:
        fields["added"] = ""
    else:
        fields.setdefault("added", entry.date)
    kind = KIND_NAMES[entry.kind] + table(language, "file")["colon"] if entry.kind in _NAMED_IN_FRONT else ""
    return kind + write_text(entry) + write_fields(fields, language) + entry.comment


def write_text(entry: Entry) -> str:
    text = escape_brackets(escape(entry.text))
    tag = _TAG.match(text)
    if tag and tag["word"] and text[tag.end("word")] in ":：" and _role_of(tag, entry):
        return f"{tag['word']}\\{text[tag.end('word') :]}"
    return text


def take(entry: Entry, role: str, value: str) -> None:
    """Give the entry what a tag, a table's cell or a block's field says."""
    if role == "date":
        entry.date = entry.date or iso_date(value)
    elif role == "id":
        if entry.section in (*TASK_SECTIONS, "") and re.search(r"\w", value):
            entry.label = entry.label or value.strip("[]*#` ")
    elif role == "priority":
        entry.priority = priority_named(value)
    elif role in ("box", "state"):
        state = BOX_STATES[value] if role == "box" else state_in(value)
        if state and entry.kind in TASKS:
            entry.kind = max(entry.kind, state, key=TASKS.index)
    elif role == "sibling":
        entry.kind = kind_named(value) or entry.kind
    elif role and role != "text" and value:
        entry.fields.setdefault(role, value)


def _split_comment(line: str) -> tuple[str, str]:
    start = line.find("<!--")
    if start <= 0 or not line.endswith("-->") or line.count("`", 0, start) % 2:
        return line, ""
    rest = line[:start].rstrip()
    return rest, line[len(rest) :]


def _take_tags(entry: Entry, head: str) -> str:
    """Returns the text that follows them. Each role is taken once."""
    taken: set[str] = set()
    # Where a field gives the date, a date in front is text. But a task that was finished by hand has both.
    if "added" in entry.fields and entry.section not in TASK_SECTIONS:
        taken.add("date")
    # Most of a large record's lines have these, and one match takes a third of the time of three.
    if entry.section in TASK_SECTIONS and (own := _TAGS_OF_AN_OPEN_TASK.match(head)):
        for role, value in own.groupdict().items():
            take(entry, role, value)
            taken.add(role)
        head = head[own.end() :]
    while (tag := _TAG.match(head)) and tag.end() < len(head):
        role = _role_of(tag, entry)
        if not role or role in taken or (role == "date" and taken - {"box"} and not _stands_beside_the_id(tag, entry)):
            break
        taken.add(role)
        take(entry, role, _value_of(tag))
        head = head[tag.end() :]
        # Bold that opens before a tag and closes after the text belongs to neither.
        if tag[0].count("**") == 1:
            head = head.replace("**", "", 1)
    return head


def _stands_beside_the_id(date: re.Match[str], entry: Entry) -> bool:
    """As in "[P1][DONE] 2026-03-05: [#4]", and in "#012 [2026-03-04]"."""
    if entry.label:
        return date[0].startswith("[")
    return entry.section in TASK_SECTIONS and date.string.startswith("[#", date.end())


def _value_of(tag: re.Match[str]) -> str:
    return tag["box"] or tag["date"] or tag["bracketed"] or tag["label"] or tag["word"]


def _role_of(tag: re.Match[str], entry: Entry) -> str:
    """ "box", "date", "sibling", "id", "priority" or "state"; "" if the words are only the start of the text."""
    if tag["box"] or tag["date"]:
        return "box" if tag["box"] else "date"
    word = _value_of(tag)
    if entry.kind in _SIBLINGS and kind_named(word) in _SIBLINGS[entry.kind]:
        return "sibling"
    if entry.section not in (*TASK_SECTIONS, ""):
        return ""
    is_lettered_id = tag["bracketed"] and word[0].isalpha() and number_of(word) is not None
    if tag["label"] or word.startswith("#") or is_lettered_id:
        return "id"
    if re.fullmatch(r"P\d", word):
        return "priority"
    is_set_off = tag["bracketed"] or tag[0].rstrip().endswith("|")
    return "state" if is_set_off and state_named(word) else ""
