"""An entry as readers see it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from recorder.kinds import ASKS_TO_DROP, HISTORY, Kind
from recorder.language import fold
from recorder.language.messages import tr, translated
from recorder.text.sub_lines import REMARK, undated


# Not frozen: a recap makes one for each entry, and a frozen one takes twice as long to make.
@dataclass
class Item:
    """One entry, as `list` and `search` give it."""

    kind: str
    id: int | None
    ref: str
    text: str
    date: str = ""
    priority: str = ""
    fields: Mapping[str, str] = field(default_factory=dict)
    details: tuple[str, ...] = ()
    section: str = ""
    file: str = ""
    line: int = 0
    importance: float = 0.5
    # "overturned" for a rule or decision; for an old line in the archive, what happened to it, when and why.
    superseded: str = ""
    superseded_on: str = ""
    why: str = ""
    # Whether it is a guess from a conversation.
    auto: bool = False
    # The unfinished tasks that come before this one, and the reason for any other wait.
    waits_for: tuple[str, ...] = ()
    # Whether it is an open task or question that the project has moved on from.
    dormant: bool = False
    # The day on which it was last said to hold still.
    confirmed: str = ""
    # For a rule: the REF of a request to lift it, which waits for the owner.
    request: str = ""
    # "guess", "agent" or "command"; "" if this clone does not know.
    by: str = ""
    # For an open task: another worktree, in which it is finished.
    finished_in: str = ""
    # For an open task: who has it in progress in another worktree.
    claimed_by: str = ""
    # The files that it names, which git once had and has no longer. Only recall looks for them.
    gone_files: tuple[str, ...] = ()
    # For a task that was pending once, the handle that it had then. Otherwise its REF.
    first_ref: str = ""
    # Whether a change to it waits in progress.d/. Its file and line are those that a fold would give it.
    pending: bool = False

    @property
    def handle(self) -> str:
        return self.ref if self.id is None else f"#{self.ref}"

    @property
    def outcome(self) -> str:
        """What was last said about a finished task. Its title may well read like an open bug."""
        remarks = [
            undated(detail) for detail in self.details if (date := REMARK.match(detail)) and date[1] >= self.date
        ]
        return remarks[-1] if remarks and self.kind == Kind.DONE else ""

    @property
    def text_with_outcome(self) -> str:
        return f"{self.text} → {self.outcome}" if self.outcome else self.text

    @property
    def last_touched(self) -> str:
        return max(self.last_written, self.confirmed)

    @property
    def last_written(self) -> str:
        """The day when it was added, or last had a remark."""
        if not self.details:
            return self.date
        return max([self.date, *(remark[1] for remark in map(REMARK.match, self.details) if remark)])

    @property
    def is_question(self) -> bool:
        return self.kind == Kind.NEEDS_CONFIRMATION and "kind" not in self.fields

    @property
    def is_about_a_rule(self) -> bool:
        return self.fields.get("kind") == ASKS_TO_DROP and self.fields.get("about", "").startswith("p-")

    @property
    def is_history(self) -> bool:
        return self.kind == Kind.NOTE and self.fields.get("kind") == HISTORY

    @property
    def is_ready(self) -> bool:
        return self.kind == Kind.TODO and not (self.superseded or self.waits_for or self.claimed_by or self.finished_in)

    @property
    def is_current(self) -> bool:
        """Whether it may be offered as something that holds."""
        return not (self.superseded or self.finished_in or self.is_history)

    @property
    def open_steps(self) -> list[str]:
        return [undated(detail) for detail in self.details if detail.startswith("[ ] ")]

    def marks(self) -> list[str]:
        """Why it is not simply what it seems. Every view shows these."""
        marks = []
        if self.superseded:
            fate = f"{translated(self.superseded)} {self.superseded_on}".strip()
            marks.append(f"{fate}: {self.why}" if self.why else fate)
        if self.finished_in:
            marks.append(tr("finished in the worktree {name}", name=self.finished_in))
        elif self.claimed_by:
            marks.append(tr("claimed by {owner} in another worktree", owner=self.claimed_by))
        if self.dormant:
            marks.append(tr("dormant"))
        if "forbid" in self.fields and not self.superseded:
            marks.append(tr("checked"))
        if self.request:
            marks.append(tr("in force; the owner is asked to lift it"))
        marks += [tr("{path} is gone", path=path) for path in self.gone_files]
        return marks + self._waits()

    def _waits(self) -> list[str]:
        """The reason for a wait stands as it was typed."""
        why = self.fields.get("waiting", "")
        tasks = [handle for handle in self.waits_for if handle != why]
        notes = [tr("waits for {what}", what=", ".join(tasks))] if tasks else []
        if why in self.waits_for:
            notes.append(tr("blocked: {why}", why=why))
        return notes

    def is_owned_by(self, name: str) -> bool:
        owners = fold(self.fields.get("owner", "")).replace("、", ",").replace("&", ",").replace("/", ",").split(",")
        return fold(name).lstrip("@") in (word for group in owners for word in (group.strip(" @"), *group.split()))
