"""How a task is started, finished, reopened and numbered. Each step goes through `lifecycle`."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from recorder.document import lookup
from recorder.document.draft import Draft
from recorder.document.entry import Entry, Fate, describe, moved, quoted
from recorder.document.fields import refs_in
from recorder.document.lifecycle import dependants, hand_on, heir_in, remarks, replaced_by, retire, revise, with_fields
from recorder.document.links import renumbering_note, unfinished_tasks, waits_for
from recorder.document.steps import steps_of, ticked
from recorder.errors import RecorderError
from recorder.kinds import OPEN, TASKS, Kind
from recorder.language import fold, table, wording
from recorder.language.messages import tr
from recorder.text.sub_lines import undated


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
    details, date = list(details), date or draft.today
    replaced = replaced_by(draft, kind, values["replaces"]) if values.get("replaces") else []
    reports = _reports_of(draft, task, details, replaced) if kind is Kind.DONE else []
    for report in reports:
        known = {wording(undated(detail)) for detail in details}
        if wording(report.text) not in known:
            details += [*report.details, *remarks(task, [report.text], date)]
        retire(draft, report, Fate.MERGED, f"#{task.ref}")
        draft.report("merged", report, task.pointer)
    evidence = ""
    for more in (
        fields.get("evidence", "") for fields in (task.fields, values, *(report.fields for report in reports))
    ):
        if more and f", {more}, " not in f", {evidence}, ":
            evidence = f"{evidence}, {more}" if evidence else more
    open_steps = [words for is_ticked, words in steps_of(task) if not is_ticked]
    if kind is Kind.DONE and task.kind is not Kind.DONE and open_steps:
        draft.warnings.append(tr("{} still has open steps: {}", describe(task), quoted("; ".join(open_steps))))
    others = ", ".join(old.handle for old in replaced if old not in reports)
    new = with_fields(moved(task, kind, date), {**values, "evidence": evidence, "replaces": others})
    return revise(draft, task, new, details)


def _reports_of(draft: Draft, task: Entry, details: list[str], replaced: list[Entry]) -> list[Entry]:
    """The Done entries that already told of this task's end: it names them, or repeats today's word for word."""
    said = {wording(undated(detail)) for detail in details}
    of_today = (entry for entry in draft.progress.entries if entry.date == draft.today and wording(entry.text) in said)
    found = dict.fromkeys([*replaced, *(of_today if said else ())])
    return [report for report in found if report.kind is Kind.DONE and report is not task]


def claim(draft: Draft, task: Entry, owner: str) -> None:
    """Refuse a task that someone else has in progress, and warn of one that is not ready."""
    holders = [draft.claims_elsewhere().get(task.first_ref)]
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
    unfinished = unfinished_tasks(draft.progress, draft.archive) if "after" in task.fields else set()
    if unfinished and (before := waits_for(moved(task, Kind.DOING, ""), unfinished)):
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
    if task.is_inline_checkbox and task in draft.progress:
        return revise(draft, task, new, history if why or "evidence" in task.fields else [], "reopened")
    retire(draft, task, Fate.REOPENED, why)
    written = draft.progress.add(replace(new, label=task.label or draft.next_label(task)), history)
    draft.report("reopened", written, why)
    return written


def _reopening_remark(draft: Draft, task: Entry, why: str) -> str:
    style = table(draft.progress.language, "file")
    remark = tr("Reopened")
    if why:
        remark += style["colon"] + why
    if task.kind is Kind.DONE:
        facts = [tr("was done on {date}", date=task.date or "?"), task.fields.get("evidence", "")]
        remark += style["brackets"].format(style["comma"].join(filter(None, facts)))
    return remark


def file_properly(draft: Draft, task: Entry) -> None:
    """Give a task that was added or finished by hand its ID, its date and its section."""
    new = task
    if task.kind is Kind.DONE and task.section != "done":
        new = moved(replace(task, kind=Kind.TODO), Kind.DONE, draft.today)
    draft.progress.remove(task)
    new = replace(new, label=task.label or draft.next_label(task), date=new.date or draft.today)
    draft.report("repaired", draft.progress.add(new))


def renumber(draft: Draft, task: Entry) -> None:
    """Nothing says which of the two tasks another comes after, so it waits for both."""
    new = draft.progress.update(task, replace(task, label=draft.next_label(task)))
    draft.add(renumbering_note(draft.progress.language, task, new), action="repaired")
    other = lookup.live(draft.progress, task.ref)
    for dependant in dependants(draft, task):
        if dependant is not new:
            hand_on(draft, dependant, task, [other, new] if other and other is not dependant else [new])


def give_number(draft: Draft, task: Entry) -> None:
    """A pending task gets its ID, and keeps its handle in a Ref field."""
    numbered = replace(task, label=draft.next_label(task), stored_ref=task.label)
    draft.report("numbered", draft.progress.update(task, numbered), task.label)


def follow_replacements(draft: Draft) -> None:
    """One branch made a task wait for another, which a second branch replaced."""
    for task in (entry for entry in draft.progress.entries if entry.kind in OPEN):
        for ref in refs_in(task.fields.get("after", "")):
            old = None if lookup.live(draft.progress, ref) else lookup.last_form(draft.archive, ref)
            heir = old and old.retired is Fate.DROPPED and heir_in(draft, old.retired_why)
            if old and heir and heir.kind in TASKS and heir is not task and task in draft.progress:
                hand_on(draft, task, old, [heir])
