"""Recognising what the record already holds, so that a replay changes nothing."""

import datetime
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

from recorder.document.archive import Archive
from recorder.document.draft import Draft
from recorder.document.entry import DEFAULT_PRIORITY, Entry, Fate
from recorder.document.names import iso_date
from recorder.document.progress import Progress
from recorder.kinds import OPEN, PROTECTED, TASKS, Kind
from recorder.language import wording
from recorder.language.messages import tr
from recorder.model import Statement
from recorder.text.cleaning import fingerprint, fingerprints_of_prefixes
from recorder.text.regex import regex

_UNTIL_A_TASK_RECURS = datetime.timedelta(weeks=4)
_NAME_IN_CODE = regex(r"\b(?:[A-Za-z0-9]+(?:_[A-Za-z0-9]+)+|[a-z]{2,}(?:[A-Z][a-z0-9]*)+)\b", re.ASCII)
_MERGED = regex(r"<!-- recorder: merged ([0-9a-f ]+) -->")


class Replayed(NamedTuple):
    statements: Sequence[Statement]
    # By this, the whole delta is known the next time.
    mark_of_the_whole: str


class Holdings:
    """Entries by their wording, and fingerprints of the wordings that were merged away."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._live: dict[str, list[Entry]] = {}
        self._add(draft.progress.entries)
        self._own = draft.progress.comment("merged")
        self._known = marks_in(draft.progress, draft.archive)
        self._count = len(self._own)

    def _add(self, entries: list[Entry]) -> None:
        self._seen = len(self._draft.progress.written)
        for entry in entries:
            self._live.setdefault(wording(entry.text), []).append(entry)

    def live(self, text: str) -> list[Entry]:
        self._add(self._draft.progress.written[self._seen :])
        alike = (entry for entry in self._live.get(wording(text), []) if entry in self._draft.progress)
        return [entry for entry in alike if not spell_a_name_differently(entry.text, text)]

    def recurs(self, statement: Statement) -> bool:
        """Whether a finished task is due again. "By Friday", replayed next week, is not far enough off for that."""
        if statement.kind not in OPEN or not (due := iso_date(statement.fields.get("due", ""))):
            return False
        earlier = [*self.live(statement.text), *self.archived(statement.text)]
        if not earlier or any(task.kind in OPEN and not task.retired for task in earlier):
            return False
        last = max(iso_date(task.fields.get("due", "")) or task.date for task in earlier)
        with suppress(ValueError, OverflowError):
            return last <= str(datetime.date.fromisoformat(due) - _UNTIL_A_TASK_RECURS)
        return False

    def why_held(self, statement: Statement) -> tuple[str, Entry | None]:
        """Where the statement is already, in words for people, or ""; and the entry that holds it."""
        for entry in chain(reversed(self.live(statement.text)), self.archived(statement.text)):
            if _covers(entry, statement):
                return self._where(entry, statement), entry
        if self._draft.archive.forgot(statement.text):
            return tr("dropped earlier; `recorder add` brings it back"), None
        # A rule that was refused for a conflict may come again, and name what it replaces.
        may_repeat = statement.kind in OPEN or ("replaces" in statement.fields and not self.live(statement.text))
        if not may_repeat and self.was_merged(statement):
            return tr("already recorded"), None
        return "", None

    def _where(self, entry: Entry, statement: Statement) -> str:
        if entry.retired is Fate.DROPPED:
            return tr("dropped earlier; `recorder add` brings it back")
        if entry.retired is Fate.REOPENED:
            return tr("said before the task was reopened; to finish it again, name its ID")
        if entry.kind is Kind.DONE and statement.kind in OPEN:
            return tr("already finished; `recorder add` makes it a new task")
        return tr("already recorded") if entry in self._draft.progress else tr("already in the archive")

    def replayed_among(self, statements: Sequence[Statement]) -> Replayed:
        """A line may rightly come again after a reopening, so only a whole delta is known again. It may have grown."""
        marks = fingerprints_of_prefixes(
            f"{said.action or said.kind} {wording(said.text)} {said.fields}" for said in statements
        )
        known = max((count for count, mark in enumerate(marks, 1) if mark in self._known), default=0)
        return Replayed(statements[:known], marks[-1] if marks else "")

    def was_merged(self, statement: Statement) -> bool:
        return _fingerprint(statement) in self._known

    def remember(self, statement: Statement) -> None:
        self.learn(_fingerprint(statement))

    def cover(self, entry: Entry, statement: Statement) -> None:
        """Remember a statement that cannot be told from the entry that it became."""
        differs = wording(entry.text) != wording(statement.text) or new_details(entry, statement)
        if differs or _replaces_another(statement, entry):
            self.remember(statement)

    def learn(self, mark: str) -> None:
        if mark not in self._known:
            self._known.add(mark)
            self._own.append(mark)

    def save(self) -> None:
        if self._draft.changes and len(self._own) > self._count:
            self._draft.progress.set_comment("merged", self._own)

    def archived(self, text: str) -> Iterator[Entry]:
        for entry in self._draft.archive.containing(text):
            if wording(entry.text) == wording(text) and not spell_a_name_differently(entry.text, text):
                yield entry


def marks_in(progress: Progress, archive: Archive) -> set[str]:
    """The fingerprints of what has been merged, and the marks of the pending files that have been folded."""
    return {*progress.comment("merged"), *" ".join(_MERGED.findall(archive.old)).split()}


def spell_a_name_differently(one: str, other: str) -> bool:
    """As with user_id and userId. To code they are two names, though they have the same wording."""
    ours, theirs = ({wording(name): name for name in _NAME_IN_CODE.findall(text)} for text in (one, other))
    return any(ours[key] != theirs[key] for key in ours.keys() & theirs.keys())


def _fingerprint(statement: Statement) -> str:
    if statement.kind in OPEN:
        return fingerprint("open", wording(statement.text))
    scope = [statement.fields["scope"]] if "scope" in statement.fields else []
    return fingerprint(statement.kind, *map(wording, (statement.text, *statement.details)), *scope)


def _replaces_another(statement: Statement, entry: Entry) -> bool:
    return statement.fields.get("replaces") not in (None, entry.fields.get("replaces"))


def new_details(entry: Entry, statement: Statement) -> list[str]:
    return [detail for detail in dict.fromkeys(statement.details) if not entry.has_detail(detail)]


def _covers(entry: Entry, statement: Statement) -> bool:
    """Whether an entry of the same wording leaves the statement nothing to add."""
    if entry.kind in TASKS and statement.kind in TASKS:
        return _covers_task(entry, statement)
    if entry.kind in PROTECTED and entry.fields.get("scope") != statement.fields.get("scope"):
        return False
    alike = entry.kind is statement.kind or statement.kind in (Kind.NOTE, Kind.NEEDS_CONFIRMATION)
    return alike and not _replaces_another(statement, entry) and not new_details(entry, statement)


def _covers_task(task: Entry, statement: Statement) -> bool:
    if task.retired is Fate.DROPPED or (task.kind is Kind.DONE and statement.kind in OPEN):
        return True
    if TASKS.index(task.kind) < TASKS.index(statement.kind) or new_details(task, statement):
        return False
    if task.kind is Kind.DONE:
        return True
    gains_a_field = any(name not in ("priority", "source", *task.fields) for name in statement.fields)
    return not gains_a_field and statement.fields.get("priority", "P9") >= (task.priority or DEFAULT_PRIORITY)
