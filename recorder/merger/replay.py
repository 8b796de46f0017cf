"""Recognising what the record already holds, so that a replay changes nothing."""

from collections.abc import Iterator
from hashlib import blake2b

from recorder.document.draft import Draft
from recorder.document.entry import Entry
from recorder.language import wording
from recorder.model import OPEN, TASKS, Kind, Statement
from recorder.text.regex import regex

_MERGED = regex(r"<!-- recorder: merged ([0-9a-f ]+) -->")


class Holdings:
    """Entries by their wording, and fingerprints of the wordings that were merged away."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._live: dict[str, list[Entry]] = {}
        for entry in draft.progress.entries:
            self.add(entry)
        self._own = draft.progress.comment("merged")
        self._known = {*self._own, *" ".join(_MERGED.findall(draft.archive.old)).split()}
        self._count = len(self._own)

    def add(self, entry: Entry) -> None:
        self._live.setdefault(wording(entry.text), []).append(entry)

    def discard(self, entry: Entry) -> None:
        self._live[wording(entry.text)].remove(entry)

    def live(self, text: str) -> list[Entry]:
        return self._live.get(wording(text), [])

    def why_held(self, statement: Statement) -> str:
        """The name of the message that says where the statement is already, or ""."""
        live = self.live(statement.text)
        for entry in reversed(live):
            if _covers(entry, statement):
                return "held_done" if entry.kind is Kind.DONE and statement.kind in OPEN else "held"
        for entry in self._archived(statement.text):
            if _covers(entry, statement):
                is_done = entry.kind is Kind.DONE and statement.kind in OPEN
                return "held_dropped" if entry.retired == "dropped" else "held_done" if is_done else "held_archive"
        return "held" if statement.kind not in OPEN and self.was_merged(statement) else ""

    def was_merged(self, statement: Statement) -> bool:
        return _fingerprint(statement.kind, statement.text, statement.details) in self._known

    def remember(self, kind: Kind, text: str, details: tuple[str, ...] = ()) -> None:
        if (fingerprint := _fingerprint(kind, text, details)) not in self._known:
            self._known.add(fingerprint)
            self._own.append(fingerprint)

    def save(self) -> None:
        if self._draft.changes and len(self._own) > self._count:
            self._draft.progress.set_comment("merged", self._own)

    def _archived(self, text: str) -> Iterator[Entry]:
        return (entry for entry in self._draft.archive.containing(text) if wording(entry.text) == wording(text))


def _fingerprint(kind: Kind, text: str, details: tuple[str, ...]) -> str:
    words = "\n".join(["open" if kind in OPEN else kind, *map(wording, (text, *(() if kind in OPEN else details)))])
    return blake2b(words.encode(), digest_size=5).hexdigest()


def new_details(entry: Entry, statement: Statement) -> list[str]:
    known = set(map(wording, entry.details))
    return [detail for detail in dict.fromkeys(statement.details) if wording(detail) not in known]


def _covers(entry: Entry, statement: Statement) -> bool:
    """Whether an entry of the same wording leaves the statement nothing to add."""
    if entry.kind in TASKS and statement.kind in TASKS:
        if entry.retired == "dropped" or (entry.kind is Kind.DONE and statement.kind in OPEN):
            return True
        if TASKS.index(entry.kind) < TASKS.index(statement.kind):
            return False
        # A live task may still gain fields; that is for the merger to see.
        if entry.kind in OPEN or (not entry.retired and entry.section):
            gains = [name for name in statement.fields if name != "priority" and name not in entry.fields]
            raised = entry.kind in OPEN and statement.fields.get("priority", "P9") < (entry.priority or "P1")
            return not (entry.kind in OPEN and gains) and not raised and not new_details(entry, statement)
    alike = entry.kind is statement.kind or statement.kind in (Kind.NOTE, Kind.NEEDS_CONFIRMATION)
    return alike and not new_details(entry, statement)
