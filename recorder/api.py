"""The Python interface."""

import os
from pathlib import Path

from recorder import archiver
from recorder.conversation.listening import hear
from recorder.deltas.dialogue import turns_of
from recorder.errors import RecorderError
from recorder.model import Kind, Statement
from recorder.operations import editing
from recorder.recall.items import Item
from recorder.settings import Settings
from recorder.storage import clock
from recorder.storage.locate import locate
from recorder.storage.result import Result
from recorder.storage.store import Store


def parse(text: str, speaker: str | None = None) -> list[Statement]:
    """Sort a delta into statements. `speaker` is "user", "assistant", or None if it is not known."""
    heard = hear(turns_of(text, speaker), Settings(), clock.now().date())
    return [statement for one in heard for statement in one.statements]


class Project:
    """The record that `recorder` would use in this folder. `file` names another progress file."""

    def __init__(self, folder: str | os.PathLike[str] = ".", *, file: str | os.PathLike[str] | None = None) -> None:
        self._store = Store(locate(Path(folder), file))

    def record(self, text: str, speaker: str | None = None, dry_run: bool = False) -> Result:
        """Sort a delta and merge it into the record."""
        from recorder.deltas.formats import read_text
        from recorder.operations.recording import ingest

        return ingest(self._store, read_text(text, speaker=speaker), dry_run=dry_run)

    def archive(self, *, keep: int | None = None, if_needed: bool = False, dry_run: bool = False) -> Result:
        """Move all but the newest `keep` Notes and `keep` Done entries to the archive."""
        if keep is not None and keep < 0:
            raise RecorderError("keep must be 0 or more.")
        return self._store.change(lambda draft: archiver.archive(draft, keep, if_needed), dry_run)

    def add(self, kind: str, text: str, *, dry_run: bool = False, **fields: str | None) -> Result:
        """Add one entry as it is. Fields: priority, owner, due, context, reason, mitigation, confidence, evidence."""
        wanted = editing.kind_from(kind)
        return self._store.change(lambda draft: editing.add(draft, wanted, text, fields), dry_run, sample=text)

    def done(self, id: int | str, *, evidence: str | None = None, dry_run: bool = False) -> Result:
        """Finish a task."""
        return self._store.change(lambda draft: editing.advance(draft, id, Kind.DONE, evidence), dry_run)

    def entries(self, kind: str | None = None) -> list[Item]:
        """The entries of progress.md, in file order."""
        return self._store.read().select([editing.kind_from(kind)] if kind else [])

    def recap(self, *, budget: int | None = None, about: str | None = None, owner: str | None = None) -> str:
        """What someone returning needs to know, as Markdown of at most `budget` tokens."""
        from recorder.recall.recap import recap

        return recap(self._store.read(), budget, about, owner).text

    def search(self, query: str, *, limit: int = 20) -> list[Item]:
        """The best matches in progress.md, the archive and .memory/."""
        from recorder.recall.search import search

        return search(self._store.read(), query)[:limit]
