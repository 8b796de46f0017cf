"""Every record in a repository."""

import os
import tomllib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from recorder.errors import RecorderError
from recorder.settings import Settings
from recorder.storage.locate import Location, locate
from recorder.storage.repository import Git
from recorder.storage.settings_files import SETTINGS_FILES

_SIGNS = ("progress.md", *SETTINGS_FILES)


def records_in(git: Git, warn: Callable[[str], object], staged: list[str] | None = None) -> list[Location]:
    """The root's comes first. A record that is `staged` for deletion counts too."""
    names = [*git.paths("ls-files"), *(staged or ())]
    signs = sorted({git.root / name for name in names if name.rpartition("/")[2] in _SIGNS})
    named = [git.root / name for name in git.line("config", "--get-all", "recorder.file").splitlines()]
    wanted = [(git.root, None), *((path.parent, path if path.suffix == ".md" else None) for path in (*signs, *named))]
    found: dict[object, Location] = {}
    for folder, file in wanted:
        try:
            records = [locate(folder, file)]
        except RecorderError as error:
            # A slip in the settings must not switch the guard off.
            warn(str(error))
            only_guarded = Settings(hook_record=False, hook_archive=False)
            paths = [file] if file else _likely_records(folder)
            records = [Location(path, only_guarded, git.root) for path in paths]
        for record in records:
            if record.folder.is_relative_to(git.root):
                found.setdefault(record.progress, record)
    return list(found.values())


def with_packages(location: Location, warn: Callable[[str], object]) -> list[Location]:
    """The record and, if it is the root's, those of the packages."""
    packages = records_in(Git(location.root), warn) if location.folder == location.git_root else []
    return list({record.progress: record for record in (location, *packages)}.values())


def _likely_records(folder: Path) -> list[Path]:
    """The usual file, and any that a sound line of the broken settings names."""
    names = [Settings.file]
    for path in filter(Path.is_file, (folder / name for name in SETTINGS_FILES)):
        for line in path.read_text("utf-8", "replace").splitlines():
            with suppress(ValueError, KeyError):
                names.append(str(tomllib.loads(line)["file"]))
    return [Path(os.path.normpath(folder / name)) for name in names if name.endswith(".md") and name.isprintable()]
