"""An agent's instruction file, such as CLAUDE.md: its text, and the paths that it is for."""

import re
from pathlib import PurePath
from typing import Any

from recorder.errors import RecorderError
from recorder.language.messages import tr
from recorder.model import Turn
from recorder.text.cleaning import printable
from recorder.text.globs import globs_in, scope_of, within

# Those that hold for their own folder, and the other names and folders of rule files.
_FOR_THEIR_FOLDER = ("claude", "agents", "gemini")
_RULE_NAMES = (*_FOR_THEIR_FOLDER, "copilot-instructions", "memory")
_RULE_FOLDERS = {"rules", "instructions", "memory", ".clinerules"}
_FRONT_MATTER = r"(?s)\A\s*---[ \t]*\n(.*?\n)?---[ \t]*(?:\n|\Z)"
_OUR_BLOCK = r"(?s)<!-- >>> recorder.*?<!-- <<< recorder -->"
_EVERY_FILE = {"*", "**", "**/*"}


class OnlyOnRequest(RecorderError):
    """The coding agent does not load this file by itself, so its rules do not always bind."""


def is_rule_file(path: PurePath) -> bool:
    if path.suffix == ".mdc" or path.name in (".cursorrules", ".clinerules") or path.name.endswith(".instructions.md"):
        return True
    return path.suffix == ".md" and (
        _first_name(path) in _RULE_NAMES or not _RULE_FOLDERS.isdisjoint(path.parts[-4:-1])
    )


def read_rule_file(text: str, path: PurePath) -> Turn:
    """`path` is from the project's root. Line numbers stay as they were."""
    text = re.sub(_OUR_BLOCK, _blanked, printable(text))
    front = re.match(_FRONT_MATTER, text)
    globs = _globs_of(path, (front and front[1]) or "")
    if not globs:
        raise OnlyOnRequest(
            tr("{} was left out: a coding agent does not load it unless asked, so it does not always bind", path)
        )
    if folder := _folder_ruled_by(path):
        globs = [within(folder, "**" if glob in _EVERY_FILE else glob) for glob in globs]
    elif _EVERY_FILE.intersection(globs):
        globs = [glob for glob in globs if glob.startswith("!")]
    return Turn(re.sub(_FRONT_MATTER, _blanked, text), is_rule_file=True, scope=scope_of(globs))


def _globs_of(path: PurePath, front_matter: str) -> list[str]:
    """The files for which the agent loads it by itself."""
    if path.suffix == ".mdc" or ".cursor" in path.parts:
        settings = _cursors_settings(front_matter)
        return ["**"] if settings.get("alwaysApply", "").lower() == "true" else _listed(settings.get("globs"))
    settings = _yaml_settings(front_matter)
    if path.name.endswith(".instructions.md"):
        is_excluded = re.search("(?:coding|cloud)-agent", str(settings.get("excludeAgent")))
        return [] if is_excluded else _listed(settings.get("applyTo"))
    # Claude Code knows only `paths`. Other agents' files say `globs`.
    others = None if ".claude" in path.parts else settings.get("globs") or settings.get("applyTo")
    return _listed(settings.get("paths") or others) or ["**"]


def _yaml_settings(front_matter: str) -> dict[str, Any]:
    # It is slow to load, and only rule files need it.
    import yaml

    try:
        settings = yaml.load(front_matter, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        # The agents forgive a glob without quotes, as in `paths: **/*.ts`.
        return _cursors_settings(front_matter)
    return settings if isinstance(settings, dict) else {}


def _cursors_settings(front_matter: str) -> dict[str, str]:
    """Cursor's front matter only looks like YAML. The items of a list are joined with commas."""
    settings, key = {"": ""}, ""
    for line in front_matter.splitlines():
        line = re.sub(r"(?:^|\s)#.*", "", line).strip()
        if setting := re.match(r"(\w+) *:(.*)", line):
            key = setting[1]
            settings[key] = setting[2].strip()
        elif line:
            settings[key] += ", " + line.removeprefix("- ")
    return settings


def _listed(value: object) -> list[str]:
    """The globs of a list, or of a text that has commas between them."""
    if isinstance(value, list):
        return [glob for glob in value if isinstance(glob, str) and glob]
    text = value if isinstance(value, str) else ""
    if listing := re.fullmatch(r"\[([^\[\]]*|[\s,]*[\"'].*)\]", text):
        text = listing[1]
    if quoted := re.fullmatch(r"""(["'])([^"']*)\1""", text):
        text = quoted[2]
    return globs_in(text, as_written=True)


def _folder_ruled_by(path: PurePath) -> str:
    """That of web/CLAUDE.md is web, and so is that of web/.claude/rules/style.md."""
    for depth, part in enumerate(path.parts):
        if part.startswith("."):
            return "/".join(path.parts[:depth])
    return "/".join(path.parts[:-1]) if _first_name(path) in _FOR_THEIR_FOLDER else ""


def _first_name(path: PurePath) -> str:
    return path.name.lower().partition(".")[0]


def _blanked(match: re.Match[str]) -> str:
    return "\n" * match[0].count("\n")
