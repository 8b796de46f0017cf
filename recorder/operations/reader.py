"""The one reader: both files with their pending changes, and what the rest of the clone knows."""

import os
from collections.abc import Iterable, Iterator
from contextvars import copy_context
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path

from recorder.document.draft import Draft
from recorder.document.entry import Entry
from recorder.document.migration import migrate
from recorder.errors import RecorderError
from recorder.kinds import Kind
from recorder.language.messages import speak, tr
from recorder.memory.files import SUFFIX, ContextFile
from recorder.operations.versions import applied_now, draft_of, entries_elsewhere, problems_in
from recorder.recall.items import Item
from recorder.recall.record import PERSONAL, Record
from recorder.settings import Settings
from recorder.storage import authorship
from recorder.storage.files import read_text
from recorder.storage.locate import Location, locate, personal_folder
from recorder.storage.user_language import language_of_record
from recorder.text.markdown import conflict_line
from recorder.text.regex import regex

# With the base's lines, which git shows in one of its styles.
_CONFLICT_MARKS = regex(r"(?m)^(?:\|{7}(?s:.*?)^={7}|<{7}|={7}|>{7})(?: .*)?\r?\n")


class Reader:
    def __init__(self, location: Location) -> None:
        self.location = location
        speak(lambda: self.language)

    @cached_property
    def language(self) -> str:
        return language_of_record(self.location.progress, self.location.settings)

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
        elsewhere = cache(lambda: list(entries_elsewhere(location)))
        return Record(
            draft.progress,
            draft.archive,
            location.settings,
            draft.now.date(),
            names,
            memory,
            lambda: claims_among(elsewhere()),
            self.other_record(),
            self._inherited,
            self._personal,
            lambda: authorship.authors(location),
            lambda: _finished_among(elsewhere()),
        )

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

    def _refuse_unfit(self, text: str, archive_text: str) -> None:
        for path, content in ((self.location.progress, text), (self.location.archive, archive_text)):
            refuse_markers(path, content, "Resolve them, or run `recorder check --fix`.")


def claims_among(elsewhere: Iterable[tuple[Path, Entry]]) -> dict[str, str]:
    """The owner of each task that is in progress in another worktree."""
    doing = (task for _, task in elsewhere if task.kind is Kind.DOING)
    return {task.first_ref: task.fields["owner"] for task in doing if "owner" in task.fields}


def _finished_among(elsewhere: Iterable[tuple[Path, Entry]]) -> dict[str, tuple[str, str]]:
    """The worktree and the day of each task that is finished in another worktree."""
    return {task.first_ref: (root.name, task.date) for root, task in elsewhere if task.kind is Kind.DONE and task.label}


def _rules_of(location: Location, shown_as: str) -> list[Item]:
    # In a context of its own, so that its language does not become that of our messages.
    record = copy_context().run(lambda: Reader(location).read(despite_conflicts=True))
    return [replace(rule, file=shown_as) for rule in record.rules]


def refuse_markers(path: Path, text: str, advice: str) -> None:
    if line := conflict_line(text):
        raise RecorderError(tr("{}:{} has git conflict markers. {}", path.name, line, tr(advice)))
