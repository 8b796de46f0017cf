"""Telling quickly that the pre-commit hook has nothing to do. This imports next to nothing, on purpose."""

import os

from recorder.storage.stamps import stamp_of


def _stamp_file() -> str:
    return os.path.join(os.environ.get("GIT_DIR", ".git"), "recorder-idle")


def _describe(path: str) -> str:
    return f"{stamp_of(path)}\t{path}"


def mark_idle(paths: list[str]) -> None:
    """Note how the files that could give the hook work look now."""
    try:
        with open(_stamp_file(), "wb") as file:
            file.write(os.fsencode("\0".join(map(_describe, paths))))
    except OSError:
        return


def nothing_to_commit_for_us() -> bool:
    try:
        with open(_stamp_file(), "rb") as file:
            lines = os.fsdecode(file.read()).split("\0")
    except OSError:
        return False
    paths = [line.partition("\t")[2] for line in lines]
    if len(paths) < 2 or lines != list(map(_describe, paths)) or os.name != "posix" or "RECORDER_FILE" in os.environ:
        return False
    ours = [
        "*progress.md",
        "*progress.d/*",
        "*.recorder.toml",
        "*pyproject.toml",
        *(f":(literal){path}" for path in paths if path.endswith((".md", ".d"))),
    ]
    return os.spawnvp(os.P_WAIT, "git", ["git", "diff", "--cached", "--quiet", "--", *ours]) == 0
