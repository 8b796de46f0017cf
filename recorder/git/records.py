"""Every record in a repository."""

import os
import re
from collections.abc import Callable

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
            text = "".join(
                path.read_text("utf-8", "replace") for name in SETTINGS_FILES if (path := folder / name).is_file()
            )
            files = [file] if file else [Settings.file, *re.findall(r"""(?m)^\s*file\s*=\s*["']([^"'\0]+\.md)""", text)]
            paths = (git.root / os.path.normpath(folder / name) for name in files)
            records = [Location(path, Settings(hook_record=False, hook_archive=False), git.root) for path in paths]
        found |= {
            record.progress: record
            for record in records
            if record.progress not in found and record.progress.is_relative_to(git.root)
        }
    return list(found.values())
