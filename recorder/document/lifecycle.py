"""The one place where an entry changes state, whether a command, a delta's line, a guess or a merge asks.

Each function returns the entry as it now stands. Whatever is said exactly about a guess makes it exact.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from recorder.document import lookup
from recorder.document.draft import Draft
from recorder.document.entry import Entry, Fate, describe, moved
from recorder.document.fields import refs_in
from recorder.document.links import renumbering_note, superseded, waits_for
from recorder.document.steps import steps_of, ticked
from recorder.errors import RecorderError
from recorder.language import data, fold, wording
from recorder.language.messages import tr
from recorder.model import KIND_NAMES, OPEN, PROTECTED, TASKS, Kind
from recorder.text.sub_lines import undated

_MOVES = {Kind.DOING: "started", Kind.DONE: "closed"}


def with_fields(entry: Entry, values: Mapping[str, str]) -> Entry:
    """An empty value clears its field."""
    fields = {**entry.fields, "priority": entry.priority}
    if entry.is_guess:
        del fields["source"]
    fields.update(values)
    priority = fields.pop("priority")
    return replace(entry, priority=priority, fields={name: value for name, value in fields.items() if value})


def remarks(entry: Entry, texts: Iterable[str], date: str) -> list[str]:
    """Dated sub-lines for the words that the entry does not hold yet."""
    known = {wording(text) for text in (entry.text, *map(undated, entry.details))}
    return [f"{date}: {text}" for text in texts if text and wording(text) not in known]


def revise(
    draft: Draft, old: Entry, new: Entry, details: Iterable[str] = (), action: str = "", keep_old: bool = False
) -> Entry:
    """Put `new` in the place of `old`. The old lines go to the archive if they would be lost, or with `keep_old`."""
    details = list(details)
    if _state(new) == _state(old) and not details:
        draft.skip(old, "held")
        return old
    changes_kind = new.kind is not old.kind
    if changes_kind and new.kind in TASKS and not new.label and not old.stays:
        new = replace(new, label=draft.next_label())
    written = draft.progress.update(old, new, details)
    # An entry without an ID is known only by its lines.
    loses_its_name = written.id is None and old.line and not old.stays
    if keep_old or loses_its_name or _overwrites_a_field(old, new):
        successor = f"→ {written.handle}" if written.ref != old.ref else ""
        draft.archive.retire(old, Fate.EDITED, successor, draft.today)
    draft.report(action or (_MOVES.get(new.kind, "updated") if changes_kind else "updated"), written)
    return written


def _state(entry: Entry) -> tuple[object, ...]:
    return entry.kind, entry.text, entry.priority, entry.fields, entry.lines


def _overwrites_a_field(old: Entry, new: Entry) -> bool:
    """Evidence only ever grows."""
    return any(new.fields.get(name, value) != value for name, value in old.fields.items() if name != "evidence")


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
    evidence, more = task.fields.get("evidence", ""), values.get("evidence", "")
    if more and f", {more}, " not in f", {evidence}, ":
        evidence = f"{evidence}, {more}" if evidence else more
    new = with_fields(moved(task, kind, date or draft.today), {**values, "evidence": evidence})
    return revise(draft, task, new, details)


def claim(draft: Draft, task: Entry, owner: str) -> None:
    """Refuse a task that someone else has in progress, and warn of one that is not ready."""
    holders = [draft.claims_elsewhere().get(task.ref)]
    if task.kind is Kind.DOING and owner:
        holders.insert(0, task.fields.get("owner"))
    for holder in holders:
        if holder and fold(holder) != fold(owner or task.fields.get("owner", "")):
            raise RecorderError(
                tr(
                    "{} has {} in progress. `recorder list --ready` shows what is free; `recorder edit {} "
                    "--state doing --owner NAME` takes it over.",
                    holder,
                    describe(task),
                    task.ref,
                )
            )
    if "after" in task.fields:
        open_refs = {entry.ref for entry in draft.progress.entries if entry.kind in OPEN}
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
    new = with_fields(moved(task, kind, date), {"evidence": "", "waiting": ""})
    history = [f"{date}: {_reopening_remark(draft, task, why)}"]
    if task.stays and task in draft.progress:
        return revise(draft, task, new, history if why or "evidence" in task.fields else [], "reopened")
    retire(draft, task, Fate.REOPENED, why)
    written = draft.progress.add(replace(new, label=task.label or draft.next_label()), history)
    draft.report("reopened", written, why)
    return written


def _reopening_remark(draft: Draft, task: Entry, why: str) -> str:
    style = data(draft.progress.language)["file"]
    remark = draft.say("history_reopened")
    if why:
        remark += style["colon"] + why
    if task.kind is Kind.DONE:
        facts = [draft.say("was_done", date=task.date or "?"), task.fields.get("evidence", "")]
        remark += style["brackets"].format(style["comma"].join(filter(None, facts)))
    return remark


def guess_again(draft: Draft, task: Entry, new: Entry, details: Iterable[str], why: str) -> Entry:
    """A guessed task keeps its ID, and reads as it would if its conversation had been recorded at once."""
    is_reopened = task.kind is Kind.DONE and new.kind in OPEN
    if is_reopened or wording(task.text) != wording(new.text):
        retire(draft, task, Fate.REOPENED if is_reopened else Fate.EDITED, why)
    else:
        draft.progress.remove(task)
    written = draft.progress.add(replace(new, label=task.label, date=new.date or draft.today), details)
    action = "reopened" if is_reopened else "updated" if new.kind is task.kind else _MOVES.get(new.kind, "updated")
    draft.report(action, written)
    return written


def file_properly(draft: Draft, task: Entry) -> None:
    """Give a task that was added or finished by hand its ID, its date and its section."""
    new = task
    if task.kind is Kind.DONE and task.section != "done":
        new = moved(replace(task, kind=Kind.TODO), Kind.DONE, draft.today)
    draft.progress.remove(task)
    new = replace(new, label=task.label or draft.next_label(), date=new.date or draft.today)
    draft.report("repaired", draft.progress.add(new))


def renumber(draft: Draft, task: Entry) -> None:
    new = draft.progress.update(task, replace(task, label=draft.next_label()))
    draft.add(renumbering_note(draft.progress.language, task, new), action="repaired")


def retire(draft: Draft, entry: Entry, fate: Fate, reason: str = "") -> None:
    """Move an entry to Archived Changes."""
    draft.archive.retire(entry, fate, reason, draft.today)
    if entry in draft.progress:
        draft.progress.remove(entry)


def drop(draft: Draft, entry: Entry, reason: str, forget: bool = False) -> None:
    was_superseded = superseded(draft.progress, draft.archive) if "replaces" in entry.fields else {}
    if forget:
        draft.archive.forget(entry, reason, draft.today)
        draft.progress.remove(entry)
    else:
        retire(draft, entry, Fate.DROPPED, reason)
    draft.report("dropped", entry, reason)
    if forget:
        draft.changes[-1] = replace(draft.changes[-1], text=draft.say("forgotten"))
    if was_superseded:
        still_superseded = superseded(draft.progress, draft.archive)
        for old in was_superseded:
            if old not in still_superseded and old is not entry:
                draft.warnings.append(tr("{} is in force again", describe(old)))
    _settle_doubts_about(draft, entry)


def _settle_doubts_about(draft: Draft, entry: Entry) -> None:
    for doubt in draft.progress.entries:
        if doubt.kind is not Kind.NEEDS_CONFIRMATION or doubt.fields.get("about") != entry.handle:
            continue
        if doubt.line:
            retire(draft, doubt, Fate.CONFIRMED)
            draft.report("confirmed", doubt)
        else:
            # This very command added it, so it need never have been.
            draft.progress.remove(doubt)
            draft.changes = [change for change in draft.changes if change.ref != doubt.ref]


def replaced_by(draft: Draft, kind: Kind, value: str) -> list[Entry]:
    """The entries that a Replaces field names. A decision cannot set a rule aside, nor a Note a decision."""
    found = [lookup.find(draft.progress, draft.archive, ref) for ref in refs_in(value) or [value]]
    for old in found:
        if old.kind in TASKS or (old.kind in PROTECTED and kind not in (Kind.PINNED, old.kind)):
            raise RecorderError(tr("A {} entry cannot replace {}.", KIND_NAMES[kind], describe(old)))
    return found


def add_in_place_of(draft: Draft, new: Entry, details: Iterable[str], replaced: list[Entry]) -> Entry:
    """A protected line that is replaced keeps its bytes. Any other, such as a question now answered, is retired."""
    # Only a rule or decision keeps the link, since what it replaces may stay in the file.
    link = ", ".join(old.ref for old in replaced) if new.kind in PROTECTED else ""
    written = draft.add(replace(new, fields={**new.fields, "replaces": link}), details)
    for old in replaced:
        if old.kind in PROTECTED:
            draft.report("superseded", old, f"→ {written.handle}")
        else:
            drop(draft, old, f"→ {written.handle}")
    return written


def supersede(draft: Draft, old: Entry, note: Entry, action: str = "added") -> None:
    """End a protected entry by a Note that names it. Dropping the Note puts it back in force."""
    written = draft.add(replace(note, fields={**note.fields, "replaces": old.ref}), action=action)
    draft.report("superseded", old, f"→ {written.handle}")


def check_order(draft: Draft, task: Entry) -> None:
    """The tasks that this one comes After must exist, and must not wait for it."""
    pending = refs_in(task.fields.get("after", ""))
    if not pending:
        return
    tasks = {entry.ref: entry for entry in draft.progress.entries if entry.kind in TASKS}
    for ref in pending:
        if ref not in tasks and not lookup.last_form(draft.archive, ref):
            raise RecorderError(tr("{} is to come after #{}, but no task has that ID.", describe(task), ref))
    while pending:
        ref = pending.pop()
        if ref == task.ref:
            raise RecorderError(tr("{} would wait for itself, through its After field.", describe(task)))
        if earlier := tasks.pop(ref, None):
            pending += refs_in(earlier.fields.get("after", ""))
