"""The one write path: lock, read, plan, check, save."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext, suppress
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from recorder.archiver import archive
from recorder.document.before_write import verify
from recorder.document.draft import Draft
from recorder.document.entry import Entry
from recorder.document.findings import Finding, duplicate_ids, malformed_lines
from recorder.document.migration import migrate
from recorder.errors import RecorderError
from recorder.kinds import Kind
from recorder.language.messages import tr
from recorder.memory.files import Memory
from recorder.merger.doubts import settle_doubts
from recorder.merger.repair import reconcile_with_archive
from recorder.model import Change
from recorder.operations import folding
from recorder.operations.index_cache import ask_index
from recorder.operations.new_checks import explain_new_checks
from recorder.operations.reader import Reader, claims_among, refuse_markers
from recorder.operations.versions import applied_now, draft_of, entries_elsewhere, problems_in
from recorder.pending.applied import Applied
from recorder.pending.task_numbers import follow_numbers
from recorder.recall.items import Item
from recorder.recall.opening import warnings_about_rules
from recorder.recall.related import related_to_news
from recorder.recall.search import search
from recorder.storage import authorship, journal
from recorder.storage.files import ChangedMeanwhile, Edit, read_text, save
from recorder.storage.ids import highest_elsewhere
from recorder.storage.locate import Location
from recorder.storage.lock import locked
from recorder.storage.result import Result

_ATTEMPTS = 5
_MIGRATED = "{} is now in format 4: each rule or decision that has ended says so in an Ended line"
Plan = Callable[[Draft], object]
Prepare = Callable[[str, str], tuple[str, str]]


class Destination(Enum):
    # A new pending file if the settings say so. Else the two files, which then take in any pending changes.
    USUAL = auto()
    # The two files, with the pending changes.
    FOLD = auto()
    # The two files alone, for a repair of their own text.
    IN_PLACE = auto()


class _Opened(NamedTuple):
    """A draft, and how things stood before the plan ran."""

    draft: Draft
    # The text of the two files on disk, or None.
    stored: tuple[str | None, str | None]
    applied: Applied
    text: str
    entries: list[Entry]
    # These count only if the plan changes something, since otherwise nothing is written.
    numbered: list[Change]
    is_migrated: bool


def _as_they_are(text: str, archive_text: str) -> tuple[str, str]:
    return text, archive_text


class Store(Reader):
    def __init__(self, location: Location, by_agent: bool | None = None) -> None:
        """Unless `by_agent` says so, the environment shows whether an agent is calling."""
        super().__init__(location)
        self.by_agent = authorship.is_called_by_agent() if by_agent is None else by_agent
        self.drops_are_approved = not self.by_agent or authorship.agent_asks_first(location)
        # Writes that are made under one name are taken back by one undo.
        self.run = ""

    def change(
        self,
        plan: Plan,
        dry_run: bool = False,
        sample: str = "",
        prepare: Prepare = _as_they_are,
        destination: Destination = Destination.USUAL,
    ) -> Result:
        """Run a plan on the record.

        A new file takes the language of `sample`.
        `prepare` mends the text of both files before they are read.
        """
        with self.exclusive(dry_run):
            for _ in range(_ATTEMPTS):
                try:
                    opened = self._open(sample, prepare, dry_run, destination)
                    result = self._run(plan, opened)
                    self._add_edits(result, opened, destination)
                    if result._edits and not dry_run:
                        save(result._edits, self.location.state)
                        self._note_for_undo(result)
                        self._note_authorship(result)
                        self._refresh_caches()
                except ChangedMeanwhile:
                    continue
                return result
        raise RecorderError(
            tr("{} keeps changing. Let the other program finish, then run this again.", self.location.progress)
        )

    def _open(self, sample: str, prepare: Prepare, dry_run: bool, destination: Destination) -> _Opened:
        """Read the record into a draft, with its pending changes, in today's format."""
        location = self.location
        stored = read_text(location.progress), read_text(location.archive)
        applied = Applied(stored[0] or "", stored[1] or "")
        if destination is not Destination.IN_PLACE:
            self._refuse_unfit(applied.text, applied.archive_text)
            applied = applied_now(location, applied.text, applied.archive_text)
        problems = problems_in(applied, location)
        if problems and destination is Destination.FOLD:
            raise RecorderError("\n".join([tr("Nothing was folded."), *problems]))
        texts = prepare(applied.text, applied.archive_text)
        self._refuse_unfit(*texts)
        draft = draft_of(location, *texts, sample)
        draft.is_pending = location.settings.pending and destination is Destination.USUAL
        draft.highest_elsewhere = lambda: highest_elsewhere(location, dry_run)
        draft.claims_elsewhere = cache(lambda: claims_among(entries_elsewhere(location)))
        draft.memory, draft.warnings = self.memory(), problems
        if draft.progress.is_blank:
            draft.progress.fill_in(draft.project_name, draft.now)
        self._warn_of(malformed_lines(draft.progress), draft)
        is_migrated = migrate(draft.progress, draft.archive)
        numbered = [] if draft.is_pending else folding.give_numbers(draft, applied, stored[1] or "")
        return _Opened(draft, stored, applied, str(draft.progress), draft.progress.entries, numbered, is_migrated)

    def _run(self, plan: Plan, opened: _Opened) -> Result:
        draft = opened.draft
        if not draft.is_pending:
            reconcile_with_archive(draft)
        self._warn_of(duplicate_ids(draft.progress, draft.archive), draft)
        draft.by_agent = self.by_agent
        plan(draft)
        # What follows is recorder's own doing.
        draft.by_agent = False
        settle_doubts(draft, opened.entries)
        follow_numbers(draft)
        self._comment_on_new_rules(draft)
        result = _result(draft)
        result._forgets = bool(draft.forgotten) or (opened.applied.forgets and not draft.is_pending)
        return result

    def _add_edits(self, result: Result, opened: _Opened, destination: Destination) -> None:
        location, draft = self.location, opened.draft
        has_changed = draft.changes or draft.archived or (destination is Destination.FOLD and opened.applied.marks)
        if has_changed and opened.stored[0] is None and location.other:
            raise RecorderError(self.other_record())
        edits = []
        if has_changed and draft.is_pending:
            edits = folding.as_pending_file(location, opened.text, draft)
            result.pending = f"{location.pending.name}/{edits[-1].path.name}"
        elif has_changed:
            folded, removals = folding.fold_in(location, opened.applied, draft)
            result.changes += folded + opened.numbered
            edits = self._edits_of_both_files(opened) + removals
        edits += [Edit(location.memory / name, old, new) for name, old, new in draft.memory.edits()]
        result._edits = [edit for edit in edits if edit.before != edit.after]

    def _edits_of_both_files(self, opened: _Opened) -> list[Edit]:
        draft, (old_text, old_archive) = opened.draft, opened.stored
        if opened.is_migrated:
            draft.warnings.append(tr(_MIGRATED, self.location.progress.name))
        new_text, new_archive = draft.finish()
        verify(opened.entries, draft.archive, new_text, new_archive)
        # The archive goes first: after a crash an entry is in both files, never in neither.
        return [
            Edit(self.location.archive, old_archive, new_archive or old_archive),
            Edit(self.location.progress, old_text, new_text),
        ]

    def _warn_of(self, faults: Iterable[Finding], draft: Draft) -> None:
        draft.warnings += [f"{self.location.progress.name}:{fault.line}: {fault.message}" for fault in faults]

    def _note_for_undo(self, result: Result) -> None:
        if result._forgets:
            journal.erase(self.location)
        else:
            journal.note_write(self.location, result._edits, [*result.changes, *result._moves], self.run)

    def _note_authorship(self, result: Result) -> None:
        if added := [change.ref for change in result.changes if change.ref and change.action in ("added", "flagged")]:
            authorship.note_authors(self.location, added, "agent" if self.by_agent else "command")

    def _refresh_caches(self) -> None:
        """The next hook then answers at once, and forgotten words do not linger there."""
        with suppress(RecorderError):
            if self.location.index_file.exists():
                ask_index(self.location, self.read, lambda index: None)
            elif self.location.pending.is_dir():
                self.read()

    def exclusive(self, dry_run: bool = False) -> AbstractContextManager[None]:
        return nullcontext() if dry_run else locked(self.location)

    def drop(self, plan: Plan, dry_run: bool, prepare: Prepare = _as_they_are) -> Result:
        """Where an agent must ask before it runs the drop command, what it drops has the owner's approval."""

        def approved(draft: Draft) -> None:
            draft.by_agent = not self.drops_are_approved
            plan(draft)

        return self.change(approved, dry_run, prepare=prepare)

    def fold(self, dry_run: bool = False) -> Result:
        return self.change(lambda draft: archive(draft, if_needed=True), dry_run, destination=Destination.FOLD)

    def search(self, query: str, limit: int) -> list[Item]:
        return ask_index(self.location, self.read, lambda index: search(index, query, limit))

    def memory(self) -> Memory:
        def read(name: str) -> str | None:
            text = read_text(self.location.memory / name)
            refuse_markers(self.location.memory / name, text or "", "Resolve them by hand.")
            return text

        return Memory(read)

    def _comment_on_new_rules(self, draft: Draft) -> None:
        if any(change.kind == Kind.PINNED and change.action in ("added", "updated") for change in draft.changes):
            record = self._record_of(draft)
            draft.warnings += warnings_about_rules(record)
            explain_new_checks(draft, record.rules, self.location)


def _result(draft: Draft) -> Result:
    has_news = any(change.action in ("added", "closed") for change in draft.changes)
    done = sum(entry.kind is Kind.DONE for entry in draft.archived)
    return Result(
        changes=[*draft.changes, *draft.memory.changes],
        skipped=draft.skipped,
        archived={"notes": len(draft.archived) - done, "done": done},
        warnings=draft.warnings,
        related=related_to_news(draft) if has_news else [],
        _moves=[
            Change("moved", entry.kind, entry.id, entry.text, ref=entry.ref, _action_word="archived")
            for entry in draft.archived
        ],
    )
