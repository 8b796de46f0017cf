"""What can happen to an entry. Commands and the lines of a delta both come here.

Each function returns the entry as it now stands. Whatever is said exactly about a guess makes it exact.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from recorder.document import lookup
from recorder.document.draft import Draft
from recorder.document.entry import KIND_NAMES, Entry, describe, moved
from recorder.document.fields import refs_in
from recorder.document.links import superseded, waits_for
from recorder.document.steps import steps_of, ticked, undated
from recorder.errors import RecorderError
from recorder.language import data, fold, wording
from recorder.language.messages import tr
from recorder.model import OPEN, PROTECTED, TASKS, Kind


def with_fields(entry: Entry, values: Mapping[str, str]) -> Entry:
    """An empty value clears its field."""
    fields = {name: value for name, value in {**entry.fields, "source": "", **values}.items() if value}
    return replace(
        entry, priority=fields.pop("priority", "" if "priority" in values else entry.priority), fields=fields
    )


def remarks(entry: Entry, texts: Iterable[str], date: str) -> list[str]:
    """Dated sub-lines for the words that the entry does not hold yet."""
    known = {wording(text) for text in (entry.text, *map(undated, entry.details))}
    return [f"{date}: {text}" for text in texts if text and wording(text) not in known]


def revise(draft: Draft, old: Entry, new: Entry, details: Iterable[str] = (), action: str = "") -> Entry:
    """The old lines go to the archive first, unless this only adds to a task or moves it on."""
    details = list(details)
    if (_state(new), details) == (_state(old), []):
        draft.skip(old, "held")
        return old
    if new.kind in TASKS and not new.label and new.kind is not old.kind and not old.stays:
        new = replace(new, label=draft.next_label())
    written = draft.progress.update(old, new, details)
    overwrites = any(new.fields.get(name, value) != value for name, value in old.fields.items() if name != "evidence")
    if action == "edited" or overwrites or (written.id is None and old.line and not old.stays):
        draft.archive.retire(old, "edited", f"→ {written.handle}" * (written.ref != old.ref), draft.today)
    moves = {Kind.DOING: "started", Kind.DONE: "closed"} if new.kind is not old.kind else {}
    draft.report(action if action not in ("", "edited") else moves.get(new.kind, "updated"), written)
    return written


def _state(entry: Entry) -> tuple[object, ...]:
    return entry.kind, entry.text, entry.priority, entry.fields, entry.lines


def advance(
    draft: Draft, task: Entry, kind: Kind, values: Mapping[str, str], details: Iterable[str] = (), date: str = ""
) -> Entry:
    """Start or finish a task."""
    if task.kind is Kind.DONE and kind is not Kind.DONE:
        raise RecorderError(
            tr("{} is finished. Reopen it with `recorder edit {} --state doing`.", describe(task), task.ref)
        )
    if kind is Kind.DOING:
        claim(draft, task, values.get("owner", ""))
    old, new = task.fields.get("evidence", ""), values.get("evidence", "")
    evidence = old if f", {new}, " in f", {old}, " else ", ".join(filter(None, (old, new)))
    return revise(
        draft, task, with_fields(moved(task, kind, date or draft.today), {**values, "evidence": evidence}), details
    )


def claim(draft: Draft, task: Entry, owner: str) -> None:
    here = task.fields.get("owner", "") if task.kind is Kind.DOING and owner else ""
    for holder in filter(None, (here, draft.claims_elsewhere().get(task.ref))):
        if fold(holder) != fold(owner or task.fields.get("owner", "")):
            raise RecorderError(
                tr(
                    "{} has {} in progress. `recorder list --ready` shows what is free; `recorder edit {} "
                    "--state doing --owner NAME` takes it over.",
                    holder,
                    describe(task),
                    task.ref,
                )
            )
    open_refs = {one.ref for one in draft.progress.entries if one.kind in OPEN} if "after" in task.fields else ()
    if before := waits_for(moved(task, Kind.DOING, ""), open_refs):
        draft.warnings.append(tr("{} still waits for {}", describe(task), ", ".join(before)))


def tick(draft: Draft, task: Entry, number: int, details: Iterable[str] = ()) -> Entry:
    steps = steps_of(task)
    if not 0 < number <= len(steps):
        raise RecorderError(
            tr(
                "{} has no step {}; it has {}. `recorder show {}` lists them.",
                describe(task),
                number,
                len(steps),
                task.ref,
            )
        )
    written = revise(draft, task, with_fields(ticked(task, number), {}), details, "ticked")
    if written is not task:
        draft.changes[-1] = replace(draft.changes[-1], why=f"{task.handle}.{number} {steps[number - 1][1]}")
    return written


def reopen(draft: Draft, task: Entry, why: str, date: str, kind: Kind = Kind.TODO) -> Entry:
    """Make a finished, dropped or archived task open again. Its evidence becomes history."""
    style = data(draft.progress.language)["file"]
    history = [draft.say("was_done", date=task.date or "?"), task.fields.get("evidence", "")]
    line = style["colon"].join(filter(None, (draft.say("history_reopened"), why)))
    line += style["brackets"].format(style["comma"].join(filter(None, history))) * (task.kind is Kind.DONE)
    new = with_fields(moved(task, kind, date), {"evidence": "", "waiting": ""})
    if task.stays and task in draft.progress:
        return revise(draft, task, new, [f"{date}: {line}"] * bool(why or "evidence" in task.fields), "reopened")
    if task in draft.progress:
        draft.progress.remove(task)
    draft.archive.retire(task, "reopened", why, draft.today)
    written = draft.progress.add(replace(new, label=task.label or draft.next_label()), [f"{date}: {line}"])
    draft.report("reopened", written, why)
    return written


def drop(draft: Draft, entry: Entry, reason: str, forget: bool = False) -> None:
    before = superseded(draft.progress, draft.archive) if "replaces" in entry.fields else {}
    if forget:
        draft.archive.forget(entry, reason, draft.today)
        draft.progress.remove(entry)
    else:
        draft.retire(entry, "dropped", reason)
    draft.report("dropped", replace(entry, text=draft.say("forgotten")) if forget else entry, reason)
    draft.changes[-1] = replace(draft.changes[-1], ref=entry.ref)
    after = superseded(draft.progress, draft.archive) if before else {}
    draft.warnings += [
        tr("{} is in force again", describe(old)) for old in before if old not in after and old is not entry
    ]
    for doubt in draft.progress.entries:
        if doubt.kind is Kind.NEEDS_CONFIRMATION and doubt.fields.get("about") == entry.handle:
            draft.withdraw(doubt, "confirmed")


def replaced_by(draft: Draft, kind: Kind, value: str) -> list[Entry]:
    """The entries that a Replaces field names. A decision cannot set a rule aside, nor a Note a decision."""
    found = [lookup.find(draft.progress, draft.archive, ref) for ref in refs_in(value) or [value]]
    for old in found:
        if old.kind in TASKS or (old.kind in PROTECTED and kind not in (Kind.PINNED, old.kind)):
            raise RecorderError(tr("A {} entry cannot replace {}.", KIND_NAMES[kind], describe(old)))
    return found


def give_way(draft: Draft, old: Iterable[Entry], new: Entry) -> None:
    """A protected line keeps its bytes. Any other entry, such as a question that is now answered, is retired."""
    for entry in old:
        if entry.kind in PROTECTED:
            draft.report("superseded", entry, f"→ {new.handle}")
        else:
            drop(draft, entry, f"→ {new.handle}")


def check_order(draft: Draft, task: Entry) -> None:
    """The tasks that this one comes After must exist, and must not wait for it."""
    tasks = {one.ref: one for one in draft.progress.entries if one.kind in TASKS}
    pending, seen = refs_in(task.fields.get("after", "")), set[str]()
    for ref in pending:
        if ref not in tasks and not lookup.last_form(draft.archive, ref):
            raise RecorderError(tr("{} is to come after #{}, but no task has that ID.", describe(task), ref))
    while pending:
        if (ref := pending.pop()) == task.ref:
            raise RecorderError(tr("{} would wait for itself, through its After field.", describe(task)))
        pending += refs_in(tasks[ref].fields.get("after", "")) if ref in tasks and ref not in seen else []
        seen.add(ref)
