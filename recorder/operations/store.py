"""The one write path: lock, read, plan, check, save."""

import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from contextvars import copy_context
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path

from recorder.document.archive import Archive
from recorder.document.before_write import verify
from recorder.document.draft import Draft
from recorder.document.findings import duplicate_ids, malformed_lines
from recorder.document.migration import migrate
from recorder.document.progress import Progress
from recorder.errors import RecorderError
from recorder.kinds import Kind
from recorder.language import language_of
from recorder.language.messages import speak, tr
from recorder.memory.files import SUFFIX, ContextFile, Memory
from recorder.merger.doubts import settle_doubts
from recorder.merger.repair import reconcile_with_archive
from recorder.model import Change
from recorder.operations.indexing import ask_index
from recorder.operations.new_checks import explain_new_checks
from recorder.recall.items import Item
from recorder.recall.opening import warnings_about_rules
from recorder.recall.record import PERSONAL, Record
from recorder.recall.related import related_to_news
from recorder.recall.search import search
from recorder.settings import Settings
from recorder.storage import authorship, clock
from recorder.storage.files import ChangedMeanwhile, Edit, read_text, save
from recorder.storage.ids import claims_elsewhere, finished_elsewhere, highest_elsewhere
from recorder.storage.journal import note_write
from recorder.storage.locate import Location, locate, personal_folder
from recorder.storage.lock import locked
from recorder.storage.repository import Git
from recorder.storage.result import Result
from recorder.storage.user_language import language_of_record, locale_language
from recorder.text.markdown import conflict_line
from recorder.text.regex import regex

