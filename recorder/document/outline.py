"""Cutting a file's lines into sections, and each section into entries and other lines."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from recorder.document.boxes import has_box, has_steps, read_live_entry
from recorder.document.entry import Entry, Form
from recorder.document.headings import OWN_TASK, Opening, find_headings, openings, section_named, topic_in
from recorder.document.line import OWN_TAGS
from recorder.document.names import column_named, is_placeholder, iso_date
from recorder.document.reading import BLOCK_FIELD, read_entry
from recorder.language import worded, wording
from recorder.text.markdown import BULLET, CHECKBOX, HEADING, RULE, TABLE_RULE, indent_of, opaque_spans
from recorder.text.regex import regex

_ENTRY_HEADING = regex(r"\[?(?:#\d|(?:T|TODO|TASK|ID)-[\w-]*\d|T\d\d)|\[P\d\]\s?\[")
_OWN_LINE = regex(f"- {OWN_TAGS}")
_ITEM = 10
_DATE_AND_TIME = worded(r"\d+|«date_unit»|\([^)]*\)|（[^）]*）|[\W_]")


@dataclass(eq=False)
class Section:
    # One of `SECTIONS`, "assumptions", "status", "people" or "changes"; "" for any other.
    name: str
    # The heading, then entries and other lines. A fence or comment of several lines is one string.
    blocks: list[Entry | str] = field(default_factory=list)
    opening: Opening = field(default_factory=lambda: Opening(0, 2, is_loose=False))
    # The line of each list item that is not read as an entry.
    unread: list[int] = field(default_factory=list)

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
    starts = [Opening(0, is_loose=not everything)]
    if everything:
        starts += [
            Opening(at, level, section_named(title) * (level == 2), False)
            for at, (level, title) in headings.items()
            if level <= 2
        ]
    for one in () if everything else openings(lines, headings):
        last = starts[-1]
        if (
            not last.level
            or one.level <= max(last.level, 2 * (not last.name))
            or one.name != last.name
            or one.is_loose != last.is_loose
        ):
            starts.append(one)
    ends = [one.index for one in starts[1:]] + [len(lines)]
    sections = [
        _SectionReader(lines, opaque, headings, end, first_line, everything).read(one)
        for one, end in zip(starts, ends, strict=True)
    ]
    _tell_twins_apart(entry for section in sections for entry in section.entries if entry.stays)
    return sections


def _tell_twins_apart(tasks: Iterable[Entry]) -> None:
    """Each phase of a plan may have its own "Write tests"."""
    seen: Counter[str] = Counter()
    for task in tasks:
        task.twin = seen[wording(task.text)]
        seen[wording(task.text)] += 1


@dataclass
class _SectionReader:
    lines: list[str]
    opaque: dict[int, int]
    headings: dict[int, tuple[int, str]]
    end: int
    first_line: int
    everything: bool

    def read(self, opening: Opening) -> Section:
        name, start = opening.name, opening.index
        section = Section(name, opening=opening)
        header: tuple[str, ...] = ()
        group, group_date = name, ""
        # The headings and list items above, each with its level; an item's is beyond any heading's.
        path = [(0, title) for title in opening.above]
        is_read = self.everything or name not in ("", "index", "changes", "people")
        is_roll_call = name == "people"
        index = start
        while index < self.end:
            line, stop, form = self.lines[index], index + 1, None
            if not line.lstrip().startswith("|"):
                header = ()
            if index in self.opaque:
                stop = self.opaque[index] + 1
            elif is_read and stop < self.end and _OWN_LINE.match(line) and self.lines[stop].startswith("- "):
                # A shortcut for the lines that fill big files: one of our own, with no sub-lines.
                entry = self._entry([line], group, Form.BULLET, ())
                entry.line, entry.date = index + self.first_line, entry.date or group_date
                entry.is_loose, entry.is_in_diary = opening.is_loose and not self.everything, bool(group_date)
                section.blocks.append(entry)
                index = stop
                continue
            elif index in self.headings:
                level, title = self.headings[index]
                if index > start and (self._is_block(index) if is_read else _ENTRY_HEADING.match(title)):
                    stop, form = self._block_end(index), Form.BLOCK
                else:
                    path = [one for one in path if one[0] < level]
                    path += [(level, title)] * (level > 1 and (index > start or not name))
                    if index > start:
                        group, group_date = _group(name, section_named(title)) if is_read else name, iso_date(title)
                        is_roll_call = name == "people" or topic_in(title) == "people"
            elif header:
                form = Form.ROW if is_read and line.strip("| \t\r\n") and not is_placeholder(line) else None
            elif line.lstrip().startswith("|") and stop < self.end and TABLE_RULE.match(self.lines[stop]):
                header, stop = (line, self.lines[stop]), stop + 1
            elif (bullet := BULLET.match(line)) and line[bullet.end() :].strip() and not is_placeholder(line):
                path = [one for one in path if one[0] < _ITEM + indent_of(line)] if path else path
                stop, form = self._item(index, section, is_read, is_roll_call or self._is_sample(index, start, path))
                if stop < self.end and self.lines[stop][:1] in " \t\r\n":
                    path.append((_ITEM + indent_of(line), CHECKBOX.sub("", line[bullet.end() :]).strip(" *:：\r\n")))
            elif line.strip() and not self.everything:
                path = [one for one in path if one[0] < _ITEM + indent_of(line)]
                is_roll_call = name == "people" or (
                    line.rstrip().endswith((":", "：", "**")) and topic_in(line) == "people"
                )
            if form:
                entry = self._entry(self.lines[index:stop], group if is_read else "", form, header)
                entry.line, entry.date = index + self.first_line, entry.date or ("" if entry.stays else group_date)
                entry.is_loose = opening.is_loose and not self.everything
                entry.is_in_diary = bool(group_date) and form is not Form.BLOCK
                if entry.stays:
                    entry.under = " › ".join(title for level, title in path if level < _ITEM + indent_of(line))
                section.blocks.append(entry)
            else:
                section.blocks.append("".join(self.lines[index:stop]))
            index = stop
        return section

    def _entry(self, lines: list[str], group: str, form: Form, header: tuple[str, ...]) -> Entry:
        if self.everything:
            return read_entry(lines, group, form, header)
        return read_live_entry(lines, group, form, header)

    def _item(self, index: int, section: Section, is_read: bool, is_no_task: bool) -> tuple[int, Form | None]:
        """Where a list item ends, and whether it is an entry. Only a task with an ID has checkboxes as its steps."""
        line, stop = self.lines[index], self._bullet_end(index)
        if self.everything or section.name in ("pinned", "decisions") or OWN_TASK.match(line):
            return stop, Form.BULLET
        if is_no_task:
            return stop, Form.BULLET if is_read and not has_box(line) else None
        inner = next((at for at in self._visible(index + 1, stop) if has_box(self.lines[at])), None)
        if inner and not has_steps(self._entry([line], section.name, Form.BULLET, ())):
            stop = next(at + 1 for at in range(inner - 1, index - 1, -1) if self.lines[at].strip())
            return stop, Form.BULLET if has_box(line) else None
        if not is_read and not has_box(line):
            section.unread += [index + self.first_line] * (not section.name)
            return stop, None
        return stop, Form.BULLET

    def _visible(self, index: int, stop: int) -> Iterator[int]:
        while index < stop:
            yield index
            index = self.opaque.get(index, index) + 1

    def _is_sample(self, index: int, start: int, path: list[tuple[int, str]]) -> bool:
        """Indented code: four spaces in, below a paragraph and a blank line."""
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
        below = map(BLOCK_FIELD.match, self.lines[index + 1 : min(index + 4, self.end)])
        return any(
            match and column_named(match[1]) and not (BULLET.match(match[0]) and column_named(match[1]) == "text")
            for match in below
        ) and not any(index + step in self.headings for step in (1, 2))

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
