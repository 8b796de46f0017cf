"""The one reader, and the one write path: lock, read, plan, check, save."""

import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from contextvars import copy_context
from dataclasses import replace
from enum import Enum, auto
from functools import cache, cached_property
from pathlib import Path

from recorder.archiver import archive
from recorder.document.before_write import verify
from recorder.document.draft import Draft
from recorder.document.entry import Entry
from recorder.document.findings import duplicate_ids, malformed_lines
from recorder.document.migration import migrate
from recorder.errors import RecorderError
from recorder.kinds import Kind
from recorder.language.messages import speak, tr
from recorder.memory.files import SUFFIX, ContextFile, Memory
from recorder.merger.doubts import settle_doubts
from recorder.merger.repair import reconcile_with_archive
from recorder.model import Change
from recorder.operations import folding
from recorder.operations.indexing import ask_index
from recorder.operations.new_checks import explain_new_checks
from recorder.operations.versions import applied_now, draft_of, entries_elsewhere, problems_in
from recorder.pending.applied import Applied
from recorder.pending.numbering import follow_numbers, number_tasks
from recorder.recall.items import Item
from recorder.recall.opening import warnings_about_rules
from recorder.recall.record import PERSONAL, Record
from recorder.recall.related import related_to_news
from recorder.recall.search import search
from recorder.settings import Settings
from recorder.storage import authorship, journal
from recorder.storage.files import ChangedMeanwhile, Edit, read_text, save
from recorder.storage.ids import highest_elsewhere
from recorder.storage.locate import Location, locate, personal_folder
from recorder.storage.lock import locked
from recorder.storage.result import Result
from recorder.storage.user_language import language_of_record
from recorder.text.markdown import conflict_line
from recorder.text.regex import regex

_ATTEMPTS = 5
# With the base's lines, which git shows in one of its styles.
_CONFLICT_MARKS = regex(r"(?m)^(?:\|{7}(?s:.*?)^={7}|<{7}|={7}|>{7})(?: .*)?\r?\n")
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


def _as_they_are(text: str, archive_text: str) -> tuple[str, str]:
    return text, archive_text


