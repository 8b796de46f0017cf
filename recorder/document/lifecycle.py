"""The one place where an entry changes state, whether a command, a delta's line, a guess or a merge asks.

Each function returns the entry as it now stands. Whatever is said exactly about a guess makes it exact.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from recorder.checks.forbid import NOTHING, forbidden_in
from recorder.document import lookup
from recorder.document.draft import Draft
from recorder.document.entry import Entry, Fate, Form, describe, quoted
from recorder.document.entry_reader import named_values
from recorder.document.fields import handles_in, refs_in
from recorder.document.names import is_numbering
from recorder.document.state_lines import successor_in
from recorder.errors import RecorderError
from recorder.kinds import ASKS_TO_DROP, KIND_NAMES, OPEN, PROTECTED, TASKS, Kind
from recorder.language import headlines, wording
from recorder.language.messages import tr
from recorder.text.markdown import unescape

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
    new = (text for text in texts if text and wording(text) != wording(entry.text) and not entry.has_detail(text))
    return [f"{date}: {text}" for text in new]


def revise(
    draft: Draft, old: Entry, new: Entry, details: Iterable[str] = (), action: str = "", keep_old: bool = False
) -> Entry:
    """Put `new` in the place of `old`. The old lines go to the archive if they would be lost, or with `keep_old`."""
    details, changes_kind = list(details), new.kind is not old.kind
    named, replaced = new.fields.get("replaces", ""), []
    if named and (changes_kind or named != old.fields.get("replaces")):
        replaced = [entry for entry in replaced_by(draft, new.kind, named) if entry is not old]
        new = replace(new, fields={name: value for name, value in new.fields.items() if name != "replaces"})
    if new.content == old.content and not details:
        put_in_place_of(draft, old, replaced)
        if not replaced:
            draft.skip(old, tr("already recorded"))
        return old
    _refuse_to_answer(draft, old)
    if changes_kind and new.kind in TASKS and not new.label and not old.is_inline_checkbox:
        new = replace(new, label=draft.next_label(new))
    if not old.is_inline_checkbox or new.text != old.text:
        new = replace(new, stored_ref=_ref_after_change(draft, old, new))
    written = draft.progress.update(old, new, details)
    is_renamed = written.ref != old.ref and written.id is None and old.line
    if keep_old or is_renamed or _overwrites_a_field(old, new) or _overwrites_own_words(old, written):
        successor = written.pointer if written.ref != old.ref else ""
        draft.archive.retire(old, Fate.EDITED, successor, draft.today)
    draft.report(action or (_MOVES.get(new.kind, "updated") if changes_kind else "updated"), written)
    put_in_place_of(draft, written, replaced)
    return written


def _ref_after_change(draft: Draft, old: Entry, new: Entry) -> str:
    """Rewording and refiling keep a REF. But an ID is only for tasks, and a rule is known by its letter."""
    if new.label:
        return old.stored_ref if old.label else ""
    becomes_a_rule = new.kind is Kind.PINNED and old.kind is not Kind.PINNED
    return draft.new_ref(new) if old.label or becomes_a_rule else old.ref


def reword(draft: Draft, old: Entry, new: Entry, details: Iterable[str] = ()) -> Entry:
    """An archived entry comes back to the record in its new words."""
    if old.kind in PROTECTED:
        advice = tr(
            "{} is protected. Use `recorder add {} TEXT --replaces {}`, or `recorder drop {} --reason …`.",
            describe(old),
            old.kind,
            old.ref,
            old.ref,
        )
        raise RecorderError(advice)
    if old in draft.progress:
        return revise(draft, old, new, details, keep_old=True)
    fields = {name: value for name, value in new.fields.items() if name != "replaces"}
    written = draft.progress.add(replace(new, fields=fields, stored_ref=_ref_after_change(draft, old, new)), details)
    retire(draft, old, Fate.EDITED, written.pointer if written.ref != old.ref else "")
    draft.report("updated", written)
    return written


def set_check(draft: Draft, rule: Entry, forbid: str) -> None:
    """Anyone may add a check. Only the owner lifts one, which an empty value does."""
    if not forbid and draft.by_agent:
        raise RecorderError(
            tr("Only the owner removes a check. They can run `recorder edit {} --forbid ''`.", rule.ref)
        )
    is_new = not set(forbidden_in(forbid)) <= set(forbidden_in(rule.forbids)) if forbid else rule.forbids
    if not is_new:
        draft.skip(rule, tr("already recorded"))
        return
    draft.progress.add_state_line(rule, "Forbid", forbid or NOTHING)
    draft.report("updated", rule)


def confirm(draft: Draft, entry: Entry) -> None:
    """It still holds, so its age counts from today."""
    if entry.ending:
        draft.skip(entry, tr(headlines.HAS_ENDED))
    elif draft.archive.confirmations().get(entry.first_ref) == draft.today:
        draft.skip(entry, tr("already recorded"))
    else:
        draft.archive.confirm(entry, draft.today)
        draft.report("confirmed", entry, tr("still holds"))


def _overwrites_a_field(old: Entry, new: Entry) -> bool:
    """Evidence only ever grows."""
    return any(new.fields.get(name, value) != value for name, value in old.fields.items() if name != "evidence")


def _overwrites_own_words(old: Entry, written: Entry) -> bool:
    """Those in a cell or a block's field that we could not read, as in "Status: Two panels left"."""
    if old.form is Form.BULLET:
        return False
    kept = unescape("".join(written.lines).replace("\\|", "|"))
    unread = [value for name, role, value in named_values(old) if not role and not is_numbering(name)]
    return any(unescape(value) not in kept for value in unread)


