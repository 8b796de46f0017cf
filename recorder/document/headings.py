"""Which headings open a section, and which section. Ours are known by name, other people's by their words."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache, lru_cache

from recorder.document.entry import TASK_SECTIONS
from recorder.document.line import OWN_TAGS
from recorder.language import fold, lists, meanings, worded
from recorder.text.markdown import BULLET, HEADING, indent_of
from recorder.text.regex import regex

OWN_TASK = regex(rf"\s*[-*+] {OWN_TAGS}(?<=[\da-f]\] )")
_TIGHT = regex(r"(#{2,6})([^\W\d].*)")
_BETWEEN_NAMES = regex(r"/|(?<=[a-z]) ?(?=[\u3400-\u9fff])|(?<=[\u3400-\u9fff]) ?(?=[a-z])")
_DECORATION = worded(r"^(?:[\W\d_]|«numeral»、)+")
# As in "2026-03-02 - Risk: Frost", which is an entry and no heading for risks.
_DATED_ENTRY = regex(r"\d{4}-\d\d-\d\d - (?:Risk|Assumption)[:：]")
_LONGEST_TITLE = 48

Headings = dict[int, tuple[int, str]]


@dataclass(eq=False)
class SectionStart:
    """A heading that opens a section."""

    index: int
    level: int = 0
    name: str = ""
    # Whether its name is only our reading of the owner's own heading, or of one further up.
    is_loose: bool = True
    is_misspelt: bool = False
    # The headings above it, without the file's title.
    above: tuple[str, ...] = ()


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


def topic_in(title: str) -> str:
    """The first of [section_words] that a short heading has words of."""
    words = " " + " ".join(re.findall(r"[^\W_]+", re.split(r"[(【\[]", fold(title[:200]))[0])) + " "
    found = (name for name, phrases in _section_words().items() if any(phrase in words for phrase in phrases))
    return next(found, "").replace("own", "") if len(words) <= _LONGEST_TITLE else ""


@cache
def _section_words() -> dict[str, list[str]]:
    return {
        name: [f" {word} " if word.isascii() else word for word in words]
        for name, words in lists("section_words").items()
    }


def find_headings(lines: list[str], opaque: dict[int, int]) -> Headings:
    headings: Headings = {}
    resume, item_indent = 0, None
    for index, line in enumerate(lines):
        if index in opaque:
            resume = opaque[index] + 1
        if index < resume:
            continue
        match = HEADING.match(line) if "#" in line[:40] else None
        if not match and line.startswith("##") and (tight := _TIGHT.match(line)) and section_named(tight[2].strip()):
            match = tight
        # A heading indented under a bullet is part of that bullet.
        if match and (item_indent is None or indent_of(line) <= item_indent):
            headings[index], item_indent = (len(match[1]), match[2].strip()), None
        elif item_indent is None and BULLET.match(line):
            item_indent = indent_of(line)
    return headings


def openings(lines: list[str], headings: Headings) -> Iterator[SectionStart]:
    """Where a file has a section under our name, other headings do not compete for it."""
    headings = {index: heading for index, heading in headings.items() if not _DATED_ENTRY.match(heading[1])}
    levels = Counter(level for level, title in headings.values() if section_named(title))
    depth = max(levels, key=lambda level: (levels[level], level == 2), default=2)
    ours = {
        index: section_named(title)
        for index, (level, title) in headings.items()
        if (level == depth > 1 or (level <= depth and levels[level] > 1)) and section_named(title)
    }
    misspelt = {
        index: name
        for index, (level, title) in headings.items()
        if level == depth and index not in ours and (name := _misspelt(title, lines[index + 1 : index + 4]))
    }
    ours |= {index: name for index, name in misspelt.items() if name not in ours.values()}
    path: list[tuple[str, SectionStart]] = []
    for index, (level, title) in headings.items():
        while path and path[-1][1].level >= level:
            path.pop()
        parent = path[-1][1] if path else SectionStart(0)
        above = tuple(words for words, outer in path if outer.level > 1)
        name = ours.get(index) or section_named(title) or (topic_in(title) if level > 1 else "")
        is_state = name in TASK_SECTIONS and parent.name in (*TASK_SECTIONS, "status") and bool(section_named(title))
        is_free = name not in ours.values() and (
            not parent.name or parent.name == "status" or (parent.is_loose and parent.level == 1)
        )
        if index in ours:
            is_misspelt = index in misspelt or not HEADING.match(lines[index])
            opening = SectionStart(index, level, name, False, is_misspelt, above)
        else:
            name = name if name and (is_free or is_state or (name == "people" and not parent.name)) else parent.name
            opening = SectionStart(index, level, name, parent.is_loose or name != parent.name, above=above)
        path.append((title, opening))
        yield opening


def _misspelt(title: str, below: list[str]) -> str:
    task = next(filter(None, map(OWN_TASK.match, below)), None)
    if not task:
        return ""
    name = {"OPEN": "todo", "DOING": "doing"}.get(task["state"], "done")
    return name if get_close_matches(fold(title).partition("(")[0].strip(), lists("sections")[name], cutoff=0.7) else ""
