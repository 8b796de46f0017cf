"""One writer at a time. The system releases the lock when its holder dies, so it is never stale."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from recorder.errors import RecorderError
from recorder.language.messages import tr

_PATIENCE = 120.0


@contextmanager
def locked(folder: Path, lock_file: Callable[[Path], Path]) -> Iterator[None]:
    """Lock the folder itself, which nobody can delete by accident. Windows and NFS need a file instead."""
    try:
        descriptor = _acquire(folder, os.O_RDONLY)
    except OSError:
        descriptor = _acquire(lock_file(folder), os.O_RDWR | os.O_CREAT)
    try:
        yield
    finally:
        os.close(descriptor)


def _acquire(path: Path, flags: int) -> int:
    descriptor = os.open(path, flags, 0o666)
    deadline = time.monotonic() + _PATIENCE
    try:
        while not _try_lock(descriptor):
            if time.monotonic() > deadline:
                raise RecorderError(
                    tr("Another recorder has held the lock on {} for two minutes. Stop it, then retry.", path)
                )
            time.sleep(0.01)
    except BaseException:
        os.close(descriptor)
        raise
    return descriptor


def _try_lock(descriptor: int) -> bool:
    # Windows says "held" with EACCES, and Wine with no error number at all.
    with suppress(OSError if sys.platform == "win32" else BlockingIOError, PermissionError):
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return True
    return False
