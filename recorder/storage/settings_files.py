"""Reading .recorder.toml and pyproject.toml, and changing one setting."""

import json
from io import BytesIO, TextIOWrapper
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
    if shared.is_file() and "tool.recorder" in _text_of(shared, errors="replace"):
        table = _our_table(read_toml(shared), shared)
        return (folder, read_settings(table, shared.name)) if table else None
    return None


def _our_table(table: dict[str, Any], path: Path) -> dict[str, Any]:
    ours = table["tool"].get("recorder", {}) if isinstance(table.get("tool"), dict) else {}
    if not isinstance(ours, dict):
        raise RecorderError(tr("{}: tool.recorder must be a table, as in [tool.recorder].", path.name))
    return ours


def _text_of(path: Path, errors: str = "strict") -> str:
    try:
        raw = path.read_bytes()
        # PowerShell saves UTF-16, and Notepad may add a byte order mark.
        return TextIOWrapper(BytesIO(raw), json.detect_encoding(raw), errors).read()
    except OSError as error:
        raise RecorderError(tr("Cannot read {}: {}.", path, cause_of(error))) from error
    except UnicodeError as error:
        raise RecorderError(tr("{} is not UTF-8. Save it as UTF-8, then run this again.", path)) from error


def read_toml(path: Path) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(_text_of(path))
    except (ValueError, RecursionError) as error:
        raise RecorderError(tr("{} is not valid TOML: {}.", path, error)) from error


def with_setting(home: Path, key: str, value: str | bool | None) -> Edit:
    """The settings in `home` with this value or, given None, without the key. Comments and layout stay."""
    import tomlkit

    is_own = (home / ".recorder.toml").exists() or not settings_in(home)
    path = home / (".recorder.toml" if is_own else "pyproject.toml")
    old = read_text(path)
    document = tomlkit.parse(_text_of(path) if old else "")
    table = document.get("tool", {}).get("recorder", document)
    if value is None:
        table.pop(key, None)
    else:
        table[key] = value
    new = tomlkit.dumps(document).replace("\n", newline_of(old or ""))
    return Edit(path, old, new if new.strip() else None)
