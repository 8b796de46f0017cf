"""Saying it directly: add, start, done, edit, confirm and drop."""

from collections.abc import Mapping
from dataclasses import replace

from recorder.document.draft import Draft
from recorder.document.entry import KIND_NAMES, Entry, describe, moved
from recorder.document.fields import FIELDS
from recorder.document.links import CLOSE_CALL, close_call_refs
from recorder.document.reading import kind_named
from recorder.errors import RecorderError
from recorder.language.secrets import mask
from recorder.model import PROTECTED, TASKS, Change, Kind, Statement
from recorder.text.cleaning import clean, one_line

_LONGEST_ENTRY = 1850


def kind_from(name: str) -> Kind:
    if kind := kind_named(name) or kind_named(name.removesuffix("s")):
        return kind
    raise RecorderError(f"{name!r} is not a kind. Use one of: {', '.join(Kind)}.")


def find(draft: Draft, ref: str | int, among: tuple[Kind, ...] = tuple(Kind)) -> Entry:
    """The entry that a task ID or another handle names."""
    entries = draft.progress.entries
    wanted = str(ref).strip().removeprefix("#").lower()
    number = int(wanted) if wanted.isdecimal() and len(wanted) < 10 else None
    found = [entry for entry in entries if wanted in (entry.ref.lower(), entry.label.lower()) and wanted]
    found = found or [entry for entry in entries if number is not None and entry.id == number]
    if len({entry.verbatim for entry in found}) > 1:
        raise RecorderError(f"{ref} is ambiguous; `recorder check --fix` renumbers one:" + _candidates(found))
    if found and found[0].kind not in among:
        raise RecorderError(f"{describe(found[0])} is not a {' or '.join(KIND_NAMES[kind] for kind in among)} entry.")
    if not found and number in draft.archive.ids:
        for gone in (entry for entry in draft.archive.containing(wanted) if entry.id == number):
            fate = f"was {gone.retired}" if gone.retired in ("dropped", "merged") else "is finished"
            raise RecorderError(f"{describe(gone)} {fate} and archived. `recorder add` makes a new task.")
    if not found:
        nearest = _nearest([entry for entry in entries if entry.kind in among], wanted, number)
        hint = " The nearest are:" + _candidates(nearest) if nearest else " `recorder list` shows what there is."
        raise RecorderError(f"No entry in the record has the ID or ref {ref}.{hint}")
    return found[0]


def _candidates(entries: list[Entry]) -> str:
    return "".join(f"\n  {entry.ref}  {describe(entry)} (line {entry.line})" for entry in entries)


def _nearest(entries: list[Entry], wanted: str, number: int | None) -> list[Entry]:
    if number is not None:
        numbered = (entry for entry in entries if entry.id is not None)
        return sorted(numbered, key=lambda entry: abs((entry.id or 0) - number))[:3]
    from rapidfuzz.fuzz import partial_ratio, ratio

    return sorted(entries, key=lambda one: -max(ratio(wanted, one.ref), partial_ratio(wanted, one.text.lower())))[:3]


def typed(draft: Draft, text: str) -> str:
    """Text from the command line, made as safe as a delta's."""
    plain = clean(text)
    if (masked := mask(plain)) != plain:
        draft.warnings.append("masked what looks like a secret")
    return one_line(masked)


def _with(draft: Draft, entry: Entry, text: str | None, values: Mapping[str, str | None]) -> Entry:
    """The entry with new words or fields. An empty value clears its field."""
    entry = replace(entry, text=entry.text if text is None else typed(draft, text), fields=dict(entry.fields))
    for name, raw in values.items():
        if raw is None:
            continue
        if name not in FIELDS or entry.kind not in FIELDS[name].allowed:
            raise RecorderError(f"A {KIND_NAMES[entry.kind]} entry has no {name}. Leave it out.")
        value = _normalised(draft, name, typed(draft, raw))
        if name == "priority":
            entry.priority = value
        else:
            entry.fields = {key: one for key, one in {**entry.fields, name: value}.items() if one}
    if not entry.text:
        raise RecorderError("The text is empty. Say what to record.")
    given = text is not None or any(values.values())
    if given and len(entry.text) + sum(len(value) + 14 for value in entry.fields.values()) > _LONGEST_ENTRY:
        raise RecorderError("An entry is at most 2,000 characters. Shorten it, or let `recorder record` split it.")
    return entry


def _normalised(draft: Draft, name: str, value: str) -> str:
    if not value or name not in ("priority", "due", "confidence"):
        return value
    from recorder.language import fold, meanings
    from recorder.parser.dates import read_date
    from recorder.parser.fields import priority_named

    known, example = {
        "priority": (priority_named(f"P{value}" if value.isdecimal() else value), "P0, P1 or P2"),
        "due": (name == "due" and read_date(value, draft.now.date()), "2026-03-06, Friday or next Monday"),
        "confidence": (meanings("confidences").get(fold(value)), "High, Med or Low"),
    }[name]
    if not known:
        raise RecorderError(f"{value!r} is not understood as {name}. Write it like {example}.")
    return str(known)


