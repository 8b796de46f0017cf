"""The record while one command works on it: both documents, the changes so far, and the next free ID."""

import datetime
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from recorder.document.archive import Archive, ids_in
from recorder.document.entry import Entry
from recorder.document.links import note_text
from recorder.document.progress import Progress
from recorder.document.refs import refs_taken_in, unused_ref
from recorder.errors import RecorderError
from recorder.kinds import TASKS
from recorder.language.messages import tr
from recorder.language.privacy import PRIVATE_TAG, is_off_the_record, screened, without_private_parts
from recorder.language.secrets import MASK
from recorder.memory.files import Memory
from recorder.model import Change, Statement
from recorder.settings import Settings


@dataclass
class Draft:
    progress: Progress
    archive: Archive
    settings: Settings
    now: datetime.datetime
    project_name: str = "project"
    archive_name: str = "progress.archive.md"
    # The highest ID given out anywhere else. Asked for only when a new ID is needed.
    highest_elsewhere: Callable[[], int] = lambda: 0
    # Who has each task in progress in other worktrees.
    claims_elsewhere: Callable[[], Mapping[str, str]] = dict
    # An agent cannot end a rule. It can only ask the owner to.
    by_agent: bool = False
    # In a pending change, a new task gets a handle in place of its ID.
    is_pending: bool = False
    # The lines of a hand-written file may be read on any day, and must give the same REFs each time.
    refs_go_by_words: bool = False
    # The wordings of each entry that has just been forgotten, by its first REF.
    forgotten: dict[str, list[str]] = field(default_factory=dict)
    memory: Memory = field(default_factory=Memory)
    changes: list[Change] = field(default_factory=list)
    skipped: list[Change] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    archived: list[Entry] = field(default_factory=list)
    _last_id: int | None = None

    @property
    def today(self) -> str:
        return self.now.date().isoformat()

    def note_text(self, name: str, **values: object) -> str:
        return note_text(self.progress.language, name, **values)

    def admit(self, text: str) -> str:
        """Words that a command was given, as they may be stored."""
        admitted = screened(text)
        if is_off_the_record(admitted):
            raise RecorderError(tr("These words ask not to be recorded, so nothing was written."))
        if without_private_parts(text) != text:
            self.warnings.append(tr("left out what is marked {}", PRIVATE_TAG))
        if admitted.count(MASK) > text.count(MASK):
            self.warnings.append(tr("masked what looks like a secret"))
        return admitted

    def next_label(self, task: Entry) -> str:
        if self.is_pending:
            return self.new_ref(task)
        if self._last_id is None:
            archived = max(self.archive.ids, default=0), self.archive.highest_added_id
            self._last_id = max(self.progress.last_id, self.highest_elsewhere(), *archived)
        self._last_id += 1
        return str(self._last_id)

    def new_ref(self, entry: Entry) -> str:
        """A REF that neither file has had."""
        if self.refs_go_by_words:
            entry = replace(entry, date="", fields={})
        return unused_ref(entry, self._refs_taken)

    @cached_property
    def _refs_taken(self) -> set[str]:
        return refs_taken_in(str(self.progress), self.archive.old)

    def add(self, entry: Entry, details: Iterable[str] = (), action: str = "added", why: str = "") -> Entry:
        """Add a new entry, with an ID or a REF, and a date if it has none."""
        entry = replace(entry, date=entry.date or self.today)
        if entry.kind in TASKS:
            entry.label = self.next_label(entry)
        else:
            entry.stored_ref = self.new_ref(entry)
        written = self.progress.add(entry, details)
        self.report(action, written, why)
        return written

    def skip(self, entry: Entry, why: str) -> None:
        self.skipped.append(Change("skipped", entry.kind, entry.id, entry.text, why, entry.ref))

    def skip_statement(self, statement: Statement, why: str, holder: Entry | None = None) -> None:
        """`holder` is the entry that says the same already."""
        ref = holder.ref if holder else ""
        self.skipped.append(Change("skipped", statement.kind, None, statement.text, why, ref))

    def report(self, action: str, entry: Entry, why: str = "") -> None:
        action_word = "asked" if entry.is_question and action == "flagged" else ""
        kind_word = "Question" if entry.is_question else ""
        if entry.is_failed_approach:
            kind_word = "Tried"
        self.changes.append(Change(action, entry.kind, entry.id, entry.text, why, entry.ref, action_word, kind_word))

    def _id_that_leaves_no_trace(self) -> int:
        """A table row's bare number is not found in the archive, so the counter must keep it taken. Else 0."""
        highest = self.archive.highest_added_id
        return (
            highest if highest and highest > self.progress.last_id and highest not in ids_in(self.archive.added) else 0
        )

    def finish(self) -> tuple[str, str]:
        """The new text of both files."""
        if last_id := self._last_id or self._id_that_leaves_no_trace():
            self.progress.set_comment("last-id", [str(last_id)])
        if self.archive.added:
            self.progress.point_to(self.archive_name)
        self.progress.stamp(self.now)
        return str(self.progress), self.archive.text(self.project_name, self.today)