def bring_back(draft: Draft, entry: Entry, why: str, date: str) -> None:
    """Put a rule or decision in force again, or fetch any other entry that was dropped. Its successor stays."""
    if entry not in draft.progress:
        retire(draft, entry, Fate.REOPENED, why)
        entry = draft.progress.add(replace(entry, stored_ref=entry.ref))
    elif not entry.ending:
        draft.skip(entry, tr("already recorded"))
        return
    if entry.kind in PROTECTED:
        draft.progress.add_state_line(entry, "Reopened", date, reason=why)
    draft.report("reopened", entry, why)


def retire(draft: Draft, entry: Entry, fate: Fate, reason: str = "") -> None:
    """Move an entry to Archived Changes."""
    _refuse_to_answer(draft, entry)
    draft.archive.retire(entry, fate, reason, draft.today)
    if entry in draft.progress:
        draft.progress.remove(entry)


def drop(draft: Draft, entry: Entry, reason: str) -> None:
    if _is_for_the_owner(draft, entry):
        ask_owner(draft, entry, reason)
        return
    retire(draft, entry, Fate.DROPPED, reason)
    draft.report("dropped", entry, reason)
    if not successor_in(reason):
        _warn_those_that_wait(draft, entry)


def forget(draft: Draft, entry: Entry, wordings: list[str], reason: str) -> None:
    """Drop an entry, and keep only fingerprints of its words."""
    _refuse_to_answer(draft, entry)
    if _is_for_the_owner(draft, entry):
        raise RecorderError(
            tr("Only the owner can have a rule forgotten, with `recorder drop {} --forget`.", entry.ref)
        )
    draft.archive.forget(entry, wordings, reason, draft.today)
    draft.forgotten[entry.first_ref] = wordings
    if entry in draft.progress:
        draft.progress.remove(entry)
    draft.report("dropped", replace(entry, text=tr("forgotten"), stored_ref=entry.first_ref), reason)
    _warn_those_that_wait(draft, entry)


def _warn_those_that_wait(draft: Draft, dropped: Entry) -> None:
    for task in dependants(draft, dropped):
        draft.warnings.append(
            tr(
                "{} was to come after {}, so it is not ready. `Unblocked: {} why` lets it go ahead",
                describe(task),
                dropped.handle,
                task.handle,
            )
        )


def replaced_by(draft: Draft, kind: Kind, value: str) -> list[Entry]:
    """The entries that a Replaces field names. A decision cannot set a rule aside, nor a Note a decision."""
    found = [lookup.standing(draft.progress, draft.archive, ref) for ref in dict.fromkeys(refs_in(value) or [value])]
    for old in found:
        _refuse_to_answer(draft, old)
        if old.kind in PROTECTED and kind not in (Kind.PINNED, old.kind):
            way_out = tr("Only a rule replaces a rule; `Cancelled: {} why` asks the owner to lift it.", old.ref)
            if old.kind is Kind.DECISION:
                way_out = tr("`Cancelled: {} why` ends a decision.", old.ref)
            raise RecorderError(tr("A {} entry cannot replace {}.", KIND_NAMES[kind], describe(old)) + " " + way_out)
    return found


