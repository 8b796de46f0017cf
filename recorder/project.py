"""A project's record, as Python programs and the command line use it."""

import os
from pathlib import Path

from recorder import archiver
from recorder.errors import RecorderError
from recorder.storage.locate import locate
from recorder.storage.store import Result, Store


class Project:
    """The record that `recorder` would use in this folder. `file` names another progress file."""

    def __init__(self, folder: str | os.PathLike[str] = ".", *, file: str | os.PathLike[str] | None = None) -> None:
        self._store = Store(locate(Path(folder), file))

    def record(self, text: str, speaker: str | None = None, dry_run: bool = False) -> Result:
        """Sort a delta and merge it into the record."""
        from recorder.operations.recording import record_turns
        from recorder.parser import turns_of

        return record_turns(self._store, turns_of(text, speaker), dry_run=dry_run)

    def archive(self, *, keep: int | None = None, if_needed: bool = False, dry_run: bool = False) -> Result:
        """Move all but the newest `keep` Notes and `keep` Done entries to the archive."""
        if keep is not None and keep < 0:
            raise RecorderError("keep must be 0 or more.")
        return self._store.change(lambda draft: archiver.archive(draft, keep, if_needed), dry_run)
