"""Reading .recorder.toml and pyproject.toml, and naming the record in them."""

import json
import re
from pathlib import Path
from typing import Any

from recorder.errors import RecorderError, cause_of
from recorder.language.messages import tr
from recorder.settings import Settings, read_settings
from recorder.storage.files import Edit, read_text
from recorder.text.cleaning import newline_of

SETTINGS_FILES = (".recorder.toml", "pyproject.toml")


def settings_in(folder: Path) -> tuple[Path, Settings] | None:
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


def naming(progress: Path, home: Path) -> Edit:
    """The settings in `home`, with this as their `file`."""
    is_own = (home / ".recorder.toml").exists() or not settings_in(home)
    path = home / (".recorder.toml" if is_own else "pyproject.toml")
    old = read_text(path)
    text, newline = old or "", newline_of(old or "")
    table = re.search(r"(?m)^\[tool\.recorder\].*\n", text)
    if not table and not is_own:
        raise RecorderError(tr("Add the setting file to [tool.recorder] in {} yourself.", path))
    start = table.end() if table else int(text.startswith("\ufeff"))
    end = next((match.start() for match in re.finditer(r"(?m)^\[", text) if match.start() >= start), len(text))
    line = f"file = {json.dumps(progress.relative_to(home).as_posix(), ensure_ascii=False)}{newline}"
    return Edit(path, old, text[:start] + line + re.sub(r"(?m)^ *file *=.*\n?", "", text[start:end]) + text[end:])
