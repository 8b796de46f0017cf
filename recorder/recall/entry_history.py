"""One entry, live or archived, and what has happened to it."""

from dataclasses import dataclass, replace

from recorder.document import lookup
from recorder.document.entry import Fate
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
    earlier = [old for old in lookup.forms_of(archive, entry.ref, with_what_it_replaced=True) if old.retired]
    # An archived line that was reopened stands in the archive again, with the day.
    earlier = [old for old in earlier if old.section and (old.retired_on or old.retired is not Fate.REOPENED)]
    history = [record.item(old, record.names[0]) for old in progress.entries if old.successor == entry.ref]
    history += [record.item(old, record.names[1]) for old in earlier if old.line != entry.line or entry in progress]
    steps = steps_of(entry) if entry.label else []
    return Story(record.item(entry, record.names[0] if entry in progress else record.names[1]), steps, history)
