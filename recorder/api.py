"""The Python interface."""

import datetime
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from recorder import archiver
from recorder.conversation.listener import hear
from recorder.deltas.dialogue import turns_of
from recorder.deltas.formats import turns_in
from recorder.errors import RecorderError
from recorder.kinds import OPEN, Kind
from recorder.language.messages import tr
from recorder.model import Statement, Suspect
from recorder.operations import editing, forgetting
from recorder.operations.history import story_with_commit
from recorder.operations.record import ingest, listen
from recorder.operations.store import Store
from recorder.operations.tidy import find_suspects
from recorder.operations.undo import take_back
from recorder.recall.entry_history import Story
from recorder.recall.items import Item
from recorder.recall.recap import recap
from recorder.settings import Settings
from recorder.storage import clock
from recorder.storage.locate import locate
from recorder.storage.result import Result

Ref = int | str
Refs = Ref | Sequence[Ref]


def parse(text: str, speaker: str | None = None) -> list[Statement]:
    """Sort a delta into statements. `speaker` is "user", "assistant", or None if it is not known."""
    return hear(turns_of(text, speaker), Settings(), clock.now().date()).statements


class Project:
    """The record that `recorder` would use in this folder. `file` names another progress file."""

    def __init__(self, folder: str | os.PathLike[str] = ".", *, file: str | os.PathLike[str] | None = None) -> None:
        self._store = Store(locate(Path(folder), file))

    def record(self, text: str, speaker: str | None = None, dry_run: bool = False) -> Result:
        """Sort a delta and merge it into the record."""
        return ingest(self._store, listen(self._store, turns_in(text, speaker=speaker), is_typed=True), dry_run=dry_run)

    def archive(self, *, keep: int | None = None, if_needed: bool = False, dry_run: bool = False) -> Result:
        """Move all but the newest `keep` Notes and `keep` Done entries to the archive."""
        if keep is not None and keep < 0:
            raise RecorderError(tr("keep must be 0 or more."))
        return self._store.change(lambda draft: archiver.archive(draft, keep, if_needed), dry_run)

    def fold(self, *, dry_run: bool = False) -> Result:
        """Move the pending changes into the record, and archive if that is due."""
        return self._store.fold(dry_run)

    def add(self, kind: str, text: str, *, dry_run: bool = False, **fields: str | None) -> Result:
        """Add one entry as it is. The fields are named like the options of `recorder add`."""
        wanted = editing.kind_from(kind)
        return self._store.change(lambda draft: editing.add(draft, wanted, text, _texts(fields)), dry_run, sample=text)

    def start(self, id: Ref, *, owner: str | None = None, note: str | None = None, dry_run: bool = False) -> Result:
        """Move a task to In Progress. With an owner, this claims it."""
        return self._store.change(
            lambda draft: editing.advance(draft, [id], Kind.DOING, {"owner": owner}, note), dry_run
        )

    def done(self, id: Refs, *, evidence: str | None = None, note: str | None = None, dry_run: bool = False) -> Result:
        """Finish tasks, or tick a step such as "7.2"."""
        values = {"evidence": evidence}
        return self._store.change(lambda draft: editing.advance(draft, _each(id), Kind.DONE, values, note), dry_run)

    def edit(
        self,
        ref: Ref,
        *,
        text: str | None = None,
        state: str | None = None,
        kind: str | None = None,
        note: str | None = None,
        dry_run: bool = False,
        **fields: str | None,
    ) -> Result:
        """Change an entry's wording, fields or kind, or a task's state: "open", "doing" or "done"."""
        if state not in (None, "open", "doing", "done") or (state and kind):
            raise RecorderError(tr("Give either a kind, or a state that is open, doing or done."))
        wanted = editing.kind_from(name) if (name := kind or (state or "").replace("open", "todo")) else None
        return self._store.change(
            lambda draft: editing.edit(draft, ref, text, wanted, _texts(fields), note, bool(kind)), dry_run
        )

    def drop(self, ref: Refs, *, reason: str | None = None, forget: bool = False, dry_run: bool = False) -> Result:
        """Move entries to the archive. With `forget`, their words are not kept."""
        if forget:
            return forgetting.forget(self._store, _each(ref), reason, dry_run)
        return self._store.drop(lambda draft: editing.drop(draft, _each(ref), reason), dry_run)

    def confirm(self, ref: Refs, *, kind: str | None = None, text: str | None = None, dry_run: bool = False) -> Result:
        """Accept Needs-Confirmation notes or guesses, or say that other entries still hold."""
        wanted = editing.kind_from(kind) if kind else None
        return self._store.change(lambda draft: editing.confirm(draft, _each(ref), wanted, text), dry_run)

    def undo(self, *, dry_run: bool = False) -> Result:
        """Take back the last change."""
        return take_back(self._store, dry_run)

    def show(self, ref: Ref) -> Story:
        """One entry, live or archived, with its steps and its history."""
        return story_with_commit(self._store, ref)

    def entries(
        self, kind: str | None = None, *, ready: bool = False, since: datetime.date | str = "", auto: bool = False
    ) -> list[Item]:
        """The entries of progress.md, in file order."""
        kinds: Sequence[Kind] = ()
        if kind:
            kinds = OPEN if kind == "tasks" else [editing.kind_from(kind)]
        try:
            day = datetime.date.fromisoformat(str(since)[:10]).isoformat() if since else ""
        except ValueError as error:
            raise RecorderError(
                tr("{} is not understood as {}. Write it like {}.", repr(since), "since", "2026-03-06")
            ) from error
        return self._store.read().select(kinds, ready=ready, since=day, auto=auto)

    def recap(self, *, budget: int | None = None, about: str | None = None, owner: str | None = None) -> str:
        """What someone returning needs to know, as Markdown of at most `budget` tokens."""
        return recap(self._store.read(), budget, about, owner).text

    def tidy(self) -> list[Suspect]:
        """The entries that may be out of date, each with the line that would settle it. It changes nothing."""
        return find_suspects(self._store)

    def search(self, query: str, *, limit: int = 20) -> list[Item]:
        """The best matches in progress.md, the archive and .memory/."""
        return self._store.search(query, limit)


def _each(refs: Refs) -> Sequence[Ref]:
    return [refs] if isinstance(refs, int | float | str) else refs


def _texts(fields: Mapping[str, object]) -> dict[str, str | None]:
    """So that `after=2` works too."""
    return {name: None if value is None else str(value) for name, value in fields.items()}
