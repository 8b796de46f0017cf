"""What git knows about a merge, beyond the three versions of progress.md that it hands over."""

from recorder.document.promises import Version
from recorder.git.branches import merge_progress
from recorder.storage.locate import Location
from recorder.storage.repository import Git

_TRUNKS = ("upstream/HEAD", "origin/HEAD", "origin/main", "origin/master", "@{upstream}", "main", "master")


def version_at(git: Git, revision: str, location: Location) -> Version:
    return Version(git.text(revision, location.progress), git.text(revision, location.archive))


def merge_with_git(location: Location, base: str, ours: Version, theirs: str, highest: int) -> str:
    if not location.git_root:
        return merge_progress(Version(base, ""), ours, Version(theirs, ""), highest)
    git = Git(location.git_root)
    commits = dict.fromkeys(filter(None, map(git.commit, _TRUNKS)))
    trunks = [git.text(commit, location.progress) or "" for commit in commits]
    return merge_progress(
        Version(base, ""), ours, Version(theirs, _archive_beside(git, location, theirs)), highest, trunks
    )


def _archive_beside(git: Git, location: Location, text: str) -> str:
    """Git tells a merge driver no commit, so this looks for one that has this very text."""
    blob = (git.ask("hash-object", "--no-filters", "--stdin", stdin=text.encode()) or b"").decode().strip()
    tips = ("--all", "--ignore-missing", "FETCH_HEAD", "MERGE_HEAD")
    log = git.line(
        "log", *tips, "-m", "-s", f"--find-object={blob}", "--format=%H", "--", git.name_of(location.progress)
    )
    for commit in log.split():
        if git.text(commit, location.progress) == text:
            return git.text(commit, location.archive) or ""
    return ""
