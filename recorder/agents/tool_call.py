"""One call of an agent's tool, whatever that agent names its parts. This imports next to nothing."""

import json
import os

from recorder.checks.checker import FileChange
from recorder.checks.diffs import changes_in_patch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Payload = dict[str, Any]

_PATHS = ("file_path", "filePath", "notebook_path", "absolute_path", "path")
_WHOLE_TEXTS = ("content", "file_text")
_NEW_TEXTS = ("new_string", "new_str", "newString", "new_source", "code")
_OLD_TEXTS = ("old_string", "old_str", "oldString")
_PATCHES = ("command", "input", "patchText")
_LARGEST_FILE = 2_000_000


class ToolCall:
    def __init__(self, payload: "Payload") -> None:
        given = payload.get("tool_input") or payload.get("toolArgs") or {}
        if isinstance(given, str):
            given = json.loads(given) if given.startswith("{") else {"command": given}
        self._given: Payload = given
        self._name = str(payload.get("tool_name") or payload.get("toolName"))
        start = payload.get("cwd") or (payload.get("workspace_roots") or ["."])[0]
        self.folder = os.path.abspath(os.path.join(start, _first(given, ("cwd", "workdir", "dir_path"))))

    @property
    def command(self) -> str:
        """What the shell is to run. A patch is no command."""
        command = self._given.get("command") or ""
        if isinstance(command, list):
            command = command[-1] if command[1:2] in (["-c"], ["-lc"]) else " ".join(map(str, command))
        return "" if str(command).lstrip().startswith("*** ") else str(command)

    @property
    def paths(self) -> list[str]:
        """The files that it reads or changes with a file tool or a patch."""
        names = [_first(edit, _PATHS) for edit in self._edits] + [change.path for change in self._patched]
        return [self._absolute(name) for name in names if name]

    @property
    def changes(self) -> list[FileChange]:
        """With absolute paths."""
        changes = self._patched
        for edit in self._edits:
            if name := _first(edit, _PATHS):
                changes += self._change_by(edit, self._absolute(name))
        for change in changes:
            change.path = self._absolute(change.path)
        return changes

    def _change_by(self, edit: "Payload", path: str) -> list[FileChange]:
        is_new = not os.path.lexists(path)
        if any(key in edit for key in _WHOLE_TEXTS) or self._name == "Delete":
            return [FileChange(path, _first(edit, _WHOLE_TEXTS), text_of(path), is_new)]
        if any(key in edit for key in _NEW_TEXTS):
            return [FileChange(path, _first(edit, _NEW_TEXTS), _first(edit, _OLD_TEXTS), is_new)]
        return []

    @property
    def _edits(self) -> "list[Payload]":
        several = self._given.get("edits") or self._given.get("replacements") or [{}]
        return [{**self._given, **edit} for edit in several]

    @property
    def _patched(self) -> list[FileChange]:
        values = (self._given.get(key) or "" for key in _PATCHES)
        text = "\n".join("\n".join(map(str, value)) if isinstance(value, list) else str(value) for value in values)
        is_applied = not self.command or "apply_patch" in text.partition("*** Begin Patch")[0]
        return changes_in_patch(text) if is_applied else []

    def _absolute(self, name: str) -> str:
        return os.path.abspath(os.path.join(self.folder, name.strip()))


def _first(given: "Payload", keys: tuple[str, ...]) -> str:
    return next((str(given[key]) for key in keys if given.get(key)), "")


def text_of(path: str) -> str:
    if not os.path.isfile(path):
        return ""
    with open(path, encoding="utf-8", errors="replace") as file:
        return file.read(_LARGEST_FILE)
