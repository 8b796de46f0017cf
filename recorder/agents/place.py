"""The record that an agent's hook is about."""

import os
from pathlib import Path
from typing import Any

from recorder.errors import RecorderError
from recorder.language.messages import tr
from recorder.settings import Settings
from recorder.storage.locate import Location, git_root, locate
from recorder.storage.repository import Git


def location_of(payload: dict[str, Any]) -> Location:
    """The agent's folder, unless it has wandered out of the project. A worktree is still the project."""
    home = Path(os.environ.get("CLAUDE_PROJECT_DIR") or payload.get("cwd") or ".").absolute()
    folder = Path(payload.get("cwd") or home).absolute()
    roots = [git_root(path) for path in (home, folder)]
    same = roots[0] and roots[1] and Git(roots[0]).common_folder == Git(roots[1]).common_folder
    if not home.is_dir():
        raise RecorderError(tr("The folder {} does not exist.", home))
    return locate(folder if same else home)


def is_capturing(settings: Settings) -> bool:
    return settings.capture and os.environ.get("RECORDER_CAPTURE", "").lower() not in ("0", "false", "no", "off")
