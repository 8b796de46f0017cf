"""Finding a project's files and settings from any folder inside it."""

import os
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from recorder.errors import RecorderError
from recorder.language.messages import tr
from recorder.settings import Settings
from recorder.storage.files import Edit
from recorder.storage.repository import Git
from recorder.storage.settings_files import SETTINGS_FILES, settings_in, with_setting

_USUAL_PLACES = ("PROGRESS.md", "Progress.md", "memory-bank/progress.md", "docs/progress.md", "docs/PROGRESS.md")


class Location(NamedTuple):
    progress: Path
    settings: Settings
    git_root: Path | None
    # Where nobody has chosen a file and there is none yet: one that may be this project's record already.
    other: Path | None = None
    # The folder of its settings.
    home: Path | None = None
    # Where the record is another worktree's: the folder that stands for the record's own in this one.
    stand_in: Path | None = None

    @property
    def folder(self) -> Path:
        """The folder that the record is about."""
        return self.stand_in or self.progress.parent

    @property
    def package(self) -> str:
        """That folder, from the project's root."""
        return os.path.relpath(self.folder, self.root).replace(os.sep, "/")

    @property
    def is_ignored(self) -> bool:
        """Whether the record is kept out of git, and so is the same at every revision."""
        return bool(self.stand_in or (self.git_root and Git(self.git_root).ignores(self.progress)))

    @property
    def pending(self) -> Path:
        return self.progress.with_name(f"{self.progress.stem}.d")

    @property
    def delta(self) -> Path:
        """What the git hook records: at the root, or in the folder of a package with a record of its own."""
        is_usual = self.settings.file == Settings.file == self.progress.name
        return inside(
            self.folder if is_usual else self.home or self.git_root or self.folder,
            self.settings.delta,
            "delta",
        )

    @property
    def has_record(self) -> bool:
        return self.progress.exists() or self.memory.exists() or self.pending.exists()

    @property
    def root(self) -> Path:
        return self.git_root or self.home or self.progress.parent

    @property
    def archive(self) -> Path:
        return self.progress.with_name(f"{self.progress.stem}.archive.md")

    @property
    def memory(self) -> Path:
        return self.progress.parent / ".memory"

    @property
    def state(self) -> Path:
        """The folder for what may be deleted at any time. It hides itself from git."""
        return self.progress.parent / ".recorder"

    @property
    def clone_state(self) -> Path:
        """Likewise, for what all worktrees of a clone share."""
        return Git(self.git_root).common_folder / "recorder" if self.git_root else self.state

    @property
    def index_file(self) -> Path:
        return self.state / f"index-{self.progress.stem}.sqlite"

    @property
    def capture_switch(self) -> Path:
        """While this file exists, capture is off in every worktree of the clone."""
        return self.clone_state / "no-capture"

    def from_root(self, own_file: Path) -> str:
        """The path of one of the record's files, as messages give it."""
        return PurePosixPath(self.package, own_file.relative_to(self.progress.parent).as_posix()).as_posix()

    def in_other_worktrees(self) -> list[tuple[Path, "Location"]]:
        """Each other worktree, with the place of its own copy of this record."""
        if not self.git_root or self.stand_in:
            return []
        roots = sorted(Git(self.git_root).other_worktrees())
        return [(root, Location(root / self.package / self.progress.name, self.settings, root)) for root in roots]

    def holds(self, path: Path) -> bool:
        """Whether a path, with its links followed, is within the project or another worktree, but not in .git."""
        real = Path(os.path.realpath(path))
        roots = [self.root.resolve()]
        if self.git_root and not real.is_relative_to(roots[0]):
            roots += Git(self.git_root).other_worktrees()
        return any(real.is_relative_to(root) and ".git" not in real.relative_to(root).parts for root in roots)

    def link_out_of(self, project: "Location") -> Path | None:
        """A file of this record that links out of the project. A record that RECORDER_FILE names may be anywhere."""
        if self.progress == project.progress and os.environ.get("RECORDER_FILE"):
            return None
        paths = [self.progress, self.archive, self.pending, self.memory, *self.memory.glob("*.md")]
        return next((path for path in paths if path.is_symlink() and not project.holds(path)), None)

    def refuse_links_out(self) -> None:
        """For hooks, which nobody watches: a link may have come with a cloned repository."""
        if link := self.link_out_of(self):
            raise RecorderError(
                tr("{} links out of the project, so hooks leave it alone. To use it, set RECORDER_FILE.", link)
            )