def add(draft: Draft, kind: Kind, text: str, values: Mapping[str, str | None]) -> None:
    entry = draft.add(_with(draft, Entry(kind, ""), text, values))
    if not entry.label and any(draft.archive.copies_of(entry)):
        draft.progress.mark_twin(entry)


def advance(draft: Draft, ref: str | int, kind: Kind, evidence: str | None = None) -> None:
    """Start or finish a task."""
    task = find(draft, ref, TASKS)
    if task.kind is Kind.DONE and kind is not Kind.DONE:
        raise RecorderError(f"{describe(task)} is finished. Reopen it with `recorder edit {task.ref} --state doing`.")
    old = task.fields.get("evidence", "")
    evidence = None if not evidence or evidence in old else ", ".join(filter(None, (old, evidence)))
    if task.kind is kind and not evidence:
        draft.skipped.append(Change("skipped", task.kind, task.id, task.text, draft.say("held")))
        return
    new = _with(draft, moved(task, kind, draft.today), None, {"evidence": evidence})
    new.label = task.label or draft.next_label()
    action = "updated" if task.kind is kind else "closed" if kind is Kind.DONE else "started"
    draft.report(action, draft.progress.update(task, new))


def edit(draft: Draft, ref: str | int, text: str | None, state: Kind | None, values: Mapping[str, str | None]) -> None:
    old = find(draft, ref, TASKS if state else tuple(Kind))
    if old.kind in PROTECTED:
        raise RecorderError(
            f"{describe(old)} is protected. Use `recorder drop {old.ref} --reason …`, then `recorder add` the new one."
        )
    new = _with(draft, moved(old, state, draft.today) if state else old, text, values)
    if (new.kind, new.text, new.priority, new.fields) != (old.kind, old.text, old.priority, old.fields):
        draft.archive.retire(old, "edited", "", draft.today)
        draft.report("updated", draft.progress.update(old, new))


def drop(draft: Draft, ref: str | int, reason: str | None) -> None:
    entry = find(draft, ref)
    reason = typed(draft, reason or "")
    if not reason and entry.kind is not Kind.NEEDS_CONFIRMATION:
        raise RecorderError(f"Say why {describe(entry)} goes, with --reason. The archive keeps both.")
    draft.retire(entry, "dropped", reason)
    draft.report("dropped", entry, reason)


def confirm(draft: Draft, ref: str, kind: Kind | None = None, text: str | None = None) -> None:
    from recorder.deltas.tags import DOUBTED_VALUE, from_doubt
    from recorder.language.lexicon import lexicon
    from recorder.merger.merge import merge
    from recorder.parser.fields import read_fields
    from recorder.parser.wording import without_hedge

    doubt = find(draft, ref, (Kind.NEEDS_CONFIRMATION,))
    named = doubt.fields.get("kind", "")
    draft.retire(doubt, "confirmed")
    draft.report("confirmed", doubt)
    if named == CLOSE_CALL and not kind:
        _unite(draft, doubt, text)
        return
    if named == DOUBTED_VALUE and not kind:
        group, key, value = from_doubt(doubt.text)
        draft.memory.set(group, key, value if text is None else typed(draft, text))
        return
    if not (kind := kind or kind_named(named)) or kind is Kind.NEEDS_CONFIRMATION:
        raise RecorderError(f"Say what {doubt.ref} becomes, as in `recorder confirm {doubt.ref} --as decision`.")
    words = without_hedge(doubt.text, lexicon(), kind) if text is None else _with(draft, doubt, text, {}).text
    given = {name: value for name, value in doubt.fields.items() if name not in ("kind", "added")}
    words, fields = read_fields(kind, words, draft.now.date(), given)
    merge(draft, [Statement(kind, words, 1, fields=fields, details=tuple(doubt.details))])


def _unite(draft: Draft, doubt: Entry, text: str | None) -> None:
    """The older task keeps its ID, and gains the other's state, fields and words."""
    refs = close_call_refs(doubt)
    live = {entry.ref for entry in draft.progress.entries}
    if len(refs) < 2 or not live.issuperset(refs):
        raise RecorderError(f"One of the two tasks has left the record. Use `recorder drop {doubt.ref}` instead.")
    old, new = (find(draft, ref, TASKS) for ref in refs)
    ahead = max(old, new, key=lambda task: TASKS.index(task.kind))
    united = _with(draft, moved(old, ahead.kind, ahead.date), text, {})
    united.fields = {name: value for name, value in new.fields.items() if name != "added"} | united.fields
    united.priority = min(filter(None, (old.priority, new.priority)), default="")
    if united.text != old.text:
        draft.archive.retire(old, "edited", "", draft.today)
    draft.retire(new, "merged", f"#{old.ref}")
    draft.report("merged", new, f"→ #{old.ref}")
    details = [detail for detail in (new.text, *new.details) if detail not in (united.text, *old.details)]
    draft.report("closed" if united.kind is Kind.DONE else "updated", draft.progress.update(old, united, details))
