"""Finding a project's past sessions, where each agent keeps them."""

import datetime
import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from recorder.storage.locate import git_root
from recorder.storage.repository import Git

# A session says where and when it began in its first records, but not always in the very first.
_HEAD = 400_000
_FOLDER = rb'"cwd": ?("(?:[^"\\]|\\.)*")'
_TIME = r"(\d{4}-\d\d-\d\d)[T _](\d\d)[:-](\d\d)(?:[:-](\d\d))?(?:\.\d+)?(Z|[+-]\d\d:?\d\d)?"
_START = rf'(?:"(?:timestamp|startTime)": ?"|# aider chat started at |_\*\*User \(){_TIME}'
# Claude Code cuts a longer slug here, and adds a hash.
_SLUG_LENGTH = 200
_HOMES = {"claude": "CLAUDE_CONFIG_DIR", "codex": "CODEX_HOME"}


class Session(NamedTuple):
    started: datetime.datetime
    path: Path


def home_of(agent: str) -> Path:
    if agent == "gemini":
        return Path(os.environ.get("GEMINI_CLI_HOME") or Path.home()) / ".gemini"
    return Path(os.environ.get(_HOMES.get(agent, "")) or Path.home() / f".{agent}")


def sessions_of(root: Path) -> list[Session]:
    """Oldest first. Those of its subfolders and worktrees count too."""
    roots = {root, root.resolve(), *(Git(root).other_worktrees() if (root / ".git").exists() else ())}
    own = [
        path
        for folder in roots
        for path in (*folder.glob(".specstory/history/*.md"), folder / ".aider.chat.history.md")
    ]
    paths = [*_of_claude(roots), *_of_codex(roots), *_of_gemini(roots), *filter(Path.is_file, own)]
    return in_order({path.resolve(): path for path in paths}.values())


def in_order(paths: Iterable[Path]) -> list[Session]:
    return sorted(Session(_start_of(path), path) for path in paths)


def _of_claude(roots: set[Path]) -> Iterator[Path]:
    """A slug cannot tell "shop/two" from "shop-two", so it only narrows the search."""
    slugs = tuple(re.sub(r"[^A-Za-z0-9]", "-", str(root))[:_SLUG_LENGTH] for root in roots)
    for path in home_of("claude").glob("projects/*/*.jsonl"):
        if path.parent.name.startswith(slugs) and _began_in(_head(path), roots):
            yield path


def _of_codex(roots: set[Path]) -> Iterator[Path]:
    for folder in ("sessions", "archived_sessions"):
        for path in (home_of("codex") / folder).rglob("rollout-*.jsonl"):
            first_line = _head(path).partition(b"\n")[0]
            if _began_in(first_line, roots) and not re.search(rb'"source": ?\{ ?"subagent"', first_line):
                yield path


def _of_gemini(roots: set[Path]) -> Iterator[Path]:
    for marker in home_of("gemini").glob("tmp/*/.project_root"):
        if _is_within(Path(os.fsdecode(_head(marker)).strip()), roots):
            yield from marker.parent.glob("chats/session-*.json*")


def _began_in(head: bytes, roots: set[Path]) -> bool:
    with suppress(ValueError):
        if match := re.search(_FOLDER, head):
            return _is_within(Path(json.loads(match[1])), roots)
    return False


def _is_within(folder: Path, roots: set[Path]) -> bool:
    """A repository of its own inside the project is another project."""
    inner = git_root(folder)
    for root in roots:
        if folder.is_relative_to(root) and (not inner or inner in roots or not inner.is_relative_to(root)):
            return True
    return False


def _start_of(path: Path) -> datetime.datetime:
    """By its own words, else by its name, else by when it was last written."""
    match = re.search(_START, _head(path).decode(errors="replace")) or re.search(_TIME, path.name)
    with suppress(ValueError, OverflowError):
        if match:
            day, hour, minute, second, zone = match.groups()
            return datetime.datetime.fromisoformat(f"{day}T{hour}:{minute}:{second or '00'}{zone or ''}").astimezone()
        if named_day := re.search(r"\d{4}-\d\d-\d\d", path.name):
            return datetime.datetime.fromisoformat(named_day[0]).astimezone()
    return datetime.datetime.fromtimestamp(path.lstat().st_mtime).astimezone()


def _head(path: Path) -> bytes:
    with suppress(OSError), path.open("rb") as file:
        return file.read(_HEAD)
    return b""
