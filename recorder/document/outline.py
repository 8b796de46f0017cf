"""Cutting a file's lines into sections, and each section into entries and other lines."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, pairwise

from recorder.document.boxes import has_box, has_steps, read_live_entry
from recorder.document.entry import Entry, Form
from recorder.document.entry_reader import BLOCK_FIELD, read_entry, row_number
from recorder.document.fields import split_fields
from recorder.document.headings import (
    OWN_TASK,
    Headings,
    SectionStart,
    find_headings,
    openings,
    section_named,
    topic_in,
)
from recorder.document.line import OWN_TAGS
from recorder.document.names import column_named, is_named, is_placeholder, iso_date, priority_under, sets_aside
from recorder.kinds import OPEN, TASKS, Kind
from recorder.language import worded, wording
from recorder.text.markdown import BULLET, CHECKBOX, HEADING, RULE, TABLE_RULE, cells, indent_of, opaque_spans
from recorder.text.regex import regex

_ENTRY_HEADING = regex(r"\[?(?:#\d|#t-|(?:T|TODO|TASK|ID)-[\w-]*\d|T\d\d)|\[P\d\]\s?\[")
_OWN_LINE = regex(f"- {OWN_TAGS}")
_LABELLED_ITEM = regex(r"\s*(?:[-*+] \**|\*\*)([^*:：]{1,24})\**[:：]")
_ITEM = 10
_DATE_AND_TIME = worded(r"\d+|«date_unit»|\([^)]*\)|（[^）]*）|[\W_]")


@dataclass(eq=False)
class Section:
    # One of `SECTIONS`, "assumptions", "status", "people" or "changes"; "" for any other.
    name: str
    # The heading, then entries and other lines. A fence or comment of several lines is one string.
    blocks: list[Entry | str] = field(default_factory=list)
    opening: SectionStart = field(default_factory=lambda: SectionStart(0, 2, is_loose=False))
    # The line of each list item that is not read as an entry.
    unread: list[int] = field(default_factory=list)
    # What would read as tasks, but is a legend or out of scope. Among the blocks they are other lines.
    asides: list[Entry] = field(default_factory=list)

    @cached_property
    def grouped(self) -> bool:
        """Whether sub-headings divide it."""
        return any(type(block) is str and HEADING.match(block) for block in self.blocks[1:])

    @property
    def entries(self) -> list[Entry]:
        return [block for block in self.blocks if isinstance(block, Entry)]


def read_sections(lines: list[str], everything: bool = False, first_line: int = 1) -> list[Section]:
    """With `everything`, as for an archive, all sections are read for entries, and a checkbox means nothing more."""
    opaque = opaque_spans(lines)
    headings = find_headings(lines, opaque)
    starts = _starts_in_an_archive(headings) if everything else _starts_in_a_record(lines, headings)
    ends = [following.index for following in starts[1:]] + [len(lines)]
    sections = [
        _SectionReader(lines, opaque, headings, end, first_line, everything, opening).read()
        for opening, end in zip(starts, ends, strict=True)
    ]
    entries = [entry for section in sections for entry in section.entries]
    boxes = [entry for entry in chain(entries, *(section.asides for section in sections)) if entry.is_inline_checkbox]
    _tell_twins_apart(sorted(boxes, key=lambda box: box.line))
    _doubt_row_numbers(entries)
    return sections


def _starts_in_an_archive(headings: Headings) -> list[SectionStart]:
    starts = [SectionStart(0, is_loose=False)]
    for index, (level, title) in headings.items():
        if level <= 2:
            starts.append(SectionStart(index, level, section_named(title) if level == 2 else "", is_loose=False))
    return starts


def _starts_in_a_record(lines: list[str], headings: Headings) -> list[SectionStart]:
    starts = [SectionStart(0)]
    for opening in openings(lines, headings):
        last = starts[-1]
        # Below the file's title, each "##" starts a section.
        deepest = last.level if last.name else max(last.level, 2)
        is_within = last.level and opening.level > deepest
        if not is_within or (opening.name, opening.is_loose) != (last.name, last.is_loose):
            starts.append(opening)
    return starts


def _doubt_row_numbers(entries: list[Entry]) -> None:
    """A "#" column holds IDs, unless another task has one of its numbers. Then it only counts its rows."""
    rows = [row for row in entries if row.header and row.label and f"[#{row.label}]" not in row.lines[0]]
    rows = [row for row in rows if row.label == row_number(row)]
    if rows:
        holders = Counter(entry.id for entry in entries)
        counting = {row.header for row in rows if holders[row.id] > 1}
        for row in rows:
            if row.header in counting:
                row.label = ""
                if row.implied_after:
                    del row.fields["after"]


def _tell_twins_apart(tasks: Iterable[Entry]) -> None:
    """Each phase of a plan may have its own "Write tests"."""
    seen: Counter[str] = Counter()
    for task in tasks:
        words = task.named_by if "\n" in task.lines[0].rstrip() else wording(task.text)
        task.twin = seen[words]
        seen[words] += 1


@dataclass
class _SectionReader:
    lines: list[str]
    opaque: dict[int, int]
    headings: dict[int, tuple[int, str]]
    end: int
    first_line: int
    everything: bool
    opening: SectionStart

    def __post_init__(self) -> None:
        name = self.opening.name
        self._section = Section(name, opening=self.opening)
        self._is_read = self.everything or name not in ("", "index", "changes", "people")
        # What holds for the line in hand: its table, its sub-heading's kind and day, and any label over its list.
        self._header: tuple[str, ...] = ()
        self._group, self._group_date = name, ""
        self._is_under_a_day = any(map(iso_date, self.opening.above))
        self._is_roll_call = name == "people"
        self._label = ""
        # The headings and list items above, each with its level; an item's is beyond any heading's.
        self._path = [(0, title) for title in self.opening.above]

    def read(self) -> Section:
        index = self.opening.index
        while index < self.end:
            stop, form = self._next_block(index)
            if form:
                self._add_entry(index, stop, form)
            else:
                self._section.blocks.append("".join(self.lines[index:stop]))
            index = stop
        return self._section

    def _next_block(self, index: int) -> tuple[int, Form | None]:
        """Where the block that starts here ends, and its form if it is an entry."""
        line, stop = self.lines[index], index + 1
        if not line.lstrip().startswith("|"):
            self._header = ()
        if index in self.opaque:
            return self.opaque[index] + 1, None
        if self._is_read and stop < self.end and _OWN_LINE.match(line) and self.lines[stop].startswith("- "):
            # One of our own lines, with no sub-lines.
            return stop, Form.BULLET
        if index in self.headings:
            return self._heading(index)
        if self._header:
            is_entry = self._is_read and line.strip("| \t\r\n") and not is_placeholder(line)
            if not self.opening.name and not self.everything and "state" in map(column_named, cells(self._header[0])):
                self._section.unread.append(index + self.first_line)
            return stop, Form.ROW if is_entry else None
        if line.lstrip().startswith("|") and stop < self.end and TABLE_RULE.match(self.lines[stop]):
            self._header = line, self.lines[stop]
            return stop + 1, None
        if (bullet := BULLET.match(line)) and line[bullet.end() :].strip() and not is_placeholder(line):
            self._leave(_ITEM + indent_of(line))
            stop, form = self._item(index, not self.everything and (self._is_roll_call or self._is_sample(index)))
            if stop < self.end and self.lines[stop][:1] in " \t\r\n":
                words = split_fields(CHECKBOX.sub("", line[bullet.end() :]).strip())[0]
                self._path.append((_ITEM + indent_of(line), words.strip(" *:：")))
            return stop, form
        if line.strip() and not self.everything:
            self._leave(_ITEM + indent_of(line))
            self._label = line if line.rstrip().endswith((":", "：", "**")) else ""
            self._is_roll_call = self.opening.name == "people" or topic_in(self._label) == "people"
        elif self._label and self.lines[index - 1] != self._label:
            self._label = ""
        return stop, None

    def _heading(self, index: int) -> tuple[int, Form | None]:
        (level, title), name = self.headings[index], self.opening.name
        is_inner = index > self.opening.index
        self._leave(level)
        if is_inner and (self._is_block(index) if self._is_read else _ENTRY_HEADING.match(title)):
            return self._block_end(index), Form.BLOCK
        self._label = ""
        if level > 1 and (is_inner or not name):
            self._path.append((level, title))
        if is_inner:
            self._group = _group(name, section_named(title)) if self._is_read else name
            self._group_date = iso_date(title)
            self._is_roll_call = name == "people" or topic_in(title) == "people"
        return index + 1, None

    def _leave(self, level: int) -> None:
        while self._path and self._path[-1][0] >= level:
            self._path.pop()

    def _add_entry(self, index: int, stop: int, form: Form) -> None:
        entry = self._entry(self.lines[index:stop], self._group if self._is_read else "", form, self._header)
        entry.line = index + self.first_line
        entry.is_loose = self.opening.is_loose and not self.everything
        entry.is_in_diary = bool(self._group_date or self._is_under_a_day) and form is not Form.BLOCK
        if self._group_date and not entry.date and not entry.is_inline_checkbox:
            entry.date = self._group_date
        if entry.kind is Kind.RISK and not self.everything and not self._group_date:
            entry.under = " › ".join(
                title for level, title in self._path if 0 < level < _ITEM and not section_named(title)
            )
        if entry.kind in TASKS and not _OWN_LINE.match(entry.lines[0]):
            self._place_task(entry)
        else:
            self._section.blocks.append(entry)

    def _place_task(self, task: Entry) -> None:
        """What stands above one of the owner's tasks gives its context and priority, or shows that it is none."""
        above = [title for level, title in self._path if level < _ITEM + indent_of(task.lines[0])]
        if task.is_inline_checkbox:
            task.under = " › ".join(above)
        if task.kind in OPEN and not task.priority:
            task.priority = priority_under([*above, self._label])
        own_heading = self.headings.get(self.opening.index, (0, ""))[1]
        aside = next((title for title in (own_heading, *above, self._label) if sets_aside(title, task.text)), "")
        if task.header and self._is_legend(task.header[0]):
            aside = aside or task.header[0].strip("| \r\n")
        if aside and not self.everything and f"[#{task.label}]" not in task.lines[0]:
            task.under = aside.strip(" *:：\r\n")
            self._section.asides.append(task)
            self._section.blocks.append("".join(task.lines))
        else:
            self._section.blocks.append(task)

    def _is_legend(self, header: str) -> bool:
        """By a column such as Meaning or, beside another table, by having only a Status and a Description."""
        columns = cells(header)
        if any(is_named("legend", column) for column in columns):
            return True
        if len(columns) != 2 or column_named(columns[0]) != "state" or not is_named("explanation", columns[1]):
            return False
        return len(self._table_headers) > 1

    @cached_property
    def _table_headers(self) -> set[str]:
        return {above for above, line in pairwise(self.lines) if "|" in line and TABLE_RULE.match(line)}

    def _entry(self, lines: list[str], group: str, form: Form, header: tuple[str, ...]) -> Entry:
        if self.everything:
            return read_entry(lines, group, form, header)
        return read_live_entry(lines, group, form, header)

    def _item(self, index: int, is_no_task: bool) -> tuple[int, Form | None]:
        """Where a list item ends, and whether it is an entry. Only a task with an ID has checkboxes as its steps."""
        line, stop = self.lines[index], self._bullet_end(index)
        section, is_read = self._section, self._is_read
        # In an archive, only boxes that were moved there with their own boxes are read as they were before.
        is_whole = self.everything and (section.name == "changes" or not has_box(line))
        if is_whole or section.name in ("pinned", "decisions") or OWN_TASK.match(line):
            return stop, Form.BULLET
        if is_no_task:
            return stop, Form.BULLET if is_read and not has_box(line) else None
        inner = next((at for at in self._visible(index + 1, stop) if has_box(self.lines[at])), None)
        if inner and not has_steps(self._entry([line], section.name, Form.BULLET, ())):
            stop = next(at + 1 for at in range(inner - 1, index - 1, -1) if self.lines[at].strip())
            return stop, Form.BULLET if has_box(line) else None
        if not is_read and not has_box(line):
            if not section.name:
                section.unread.append(index + self.first_line)
            return stop, None
        return stop, Form.BULLET

    def _visible(self, index: int, stop: int) -> Iterator[int]:
        while index < stop:
            yield index
            index = self.opaque.get(index, index) + 1

    def _is_sample(self, index: int) -> bool:
        """Indented code: four spaces in, below a paragraph and a blank line."""
        start, path = self.opening.index, self._path
        if indent_of(self.lines[index]) < indent_of(self.lines[start]) + 4 or (path and path[-1][0] >= _ITEM):
            return False
        while index > start and (not self.lines[index].strip() or indent_of(self.lines[index]) >= 4):
            index -= 1
        return index not in self.headings and not BULLET.match(self.lines[index]) and not self.lines[index + 1].strip()

    def _is_block(self, index: int) -> bool:
        """Whether a sub-heading is an entry in itself, rather than a topic or a day that groups entries."""
        title = self.headings[index][1]
        if _ENTRY_HEADING.match(title):
            return True
        if iso_date(title[:14]) and _DATE_AND_TIME.sub("", title):
            return True
        if self._is_described_below(index):
            return True
        below = map(BLOCK_FIELD.match, self.lines[index + 1 : min(index + 4, self.end)])
        return any(
            match and column_named(match[1]) and not (BULLET.match(match[0]) and column_named(match[1]) == "text")
            for match in below
        ) and not any(index + step in self.headings for step in (1, 2))

    def _is_described_below(self, index: int) -> bool:
        """As by "- Severity: High". Rules and decisions stay the bullets that they are, and boxes stay tasks."""
        if self.opening.name in ("pinned", "decisions"):
            return False
        below = range(index + 1, self._block_end(index))
        if any(at in self.headings or has_box(self.lines[at]) or _OWN_LINE.match(self.lines[at]) for at in below):
            return False
        labels = [item[1] for at in below if (item := _LABELLED_ITEM.match(self.lines[at]))]
        aspects = [label for label in labels if is_named("aspect", label)]
        return bool(aspects) and len(aspects) == len(set(aspects))

    def _block_end(self, start: int) -> int:
        last = index = start
        while (index := self.opaque.get(index, index) + 1) < self.end:
            line = self.lines[index]
            sibling = index in self.headings and self.headings[index][0] <= self.headings[start][0]
            if sibling or RULE.match(line) or line.lstrip().startswith("<!-- recorder:"):
                break
            if line.strip():
                last = self.opaque.get(index, index)
        return last + 1

    def _bullet_end(self, start: int) -> int:
        """Past the sub-lines: what is indented, a wrapped line, and a fence that follows."""
        indent = indent_of(self.lines[start])
        last = index = start
        while (index := self.opaque.get(index, index) + 1) < self.end and index not in self.headings:
            line = self.lines[index]
            opening = line.lstrip()
            if not opening:
                continue
            if BULLET.match(line):
                belongs = indent_of(line) > indent + 1
            elif opening.startswith("<!--"):
                belongs = indent_of(line) > indent and not opening.startswith("<!-- recorder:")
            else:
                wrapped = (
                    index == last + 1 and not opening.startswith(("|", ">", "-[", "[P", "[#")) and not RULE.match(line)
                )
                belongs = indent_of(line) > indent or wrapped or index in self.opaque
            if not belongs:
                break
            last = self.opaque.get(index, index)
        return last + 1


def _group(section: str, named: str) -> str:
    """A sub-heading changes the kind only between risks and assumptions, or where the section has none."""
    return named if named and (not section or {section, named} == {"risks", "assumptions"}) else section
