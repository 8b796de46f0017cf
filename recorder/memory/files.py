"""The files `.memory/<class>.context.md`, edited section by section."""

import re
from collections.abc import Callable

from recorder.errors import RecorderError
from recorder.language.messages import tr
from recorder.model import Change
from recorder.text.cleaning import newline_of
from recorder.text.regex import regex

SUFFIX = ".context.md"
PERSONAL = "user"

_CLASS = regex(r"(?!(?i:con|prn|aux|nul|com\d|lpt\d)$)\w[\w-]{0,63}")
_KEY = regex(r"[^\s#<](?:[^\n<]{0,118}[^\s<])?")
_HEADING = regex(r"^## +(\S.*?)[ \t]*\r?$\n?", re.MULTILINE)
_LAST_ID = regex(r"<!-- recorder: last-id (\d{1,9}) -->")
# A line of a value that would read as a heading, a conflict marker or our comment gets one more backslash.
_ACTIVE = r"(?=\\*(?:## |<{7}|>{7}|<!-- recorder))"


def check_names(group: str, key: str = "x") -> None:
    if not _CLASS.fullmatch(group):
        raise RecorderError(tr("The class {} is no plain name. Use letters, digits, - and _ only.", repr(group)))
    if not _KEY.fullmatch(key):
        raise RecorderError(tr("The id {} is no plain key. Use one short line without < or a leading #.", repr(key)))


class ContextFile:
    def __init__(self, group: str, text: str | None) -> None:
        self.text = text if text and text.strip() else f"---\nclass: {group}\n---\n"
        self._newline = newline_of(self.text)

    @property
    def values(self) -> dict[str, str]:
        return {key: _unescaped(self.text[body:end]) for key, (_, body, end) in self._sections().items()}

    @property
    def lines(self) -> dict[str, int]:
        return {key: self.text.count("\n", 0, start) + 1 for key, (start, _, _) in self._sections().items()}

    def next_number(self) -> str:
        numbers = [*_LAST_ID.findall(self.text), *(key for key in self._sections() if key.isdecimal())]
        return str(max(map(int, numbers), default=-1) + 1)

    def set(self, key: str, value: str) -> None:
        body = re.sub("(?m)^" + _ACTIVE, r"\\", value).replace("\n", self._newline)
        if place := self._sections().get(key):
            _, start, end = place
            old = self.text[start:end]
            gap = old[len(old.rstrip()) :] if old.strip() else self._newline + old
            self.text = self.text[:start].rstrip("\r\n") + self._newline + body + gap + self.text[end:]
        else:
            ending = 2 - min(2, self.text[len(self.text.rstrip("\r\n")) :].count("\n"))
            self.text += self._newline * ending + f"## {key}{self._newline}{body}{self._newline}"

    def remove(self, key: str) -> None:
        number = self.next_number()
        start, _, end = self._sections()[key]
        before = self.text[:start]
        if end == len(self.text) and before.endswith(self._newline * 2):
            before = before.removesuffix(self._newline)
        self.text = before + self.text[end:]
        if self.next_number() != number:
            # The highest number has gone, and must not be given again.
            comment = f"<!-- recorder: last-id {int(number) - 1} -->"
            self.text, count = _LAST_ID.subn(comment, self.text, count=1)
            first = min((start for start, _, _ in self._sections().values()), default=len(self.text))
            self.text = self.text if count else self.text[:first] + comment + self._newline + self.text[first:]

    def _sections(self) -> dict[str, tuple[int, int, int]]:
        """Where each section's heading starts, where its value starts, and where it ends."""
        headings = list(_HEADING.finditer(self.text))
        ends = [heading.start() for heading in headings[1:]] + [len(self.text)]
        return {heading[1]: (*heading.span(), end) for heading, end in zip(headings, ends, strict=False)}


def _unescaped(body: str) -> str:
    return re.sub(r"(?m)^\\" + _ACTIVE, "", body.replace("\r\n", "\n")).strip("\n").rstrip()


class Memory:
    """The files that one command reads and changes. `read` gives a file's text by its name, or None."""

    def __init__(self, read: Callable[[str], str | None] = lambda _: None) -> None:
        self.changes: list[Change] = []
        self._read = read
        self._open: dict[str, tuple[str | None, ContextFile]] = {}
        self._touched: set[str] = set()

    def file(self, group: str) -> ContextFile:
        check_names(group)
        if group not in self._open:
            text = self._read(group + SUFFIX)
            self._open[group] = text, ContextFile(group, text)
        return self._open[group][1]

    def set(self, group: str, key: str, value: str) -> None:
        check_names(group, key)
        value = value.strip("\n").rstrip()
        if not value:
            raise RecorderError(
                tr("The value of {}/{} is empty. To remove it, use `recorder context remove`.", group, key)
            )
        old = self.file(group).values.get(key)
        if old != value:
            self.file(group).set(key, value)
            self._report("added" if old is None else "updated", group, key, value, "" if old is None else f"← {old}")

    def remove(self, group: str, key: str) -> None:
        old = self.get(group, key)
        self.file(group).remove(key)
        self._report("dropped", group, key, old)

    def get(self, group: str, key: str) -> str:
        values = self.file(group).values
        if key not in values:
            raise RecorderError(
                tr("{} has no value under {}. `recorder context list` shows what there is.", group, repr(key))
            )
        return values[key]

    def edits(self) -> list[tuple[str, str | None, str]]:
        """Each changed file's name, old text and new text."""
        edits = [(group + SUFFIX, self._open[group][0], self.file(group).text) for group in sorted(self._touched)]
        if PERSONAL in self._touched and self._open[PERSONAL][0] is None:
            # Only when the file is created, so that a user can choose to share it.
            ignored = self._read(".gitignore")
            if PERSONAL + SUFFIX not in (ignored or ""):
                edits.insert(0, (".gitignore", ignored, f"{PERSONAL}{SUFFIX}\n{ignored or ''}"))
        return edits

    def _report(self, action: str, group: str, key: str, value: str, why: str = "") -> None:
        self._touched.add(group)
        self.changes.append(Change(action, "context", None, f"{group}/{key} = {value}", why))
