"""The whole record as readers see it, on one day."""

import datetime
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

from recorder.document.archive import Archive
from recorder.document.entry import DEFAULT_PRIORITY, Entry
from recorder.document.findings import misspelt_headings, stranded_fields
from recorder.document.links import unfinished_tasks, waits_for
from recorder.document.migration import add_links
from recorder.document.progress import Progress
from recorder.document.state_lines import Ending
from recorder.kinds import OPEN, Kind
from recorder.language.messages import tr
from recorder.recall.dormancy import mark_dormant
from recorder.recall.items import Item
from recorder.settings import Settings
from recorder.text.cleaning import shorten

_BASE = {
    Kind.PINNED: 1.0,
    Kind.DECISION: 0.8,
    Kind.DOING: 0.7,
    Kind.RISK: 0.6,
    Kind.TODO: 0.55,
    Kind.ASSUMPTION: 0.5,
    Kind.DONE: 0.4,
    Kind.NEEDS_CONFIRMATION: 0.35,
    Kind.NOTE: 0.2,
}
_SUPERSEDED = 0.1
# What stands for the file of a personal rule.
PERSONAL = "personal"


@dataclass
class Record:
    """Everything that there is to read, as of one day."""

    progress: Progress
    archive: Archive
    settings: Settings
    today: datetime.date
    names: tuple[str, str] = ("progress.md", "progress.archive.md")
    memory: list[Item] = field(default_factory=list)
    # Who has each task in progress in other worktrees.
    claims_elsewhere: Callable[[], Mapping[str, str]] = dict
    # Where there is no record yet, a line on a file that may be one.
    other_record: str = ""
    # The rules of the repository's own record, if this is a package's.
    inherited: Callable[[], list[Item]] = list
    # The user's own rules. They are only ever told to an agent, and written into no file of the project.
    personal: Callable[[], list[Item]] = list
    # For each REF that was written in this clone, "agent" or "command".
    authors: Callable[[], Mapping[str, str]] = dict
    # The tasks that other worktrees have finished, each with the worktree's name and the day.
    finished_elsewhere: Callable[[], Mapping[str, tuple[str, str]]] = dict
    # A line on git conflict markers, if it was read despite them.
    conflict: str = ""
    # How many pending files wait for a fold, the first REFs of their entries, and a line on each damaged one.
    pending_count: int = 0
    pending_refs: Container[str] = ()
    damaged: Sequence[str] = ()

    @cached_property
    def live(self) -> list[Item]:
        items = [self.item(entry, self.names[0]) for entry in self.progress.entries]
        mark_dormant(items, self.archive.latest_dates())
        return items

    @property
    def rules(self) -> list[Item]:
        """Those in force."""
        rules = (entry for entry in self.progress.entries if entry.kind is Kind.PINNED and not entry.ending)
        return [self.item(rule, self.names[0]) for rule in rules]

    @property
    def not_understood(self) -> list[str]:
        """A line on each damaged pending file, on list items that are no entries, and on misread lines."""
        unread, name = self.progress.unread, self.names[0]
        places = [f"{shorten(title, 40)} ({name}:{line})".lstrip() for title, line, _ in unread[:3]]
        lines = list(self.damaged)
        if unread:
            where = ", ".join([*places, "…"] if len(unread) > 3 else places)
            lines.append(
                tr(
                    "List items under headings that recorder does not read: {count}, in {name}.",
                    count=sum((count for *_, count in unread)),
                    name=where,
                )
            )
        faults = [*misspelt_headings(self.progress), *islice(stranded_fields(self.progress), 3)]
        return lines + [f"{name}:{fault.line}: {fault.message}" for fault in faults]

    def archived(self, only_recent: bool = False) -> list[Item]:
        entries = self.archive.recent if only_recent else self.archive.entries
        return [self.item(entry, self.names[1]) for entry in entries]

    def age(self, date: str) -> int:
        """In days; 0 if there is no valid date."""
        try:
            return (self.today - datetime.date.fromisoformat(date)).days
        except ValueError:
            return 0

    def select(
        self,
        kinds: Iterable[Kind] = (),
        priority: str | None = None,
        owner: str | None = None,
        overdue: bool = False,
        stale: bool = False,
        ready: bool = False,
        since: str = "",
        auto: bool = False,
    ) -> list[Item]:
        wanted = set(kinds) or set(Kind)
        items = [item for item in self.live if item.kind in wanted and item.last_touched >= since]
        if priority:
            items = [item for item in items if item.priority == priority]
        if owner:
            items = [item for item in items if item.is_owned_by(owner)]
        if overdue:
            items = [item for item in items if item.kind in OPEN and self.age(item.fields.get("due", "")) > 0]
        if stale:
            items = [item for item in items if self._is_stale(item)]
        if auto:
            items = [item for item in items if item.auto]
        if ready:
            items = sorted((item for item in items if item.is_ready), key=lambda item: item.dormant)
        return items

    def _is_stale(self, item: Item) -> bool:
        is_waiting = item.kind in (*OPEN, Kind.NEEDS_CONFIRMATION)
        return is_waiting and self.age(max(item.date, item.confirmed)) > self.settings.stale_days

    def item(self, entry: Entry, file: str) -> Item:
        if file == self.names[1]:
            add_links(entry, [])
        ref = entry.first_ref
        fields = {"context": entry.under} | entry.fields | {"forbid": entry.forbids}
        item = Item(
            entry.kind,
            entry.id,
            entry.ref,
            entry.text,
            entry.date,
            fields={name: value for name, value in fields.items() if name != "added" and value},
            details=tuple(entry.details),
            section=entry.section,
            file=file,
            line=entry.line,
            auto=entry.is_guess,
            confirmed=self._confirmations.get(ref, ""),
            request=self._requests.get(ref, ""),
            by="guess" if entry.is_guess else self._authors.get(ref, ""),
            first_ref=ref,
            pending=ref in self.pending_refs,
        )
        if entry.kind in OPEN:
            item.priority = entry.priority or DEFAULT_PRIORITY
        if entry.retired:
            item.superseded, item.superseded_on, item.why = entry.retired, entry.retired_on, entry.retired_why
        elif ending := entry.ending:
            item.superseded, item.superseded_on, item.why = "overturned", ending.date, _why(ending)
        elif entry.kind in OPEN:
            self._add_how_it_stands(entry, item)
        item.importance = _SUPERSEDED if item.superseded else self._importance(entry)
        return item

    def _add_how_it_stands(self, task: Entry, item: Item) -> None:
        if "after" in task.fields or "waiting" in task.fields:
            item.waits_for = tuple(waits_for(task, self._unfinished))
        if task.kind is Kind.TODO:
            item.claimed_by = self._claims.get(item.first_ref, "")
        worktree, day = self._finished.get(item.first_ref, ("", ""))
        # A task that was reopened here is still finished in a worktree that is behind.
        if worktree and task.reopened_on < day:
            item.finished_in = worktree

    def _importance(self, entry: Entry) -> float:
        score = _BASE[entry.kind]
        if "evidence" in entry.fields:
            score += 0.1
        if entry.kind in OPEN:
            score += {"P0": 0.25, "P1": 0, "": 0}.get(entry.priority, -0.15)
        if self.settings.decay_days and entry.kind is not Kind.PINNED:
            score *= 0.5 ** (max(0, self.age(entry.date)) / self.settings.decay_days)
        return round(min(1.0, score), 3)

    @cached_property
    def _finished(self) -> Mapping[str, tuple[str, str]]:
        return self.finished_elsewhere()

    @cached_property
    def _claims(self) -> Mapping[str, str]:
        return self.claims_elsewhere()

    @cached_property
    def _authors(self) -> Mapping[str, str]:
        return self.authors()

    @cached_property
    def _confirmations(self) -> dict[str, str]:
        return self.archive.confirmations()

    @cached_property
    def _requests(self) -> dict[str, str]:
        return {entry.rule_in_question: entry.ref for entry in self.progress.entries if entry.rule_in_question}

    @cached_property
    def _unfinished(self) -> set[str]:
        return unfinished_tasks(self.progress, self.archive)


def _why(ending: Ending) -> str:
    return f"→ {ending.successor}" if ending.successor else ending.reason
