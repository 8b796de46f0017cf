"""The structure of a turn: headings, paragraphs, nested lists, tables and machine text."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum

from recorder.language import worded
from recorder.parser.labels import read_label
from recorder.parser.machine import is_machine, is_prose, is_trace_line
from recorder.parser.wording import in_pieces
from recorder.text.cleaning import CHINESE
from recorder.text.markdown import FENCE, HEADING, RULE, TABLE_RULE, cells, indent_of, opaque_spans
from recorder.text.regex import regex

_DEEPEST = 12
_LARGEST_PART = 30_000
_ITEM = worded(
    r"(?:[-*+–—]|\d{1,3}[.)]|\(?[a-z]\))\s+|[•◦▪▫●○■□‣⁃·・➤►▸]\s*|\d{1,3}(?:[、）．]|[.)](?=[^\d\sa-z]))\s*"
    r"|[(（]\d{1,2}[)）]\s*|«numeral»{1,2}、\s*|[①-⑳]\s*|-(?=[\u3400-\u9fff])"
    r"|(?=[✅☑☐☒✔✓⏳🚧🔄⬜]|\[[ xX]\] )"
)
_TIGHT_HEADING = regex(r"(#{2,6})([*\u3400-\u9fff].*)")
_QUOTE = regex(r"\s*(?:> ?){1,5}(?!>)")
_ENDED = regex(r"[.!?:;。！？：；～~][\"'”’)）*_]*$")


class Shape(Enum):
    HEADING = "heading"
    PARAGRAPH = "paragraph"
    ITEM = "item"
    ROW = "row"
    MACHINE = "machine"


@dataclass(eq=False)
class Block:
    shape: Shape
    line: int
    # More than one if the text was hard-wrapped. For a row, its cells.
    parts: list[str]
    # A heading's level, else the indent.
    depth: int = 0
    children: list["Block"] = field(default_factory=list)
    header: list[str] = field(default_factory=list)
    text: str = ""
    _offsets: list[int] = field(default_factory=list)

    def join(self) -> None:
        pieces, length = [], 0
        for previous, part in zip(["", *self.parts], self.parts, strict=False):
            gap = " " if previous and (previous[-1].isascii() or part[:1].isascii()) else ""
            self._offsets.append(length + len(gap))
            pieces.append(gap + part)
            length += len(gap + part)
        self.text = "".join(pieces)

    def line_at(self, offset: int) -> int:
        return self.line + bisect_right(self._offsets, offset) - 1


def read_parts(text: str, first_line: int) -> Iterator[list[Block]]:
    """The blocks of a text of any size. A part ends outside code, and a huge line is cut into paragraphs."""
    if len(text) <= _LARGEST_PART:
        yield read_blocks(text, first_line)
        return
    lines = text.split("\n")
    fences, start, size, resume = opaque_spans(lines), 0, 0, 0
    for index, line in enumerate(lines):
        is_huge = len(line) > _LARGEST_PART and not read_label(line[:100])
        # An indented line belongs to the one above, so a part ends there only if it must.
        limit = 2 * _LARGEST_PART if line[:1] in " \t" and line.strip() else _LARGEST_PART
        if index >= resume and (is_huge or size > limit):
            yield read_blocks("\n".join(lines[start:index]), first_line + start)
            start, size = index, 0
            if is_huge:
                start += 1
                yield from (read_blocks(piece, first_line + index) for piece in in_pieces(line))
        resume, size = max(resume, fences.get(index, -1) + 1), size + len(line) + 1
    yield read_blocks("\n".join(lines[start:]), first_line + start)


def read_blocks(text: str, first_line: int) -> list[Block]:
    lines = text.split("\n")
    hidden = _hidden_lines(lines)
    flat: list[Block] = []
    header: list[str] = []
    previous = ""
    for index, raw in enumerate(lines):
        quote = _QUOTE.match(raw)
        raw = raw[quote.end() :] if quote else raw
        line, number = raw.strip(), index + first_line
        last = flat[-1] if flat and previous.strip() else None
        if index in hidden:
            _add_machine(flat, hidden[index], number)
        elif not line or RULE.match(line) or FENCE.match(line):
            header, raw = [], ""
        elif "|" in line and TABLE_RULE.match(line):
            header = cells(previous)
            if last and last.line == number - 1:
                flat.pop()
        elif (header and "|" in line) or (line[0] == "|" and line[-1] == "|"):
            flat.append(Block(Shape.ROW, number, cells(line), header=header))
        elif heading := HEADING.match(line) or (line.startswith("##") and _TIGHT_HEADING.match(line)):
            flat.append(Block(Shape.HEADING, number, [heading[2].rstrip("# ")], len(heading[1])))
        elif _is_output(raw, last, lines[index + 1 : index + 2]):
            _add_machine(flat, line, number)
        elif item := _ITEM.match(line):
            flat.append(Block(Shape.ITEM, number, [line[item.end() :]], indent_of(raw)))
        elif last and last.shape in (Shape.ITEM, Shape.PARAGRAPH) and _is_wrapped(previous, raw, last):
            last.parts.append(line)
        else:
            flat.append(Block(Shape.PARAGRAPH, number, [line], indent_of(raw)))
        previous = raw
    return _nested(flat)


def _hidden_lines(lines: list[str]) -> dict[int, str]:
    """The lines of front matter, comments and fenced code, each with its text if it may be output."""
    hidden: dict[int, str] = {}
    if lines[0].strip() == "---" and "---" in lines[2:40] and re.match(r"[a-z_]+:", lines[1]):
        hidden |= dict.fromkeys(range(lines.index("---", 2) + 1), "")
    fences = [index for index, line in enumerate(lines) if FENCE.match(line)]
    if fences and _closes_cut_off_code(lines, fences[0]):
        hidden |= {index: lines[index] for index in range(fences[0])}
        lines = [*[""] * (fences[0] + 1), *lines[fences[0] + 1 :]]
    spans = opaque_spans(lines)
    for start, end in spans.items():
        if not FENCE.match(lines[start]):
            # A stray "<!--" must not swallow labelled lines.
            hidden |= {index: "" for index in range(start, end + 1) if not read_label(lines[index].strip())}
        elif lines[start].strip().strip("`~") or not is_prose(lines[start + 1 : end]):
            hidden |= {index: lines[index] if start < index < end else "" for index in range(start, end + 1)}
    if fences and lines[fences[-1]] and fences[-1] not in spans.values():
        hidden |= {index: lines[index] for index in _unclosed_code(lines, fences[-1])}
    return hidden


def _closes_cut_off_code(lines: list[str], fence: int) -> bool:
    """Whether the text starts in the middle of a fence."""
    above = [line for line in lines[:fence] if line.strip()]
    is_bare = not lines[fence].strip().strip("`~")
    return is_bare and sum(map(is_machine, above[:40])) * 2 >= len(above[:40]) > 0 and not any(map(read_label, above))


def _unclosed_code(lines: list[str], fence: int) -> range:
    """A fence that never closes ends at a label, or at a paragraph that is not code."""
    for index in range(fence + 1, len(lines)):
        line = lines[index]
        starts_prose = not lines[index - 1].strip() and line[:1].isalpha() and not is_machine(line)
        if read_label(line.lstrip("-* ")) or starts_prose:
            return range(fence + 1, index)
    return range(fence + 1, len(lines))


def _add_machine(flat: list[Block], line: str, number: int) -> None:
    if not flat or flat[-1].shape is not Shape.MACHINE:
        flat.append(Block(Shape.MACHINE, number, []))
    flat[-1].parts.append(line)


def _is_output(raw: str, last: Block | None, below: list[str]) -> bool:
    line = raw.strip()
    item = _ITEM.match(line)
    if read_label(line[item.end() :] if item else line):
        return False
    if last and last.shape is Shape.MACHINE and last.parts[-1] and not item and any(map(is_machine, below)):
        return not _ENDED.search(line)
    if last and last.shape is Shape.MACHINE and raw[0] in " \t" and last.parts[-1]:
        return is_trace_line(last.parts[-1]) or not item
    return is_machine(line) if not item else line[0] in "+-" and line.endswith((";", "{")) and is_machine(line[1:])


def _is_wrapped(above: str, raw: str, block: Block) -> bool:
    """Whether a line only continues the one above it."""
    line, above = raw.strip(), above.rstrip()
    if read_label(line) or above.endswith((":", "：", "**")):
        return False
    # People who type without full stops still start a new line for a new thought.
    if (
        not _ENDED.search(above)
        and block.parts[0][:1].islower()
        and not above.endswith(",")
        and block.shape is Shape.PARAGRAPH
    ):
        return False
    width = len(above) + len(CHINESE.findall(above))
    if CHINESE.search(above[-12:]) and CHINESE.search(line[:12]):
        return above.endswith(("，", "、")) or (width >= 70 and not _ENDED.search(above) and "。" in line)
    indented = block.shape is Shape.ITEM and indent_of(raw) > block.depth
    if _ENDED.search(above):
        return indented and len(above) >= 50
    if not line[0].isupper():
        return indented or width >= 55 or above.endswith(",")
    return 60 <= len(above) <= 100 and (indented or bool(re.search(r"\b(?:[a-z]{1,3}|with|from|that)$|,$", above)))


def _nested(flat: list[Block]) -> list[Block]:
    roots: list[Block] = []
    parents: list[Block] = []
    for block in flat:
        if block.shape is not Shape.MACHINE:
            block.join()
            nests = block.shape in (Shape.ITEM, Shape.PARAGRAPH)
            while parents and (not nests or block.depth <= parents[-1].depth or len(parents) > _DEEPEST):
                parents.pop()
        (parents[-1].children if parents else roots).append(block)
        if block.shape is Shape.ITEM:
            parents.append(block)
    return roots
