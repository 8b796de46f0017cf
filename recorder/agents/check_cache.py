"""The checks that hold in a folder, kept so that `hook tool` need not read the record. This imports next to nothing."""

import json
import os

from recorder.checks.checker import Check, FileChange, is_among
from recorder.storage.stamps import stamp_of

NAME = "checks"
_SIGNS_OF_A_PROJECT = ("progress.md", ".recorder.toml", ".git")


class Checks:
    def __init__(self, root: str, own_files: list[str], checks: list[Check]) -> None:
        self.root, self.own_files, self.checks = root, own_files, checks

    def from_root(self, changes: list[FileChange]) -> list[FileChange]:
        """Those within the project, with paths from its root, and without recorder's own files."""
        within = []
        for change in changes:
            path = os.path.relpath(os.path.realpath(change.path), os.path.realpath(self.root)).replace(os.sep, "/")
            if not path.startswith("../") and not is_among(path, self.own_files):
                within.append(FileChange(path, change.added, change.removed, change.is_new))
        return within


def home_of(folder: str) -> str:
    """The nearest folder that may have a record of its own."""
    home = folder
    while not any(os.path.lexists(os.path.join(home, name)) for name in _SIGNS_OF_A_PROJECT):
        if home == (home := os.path.dirname(home)):
            return folder
    return home


def stamps_of(paths: list[str]) -> list[str]:
    return [os.environ.get("RECORDER_FILE", ""), *map(stamp_of, paths)]


def cached(home: str) -> Checks | None:
    try:
        with open(os.path.join(home, ".recorder", f"{NAME}.json"), "rb") as file:
            kept = json.load(file)
        if kept["home"] != home or kept["stamp"] != stamps_of(kept["sources"]):
            return None
        return Checks(kept["root"], kept["own_files"], [Check(**check) for check in kept["checks"]])
    except (OSError, ValueError, LookupError, TypeError):
        return None
