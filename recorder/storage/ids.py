"""What the rest of the clone knows: the highest ID on other branches and in other worktrees."""

import os
import re
from contextlib import suppress
from pathlib import Path

from recorder.document.archive import ids_in
from recorder.storage import state
from recorder.storage.locate import Location
from recorder.storage.repository import Git
from recorder.text.regex import regex

_LAST_ID = regex(r"^[ \t]*<!-- recorder: last-id (\d{1,9}) -->", re.MULTILINE)


def highest_elsewhere(location: Location, dry_run: bool = False) -> int:
    found = [state.number(state.recall(folder, "taken"), name) for folder, name in _ledgers(location)]
    if location.git_root:
        git = Git(location.git_root)
        names = [git.name_of(path) for path in (location.progress, location.archive)]
        found.append(_in_history(git, names, location.state, dry_run))
        for root in git.other_worktrees():
            progress, archive = root / names[0], root / names[1]
            found.append(state.number(state.recall(progress.parent / location.state.name, "taken"), progress.name))
            with suppress(OSError):
                found.append(highest_in(progress.read_bytes()))
                found.append(highest_in(archive.read_bytes()))
    return max(found)


def keep_taken(location: Location, number: int) -> None:
    """Called before an ID leaves the files, so that no crash can free it."""
    for folder, name in _ledgers(location):
        if number > state.number(taken := state.recall(folder, "taken"), name):
            state.remember(folder, "taken", taken | {name: number})


def _ledgers(location: Location) -> list[tuple[Path, str]]:
    """A worktree may be removed, and a sandbox may forbid writing to the git folder, so there are two."""
    git = Git(location.git_root) if location.git_root else None
    shared = [(git.common_folder / "recorder", git.name_of(location.progress))] if git else []
    return [(location.state, location.progress.name), *shared]


def highest_in(raw: bytes) -> int:
    text = raw.decode(errors="replace")
    if len(text) < 1_000_000 and "<!--" in text:
        # Samples in comments and fences are not tasks.
        text = re.sub(r"(?ms)^<!--(?! recorder:).*?-->|^```.*?^```", "", text)
    return max([0, *ids_in(text), *map(int, _LAST_ID.findall(text))])


def _in_history(git: Git, names: list[str], folder: Path, dry_run: bool) -> int:
    """On every branch, tag and stash, and in the commits behind them. Each commit is read once."""
    tips = git.tips()
    cache = state.recall(folder, f"history-{Path(names[0]).stem}")
    known, highest = set(state.texts(cache, "tips")), state.number(cache, "highest")
    if new := sorted(tips - known):
        # A stash keeps untracked files in its third parent.
        asked = "".join(f"{tip}{parent}:{name}\n" for tip in new for name in names for parent in ("", "^3"))
        blobs = (git.ask("cat-file", "--batch-check=%(objectname)", stdin=os.fsencode(asked)) or b"").splitlines()
        revisions = "".join([*(f"{tip}\n" for tip in new), *(f"^{tip}\n" for tip in known)]).encode()
        options = (
            "--ignore-missing",
            "--stdin",
            "--full-history",
            "--format=",
            "-U0",
            "--no-color",
            "--no-ext-diff",
            "--no-textconv",
        )
        log = git.ask("log", *options, "--", names[0], stdin=revisions) or b""
        counted = map(int, re.findall(rb"(?m)^\+<!-- recorder: last-id (\d{1,9}) -->", log))
        files = git.blobs(list({blob.decode() for blob in blobs if b" " not in blob}))
        highest = max([highest, *counted, *map(highest_in, files)])
        if not dry_run:
            state.remember(folder, f"history-{Path(names[0]).stem}", {"tips": sorted(tips), "highest": highest})
    return highest