def add_in_place_of(draft: Draft, new: Entry, details: Iterable[str], replaced: list[Entry]) -> Entry:
    # Only a rule or decision keeps the link, since what it replaces may stay in the file.
    linked = [old.ref for old in replaced if new.kind in PROTECTED and not _is_for_the_owner(draft, old)]
    written = draft.add(replace(new, fields={**new.fields, "replaces": ", ".join(linked)}), details)
    put_in_place_of(draft, written, replaced)
    return written


def put_in_place_of(draft: Draft, heir: Entry, replaced: list[Entry]) -> None:
    """A protected line stays, marked as ended. Any other, such as a question now answered, is retired."""
    for old in replaced:
        if old.kind in PROTECTED:
            withdraw(draft, old, heir.pointer, heir.date)
        else:
            drop(draft, old, heir.pointer)
        if old.kind in OPEN and heir.kind in TASKS:
            for dependant in dependants(draft, old):
                if dependant is not heir:
                    hand_on(draft, dependant, old, [heir])


def dependants(draft: Draft, task: Entry) -> list[Entry]:
    tasks = (entry for entry in draft.progress.entries if entry.kind in OPEN)
    return [entry for entry in tasks if task.handle in handles_in(entry.fields.get("after", ""))]


def hand_on(draft: Draft, dependant: Entry, old: Entry, heirs: list[Entry]) -> None:
    after = []
    for handle in handles_in(dependant.fields["after"]):
        after += [heir.handle for heir in heirs] if handle == old.handle else [handle]
    revise(draft, dependant, replace(dependant, fields={**dependant.fields, "after": ", ".join(dict.fromkeys(after))}))


def withdraw(draft: Draft, old: Entry, why: str, date: str = "") -> None:
    """End a rule or decision and leave its bytes. `why` may be "→ REF", for the entry that takes its place."""
    if old.ending:
        draft.skip(old, tr("already recorded"))
    elif _is_for_the_owner(draft, old):
        ask_owner(draft, old, why)
    else:
        heir = heir_in(draft, why)
        date = max(date or draft.today, old.date)
        draft.progress.add_state_line(old, "Ended", date, heir.handle if heir else "", "" if heir else quoted(why))
        draft.progress.show_ref(old)
        draft.report("superseded", old, why)


def ask_owner(draft: Draft, rule: Entry, why: str) -> None:
    """The rule stays in force until the owner answers."""
    heir = heir_in(draft, why)
    text = draft.note_text("replace" if heir else "lift", old=quoted(rule.text), new=quoted(heir.text if heir else ""))
    if any(doubt.rule_in_question == rule.ref and doubt.text == text for doubt in draft.progress.entries):
        draft.skip(rule, tr("the owner has been asked"))
        return
    fields = {"reason": quoted(why), "about": rule.ref, "kind": ASKS_TO_DROP}
    draft.add(Entry(Kind.NEEDS_CONFIRMATION, text, fields=fields), action="flagged")
    draft.warnings.append(
        tr(
            "{} stays in force, since only the owner ends a rule. They can answer in `recorder review`. "
            "If they have just told you to end it, run `recorder drop {} --reason …`, which they approve",
            describe(rule),
            rule.ref,
        )
    )


def heir_in(draft: Draft, why: str) -> Entry | None:
    return lookup.live(draft.progress, successor_in(why)) if why.startswith("→") else None


def _is_for_the_owner(draft: Draft, entry: Entry) -> bool:
    return draft.by_agent and entry.kind is Kind.PINNED and not entry.is_guess


def _refuse_to_answer(draft: Draft, entry: Entry) -> None:
    if draft.by_agent and entry.rule_in_question:
        raise RecorderError(
            tr(
                "Only the owner answers {}: in `recorder review`, or by approving your `recorder drop {} --reason …`.",
                entry.ref,
                entry.rule_in_question,
            )
        )
