"""Finding a project's files and settings from any folder inside it."""

import json
import os
import re
from pathlib import Path
from typing import Any, NamedTuple

from recorder.errors import RecorderError, cause_of
from recorder.language.messages import tr
from recorder.settings import Settings, read_settings
from recorder.storage.files import Edit, read_text
from recorder.text.cleaning import newline_of

_USUAL_PLACES = ("PROGRESS.md", "Progress.md", "memory-bank/progress.md", "docs/progress.md", "docs/PROGRESS.md")


class Location(NamedTuple):
    progress: Path
    settings: Settings
    git_root: Path | None
    # Where nobody has chosen a file and there is none yet: one that may be this project's record already.
    other: Path | None = None
    # The folder of its settings.
    home: Path | None = None

    @property
    def delta(self) -> Path:
        """What the git hook records: at the root, or in the folder of a package with a record of its own."""
        is_usual = self.settings.file == Settings.file == self.progress.name
        return inside(
            self.progress.parent if is_usual else self.home or self.git_root or self.progress.parent,
            self.settings.delta,
            "delta",
        )

    @property
    def archive(self) -> Path:
        return self.progress.with_name(f"{self.progress.stem}.archive.md")

    @property
    def memory(self) -> Path:
        return self.progress.parent / ".memory"

    @property
    def state(self) -> Path:
        """The folder for what may be deleted at any time. It hides itself from git."""
        return self.progress.parent / ".recorder"


def locate(folder: Path, file: str | os.PathLike[str] | None = None) -> Location:
    folder = Path(os.path.abspath(folder))
    root = git_root(folder)
    # Outside git nothing marks where a project ends, except that it is not the whole home folder.
    parents = [parent for parent in folder.parents if (parent.is_relative_to(root) if root else _is_private(parent))]
    folders = [folder, *parents]
    home, settings = next(filter(None, map(_settings_in, folders)), (None, Settings()))
    if named := file or os.environ.get("RECORDER_FILE"):
        progress = Path(os.path.abspath(folder / named))
        if progress.parent not in folders:
            return locate(progress.parent, progress) if progress.parent != progress else locate(folder, "progress.md")
    elif home and settings.file != Settings.file:
        progress = inside(home, settings.file, "file")
    else:
        existing = (path for path in (parent / Settings.file for parent in folders) if os.path.lexists(path))
        progress = next(existing, (root or home or folder) / Settings.file)
        if not os.path.lexists(progress):
            others = (
                parent / name for parent in folders if parent.is_relative_to(progress.parent) for name in _USUAL_PLACES
            )
            return Location(progress, settings, root, next(filter(os.path.isfile, others), None))
    if progress.name.endswith(".archive.md"):
        raise RecorderError(tr("{} is an archive. Name the progress file itself with --file.", progress.name))
    return Location(progress, settings, root, home=home)


def choice_of(progress: Path, folder: Path) -> list[Edit]:
    """The change to the settings that makes this the project's record from now on, if one is needed and possible."""
    usual = locate(folder)
    homes = (one for one in (folder, *folder.parents) if one.is_relative_to(usual.git_root or folder))
    home = next((one for one in homes if _settings_in(one)), usual.git_root or folder)
    if usual.progress == progress or not progress.is_relative_to(home):
        return []
    is_own = (home / ".recorder.toml").exists() or not _settings_in(home)
    path = home / (".recorder.toml" if is_own else "pyproject.toml")
    old = read_text(path)
    text, newline = old or "", newline_of(old or "")
    table = re.search(r"(?m)^\[tool\.recorder\].*\n", text)
    if not table and not is_own:
        raise RecorderError(tr("Add the setting file to [tool.recorder] in {} yourself.", path))
    start = table.end() if table else int(text.startswith("\ufeff"))
    end = next((match.start() for match in re.finditer(r"(?m)^\[", text) if match.start() >= start), len(text))
    line = f"file = {json.dumps(progress.relative_to(home).as_posix(), ensure_ascii=False)}{newline}"
    return [Edit(path, old, text[:start] + line + re.sub(r"(?m)^ *file *=.*\n?", "", text[start:end]) + text[end:])]


def git_root(folder: Path) -> Path | None:
    return next((parent for parent in (folder, *folder.parents) if (parent / ".git").exists()), None)


def inside(home: Path, relative: str, setting: str) -> Path:
    """Settings arrive with a cloned repository, so they may only name files within it."""
    path = Path(os.path.abspath(home / relative))
    if not path.parent.resolve().is_relative_to(home.resolve()) or ".git" in path.relative_to(path.anchor).parts[-3:]:
        raise RecorderError(
            tr("The setting {} = {} points outside the project. Use a path within it.", setting, repr(relative))
        )
    return path


def _is_private(folder: Path) -> bool:
    shared = folder.exists() and folder.stat().st_mode & 0o1000
    return not shared and not Path.home().is_relative_to(folder)


def _settings_in(folder: Path) -> tuple[Path, Settings] | None:
    own, shared = folder / ".recorder.toml", folder / "pyproject.toml"
    if own.is_file():
        table = read_toml(own)
        return folder, read_settings(_our_table(table, own) or table, own.name)
    # Someone else's broken pyproject.toml is no reason to stop, unless it is meant for us.
    if shared.is_file() and b"tool.recorder" in _bytes(shared) and (table := _our_table(read_toml(shared), shared)):
        return folder, read_settings(table, shared.name)
    return None


def _our_table(table: dict[str, Any], path: Path) -> dict[str, Any]:
    ours = table["tool"].get("recorder", {}) if isinstance(table.get("tool"), dict) else {}
    if not isinstance(ours, dict):
        raise RecorderError(tr("{}: tool.recorder must be a table, as in [tool.recorder].", path.name))
    return ours


def _bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise RecorderError(tr("Cannot read {}: {}.", path, cause_of(error))) from error


def read_toml(path: Path) -> dict[str, Any]:
    import tomllib

    raw = _bytes(path)
    try:
        # PowerShell saves UTF-16, and Notepad may add a byte order mark.
        return tomllib.loads(raw.decode(json.detect_encoding(raw)).replace("\r\n", "\n").replace("\r", "\n"))
    except UnicodeError as error:
        raise RecorderError(tr("{} is not UTF-8. Save it as UTF-8, then run this again.", path)) from error
    except (ValueError, RecursionError) as error:
        raise RecorderError(tr("{} is not valid TOML: {}.", path, error)) from error
