"""The whole record as readers see it, on one day."""

import datetime
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from recorder.document.archive import Archive
from recorder.document.entry import DEFAULT_PRIORITY, Entry, Fate
from recorder.document.findings import misspelt_headings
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
        """A line on each damaged pending file, on the list items that are no entries, and on each misspelt heading."""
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
        return lines + [f"{name}:{fault.line}: {fault.message}" for fault in misspelt_headings(self.progress)]

    def archived(self, only_recent: bool = False) -> list[Item]:
        return [
            self.item(entry, self.names[1]) for entry in (self.archive.recent if only_recent else self.archive.entries)
        ]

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
        waiting = (*OPEN, Kind.NEEDS_CONFIRMATION)
        return [
            item
            for item in (sorted(self.live, key=lambda item: item.dormant) if ready else self.live)
            if item.kind in wanted
            and (not priority or item.priority == priority)
            and (not owner or item.is_owned_by(owner))
            and (not overdue or (item.kind in OPEN and self.age(item.fields.get("due", "")) > 0))
            and (
                not stale
                or (item.kind in waiting and self.age(max(item.date, item.confirmed)) > self.settings.stale_days)
            )
            and (not ready or item.is_ready)
            and (not auto or item.auto)
            and (not since or item.last_touched >= since)
        ]

    def item(self, entry: Entry, file: str) -> Item:
        ending, first_ref = None if entry.retired else entry.ending, entry.first_ref
        if file == self.names[1]:
            add_links(entry, [])
        may_wait = "after" in entry.fields or "waiting" in entry.fields
        fate = entry.retired or ("overturned" if ending else "")
        return Item(
            entry.kind,
            entry.id,
            entry.ref,
            entry.text,
            entry.date,
            (entry.priority or DEFAULT_PRIORITY) if entry.kind in OPEN else "",
            {
                name: value
                for name, value in ({"context": entry.under} | entry.fields | {"forbid": entry.forbids}).items()
                if name != "added" and value
            },
            tuple(entry.details),
            entry.section,
            file,
            entry.line,
            _SUPERSEDED if fate else self._importance(entry),
            fate,
            ending.date if ending else entry.retired_on,
            _why(ending) if ending else entry.retired_why,
            entry.is_guess,
            tuple(waits_for(entry, self._unfinished)) if may_wait and not entry.retired else (),
            confirmed=self._confirmations.get(first_ref, ""),
            request=self._requests.get(entry.ref, "") if entry.kind is Kind.PINNED else "",
            by="guess" if entry.is_guess else self._authors.get(first_ref, ""),
            finished_in=self._finished_in(entry) if entry.kind in OPEN and self._finished else "",
            claimed_by=self._claims.get(first_ref, "") if entry.kind is Kind.TODO and not entry.retired else "",
            first_ref=first_ref,
            pending=first_ref in self.pending_refs,
        )

    def successor_of(self, entry: Entry) -> str:
        """The REF of what took an entry's place, or "" if nothing did."""
        if ending := entry.ending:
            return ending.successor
        if entry.retired_why.startswith(("→ ", "#")):
            return entry.retired_why.lstrip("→ #")
        # A task that was reworded or reopened keeps its ID.
        return entry.ref if entry.retired in (Fate.EDITED, Fate.REOPENED) else ""

    def _importance(self, entry: Entry) -> float:
        score = _BASE[entry.kind] + 0.1 * ("evidence" in entry.fields)
        if entry.kind in OPEN:
            score += {"P0": 0.25, "P1": 0, "": 0}.get(entry.priority, -0.15)
        if self.settings.decay_days and entry.kind is not Kind.PINNED:
            score *= 0.5 ** (max(0, self.age(entry.date)) / self.settings.decay_days)
        return round(min(1.0, score), 3)

    def _finished_in(self, task: Entry) -> str:
        """A task that was reopened here is still finished in a worktree that is behind."""
        name, day = self._finished.get(task.first_ref, ("", ""))
        return "" if task.reopened_on >= day or task.retired else name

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
