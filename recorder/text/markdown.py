"""The little Markdown that matters here: headings, fences, table cells, and keeping text as text."""

import re
from collections.abc import Callable, Sequence

from recorder.text.regex import regex

HEADING = regex(r"[ \t]*(#{1,6})[ \t\xa0\u3000]+(\S.*)")
BULLET = regex(r"([ \t]*)([-*+]|\d{1,4}[.)])[ \t\xa0\u3000]+")
CHECKBOX = regex(r"\[([ xX✓~/-])\][ \xa0\u3000](?=\s*\S)")
TABLE_RULE = regex(r"\s*+\|?\s*+:?-++:?\s*+(?:\|\s*+:?-++:?\s*+)*+\|?\s*+$")
RULE = regex(r"\s*+(?:-{3,}|\*{3,}|_{3,})\s*$")
FENCE = regex(r"\s*+(`{3,}+(?!.*`)|~{3,})")

_CODE_SPAN = regex(r"(?<![`\\])(`[^`]+`)(?!`)")
# A formatter would take the stars of two globs, or the underscores of __init__.py, for emphasis.
_PATH_WITH_MARKS = regex(r"(?<![!-~])(?=[!-~]{0,200}?(?:/\*|\*[/.]\w|__[/.]\w))(?!\*\*\w)[!-~]+")
_ACTIVE = regex(r"\\(?=[\\<!#\[\]>`~+*_-])|(?<=<)!(?=--)|<(?=[A-Za-z/?])(?!https?://)|(?<=\[)#(?=\w)|!(?=\[)")
_ACTIVE_FIRST = regex(r"\[(?![^\]]*\]\()|>|#+(?: |$)|[-+*](?: |$)|```|~~~")
_ESCAPED = regex(r"\\([\\<!#\[\]>`~+*_-])")
_LINE_BREAK = regex(r"(?<=[^\0-\x7f])(?P<between_chinese>\r?\n\s*)(?=[^\0-\x7f])|\s*\n\s*")
_EMPHASIS = regex(r"(?<![\w/.*])(\*\*?|__?)(?=[^\s*])(.{1,300}?)(?<=[^\s/])\1(?![A-Za-z0-9*])")


def escape(text: str) -> str:
    """Text that cannot open a comment, tag, image, heading or fence, or pass for an ID."""
    escaped = _outside_code(text, _escaped)
    return "\\" + escaped if _ACTIVE_FIRST.match(escaped) else escaped


def _escaped(prose: str) -> str:
    prose = _ACTIVE.sub(r"\\\g<0>", prose)
    if "*" not in prose and "__" not in prose:
        return prose
    return _PATH_WITH_MARKS.sub(lambda path: re.sub(r"\*|_(?=_)|(?<=_)_", r"\\\g<0>", path[0]), prose)


def unwrapped(lines: str) -> str:
    """The one line that was wrapped."""
    line = lines.strip()
    return _LINE_BREAK.sub(lambda gap: "" if gap["between_chinese"] else " ", line) if "\n" in line else line


def as_said(lines: str) -> str:
    """What a formatter cannot change: the words, without list marks, escapes, emphasis, wrapping and padding."""
    bullet = BULLET.match(lines)
    words = unwrapped(lines[bullet.end() :] if bullet else lines).replace("\\", "")
    words = re.sub(r" *(?:\| *:?-+:?(?= *\|)|\|) *", "|", _EMPHASIS.sub(r"\2", words))
    return " ".join(words.split())


def unescape(text: str) -> str:
    return _outside_code(text, lambda part: _ESCAPED.sub(r"\1", part)) if "\\" in text else text


def _outside_code(text: str, change: Callable[[str], str]) -> str:
    return "".join(part if index % 2 else change(part) for index, part in enumerate(_CODE_SPAN.split(text)))


def indent_of(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip(" \t"))].expandtabs(4))


def cells(row: str) -> list[str]:
    inner = re.sub(r"(?<!\\)\|$", "", row.strip().removeprefix("|"))
    return [cell.strip().replace("\\|", "|") for cell in re.split(r"(?<!\\)\|", inner)]


def opaque_spans(lines: Sequence[str]) -> dict[int, int]:
    """First line to last line of each fence and comment. One that never closes hides nothing."""
    spans: dict[int, int] = {}
    never_closed: set[str] = set()
    resume = 0
    for start, line in enumerate(lines):
        opening = line.lstrip()[:4]
        if start < resume or not opening.startswith(("```", "~~~", "<!--")):
            continue
        fence = FENCE.match(line)
        mark = fence[1] if fence else opening
        if (not fence and mark != "<!--") or mark[:3] in never_closed:
            continue
        end = _fence_end(lines, start, mark) if fence else _comment_end(lines, start)
        if end is None:
            never_closed.add(mark[:3])
        else:
            spans[start], resume = end, end + 1
    return spans


def _fence_end(lines: Sequence[str], start: int, mark: str) -> int | None:
    for index in range(start + 1, len(lines)):
        line = lines[index].strip()
        if line.startswith(mark) and not line.strip(mark[0]):
            return index
    return None


def _comment_end(lines: Sequence[str], start: int) -> int | None:
    # Our own comments stand at the end of the file, and must not close one that the user left open.
    for index in range(start, len(lines)):
        if "-->" in lines[index] and (index == start or "<!-- recorder:" not in lines[index]):
            return index
    return None


def conflict_line(text: str) -> int:
    """The line of the first git conflict marker, or 0. Markers shown inside a fence are only an example."""
    if "<<<<<<<" not in text and ">>>>>>>" not in text:
        return 0
    lines = text.split("\n")
    shown = {
        index for start, end in opaque_spans(lines).items() for index in range(start, end) if FENCE.match(lines[start])
    }
    markers = (index for index, line in enumerate(lines) if re.match(r"(?:<{7}|>{7})(?: |\r?$)", line))
    return next((index + 1 for index in markers if index not in shown), 0)
