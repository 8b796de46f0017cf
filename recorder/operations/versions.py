"""The record with its pending changes: as it is now, as it was at a revision, and as other worktrees have it."""

from collections.abc import Iterator
from contextlib import suppress
from contextvars import copy_context
from dataclasses import asdict
from pathlib import Path

from recorder import __version__
from recorder.document.archive import Archive
from recorder.document.draft import Draft
from recorder.document.entry import Entry
from recorder.document.progress import Progress
from recorder.document.promises import Version
from recorder.errors import RecorderError
from recorder.language import language_of
from recorder.language.messages import speak, tr
from recorder.pending.applied import Applied
from recorder.storage import clock, state
from recorder.storage.files import read_text
from recorder.storage.locate import Location
from recorder.storage.repository import Git
from recorder.storage.stamps import stamp_of
from recorder.storage.user_language import locale_language
from recorder.text.cleaning import fingerprint


def draft_of(location: Location, text: str, archive_text: str, sample: str = "") -> Draft:
    """A new file takes the language of `sample`."""
    progress = Progress(text, location.settings.language or (language_of(sample) if sample else locale_language()))
    speak(lambda: progress.language)
    archive = Archive(archive_text, progress.language, progress.newline)
    name = progress.title or location.folder.name or "project"
    return Draft(progress, archive, location.settings, clock.now(), name, location.archive.name)


def is_a_pending_file(name: str) -> bool:
    return not name.startswith(".") and not name.lower().startswith("readme")


def pending_files(location: Location) -> dict[str, bytes]:
    """A link may lead anywhere, so it is taken for an empty file. One that a fold has just removed is left out."""
    files = {}
    for path in location.pending.glob("*"):
        with suppress(FileNotFoundError):
            if is_a_pending_file(path.name):
                files[path.name] = path.read_bytes() if path.is_file() and not path.is_symlink() else b""
    return files


def pending_files_at(location: Location, revision: str) -> dict[str, bytes]:
    files = Git(location.root).files_in(revision, location.pending)
    return {name: raw for name, raw in files.items() if is_a_pending_file(name)}


def applied_now(location: Location, text: str, archive_text: str) -> Applied:
    """The texts are those of the two files. The result is kept, so that a hook need not apply the files again."""
    if not location.pending.is_dir():
        return Applied(text, archive_text)
    name = f"pending-{location.progress.stem}"
    stamp, kept = stamp_of(location.pending), state.recall(location.state, name)
    key = fingerprint(__version__, repr(location.settings), str(clock.now().date()), stamp, text, archive_text)
    if kept.pop("key", "") == key and state.has_shape_of(kept, asdict(Applied("", ""))):
        return Applied(**kept)
    applied = applied_to(location, text, archive_text, pending_files(location))
    applied.stamp = stamp
    state.remember(location.state, name, {"key": key, **vars(applied)})
    return applied


def applied_to(location: Location, text: str, archive_text: str, files: dict[str, bytes]) -> Applied:
    if not files:
        return Applied(text, archive_text)
    # They are slow to load, and most records have no pending changes.
    from recorder.operations.editing import confirm
    from recorder.pending.record import with_pending

    return with_pending(draft_of(location, text, archive_text), files, confirm)


def problems_in(applied: Applied, location: Location) -> list[str]:
    return [
        tr("{} is damaged, and is not read: {}. Mend or remove it.", location.from_root(location.pending / name), why)
        for name, why in applied.damaged.items()
    ]


def version_with_pending(location: Location, revision: str | None) -> Version:
    """An empty revision is the index, and None the working copy."""
    if revision is None or location.is_ignored:
        applied = applied_now(location, read_text(location.progress) or "", read_text(location.archive) or "")
    else:
        git = Git(location.root)
        text, archive_text = git.text(revision, location.progress), git.text(revision, location.archive)
        applied = applied_to(location, text or "", archive_text or "", pending_files_at(location, revision))
    return Version(applied.text, applied.archive_text)


def entries_elsewhere(location: Location) -> Iterator[tuple[Path, Entry]]:
    """Each entry of each other worktree's copy of the record, with that worktree."""
    for root, other in location.in_other_worktrees():
        with suppress(RecorderError):
            # In a context of its own, so that its language does not become that of our messages.
            version = copy_context().run(version_with_pending, other, None)
            yield from ((root, entry) for entry in Progress(version.text).entries)
