"""Cutting a file's lines into sections, and each section into entries and other lines."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from recorder.document.entry import Entry, Form
from recorder.document.reading import BLOCK_FIELD, column_named, is_placeholder, iso_date, read_entry
from recorder.language import fold, meanings, worded
from recorder.text.markdown import BULLET, HEADING, RULE, TABLE_RULE, indent_of, opaque_spans
from recorder.text.regex import regex

_ENTRY_HEADING = regex(r"\[?(?:#\d|(?:T|TODO|TASK|ID)-[\w-]*\d|T\d\d)|\[P\d\]\s?\[")
_BETWEEN_NAMES = regex(r"/|(?<=[a-z]) ?(?=[\u3400-\u9fff])|(?<=[\u3400-\u9fff]) ?(?=[a-z])")
_DECORATION = worded(r"^(?:[\W\d_]|«numeral»、)+")
_DATE_AND_TIME = worded(r"\d+|«date_unit»|\([^)]*\)|（[^）]*）|[\W_]")


@dataclass(eq=False)
class Section:
    # One of `SECTIONS`, "assumptions" or "changes"; "" for the preamble and for the user's own sections.
    name: str
    # The heading, then entries and other lines. A fence or comment of several lines is one string.
    blocks: list[Entry | str] = field(default_factory=list)

    @cached_property
    def grouped(self) -> bool:
        """Whether sub-headings divide it."""
        return any(type(block) is str and HEADING.match(block) for block in self.blocks[1:])

    @property
    def entries(self) -> list[Entry]:
        return [block for block in self.blocks if isinstance(block, Entry)]


@lru_cache(maxsize=1024)
def section_named(title: str) -> str:
    """The section that a heading stands for, whatever emoji, number, gloss or translation it carries."""
    names = meanings("sections")
    bare = _DECORATION.sub("", fold(title[:200]))
    first = re.split(r"[(:|·—【\[]| - ", bare)[0]
    for candidate in (first, *(first.split("/") if first.isascii() else _BETWEEN_NAMES.split(first))):
        if name := names.get(re.sub(r"[\W\d_]+", " ", candidate).strip()):
            return name
    return ""


def read_sections(lines: list[str], everything: bool = False, first_line: int = 1) -> list[Section]:
    """With `everything`, as for an archive, sections that we do not know are read for entries too."""
    opaque = opaque_spans(lines)
    headings = _headings(lines, opaque)
    levels = Counter(level for level, title in headings.values() if section_named(title))
    depth = 2 if everything else max(levels, key=lambda level: (levels[level], level == 2), default=2)
    starts = [index for index, (level, _) in headings.items() if level <= depth]
    sections = []
    for start, end in zip([0, *starts], [*starts, len(lines)], strict=True):
        level, title = headings[start] if start in headings and start < end else (0, "")
        name = section_named(title) if level == depth or (level and levels[level] > 1) else ""
        reader = _SectionReader(lines, opaque, headings, end, first_line)
        holds_entries = everything or name not in ("", "index", "changes")
        sections.append(Section(name, reader.read(start, name) if holds_entries else list(lines[start:end])))
    return sections


def _headings(lines: list[str], opaque: dict[int, int]) -> dict[int, tuple[int, str]]:
    headings: dict[int, tuple[int, str]] = {}
    resume, item_indent = 0, None
    for index, line in enumerate(lines):
        if index in opaque:
            resume = opaque[index] + 1
        if index < resume:
            continue
        # A heading indented under a bullet is part of that bullet.
        if (match := HEADING.match(line)) and (item_indent is None or indent_of(line) <= item_indent):
            headings[index], item_indent = (len(match[1]), match[2].strip()), None
        elif item_indent is None and BULLET.match(line):
            item_indent = indent_of(line)
    return headings


@dataclass
class _SectionReader:
    lines: list[str]
    opaque: dict[int, int]
    headings: dict[int, tuple[int, str]]
    end: int
    first_line: int

    def read(self, start: int, name: str) -> list[Entry | str]:
        blocks: list[Entry | str] = []
        header: tuple[str, ...] = ()
        group, group_date = name, ""
        index = start
        while index < self.end:
            line, stop, form = self.lines[index], index + 1, None
            if not line.lstrip().startswith("|"):
                header = ()
            if index in self.opaque:
                stop = self.opaque[index] + 1
            elif index in self.headings:
                title = self.headings[index][1]
                if index > start and self._is_block(index):
                    stop, form = self._block_end(index), Form.BLOCK
                elif index > start:
                    group, group_date = _group(name, section_named(title)), iso_date(title)
            elif header:
                form = None if is_placeholder(line) or not line.strip("| \t\r\n") else Form.ROW
            elif line.lstrip().startswith("|") and stop < self.end and TABLE_RULE.match(self.lines[stop]):
                header, stop = (line, self.lines[stop]), stop + 1
            elif (bullet := BULLET.match(line)) and line[bullet.end() :].strip() and not is_placeholder(line):
                stop, form = self._bullet_end(index), Form.BULLET
            if form:
                entry = read_entry(self.lines[index:stop], group, form, header)
                entry.line, entry.date = index + self.first_line, entry.date or group_date
                blocks.append(entry)
            else:
                blocks.append("".join(self.lines[index:stop]))
            index = stop
        return blocks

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
