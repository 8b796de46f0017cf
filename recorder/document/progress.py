"""progress.md as a document that can be edited entry by entry."""

import datetime
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from recorder.document.boxes import changed_in_place, in_its_place, read_live_entry
from recorder.document.entry import ARCHIVED_SECTIONS, SECTION_OF, SECTIONS, Entry, Form
from recorder.document.entry_writer import Style, sub_line, with_state_line, write_entry
from recorder.document.headings import SectionStart
from recorder.document.names import is_placeholder
from recorder.document.outline import Section, read_sections
from recorder.document.placement import archivable_families, make_room, runs_backwards
from recorder.document.state_lines import REF_LINE, state_line
from recorder.kinds import TASKS, Kind
from recorder.language import language_of, table, worded
from recorder.text.cleaning import CHINESE, newline_of, split_lines
from recorder.text.markdown import HEADING, escape, unescape
from recorder.text.regex import regex

Keys = Callable[[Entry], Iterable[object]]

BOM = "\ufeff"
STAMP = worded(
    r"^[ \t>*_\ufeff-]*«last_updated»[*_:： ]*"
    r"(?P<date>\d{4}-\d\d-\d\d)(?P<time>[ T]\d\d:\d\d(?P<seconds>:\d\d)?)?",
    re.IGNORECASE | re.MULTILINE,
)
COMMENT = regex(r"[ \t]*<!-- recorder: (last-id|merged|twins) ([0-9a-f ]+) -->\s*$")