def locate(folder: Path, file: str | os.PathLike[str] | None = None) -> Location:
    folder = Path(os.path.abspath(folder))
    own = _within_its_worktree(folder, file)
    if not own.git_root or not (main := Git(own.git_root).main_worktree) or not folder.is_relative_to(own.git_root):
        return own
    # Git brings no ignored file into a new worktree, and deletes those of a worktree that it removes.
    if own.progress.exists() and not own.is_ignored:
        return own
    named = own.progress.relative_to(own.git_root) if file else None
    shared = _within_its_worktree(main / folder.relative_to(own.git_root), named and main / named)
    if shared.git_root != main or not shared.is_ignored:
        return own
    home = shared.home and own.git_root / shared.home.relative_to(main)
    stand_in = own.git_root / shared.progress.parent.relative_to(main)
    return shared._replace(git_root=own.git_root, home=home, stand_in=stand_in)


def _within_its_worktree(folder: Path, file: str | os.PathLike[str] | None) -> Location:
    root = git_root(folder)
    # Outside git nothing marks where a project ends, except that it is not the whole home folder.
    parents = [parent for parent in folder.parents if (parent.is_relative_to(root) if root else _is_private(parent))]
    folders = [folder, *parents]
    home, settings = next(filter(None, map(settings_in, folders)), (None, Settings()))
    if named := file or os.environ.get("RECORDER_FILE"):
        progress = Path(os.path.abspath(folder / named))
        if progress.parent not in folders:
            is_a_file = progress.parent != progress
            return _within_its_worktree(progress.parent, progress) if is_a_file else locate(folder, "progress.md")
    elif home and settings.file != Settings.file:
        progress = inside(home, settings.file, "file")
    else:
        existing = (path for path in (parent / Settings.file for parent in folders) if os.path.lexists(path))
        progress = next(existing, (root or home or folder) / Settings.file)
        if not os.path.lexists(progress):
            others = (
                parent / name for parent in folders if parent.is_relative_to(progress.parent) for name in _USUAL_PLACES
            )
            return Location(progress, settings, root, next(filter(os.path.isfile, others), None))
    if progress.name in SETTINGS_FILES:
        raise RecorderError(tr("{} holds settings, so it cannot be the record. Name a Markdown file.", progress.name))
    if progress.name.endswith(".archive.md"):
        raise RecorderError(tr("{} is an archive. Name the progress file itself with --file.", progress.name))
    return Location(progress, settings, root, home=home)


def personal_folder() -> Path:
    """It holds the user's own settings and record."""
    base = os.environ.get("XDG_CONFIG_HOME") or os.environ.get("APPDATA") or ""
    return (Path(base) if os.path.isabs(base) else Path.home() / ".config") / "recorder"


def choice_of(progress: Path, folder: Path) -> list[Edit]:
    """The change to the settings that makes this the record from now on, if one is needed and possible.

    It is made in the folder where the user stands, so that a package's choice never becomes the whole repository's.
    """
    usual = locate(folder)
    home = folder if progress.is_relative_to(folder) else usual.home or usual.root
    is_found_by_name = progress == home / Settings.file and usual.settings.file == Settings.file
    if usual.progress == progress or is_found_by_name or not progress.is_relative_to(home):
        return []
    if not str(progress.relative_to(home)).isprintable():
        raise RecorderError(tr("The name {} is not UTF-8 text, so no setting can hold it.", ascii(progress.name)))
    inside(home, progress.relative_to(home).as_posix(), "file")
    return [with_setting(home, "file", progress.relative_to(home).as_posix())]


def git_root(folder: Path) -> Path | None:
    for parent in (folder, *folder.parents):
        # Codex's sandbox shows an empty .git in whatever folder it works in.
        if (parent / ".git" / "HEAD").exists() or (parent / ".git").is_file():
            return parent
    return None


def inside(home: Path, relative: str, setting: str) -> Path:
    """Settings arrive with a cloned repository, so they may only name files within it."""
    path = Path(os.path.abspath(home / relative))
    if (
        not Path(os.path.realpath(path.parent)).is_relative_to(home.resolve())
        or ".git" in path.relative_to(path.anchor).parts[-3:]
    ):
        raise RecorderError(
            tr("The setting {} = {} points outside the project. Use a path within it.", setting, repr(relative))
        )
    return path


def _is_private(folder: Path) -> bool:
    shared = folder.exists() and folder.stat().st_mode & 0o1000
    return not shared and not Path.home().is_relative_to(folder)
