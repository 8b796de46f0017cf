"""Telling, without reading them, whether files have changed. Hooks load this, so it imports next to nothing."""

import os
import zlib


def stamp_of(path: str | os.PathLike[str]) -> str:
    """It changes whenever the file does, or any file in the folder. It is never right for a copy."""
    try:
        if not os.path.isdir(path):
            return _described(os.stat(path))
        with os.scandir(path) as files:
            listing = sorted(file.name + _described(file.stat(follow_symlinks=False)) for file in files)
        return str(zlib.crc32(ascii(listing).encode()))
    except OSError:
        return ""


def _described(status: os.stat_result) -> str:
    return f" {status.st_ctime_ns} {status.st_mtime_ns} {status.st_size}"
