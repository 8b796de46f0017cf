"""A project's record, as Python programs and the command line use it."""

import datetime
import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from recorder import archiver
from recorder.document.entry import SECTIONS
from recorder.draft import Draft
from recorder.errors import RecorderError
from recorder.language import language_of
from recorder.model import Change, Turn
from recorder.storage import clock
from recorder.storage.locate import locate
from recorder.storage.store import Result, Store
from recorder.text.secrets import MASK


class Project:
    """The record that `recorder` would use in this folder. `file` names another progress file."""

    def __init__(self, folder: str | os.PathLike[str] = ".", *, file: str | os.PathLike[str] | None = None) -> None:
        self._store = Store(locate(Path(folder), file))

    def record(self, text: str, speaker: str | None = None, dry_run: bool = False) -> Result:
        """Sort a delta and merge it into the record."""
        from recorder.parser import turns_of

        return record_turns(self._store, turns_of(text, speaker), dry_run=dry_run)

    def archive(self, *, keep: int | None = None, if_needed: bool = False, dry_run: bool = False) -> Result:
        """Move all but the newest `keep` Notes and `keep` Done entries to the archive."""
        if keep is not None and keep < 0:
            raise RecorderError("keep must be 0 or more.")
        return self._store.change(lambda draft: archiver.archive(draft, keep, if_needed), dry_run)


def record_turns(
    store: Store, turns: Iterable[Turn], date: datetime.date | None = None, archive: bool = False, dry_run: bool = False
) -> Result:
    from recorder.merger.merge import merge
    from recorder.parser import asks_to_archive, sort

    turns = [replace(turn, date=date or turn.date) for turn in turns]
    statements = sort(turns, store.location.settings, clock.now().date())
    archive = archive or asks_to_archive(turns)

    def plan(draft: Draft) -> None:
        merge(draft, statements)
        if archive or draft.changes:
            archiver.archive(draft, if_needed=not archive)

    language = language_of(" ".join(statement.text for statement in statements[:50]))
    result = store.change(plan, dry_run, language)
    result.statements = statements
    masked = [one for one in statements if MASK in "".join((one.text, *one.details, *one.fields.values()))]
    result.warnings += [f"line {one.line}: masked what looks like a secret" for one in masked]
    return result


def init(store: Store, dry_run: bool = False) -> Result:
    def plan(draft: Draft) -> None:
        missing = draft.progress.missing_sections
        for name in missing:
            draft.progress.add_section(name)
        names = SECTIONS if draft.progress.is_new else missing
        draft.changes += [Change("added", "section", None, draft.progress.heading(name)) for name in names]

    return store.change(plan, dry_run, adopt=True)
