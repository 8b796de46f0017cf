"""The one checker, over changed paths, added lines and commands. Only new breaches count."""

import re

from recorder.checks.forbid import forbidden_in
from recorder.checks.shell import Command, runs

# These are plain classes, since dataclasses and typing take longer to load than all that `hook tool` does.


class Check:
    def __init__(self, ref: str, rule: str, forbid: str, covers: str = "", folders: list[str] | None = None) -> None:
        self.ref, self.rule, self.forbid = ref, rule, forbid
        # A regular expression for the paths in its scope, or "" for all; and the folders that hold those paths.
        self.covers, self.folders = covers, folders or ["."]

    @property
    def is_about_files(self) -> bool:
        return not all(one.startswith("run ") for one in forbidden_in(self.forbid))


class FileChange:
    def __init__(self, path: str, added: str = "", removed: str = "", is_new: bool = False) -> None:
        """`path` is from the project's root."""
        self.path, self.added, self.removed, self.is_new = path, added, removed, is_new


class Breach:
    def __init__(self, check: Check, forbidden: str, path: str, line: str = "") -> None:
        self.check, self.forbidden, self.path, self.line = check, forbidden, path, line


def breaches_in(checks: list[Check], changes: list[FileChange], commands: list[Command]) -> list[Breach]:
    breaches = []
    for check in checks:
        covered = [change for change in changes if re.match(check.covers, change.path)]
        for one in forbidden_in(check.forbid):
            if one.startswith("run "):
                lines = [" ".join(command) for command in commands if runs(command, one[5:-1])]
                breaches += [Breach(check, one, "", line) for line in lines[:1]]
            elif one.startswith("`"):
                breaches += _added_text(check, one, covered)
            elif check.covers:
                breaches += [Breach(check, one, change.path) for change in covered if one == "edit" or change.is_new]
    return breaches


def is_among(path: str, files_and_folders: list[str]) -> bool:
    return any(path == other or path.startswith(other + "/") for other in files_and_folders)


def _added_text(check: Check, forbidden: str, changes: list[FileChange]) -> list[Breach]:
    """A line that is moved or reworded adds nothing, so there must be more of the text than before."""
    text = _as_whole_words(forbidden[1:-1])
    if sum(len(text.findall(change.added)) - len(text.findall(change.removed)) for change in changes) <= 0:
        return []
    before = {line.strip() for change in changes for line in change.removed.splitlines()}
    breaches = []
    for change in changes:
        lines = [line.strip() for line in change.added.splitlines() if text.search(line)]
        if len(text.findall(change.added)) > len(text.findall(change.removed)):
            new = [line for line in lines if line not in before] or lines[:1]
            breaches += [Breach(check, forbidden, change.path, line) for line in new]
    return breaches


def _as_whole_words(text: str) -> re.Pattern[str]:
    """print( is not in Blueprint(, nor --force in --force-with-lease."""
    word = "[A-Za-z0-9_-]" if text.startswith("-") else "[A-Za-z0-9_]"
    opening = f"(?<!{word})" if re.match(word, text[0]) else ""
    ending = f"(?!{word})" if re.match(word, text[-1]) else ""
    return re.compile(opening + r"[ \t]+".join(map(re.escape, text.split())) + ending)
