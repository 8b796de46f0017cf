"""What the rest of the clone knows: the highest ID on other branches and in other worktrees, and their claims."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from recorder.document.archive import ids_in
from recorder.document.progress import Progress
from recorder.model import Kind
from recorder.storage import state
from recorder.storage.journal import undone_id
from recorder.storage.locate import Location
from recorder.storage.repository import Git
from recorder.text.regex import regex

_LAST_ID = regex(r"^[ \t]*<!-- recorder: last-id (\d{1,9}) -->", re.MULTILINE)


def highest_elsewhere(location: Location, dry_run: bool = False) -> int:
    highest = undone_id(location)
    if location.git_root:
        git = Git(location.git_root)
        names = [git.name_of(path) for path in (location.progress, location.archive)]
        highest = max(
            highest, _on_branches(git, names, location.state, dry_run), *map(highest_in, _in_worktrees(git, names))
        )
    return highest


def claims_elsewhere(location: Location) -> dict[str, str]:
    """The owner of each task that is in progress in another worktree."""
    git = Git(location.git_root) if location.git_root else None
    texts = _in_worktrees(git, [git.name_of(location.progress)]) if git else ()
    tasks = (task for raw in texts for task in Progress(raw.decode(errors="replace")).entries)
    return {task.ref: task.fields["owner"] for task in tasks if task.kind is Kind.DOING and "owner" in task.fields}


def highest_in(raw: bytes) -> int:
    text = raw.decode(errors="replace")
    if len(text) < 1_000_000 and "<!--" in text:
        # Samples in comments and fences are not tasks.
        text = re.sub(r"(?ms)^<!--(?! recorder:).*?-->|^```.*?^```", "", text)
    return max([0, *ids_in(text), *map(int, _LAST_ID.findall(text))])


def _on_branches(git: Git, names: list[str], folder: Path, dry_run: bool) -> int:
    """Commits and blobs never change, so each is read once."""
    tips = set(git.line("for-each-ref", "--format=%(objectname)", "refs/heads", "refs/remotes", "refs/stash").split())
    known = state.recall(folder, "branches").get(names[0], {})
    new = sorted(tips - known.keys())
    if new:
        asked = "".join(f"{tip}:{name}\n" for tip in new for name in names)
        blobs = (git.ask("cat-file", "--batch-check=%(objectname)", stdin=os.fsencode(asked)) or b"").splitlines()
        highest = dict(_read_blobs(git, {blob for blob in blobs if b" " not in blob}))
        found = [highest.get(blob, 0) for blob in blobs]
        known |= {tip: max(pair) for tip, *pair in zip(new, found[::2], found[1::2], strict=False)}
        if not dry_run:
            state.remember(folder, "branches", {names[0]: {tip: known[tip] for tip in tips & known.keys()}})
    return max((int(known.get(tip, 0)) for tip in tips), default=0)


def _read_blobs(git: Git, blobs: set[bytes]) -> Iterator[tuple[bytes, int]]:
    output = (git.ask("cat-file", "--batch", stdin=b"".join(blob + b"\n" for blob in blobs)) or b"") if blobs else b""
    position = 0
    while position < len(output):
        start = output.index(b"\n", position) + 1
        name, _, size = output[position:start].split()
        yield name, highest_in(output[start : start + int(size)])
        position = start + int(size) + 1


def _in_worktrees(git: Git, names: list[str]) -> Iterator[bytes]:
    common = git.common_folder
    links = [Path(os.fsdecode(link.read_bytes()).strip()) for link in common.glob("worktrees/*/gitdir")]
    for root in {link.parent.resolve() for link in (*links, common)} - {git.root.resolve()} if links else ():
        for name in names:
            with suppress(OSError):
                yield (root / name).read_bytes()
