"""One entry, live or archived, and what has happened to it."""

from dataclasses import dataclass, replace

from recorder.document import lookup
from recorder.document.entry import Entry
from recorder.document.steps import steps_of
from recorder.kinds import Kind
from recorder.recall.items import Item
from recorder.recall.record import Record


@dataclass(frozen=True)
class Story:
    entry: Item
    # Whether each step of a task is ticked, and its words.
    steps: list[tuple[bool, str]]
    # Its earlier forms and what it replaced, oldest first.
    history: list[Item]
    # The commit that brought it, and that commit's author; "" until it is committed.
    commit: str = ""
    author: str = ""

    def as_data(self) -> dict[str, object]:
        steps = [{"text": text, "done": done} for done, text in self.steps]
        history, commit = list(map(vars, self.history)), {"commit": self.commit, "author": self.author}
        return {"entries": [vars(self.entry)], "steps": steps, "history": history, **commit}


def story(record: Record, ref: str | int) -> Story:
    progress, archive = record.progress, record.archive
    found = lookup.live(progress, ref) or lookup.last_form(archive, ref)
    if not found and (aside := lookup.set_aside(progress, ref)):
        return Story(replace(record.item(aside, record.names[0]), kind=Kind.NOTE, priority=""), [], [])
    entry = found or lookup.find(progress, archive, ref)
    earlier: list[Entry] = []
    handles = {entry.handle}
    # A new wording may have a new handle, which the old line points to.
    for old in reversed(archive.entries if entry.id is None or "→" in archive.old else lookup.archived(archive, ref)):
        if old.retired and (old.handle in handles or old.retired_why.removeprefix("→ ") in handles):
            handles.add(old.handle)
            earlier[:0] = [old] if old.section and (old.retired_on or old.retired != "reopened") else []
    history = [item for item in record.live if item.why == f"→ {entry.ref}"]
    history += [record.item(old, record.names[1]) for old in earlier if old.line != entry.line or entry in progress]
    steps = steps_of(entry) if entry.label else []
    return Story(record.item(entry, record.names[0] if entry in progress else record.names[1]), steps, history)
