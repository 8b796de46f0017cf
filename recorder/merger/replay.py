"""Recognising what the record already holds, so that a replay changes nothing."""

from collections.abc import Iterator

from recorder.document.draft import Draft
from recorder.document.entry import Entry, fingerprint
from recorder.document.steps import undated
from recorder.language import wording
from recorder.model import OPEN, TASKS, Kind, Statement
from recorder.text.regex import regex

_MERGED = regex(r"<!-- recorder: merged ([0-9a-f ]+) -->")


class Holdings:
    """Entries by their wording, and fingerprints of the wordings that were merged away."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._live: dict[str, list[Entry]] = {}
        self._add(draft.progress.entries)
        self._own = draft.progress.comment("merged")
        self._known = {*self._own, *" ".join(_MERGED.findall(draft.archive.old)).split()}
        self._count = len(self._own)

    def _add(self, entries: list[Entry]) -> None:
        self._seen = len(self._draft.progress.written)
        for entry in entries:
            self._live.setdefault(wording(entry.text), []).append(entry)

    def live(self, text: str) -> list[Entry]:
        self._add(self._draft.progress.written[self._seen :])
        return [entry for entry in self._live.get(wording(text), []) if entry in self._draft.progress]

    def why_held(self, statement: Statement) -> tuple[str, Entry | None]:
        """The name of the message that says where the statement is already, or ""; and the entry that holds it."""
        for entry in reversed(self.live(statement.text)):
            if _covers(entry, statement):
                return "held_done" if entry.kind is Kind.DONE and statement.kind in OPEN else "held", entry
        for entry in self.archived(statement.text):
            if _covers(entry, statement):
                is_done = entry.kind is Kind.DONE and statement.kind in OPEN
                fate = {"dropped": "held_dropped", "reopened": "held_reopened"}.get(entry.retired)
                return fate or ("held_done" if is_done else "held_archive"), entry
        if self._draft.archive.forgot(statement.text):
            return "held_dropped", None
        # A rule that was refused for a conflict may come again, and name what it replaces.
        may_repeat = statement.kind in OPEN or ("replaces" in statement.fields and not self.live(statement.text))
        return "held" if not may_repeat and self.was_merged(statement) else "", None

    def was_merged(self, statement: Statement) -> bool:
        return self.knows(_fingerprint(statement.kind, statement.text, statement.details))

    def remember(self, kind: Kind, text: str, details: tuple[str, ...] = ()) -> None:
        self.learn(_fingerprint(kind, text, details))

    def cover(self, entry: Entry, statement: Statement) -> None:
        """Remember a statement that cannot be told from the entry that it became."""
        differs = wording(entry.text) != wording(statement.text) or new_details(entry, statement)
        if differs or statement.fields.get("replaces") not in (None, entry.fields.get("replaces")):
            self.remember(statement.kind, statement.text, statement.details)

    def knows(self, mark: str) -> bool:
        return mark in self._known

    def learn(self, mark: str) -> None:
        if mark not in self._known:
            self._known.add(mark)
            self._own.append(mark)

    def save(self) -> None:
        if self._draft.changes and len(self._own) > self._count:
            self._draft.progress.set_comment("merged", self._own)

    def archived(self, text: str) -> Iterator[Entry]:
        return (entry for entry in self._draft.archive.containing(text) if wording(entry.text) == wording(text))


def _fingerprint(kind: Kind, text: str, details: tuple[str, ...]) -> str:
    return fingerprint("open" if kind in OPEN else kind, *map(wording, (text, *(() if kind in OPEN else details))))


def new_details(entry: Entry, statement: Statement) -> list[str]:
    known = {wording(undated(detail)) for detail in entry.details}
    return [detail for detail in dict.fromkeys(statement.details) if wording(undated(detail)) not in known]


def _covers(entry: Entry, statement: Statement) -> bool:
    """Whether an entry of the same wording leaves the statement nothing to add."""
    if entry.kind in TASKS and statement.kind in TASKS:
        if entry.retired == "dropped" or (entry.kind is Kind.DONE and statement.kind in OPEN):
            return True
        if TASKS.index(entry.kind) < TASKS.index(statement.kind):
            return False
        # A live task may still gain fields; that is for the merger to see.
        if entry.kind in OPEN or (not entry.retired and entry.section):
            gains = [name for name in statement.fields if name not in ("priority", "source", *entry.fields)]
            raised = entry.kind in OPEN and statement.fields.get("priority", "P9") < (entry.priority or "P1")
            return not (entry.kind in OPEN and gains) and not raised and not new_details(entry, statement)
    if statement.fields.get("replaces") not in (None, entry.fields.get("replaces")):
        return False
    alike = entry.kind is statement.kind or statement.kind in (Kind.NOTE, Kind.NEEDS_CONFIRMATION)
    return alike and not new_details(entry, statement)
