"""Which files a Scope covers, and which files a text names."""

import re
from fnmatch import fnmatchcase

from recorder.text.regex import regex

_PATTERN = regex(r"(?:\{[^{}]*\}|[^\s,，、;；`])+")
_CHOICE = regex(r"\{([^{}]*)\}")
_PATH = regex(r"[\w.\[\]/\\-]*(?:[/\\][\w\[\]-]*|\.[A-Za-z]\w*|[a-z]file\b)", re.ASCII)


def covers(scope: str, path: str) -> bool:
    """As in .gitignore: a folder covers all within it, and a pattern without a slash applies in every folder."""
    for pattern in _PATTERN.findall(scope.replace("\\", "/")):
        for choice in _spelt_out(pattern):
            parts = choice.removeprefix("./").strip("/").split("/")
            if _matches(parts if "/" in choice.rstrip("/") else ["**", *parts], path.split("/")):
                return True
    return False


def paths_in(text: str) -> list[str]:
    """Whatever looks like a path or a file's name, with forward slashes."""
    return [path.replace("\\", "/").removeprefix("./").rstrip("/") for path in _PATH.findall(text)]


def names(text: str, path: str) -> bool:
    """Whether the text names the file, by its whole path or by the end of it."""
    return any(f"/{path}".endswith(f"/{named}") for named in paths_in(text))


def _spelt_out(pattern: str) -> list[str]:
    """ "*.{ts,js}" is "*.ts" and "*.js"."""
    if not (choice := _CHOICE.search(pattern)):
        return [pattern]
    endings = _spelt_out(pattern[choice.end() :])
    return [pattern[: choice.start()] + option + ending for option in choice[1].split(",") for ending in endings][:64]


def _matches(pattern: list[str], path: list[str]) -> bool:
    # How many parts of the path may have been matched so far.
    reached = {0}
    for part in pattern:
        if part == "**":
            reached = set(range(min(reached), len(path) + 1))
        else:
            # Some frameworks name folders "[id]", which as a glob would mean "i" or "d".
            reached = {at + 1 for at in reached if at < len(path) and (path[at] == part or fnmatchcase(path[at], part))}
        if not reached:
            return False
    return True