class Progress:
    def __init__(self, text: str, language: str = "en") -> None:
        """`language` is used only if the file has no style of its own yet."""
        self.newline = newline_of(text)
        self._bom = BOM if text.startswith(BOM) else ""
        lines = split_lines(text.removeprefix(BOM))
        self._open_end = ""
        if lines and not lines[-1].endswith(("\n", "\r")):
            self._open_end = lines[-1] = lines[-1] + self.newline
        self.sections = read_sections(lines)
        self.language = self._own_language() or language
        self.is_new = False
        self._backwards: dict[Section, bool] = {}
        # Every entry that was written since the file was read, for those who keep an index.
        self.written: list[Entry] = []
        self._indexes: dict[Keys, tuple[dict[object, list[Entry]], int]] = {}
        self._homes = {entry: section for section in self.sections for entry in section.entries}

    def __str__(self) -> str:
        blocks = (block for section in self.sections for block in section.blocks)
        text = "".join(block if isinstance(block, str) else "".join(block.lines) for block in blocks)
        if self._open_end and text.endswith(self._open_end):
            text = text.removesuffix(self.newline)
        return self._bom + text

    def __contains__(self, entry: Entry) -> bool:
        return entry in self._homes

    @property
    def entries(self) -> list[Entry]:
        return [entry for section in self.sections for entry in section.entries]

    @property
    def is_blank(self) -> bool:
        """Empty, or nothing but a title."""
        lines = [line for line in split_lines(str(self).removeprefix(BOM)) if line.strip() and not STAMP.match(line)]
        return not self._known and len(lines) <= 1 and all(map(HEADING.match, lines))

    @property
    def is_template(self) -> bool:
        """Whether it was started here, rather than by its owner."""
        return not self.missing_sections and bool(self.comment("last-id"))

    @property
    def is_foreign(self) -> bool:
        return not self._known and not self.is_blank

    @property
    def missing_sections(self) -> list[str]:
        return [name for name in SECTIONS if not self.section(name)]

    @property
    def last_id(self) -> int:
        counted = [int(value) for value in self.comment("last-id") if value.isdigit() and len(value) < 10]
        asides = (entry for section in self.sections for entry in section.asides)
        return max([0, *counted, *(entry.id or 0 for entry in (*self._homes, *asides))])

    @property
    def title(self) -> str:
        """The project's name, as the first heading gives it."""
        match = next(
            filter(None, (HEADING.match(str(section.blocks[0])) for section in self.sections if section.blocks)), None
        )
        return unescape(match[2].strip().removeprefix("Project:").strip()) if match and match[1] == "#" else ""

    def having(self, keys: Keys, key: object) -> list[Entry]:
        """The entries that have this among their `keys`. Asking again costs little, however the file has changed."""
        index, seen = self._indexes.get(keys, ({}, -1))
        unseen = self.entries if seen < 0 else self.written[seen:]
        for entry in unseen:
            for own in keys(entry):
                index.setdefault(own, []).append(entry)
        self._indexes[keys] = index, len(self.written)
        index[key] = [entry for entry in index.get(key, ()) if entry in self._homes]
        return list(index[key])

    def outgrows(self, threshold: int) -> bool:
        """Whether it is time to archive."""
        sections = (section for section in self.sections if section.name in ARCHIVED_SECTIONS)
        return sum(len(family) for section in sections for family in archivable_families(section)) > threshold

    def heading(self, name: str) -> str:
        return str(table(self.language, "file")["headings"][name])

    def section(self, name: str) -> Section | None:
        found = (section for section in self.sections if section.name == name)
        return min(found, key=lambda section: (section.opening.is_loose, section.opening.level), default=None)

    @property
    def unread(self) -> list[tuple[str, int, int]]:
        """Each heading with list items that are not read as entries, their first line and their number."""
        found = []
        for section in self.sections:
            if section.unread:
                heading = str(section.blocks[0]).strip("# \r\n") if section.opening.level else ""
                found.append((heading, section.unread[0], len(section.unread)))
        return found

    def fill_in(self, name: str, now: datetime.datetime) -> None:
        """Give a blank file the template."""
        self.is_new = True
        preamble = self.sections[-1].blocks
        if not any(HEADING.match(str(block)) for block in preamble):
            preamble.insert(0, f"# Project: {escape(name)}{self.newline}")
        if not STAMP.search(str(self)):
            title = next(index for index, block in enumerate(preamble) if HEADING.match(str(block)))
            preamble.insert(title + 1, f"_Last updated: {now:%Y-%m-%d %H}:00_{self.newline}")
        for section in SECTIONS:
            self.add_section(section)
        self.set_comment("last-id", ["0"])

    def add_section(self, name: str) -> Section:
        """After the nearest section that comes before it in the template."""
        # A heading within a phase, or the file's title, is no place to go by.
        peers = [
            section
            for section in self._known
            if not section.opening.above and (section.opening.level > 1 or not section.opening.is_loose)
        ]
        earlier = (self.section(other) for other in reversed(SECTIONS[: SECTIONS.index(name)]))
        previous = next((section for section in earlier if section in peers), None)
        level = (previous or peers[0]).opening.level if peers else 2
        if previous:
            later = range(self.sections.index(previous) + 1, len(self.sections))
            index = next((at for at in later if self.sections[at].opening.level <= level), len(self.sections))
        else:
            index = self.sections.index(peers[0]) if peers else len(self.sections)
        heading = f"{self._indent(peers[0]) if peers else ''}{'#' * level} {self.heading(name)}{self.newline}"
        section = Section(name, [heading], SectionStart(0, level, name, is_loose=False))
        above = self.sections[index - 1].blocks
        trailer: list[Entry | str] = []
        while above and COMMENT.match(str(above[-1])):
            trailer.insert(0, above.pop())
        if above and str(above[-1]).strip():
            above.append(self.newline)
        if trailer or index < len(self.sections):
            section.blocks += [self.newline, *trailer]
        self.sections.insert(index, section)
        return section

    def add(self, entry: Entry, details: Iterable[str] = ()) -> Entry:
        """Write the entry into the section of its kind, and return it as it now reads."""
        section = self._section_for(entry.kind)
        entry = replace(entry, section=section.name)
        # A line that was copied from the record must not bring another entry's REF.
        details = [detail for detail in details if not REF_LINE.match(detail)]
        if entry.lines and details:
            entry.lines = entry.lines + [sub_line(detail, entry.lines[0], self.newline) for detail in details]
        index, neighbour = self._make_room(section, entry)
        if not entry.lines:
            head = neighbour.lines[0] if neighbour else self._indent(section) + "- "
            entry.lines = ["", *(sub_line(detail, head, self.newline) for detail in details)]
        written = self._written(entry, section, neighbour)
        self._insert(section, index, written)
        return written

    def update(self, old: Entry, new: Entry, details: Iterable[str] = ()) -> Entry:
        """Rewrite an entry in its place, or in another section if its kind has changed."""
        if new.kind is not old.kind and not (old.is_inline_checkbox and new.kind in TASKS):
            self.remove(old)
            return self.add(new, details)
        section = self._homes.pop(old)
        added = [sub_line(detail, old.lines[0], self.newline) for detail in details]
        if old.is_inline_checkbox and new.label == old.label:
            written = in_its_place(old, [changed_in_place(old, new, self.language), *new.lines[1:], *added])
            self._homes[written] = section
            self.written.append(written)
        elif old.form is not Form.ROW and _meaning(old) == _meaning(new):
            written = replace(old, lines=new.lines + added)
            self._homes[written] = section
            self.written.append(written)
        else:
            written = self._written(replace(new, lines=new.lines + added), section, old)
        section.blocks[section.blocks.index(old)] = written
        return written

    def restore(self, entry: Entry, instead_of: Entry | None = None) -> Entry:
        """Put back an entry from another version of the file, verbatim."""
        lines = [line.rstrip("\r\n").replace("\r\n", "\n") + "\n" for line in entry.lines]
        entry = replace(entry, lines=[line.replace("\n", self.newline) for line in lines])
        if instead_of:
            section = self._homes.pop(instead_of)
            section.blocks[section.blocks.index(instead_of)] = entry
        else:
            section = (self.section(entry.section) if entry.section else None) or self._section_for(entry.kind)
            index, neighbour = self._make_room(section, entry)
            if entry.header and not (neighbour and neighbour.header == entry.header):
                section.blocks[index:index] = [self.newline, "".join(entry.header), entry]
            else:
                self._insert(section, index, entry)
        self._homes[entry] = section
        self.written.append(entry)
        return entry

    def _section_for(self, kind: Kind) -> Section:
        own = self.section("assumptions") if kind is Kind.ASSUMPTION else None
        return own or self.section(SECTION_OF[kind]) or self.add_section(SECTION_OF[kind])

    def _make_room(self, section: Section, entry: Entry) -> tuple[int, Entry | None]:
        if section not in self._backwards:
            self._backwards[section] = runs_backwards(section)
        return make_room(section, entry, self._backwards[section], self.newline)

    def _insert(self, section: Section, index: int, entry: Entry) -> None:
        spaced: list[Entry | str] = [entry]
        if entry.form is Form.BLOCK:
            spaced.insert(0 if isinstance(section.blocks[index - 1], Entry) else 1, self.newline)
        section.blocks[index:index] = spaced

    def substitute(self, entry: Entry, text: str) -> None:
        blocks = self._homes.pop(entry).blocks
        blocks[blocks.index(entry)] = text

    def remove(self, *entries: Entry) -> None:
        if len(entries) == 1 and entries[0].form is not Form.BLOCK:
            self._homes.pop(entries[0]).blocks.remove(entries[0])
            return
        leaving = set(entries)
        for section in {self._homes.pop(entry) for entry in entries}:
            kept: list[Entry | str] = []
            after_gap = False
            for block in section.blocks:
                if block in leaving:
                    after_gap = kept[-1] == self.newline
                elif after_gap and block == self.newline:
                    after_gap = False
                else:
                    kept.append(block)
                    after_gap = False
            section.blocks = kept

    def comment(self, name: str) -> list[str]:
        """The values of our comment of that name."""
        return [value for _, _, match in self._comments(name) for value in match[2].split()]

    def set_comment(self, name: str, values: list[str]) -> None:
        line = f"<!-- recorder: {name} {' '.join(values)} -->{self.newline}"
        found = list(self._comments(name))
        for section, index, _ in reversed(found):
            section.blocks[index : index + 1] = [line] if values and (section, index) == found[-1][:2] else []
        if values and not found:
            blocks = self.sections[-1].blocks
            last_line = str(blocks[-1]) if blocks else ""
            if COMMENT.match(last_line) and name != "last-id":
                # That one stays last.
                blocks.insert(-1, line)
            elif last_line.strip() and not COMMENT.match(last_line):
                blocks += [self.newline, line]
            else:
                blocks.append(line)

    def add_state_line(self, entry: Entry, word: str, value: str, successor: str = "", reason: str = "") -> None:
        """The entry stays the same object, and all its old lines stay."""
        entry.lines = with_state_line(entry, state_line(self.language, word, value, successor, reason), self.newline)
        if word == "Ref":
            entry.stored_ref = value
            self._indexes.clear()

    def show_ref(self, entry: Entry) -> None:
        """A line that another names must show that name, for whoever has only the file."""
        if not entry.stored_ref and entry.id is None:
            self.add_state_line(entry, "Ref", entry.ref)

    def stamp(self, now: datetime.datetime) -> None:
        """Bring the Last updated line, if there is one, up to date in its own format."""
        for section in self.sections:
            for index, block in enumerate(section.blocks):
                if isinstance(block, str) and (match := STAMP.match(block)):
                    time = f"{match['time'][0]}{now:%H}:00{':00' if match['seconds'] else ''}" if match["time"] else ""
                    section.blocks[index] = f"{block[: match.start('date')]}{now:%Y-%m-%d}{time}{block[match.end() :]}"
                    return

    def point_to(self, archive_name: str) -> None:
        section = self.section("index") or self.add_section("index")
        if any(archive_name in str(block) for block in section.blocks):
            return
        section.blocks = [
            block for block in section.blocks if not is_placeholder(re.sub("Archive[:：]", "", str(block), count=1))
        ]
        index, _ = make_room(section, Entry(Kind.NOTE, ""), False, self.newline)
        colon = table(self.language, "file")["colon"]
        section.blocks.insert(index, f"{self._indent(section)}- Archive{colon}./{archive_name}{self.newline}")

    @property
    def _known(self) -> list[Section]:
        return [section for section in self.sections if section.name not in ("", "changes", "people")]

    def _comments(self, name: str) -> Iterator[tuple[Section, int, re.Match[str]]]:
        for section in self.sections:
            for index, block in enumerate(section.blocks):
                if type(block) is str and (match := COMMENT.match(block)) and match[1] == name:
                    yield section, index, match

    def _indent(self, section: Section) -> str:
        return str(section.blocks[0]).partition("#")[0]

    def _written(self, entry: Entry, section: Section, neighbour: Entry | None) -> Entry:
        form = neighbour.form if neighbour else Form.BULLET
        others = tuple(section.entries) if form is not Form.BULLET else ()
        lines = write_entry(entry, Style(self.language, self.newline, self._indent(section), neighbour, others))
        written = read_live_entry(lines, section.name, form, neighbour.header if neighbour else ())
        written.is_loose = section.opening.is_loose
        self._homes[written] = section
        self.written.append(written)
        return written

    def _language_of_prose(self) -> str:
        return "" if self.is_blank else language_of(str(self))

    def _own_language(self) -> str:
        headings = [str(section.blocks[0]).strip() for section in self._known]
        if any(not heading.isascii() and CHINESE.search(heading) for heading in headings):
            return "zh"
        entries = self.entries
        # A file that we started in English stays English, whatever is recorded into it.
        started_here = len(headings) == len(SECTIONS) and self.comment("last-id")
        if started_here and not any("（Added：" in entry.lines[0] for entry in entries):
            return "en"
        return language_of(" ".join(entry.text for entry in entries[:50])) if headings else self._language_of_prose()


def _meaning(entry: Entry) -> tuple[object, ...]:
    return entry.text, entry.label, entry.date, entry.priority, entry.fields
