"""Asking git."""

import os
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from recorder.errors import RecorderError, cause_of
from recorder.language.messages import tr


class Git(NamedTuple):
    root: Path

    @property
    def own_folder(self) -> Path:
        """This worktree's git folder. It is read from disk because starting git takes longer."""
        link = self.root / ".git"
        if link.is_dir():
            return link
        return self.root / os.fsdecode(link.read_bytes()).removeprefix("gitdir:").strip()

    @property
    def common_folder(self) -> Path:
        """The git folder that all worktrees share."""
        pointer = self.own_folder / "commondir"
        return (self.own_folder / (os.fsdecode(pointer.read_bytes()).strip() if pointer.exists() else "")).resolve()

    @property
    def main_worktree(self) -> Path | None:
        """None unless this is a linked worktree of a clone that is not bare."""
        if (self.root / ".git").is_dir() or not (self.own_folder / "commondir").exists():
            return None
        return self.common_folder.parent if self.common_folder.name == ".git" else None

    def ignores(self, path: Path) -> bool:
        return _is_ignored(self, path)

    def other_worktrees(self) -> set[Path]:
        common = self.common_folder
        worktrees = set()
        for pointer in common.glob("worktrees/*/gitdir"):
            # It holds the path of the worktree's .git, which may be relative to the pointer.
            link = pointer.parent / os.fsdecode(pointer.read_bytes()).strip()
            worktrees |= {link.parent.resolve(), common.parent}
        return worktrees - {self.root.resolve()}

    def is_mid_operation(self) -> bool:
        """Whether a rebase, merge, cherry-pick or revert is in progress. With reftable, some refs are not files."""
        if any((self.own_folder / name).exists() for name in ("rebase-merge", "rebase-apply")):
            return True
        refs = b"MERGE_HEAD\nCHERRY_PICK_HEAD\nREVERT_HEAD\n"
        return b"commit" in (self.ask("cat-file", "--batch-check=%(objecttype)", stdin=refs) or b"").split()

    @property
    def is_merging(self) -> bool:
        return (self.own_folder / "MERGE_HEAD").exists()

    @property
    def is_squashing(self) -> bool:
        return (self.own_folder / "SQUASH_MSG").exists()

    def tips(self) -> set[str]:
        """The commits of HEAD and of every branch, tag and stash."""
        tips = set()
        for line in self.line("show-ref", "--head").splitlines():
            commit, _, name = line.partition(" ")
            if name == "refs/stash":
                tips.update(self.line("rev-list", "--walk-reflogs", name).split())
            elif name.startswith(("HEAD", "refs/heads/", "refs/remotes/", "refs/tags/")):
                tips.add(commit)
        return tips

    def ask(self, *arguments: str, stdin: bytes = b"") -> bytes | None:
        """The output, or None if git says no or is not installed."""
        try:
            return self.run(*arguments, stdin=stdin)
        except RecorderError:
            return None

    def run(self, *arguments: str, stdin: bytes = b"") -> bytes:
        import subprocess

        # check-ignore takes only paths, and refuses the option.
        command = ["git", *arguments] if arguments[0] == "check-ignore" else ["git", "--literal-pathspecs", *arguments]
        try:
            # From the root, where a hook's relative GIT_INDEX_FILE and GIT_DIR mean what they should.
            done = subprocess.run(command, cwd=self.root, input=stdin, capture_output=True, check=False)
        except OSError as error:
            raise RecorderError(tr("Cannot run git: {}. Install it, or put it on PATH.", cause_of(error))) from error
        if done.returncode:
            reason = done.stderr.decode(errors="replace").strip().partition("\n")[0]
            raise RecorderError(tr("git {} failed: {}", arguments[0], reason))
        return done.stdout

    def line(self, *arguments: str) -> str:
        return os.fsdecode(self.ask(*arguments) or b"").strip()

    def paths(self, *arguments: str) -> list[str]:
        return os.fsdecode(self.ask(*arguments, "-z") or b"").split("\0")[:-1]

    def commit(self, revision: str) -> str:
        """The hash that a revision names, or ""."""
        return self.line("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")

    def name_of(self, path: Path) -> str:
        """The path as git knows it. A symbolic link within the repository stands for its target."""
        real, root = Path(os.path.realpath(path)), self.root.resolve()
        if real.is_relative_to(root):
            return real.relative_to(root).as_posix()
        if path.is_relative_to(self.root):
            return path.relative_to(self.root).as_posix()
        # An ignored record, which all worktrees share.
        return path.relative_to(self.main_worktree or self.root).as_posix()

    def text(self, revision: str, path: Path) -> str | None:
        """A file at a revision; "" names the index."""
        raw = self.ask("cat-file", "blob", f"{revision}:{self.name_of(path)}")
        return None if raw is None else raw.decode(errors="replace")

    def files_in(self, revision: str, folder: Path) -> dict[str, bytes]:
        """The regular files directly in a folder at a revision, by name; "" names the index."""
        name = self.name_of(folder)
        command = ("ls-tree", "-z", revision) if revision else ("ls-files", "-z", "--stage")
        listing = os.fsdecode(self.ask(*command, "--", f"{name}/") or b"")
        blobs = re.findall(r"(?:^|\0)100\d+ (?:blob )?(\w+)(?: \d)?\t" + re.escape(name) + r"/([^/\0]+)(?=\0)", listing)
        return dict(zip((file for _, file in blobs), self.blobs([blob for blob, _ in blobs]), strict=True))

    def blobs(self, hashes: list[str]) -> list[bytes]:
        output = self.run("cat-file", "--batch", stdin="\n".join(hashes).encode()) if hashes else b""
        found, position = [], 0
        while position < len(output):
            start = output.index(b"\n", position) + 1
            size = int(output[position:start].split()[2])
            found.append(output[start : start + size])
            position = start + size + 1
        return found


@cache
def _is_ignored(git: Git, path: Path) -> bool:
    """A hook asks several times."""
    return git.ask("check-ignore", "-q", "--", path.relative_to(git.root).as_posix()) is not None


def repository(root: Path | None) -> Git:
    if not root:
        raise RecorderError(tr("This is not a git repository. Run this inside one, or run `git init` first."))
    return Git(root)