class Store:
    def __init__(self, location: Location, by_agent: bool | None = None) -> None:
        """Unless `by_agent` says so, the environment shows whether an agent is calling."""
        self.location = location
        self.by_agent = authorship.is_called_by_agent() if by_agent is None else by_agent
        self.drops_are_approved = not self.by_agent or authorship.agent_asks_first(location)
        # Writes that are made under one name are taken back by one undo.
        self.run = ""
        speak(lambda: self.language)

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
                    result = self._planned(plan, sample, prepare, dry_run, destination)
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

    def _planned(self, plan: Plan, sample: str, prepare: Prepare, dry_run: bool, destination: Destination) -> Result:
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
        draft.claims_elsewhere = cache(self._claims)
        draft.memory, draft.warnings = self.memory(), problems

        if draft.progress.is_blank:
            draft.progress.fill_in(draft.project_name, draft.now)
        faults = list(malformed_lines(draft.progress))
        is_migrated = migrate(draft.progress, draft.archive)
        text_before = str(draft.progress)
        if not draft.is_pending:
            number_tasks(draft, applied.refs)
        numbered, draft.changes = draft.changes, []
        if numbered:
            draft.archive = folding.archive_with_numbers(draft, stored[1] or "")
        old_entries = draft.progress.entries
        if not draft.is_pending:
            reconcile_with_archive(draft)
        faults += duplicate_ids(draft.progress, draft.archive)
        draft.warnings += [f"{location.progress.name}:{fault.line}: {fault.message}" for fault in faults]

        draft.by_agent = self.by_agent
        plan(draft)
        # What follows is recorder's own doing.
        draft.by_agent = False
        settle_doubts(draft, old_entries)
        follow_numbers(draft)
        self._comment_on_new_rules(draft)
        result = _result(draft)
        result._forgets = bool(draft.forgotten) or (applied.forgets and not draft.is_pending)

        must_fold = destination is Destination.FOLD and applied.marks
        if (draft.changes or draft.archived or must_fold) and stored[0] is None and location.other:
            raise RecorderError(self.other_record())
        if draft.changes and draft.is_pending:
            result._edits = folding.as_pending_file(location, text_before, draft)
            result.pending = f"{location.pending.name}/{result._edits[-1].path.name}"
        elif draft.changes or draft.archived or must_fold:
            if is_migrated:
                draft.warnings.append(tr(_MIGRATED, location.progress.name))
            folded, removals = folding.fold_in(location, applied, draft)
            draft.changes += folded + numbered
            result.changes += folded + numbered
            result._edits = self._edits_of_both_files(draft, stored, old_entries) + removals
        result._edits += [Edit(location.memory / name, old, new) for name, old, new in draft.memory.edits()]
        result._edits = [edit for edit in result._edits if edit.before != edit.after]
        return result

    def _edits_of_both_files(
        self, draft: Draft, stored: tuple[str | None, str | None], old_entries: list[Entry]
    ) -> list[Edit]:
        new_text, new_archive = draft.finish()
        verify(old_entries, draft.archive, new_text, new_archive)
        # The archive goes first: after a crash an entry is in both files, never in neither.
        return [
            Edit(self.location.archive, stored[1], new_archive or stored[1]),
            Edit(self.location.progress, stored[0], new_text),
        ]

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

    def read(self, despite_conflicts: bool = False) -> Record:
        """The record as it is now. Each file is replaced in one step, so reading takes no lock.

        An agent must not go without its rules, so hooks read both sides of any git conflict.
        """
        location, conflict = self.location, ""
        # An entry that moves between these two reads is then seen twice, never missed.
        stored = read_text(location.progress)
        texts = [stored or "", read_text(location.archive) or ""]
        try:
            self._refuse_unfit(*texts)
        except RecorderError as error:
            if not despite_conflicts:
                raise
            conflict, texts = str(error), [_CONFLICT_MARKS.sub("", text) for text in texts]
        applied = applied_now(location, *texts)
        if location.pending.is_dir() and read_text(location.progress) != stored:
            # A fold has come between, and may have removed files that had not been read yet.
            return self.read(despite_conflicts)
        draft = draft_of(location, applied.text, applied.archive_text)
        migrate(draft.progress, draft.archive)
        record = self._record_of(draft)
        record.conflict, record.damaged = conflict, problems_in(applied, location)
        record.pending_count, record.pending_refs = applied.waiting, set(applied.refs)
        return record

    def _record_of(self, draft: Draft) -> Record:
        location = self.location
        names = location.progress.name, location.archive.name
        memory = list(self._remembered())
        return Record(
            draft.progress,
            draft.archive,
            location.settings,
            draft.now.date(),
            names,
            memory,
            self._claims,
            self.other_record(),
            self._inherited,
            self._personal,
            lambda: authorship.authors(location),
            self._finished_elsewhere,
        )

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

    @cached_property
    def language(self) -> str:
        return language_of_record(self.location.progress, self.location.settings)

    def _inherited(self) -> list[Item]:
        """A package is bound by the rules of its repository's own record."""
        root = self.location.git_root
        if not root or self.location.folder == root:
            return []
        outer = locate(root)
        if outer.progress == self.location.progress or outer.link_out_of(outer):
            return []
        return _rules_of(outer, Path(os.path.relpath(outer.progress, self.location.progress.parent)).as_posix())

    def _personal(self) -> list[Item]:
        path = personal_folder() / "progress.md"
        if path == self.location.progress or not path.is_file():
            return []
        return _rules_of(Location(path, Settings(), None), PERSONAL)

    def _claims(self) -> dict[str, str]:
        """The owner of each task that is in progress in another worktree."""
        doing = (task for _, task in entries_elsewhere(self.location) if task.kind is Kind.DOING)
        return {task.first_ref: task.fields["owner"] for task in doing if "owner" in task.fields}

    def _finished_elsewhere(self) -> dict[str, tuple[str, str]]:
        """The worktree and the day of each task that is finished in another worktree."""
        tasks = entries_elsewhere(self.location)
        return {task.first_ref: (root.name, task.date) for root, task in tasks if task.kind is Kind.DONE and task.label}

    def memory(self) -> Memory:
        def read(name: str) -> str | None:
            text = read_text(self.location.memory / name)
            _refuse_markers(self.location.memory / name, text or "", "Resolve them by hand.")
            return text

        return Memory(read)

    def _remembered(self) -> Iterator[Item]:
        for path in sorted(self.location.memory.glob(f"*{SUFFIX}")):
            group = path.name.removesuffix(SUFFIX)
            file = ContextFile(group, read_text(path))
            lines = file.lines
            for key, value in file.values.items():
                yield Item(
                    "context",
                    None,
                    f"{group}/{key}",
                    value,
                    section=group,
                    file=f".memory/{path.name}",
                    line=lines[key],
                    importance=0.6,
                )

    def _comment_on_new_rules(self, draft: Draft) -> None:
        if any(change.kind == Kind.PINNED and change.action in ("added", "updated") for change in draft.changes):
            record = self._record_of(draft)
            draft.warnings += warnings_about_rules(record)
            explain_new_checks(draft, record.rules, self.location)

    def _refuse_unfit(self, text: str, archive_text: str) -> None:
        for path, content in ((self.location.progress, text), (self.location.archive, archive_text)):
            _refuse_markers(path, content, "Resolve them, or run `recorder check --fix`.")

    def other_record(self) -> str:
        """A line on a file that may be taken for the record, and is not."""
        location = self.location
        if location.stand_in and (copy := location.stand_in / location.progress.name).exists():
            return tr("{} is not read: git ignores the record, so all worktrees use {}.", copy, location.progress)
        if not self.location.other:
            return ""
        other, own = (Path(os.path.relpath(path)).as_posix() for path in (self.location.other, self.location.progress))
        return tr(
            "There is no {}, but there is {}. To keep the record there, run `recorder init --file "
            "{}`; to start a new one, `recorder init --file {}`.",
            own,
            other,
            other,
            own,
        )


def _rules_of(location: Location, shown_as: str) -> list[Item]:
    # In a context of its own, so that its language does not become that of our messages.
    record = copy_context().run(lambda: Store(location).read(despite_conflicts=True))
    return [replace(rule, file=shown_as) for rule in record.rules]


def _refuse_markers(path: Path, text: str, advice: str) -> None:
    if line := conflict_line(text):
        raise RecorderError(tr("{}:{} has git conflict markers. {}", path.name, line, tr(advice)))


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
