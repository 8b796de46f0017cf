"""Reading files strictly, and replacing them atomically."""

import os
import stat
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from recorder.errors import RecorderError, cause_of
from recorder.language.messages import tr


class Edit(NamedTuple):
    """A file's text before and after. None means that the file does not exist."""

    path: Path
    before: str | None
    after: str | None


class ChangedMeanwhile(Exception):
    """Someone saved the file after we read it."""


def read_text(path: Path) -> str | None:
    """None only if the file does not exist: an unreadable file is never taken for an empty one."""
    try:
        raw = path.read_bytes()
        text = raw.decode("utf-8")
    except FileNotFoundError:
        return None
    except OSError as error:
        raise RecorderError(tr("Cannot read {}: {}. Nothing was written.", path, cause_of(error))) from error
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise RecorderError(
            tr("{} is not UTF-8 (line {}). Save it as UTF-8, then run this again.", path, line)
        ) from error
    if "\0" in text:
        raise RecorderError(
            tr("{} is not UTF-8 text: it holds NUL bytes. Save it as UTF-8, then run this again.", path)
        )
    return text


def as_stored(raw: bytes) -> str:
    """A file of any encoding, as the `before` of an edit."""
    return raw.decode(errors="surrogateescape")


def _is_as_before(edit: Edit) -> bool:
    try:
        return as_stored(edit.path.read_bytes()) == edit.before
    except FileNotFoundError:
        return edit.before is None


def hidden_folder(folder: Path) -> Path:
    """Create a folder that git does not see."""
    if folder.is_symlink():
        raise RecorderError(tr("{} is a symbolic link. Remove it; recorder keeps only disposable files there.", folder))
    folder.mkdir(exist_ok=True)
    marker = folder / ".gitignore"
    if not marker.exists() or not marker.stat().st_size:
        marker.write_bytes(b"*\n")
    return folder


def save(edits: Sequence[Edit], scratch: Path | None = None) -> None:
    """Replace the files in order. All are written out in full first, so a full disk changes none of them."""
    staged: dict[Edit, Path] = {}
    current = edits[0]
    try:
        for current in edits:
            if current.after is not None:
                staged[current] = _temporary(current.path.resolve(), scratch)
                _write(staged[current], current.after, current.path)
        for index, current in enumerate(edits):
            _put_in_place(staged.get(current), [current] if index else edits)
    except OSError as error:
        raise RecorderError(
            tr("Cannot write {}: {}. No entry was lost; fix that and run this again.", current.path, cause_of(error))
        ) from error
    finally:
        for path in staged.values():
            with suppress(OSError):
                path.unlink(missing_ok=True)


def _temporary(target: Path, scratch: Path | None) -> Path:
    target.parent.mkdir(parents=True, exist_ok=True)
    if scratch and target.is_relative_to(scratch.parent.resolve()):
        folder = hidden_folder(scratch)
        if folder.stat().st_dev == target.parent.stat().st_dev:
            return folder / f"{target.parent.name}.{target.name}.tmp"
    return target.with_name(f".{target.name}.recorder-tmp")


def _write(temporary: Path, text: str, original: Path) -> None:
    status = original.stat() if original.exists() else None
    if status and not os.access(original, os.W_OK):
        raise PermissionError(13, tr("the file is read-only"))
    temporary.unlink(missing_ok=True)
    with open(temporary, "xb") as file:
        if status:
            if sys.platform != "win32":
                with suppress(OSError):
                    os.chown(temporary, status.st_uid, status.st_gid)
            os.chmod(temporary, stat.S_IMODE(status.st_mode))
        file.write(text.encode(errors="surrogateescape"))
        file.flush()
        os.fsync(file.fileno())


def _put_in_place(copy: Path | None, edits: Sequence[Edit]) -> None:
    """Replace, or without a copy delete, the first of the files, if none of them has changed."""
    target = edits[0].path.resolve()
    # Windows refuses while an editor, indexer or virus scanner has the file open, usually for moments.
    for tries_left in reversed(range(20 if sys.platform == "win32" else 1)):
        # Editors ignore our lock, and the one that we waited for may have saved.
        if not all(map(_is_as_before, edits)):
            raise ChangedMeanwhile
        try:
            if copy:
                os.replace(copy, target)
            else:
                target.unlink()
            return _sync(target.parent)
        except PermissionError:
            if not tries_left:
                raise
            time.sleep(0.1)
    return None


def _sync(folder: Path) -> None:
    # Windows and some network drives cannot sync a folder.
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