_ATTEMPTS = 5
# With the base's lines, which git shows in one of its styles.
_CONFLICT_MARKS = regex(r"(?m)^(?:\|{7}(?s:.*?)^={7}|<{7}|={7}|>{7})(?: .*)?\r?\n")
_MIGRATED = "{} is now in format 4: each rule or decision that has ended says so in an Ended line"
Prepare = Callable[[str, str], tuple[str, str]]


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
        plan: Callable[[Draft], object],
        dry_run: bool = False,
        sample: str = "",
        prepare: Prepare = _as_they_are,
    ) -> Result:
        """Run a plan on the record.

        A new file takes the language of `sample`.
        `prepare` mends the text of both files before they are read.
        """
        with self.exclusive(dry_run):
            for _ in range(_ATTEMPTS):
                result = self._planned(plan, sample, prepare, dry_run)
                try:
                    if result._edits and not dry_run:
                        save(result._edits, self.location.state)
                        note_write(self.location, result._edits, [*result.changes, *result._moves], self.run)
                        self._note_authorship(result)
                        self._refresh_index()
                except ChangedMeanwhile:
                    continue
                return result
        raise RecorderError(
            tr("{} keeps changing. Let the other program finish, then run this again.", self.location.progress)
        )

    def _note_authorship(self, result: Result) -> None:
        if added := [change.ref for change in result.changes if change.ref and change.action in ("added", "flagged")]:
            authorship.note_authors(self.location, added, "agent" if self.by_agent else "command")

    def _refresh_index(self) -> None:
        """The next hook then answers at once, and forgotten words do not linger there."""
        if self.location.index_file.exists():
            with suppress(RecorderError):
                ask_index(self.location, self.read, lambda index: None)

    def exclusive(self, dry_run: bool = False) -> AbstractContextManager[None]:
        return nullcontext() if dry_run else locked(self.location)

    def read(self, despite_conflicts: bool = False) -> Record:
        """The record as it is now. Each file is replaced in one step, so reading takes no lock.

        An agent must not go without its rules, so hooks read both sides of any git conflict.
        """
        location, conflict = self.location, ""
        # An entry that moves between these two reads is then seen twice, never missed.
        texts = [read_text(location.progress) or "", read_text(location.archive) or ""]
        try:
            self._refuse_unfit(*texts)
        except RecorderError as error:
            if not despite_conflicts:
                raise
            conflict, texts = str(error), [_CONFLICT_MARKS.sub("", text) for text in texts]
        draft = self._draft(texts[0], texts[1], "")
        migrate(draft.progress, draft.archive)
        return replace(self._record_of(draft), conflict=conflict)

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

    def drop(self, plan: Callable[[Draft], object], dry_run: bool, prepare: Prepare = _as_they_are) -> Result:
        """Where an agent must ask before it runs the drop command, what it drops has the owner's approval."""

        def approved(draft: Draft) -> None:
            draft.by_agent = not self.drops_are_approved
            plan(draft)

        return self.change(approved, dry_run, prepare=prepare)

    def search(self, query: str, limit: int) -> list[Item]:
        return ask_index(self.location, self.read, lambda index: search(index, query, limit))

    @cached_property
    def language(self) -> str:
        return language_of_record(self.location.progress, self.location.settings)

    def _inherited(self) -> list[Item]:
        """A package is bound by the rules of its repository's own record."""
        root = self.location.git_root
        if not root or self.location.progress.parent == root:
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
        return claims_elsewhere(self.location)

    def _finished_elsewhere(self) -> dict[str, tuple[str, str]]:
        root = self.location.git_root
        if not root or not Git(root).other_worktrees():
            return {}
        return finished_elsewhere(self.location)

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

    def _draft(self, text: str, archive_text: str, sample: str) -> Draft:
        location = self.location
        progress = Progress(text, location.settings.language or (language_of(sample) if sample else locale_language()))
        speak(lambda: progress.language)
        archive = Archive(archive_text, progress.language, progress.newline)
        name = progress.title or location.progress.parent.name or "project"
        return Draft(progress, archive, location.settings, clock.now(), name, location.archive.name)

    def _planned(
        self,
        plan: Callable[[Draft], object],
        sample: str,
        prepare: Prepare,
        dry_run: bool,
    ) -> Result:
        location = self.location
        text, archive_text = read_text(location.progress), read_text(location.archive)
        prepared = prepare(text or "", archive_text or "")
        draft = self._draft(*prepared, sample)
        draft.highest_elsewhere = lambda: highest_elsewhere(location, dry_run)
        draft.claims_elsewhere = cache(self._claims)
        draft.memory = self.memory()
        self._refuse_unfit(*prepared)
        old_entries = draft.progress.entries
        if draft.progress.is_blank:
            draft.progress.fill_in(draft.project_name, draft.now)
        faults = list(malformed_lines(draft.progress))
        is_migrated = migrate(draft.progress, draft.archive)
        reconcile_with_archive(draft)
        faults += duplicate_ids(draft.progress, draft.archive)
        draft.warnings += [f"{location.progress.name}:{fault.line}: {fault.message}" for fault in faults]
        draft.by_agent = self.by_agent
        plan(draft)
        # What follows is recorder's own doing.
        draft.by_agent = False
        settle_doubts(draft, old_entries)
        self._comment_on_new_rules(draft)
        result = _result(draft)
        if any(change.action in ("added", "closed") for change in draft.changes):
            result.related = related_to_news(draft)
        if draft.changes or draft.archived:
            if text is None and location.other:
                raise RecorderError(self.other_record())
            if is_migrated:
                draft.warnings.append(tr(_MIGRATED, location.progress.name))
            new_text, new_archive = draft.finish()
            verify(old_entries, draft.archive, new_text, new_archive)
            # The archive goes first: after a crash an entry is in both files, never in neither.
            edits = [
                Edit(location.archive, archive_text, new_archive or archive_text),
                Edit(location.progress, text, new_text),
            ]
            result._edits = [edit for edit in edits if edit.before != edit.after]
        result._edits += [
            Edit(location.memory / name, old, new) for name, old, new in draft.memory.edits() if old != new
        ]
        return result

    def _comment_on_new_rules(self, draft: Draft) -> None:
        if any(change.kind == Kind.PINNED and change.action in ("added", "updated") for change in draft.changes):
            record = self._record_of(draft)
            draft.warnings += warnings_about_rules(record)
            explain_new_checks(draft, record.rules, self.location)

    def _refuse_unfit(self, text: str, archive_text: str) -> None:
        for path, content in ((self.location.progress, text), (self.location.archive, archive_text)):
            _refuse_markers(path, content, "Resolve them, or run `recorder check --fix`.")

    def other_record(self) -> str:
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
    done = sum(entry.kind is Kind.DONE for entry in draft.archived)
    return Result(
        changes=[*draft.changes, *draft.memory.changes],
        skipped=draft.skipped,
        archived={"notes": len(draft.archived) - done, "done": done},
        warnings=draft.warnings,
        _moves=[
            Change("moved", entry.kind, entry.id, entry.text, ref=entry.ref, _action_word="archived")
            for entry in draft.archived
        ],
    )
