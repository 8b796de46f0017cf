"""Checking the record against git, and repairing it."""

from collections.abc import Callable, Iterator

from recorder.document import lookup
from recorder.document.archive import ids_in
from recorder.document.draft import Draft
from recorder.document.findings import Finding
from recorder.document.progress import Progress
from recorder.document.promises import Version, broken_promises, check, lost_in_merge
from recorder.errors import RecorderError
from recorder.git.archives import merge_archives
from recorder.git.pending_guard import pending_findings
from recorder.git.sections import sides_of
from recorder.git.sides import merge_with_git, version_at
from recorder.language.messages import tr
from recorder.model import Change
from recorder.operations.fix import repair
from recorder.operations.store import Destination, Store
from recorder.storage.files import read_text
from recorder.storage.ids import highest_elsewhere
from recorder.storage.locate import Location
from recorder.storage.repository import Git, repository
from recorder.storage.result import Result
from recorder.text.markdown import conflict_line


def check_record(location: Location, staged: bool = False, against: str | None = None) -> list[Finding]:
    if staged:
        new = version_at(repository(location.git_root), "", location)
    else:
        new = Version(read_text(location.progress), read_text(location.archive))
    commit = _base_commit(location, against)
    old, ever_used = _base(location, commit)
    findings = []
    if new.text or new.archive_text or (old and (old.text or old.archive_text)):
        findings = check(new, old, location.settings, ever_used)
    if any(finding.code == "conflict-markers" for finding in findings):
        return findings
    losses = [finding for _, lost in _losses_by_parent(location, new) for finding in lost]
    return [*losses, *findings, *pending_findings(location, new, staged, commit)]


def fix(store: Store, against: str | None = None, dry_run: bool = False) -> Result:
    location = store.location
    old, ever_used = _base(location, _base_commit(location, against))
    old = None if old and conflict_line(old.text + old.archive_text) else old
    mended: list[Change] = []

    def prepare(text: str, archive: str) -> tuple[str, str]:
        resolved, whole = _without_markers(location, text, archive, dry_run)
        if old and any(finding.in_archive for finding in broken_promises(Version(old.text, whole), old, ever_used)):
            whole = merge_archives(old.archive_text, whole)
        for parent, losses in _losses_by_parent(location, Version(resolved, whole)):
            if losses:
                resolved, whole = _with_losses_restored(resolved, losses), merge_archives(whole, parent.archive_text)
        pairs = ((location.progress, text, resolved), (location.archive, archive, whole))
        mended[:] = [Change("repaired", "file", None, path.name) for path, before, after in pairs if before != after]
        return resolved or (old.text if old else ""), whole

    def plan(draft: Draft) -> None:
        if not location.progress.exists() and old and old.text:
            draft.changes.append(Change("restored", "file", None, location.progress.name))
        draft.changes += mended
        repair(draft, old, ever_used)

    return store.change(plan, dry_run, prepare=prepare, destination=Destination.IN_PLACE)


def _base_commit(location: Location, against: str | None) -> str:
    """What the record is compared with, or ""."""
    if not against and not location.git_root:
        return ""
    git = repository(location.git_root)
    commit = git.commit(against or "HEAD")
    if against and not commit:
        raise RecorderError(tr("git knows no revision {}. In CI, fetch it first.", repr(against)))
    # What the other branch has gained since they parted, this one has not lost.
    return (against and git.line("merge-base", commit, "HEAD")) or commit


def _base(location: Location, commit: str) -> tuple[Version | None, Callable[[int], bool]]:
    """The record at that commit, and whether its history ever held an ID."""
    if not commit:
        return None, lambda _: False
    git = Git(location.root)

    def ever_used(number: int) -> bool:
        return bool(git.line("log", "-1", f"-S[#{number}]", commit, "--", git.name_of(location.progress)))

    return version_at(git, commit, location), ever_used


def _losses_by_parent(location: Location, merged: Version) -> Iterator[tuple[Version, list[Finding]]]:
    """During a merge, and while it is the last commit."""
    if not location.git_root:
        return
    git = Git(location.git_root)
    parents = ["HEAD", "MERGE_HEAD"] if git.is_merging else ["HEAD^1", "HEAD^2"]
    if fork := git.line("merge-base", *parents):
        base = version_at(git, fork, location)
        for parent in (version_at(git, revision, location) for revision in parents):
            if not conflict_line(parent.text):
                yield parent, list(lost_in_merge(merged, parent, base))


def _with_losses_restored(text: str, losses: list[Finding]) -> str:
    progress = Progress(text)
    for entry in (loss.entry for loss in losses if loss.entry):
        progress.restore(entry, lookup.live(progress, entry.ref) if entry.id is None else None)
    return str(progress)


def _without_markers(location: Location, text: str, archive: str, dry_run: bool) -> tuple[str, str]:
    """Resolve conflict markers as the merge driver would have."""
    if conflict_line(archive):
        archive = merge_archives(*sides_of(archive)[1:])
    if conflict_line(text):
        highest = max(highest_elsewhere(location, dry_run), max(ids_in(archive), default=0))
        our_archive = Git(location.git_root).text("HEAD", location.archive) if location.git_root else ""
        base, ours, theirs = _three_versions(location, sides_of(text))
        text = merge_with_git(location, base, Version(ours, our_archive), theirs, highest)
        if conflict_line(text):
            clash = text.partition("<<<<<<< ours")[2].strip().partition("\n")[0]
            raise RecorderError(
                tr("Both sides changed the same words in {}; choose by hand: {}", location.progress.name, clash)
            )
    return text, archive


def _three_versions(location: Location, marked: tuple[str, str, str]) -> tuple[str, str, str]:
    """Base, ours and theirs from git, during a merge or just after one that committed its markers.

    The markers alone lose which side made a change that merged cleanly, but they hold any later edits by hand.
    """
    if not location.git_root:
        return marked
    git, path = Git(location.git_root), location.progress
    revisions = [":1", ":2", ":3"]
    if git.text(":2", path) is None:
        revisions = [git.line("merge-base", "HEAD^1", "HEAD^2"), "HEAD^1", "HEAD^2"]
        if not revisions[0] or not conflict_line(git.text("HEAD", path) or ""):
            return marked
    base, ours, theirs = (git.text(revision, path) or "" for revision in revisions)
    known = set((ours + "\n" + theirs).splitlines())
    return (
        (base, ours, theirs) if known.issuperset((marked[1] + "\n" + marked[2]).splitlines()) else (base, *marked[1:])
    )
