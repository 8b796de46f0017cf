"""Saying it directly: add, start, done, edit, confirm and drop."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from recorder.checks.forbid import NEED_A_SCOPE, forbidden_in
from recorder.deltas.tags import DOUBTED_VALUE, from_doubt
from recorder.document import lifecycle, lookup, task_lifecycle
from recorder.document.draft import Draft
from recorder.document.entry import Entry, Fate, describe, moved
from recorder.document.fields import FIELDS, handles_in, is_scope, split_fields
from recorder.document.links import subjects_of
from recorder.document.names import kind_named, priority_named
from recorder.document.order import check_order
from recorder.errors import RecorderError
from recorder.kinds import (
    ASKS_TO_DROP,
    ASKS_TO_EDIT,
    ASKS_TO_FINISH,
    ASKS_TO_REOPEN,
    CLOSE_CALL,
    KIND_NAMES,
    OPEN,
    PROTECTED,
    TASKS,
    Kind,
)
from recorder.language import fold, meanings, wording
from recorder.language.lexicon import lexicon
from recorder.language.messages import tr
from recorder.language.terms import terms_of
from recorder.merger.conflicts import are_rivals
from recorder.merger.merge import merge
from recorder.model import LONGEST_ENTRY, Statement
from recorder.parser.dates import read_date
from recorder.parser.fields import read_fields
from recorder.parser.wording import without_hedge
from recorder.text.cleaning import clean, one_line
from recorder.text.globs import globs_in

Refs = Iterable[str | int]
Values = Mapping[str, str | None]

_EXAMPLES = {
    "priority": "P0, P1, P2",
    "due": "2026-03-06, Friday, next Monday",
    "confidence": "High, Med, Low",
    "after": "2,5",
    "scope": "src/gen/**, *.sql",
    "forbid": "edit, create, `some text`, run `some command`",
}


def kind_from(name: str) -> Kind:
    if kind := kind_named(name) or kind_named(name.removesuffix("s")):
        return kind
    raise RecorderError(tr("{} is not a kind. Use one of: {}.", repr(name), ", ".join(Kind)))


def typed(draft: Draft, text: str) -> str:
    return one_line(draft.admit(clean(text)))


def _find(draft: Draft, ref: str | int, among: tuple[Kind, ...] = tuple(Kind)) -> Entry:
    return lookup.find(draft.progress, draft.archive, ref, among)


def _checked(draft: Draft, kind: Kind, values: Values) -> dict[str, str]:
    given = {name: typed(draft, value) for name, value in values.items() if value is not None}
    for name, value in given.items():
        if name not in FIELDS or (value and kind not in FIELDS[name].allowed):
            raise RecorderError(tr("A {} entry has no {}. Leave it out.", KIND_NAMES[kind], name))
        if value and name in _EXAMPLES:
            given[name] = _normalised(draft, name, value)
            if not given[name]:
                raise RecorderError(
                    tr("{} is not understood as {}. Write it like {}.", repr(value), name, _EXAMPLES[name])
                )
    return given


def _normalised(draft: Draft, name: str, value: str) -> str:
    if name == "due":
        return str(read_date(value, draft.now.date()) or "")
    if name == "scope":
        scope = ", ".join(globs_in(value, as_written=True))
        return scope if is_scope(scope) else ""
    if name == "forbid":
        return ", ".join(forbidden_in(value))
    if name == "after":
        return ", ".join(handles_in(value))
    if name == "priority":
        return priority_named(f"P{value}" if value.isdecimal() else value)
    return meanings("confidences").get(fold(value), "")


def _split_brackets(draft: Draft, kind: Kind, text: str) -> tuple[str, dict[str, str]]:
    """Closing brackets are fields, as in a delta, if all of them suit the kind. Otherwise they stay text."""
    words, fields = split_fields(text)
    try:
        return (words, _checked(draft, kind, fields)) if words else (text, {})
    except RecorderError:
        return text, {}


def _with(draft: Draft, entry: Entry, text: str | None, values: Values) -> Entry:
    """The entry with new words or fields."""
    if text is not None:
        words, in_brackets = _split_brackets(draft, entry.kind, typed(draft, text))
        entry = replace(lifecycle.with_fields(entry, in_brackets), text=words)
    entry = lifecycle.with_fields(entry, _checked(draft, entry.kind, values))
    if "scope" not in entry.fields and set(forbidden_in(entry.fields.get("forbid", ""))) & set(NEED_A_SCOPE):
        raise RecorderError(tr("To forbid edit or create, the rule needs a scope of paths."))
    if not entry.text:
        raise RecorderError(tr("The text is empty. Say what to record."))
    given = text is not None or any(values.values())
    if given and len(entry.text) + sum(len(value) + 14 for value in entry.fields.values()) > LONGEST_ENTRY:
        raise RecorderError(tr("An entry is at most 2,000 characters. Shorten it, or say it in parts."))
    if given:
        check_order(draft, entry)
    return entry


def _remarks(draft: Draft, entry: Entry, note: str | None) -> list[str]:
    return lifecycle.remarks(entry, [typed(draft, note or "")], draft.today)


def add(draft: Draft, kind: Kind, text: str, values: Values, details: Iterable[str] = ()) -> None:
    entry = _with(draft, Entry(kind, ""), text, values)
    named = entry.fields.get("replaces")
    old = lifecycle.replaced_by(draft, kind, named) if named else _rivals_of_revived(draft, entry)
    lifecycle.add_in_place_of(draft, entry, details, old)


def _rivals_of_revived(draft: Draft, entry: Entry) -> list[Entry]:
    """To say an ended rule or decision again is to replace whatever took its place."""
    peers = [other for other in draft.progress.entries if other.kind is entry.kind]
    successors = {old.ref: ending.successor for old in peers if (ending := old.ending)}
    heirs = {old.ref for old in peers if old.ending and wording(old.text) == wording(entry.text)}
    if not heirs:
        return []
    for _ in successors:
        heirs |= {successors[ref] for ref in heirs if ref in successors}
    return [rival for rival in peers if not rival.ending and (rival.ref in heirs or are_rivals(entry.text, rival.text))]


def advance(draft: Draft, refs: Refs, kind: Kind, values: Values, note: str | None = None) -> None:
    """Start or finish tasks, or tick a step such as 7.2."""
    for ref, _, step in (str(named).partition(".") for named in refs):
        task = _find(draft, ref, TASKS)
        if step and (kind is not Kind.DONE or not step.isdecimal()):
            raise RecorderError(tr("{}.{} is not a task's ID. A step is ticked with `recorder done 7.2`.", ref, step))
        if step:
            task_lifecycle.tick(
                draft, task, int(step[:9]), _remarks(draft, task, note) + _remarks(draft, task, values.get("evidence"))
            )
        else:
            task_lifecycle.advance(draft, task, kind, _checked(draft, kind, values), _remarks(draft, task, note))


def edit(
    draft: Draft,
    ref: str | int,
    text: str | None,
    kind: Kind | None,
    values: Values,
    note: str | None = None,
    refile: bool = False,
) -> None:
    """A `kind` is a task's new state or, with `refile`, any unprotected entry's new kind."""
    gone = lookup.last_form(draft.archive, ref) if kind in OPEN and not lookup.live(draft.progress, ref) else None
    if gone and gone.kind in TASKS:
        old = gone
    elif kind:
        old = _find(draft, ref, tuple(Kind) if refile else TASKS)
    else:
        old = lookup.standing(draft.progress, draft.archive, ref) if text else _find(draft, ref)
    given = [name for name, value in values.items() if value is not None]
    if old.kind is Kind.PINNED and given == ["forbid"] and not (text or kind or note):
        lifecycle.set_check(draft, old, _with(draft, old, None, values).fields.get("forbid", ""))
        return
    if kind and kind in OPEN and (old is gone or old.kind is Kind.DONE):
        old = task_lifecycle.reopen(draft, old, typed(draft, values.get("reason") or note or ""), draft.today, kind)
        note, values = note if values.get("reason") else None, {**values, "reason": None}
        if not any((text, note, *values.values())):
            return
    new = moved(old, kind, draft.today) if kind and kind in TASKS and old.kind in TASKS else old
    if kind and kind is not new.kind:
        new = replace(lifecycle.with_fields(old, {"kind": "", "about": ""}), kind=kind, label="")
    lifecycle.reword(draft, old, _with(draft, new, text, values), _remarks(draft, old, note))


def drop(draft: Draft, refs: Refs, reason: str | None) -> None:
    reason = typed(draft, reason or "")
    entries = [lookup.standing(draft.progress, draft.archive, ref) for ref in refs]
    for entry in {(entry.ref, entry.line): entry for entry in entries}.values():
        if not reason and entry.kind is not Kind.NEEDS_CONFIRMATION:
            raise RecorderError(tr("Say why {} goes, with --reason. The archive keeps both.", describe(entry)))
        lifecycle.drop(draft, entry, reason)


def withdraw(draft: Draft, ref: str, why: str) -> None:
    """End a rule or decision, and leave its line."""
    lifecycle.withdraw(draft, _find(draft, ref, PROTECTED), why)


def confirm(draft: Draft, refs: Refs, kind: Kind | None = None, text: str | None = None) -> None:
    for entry in dict.fromkeys([lookup.standing(draft.progress, draft.archive, ref) for ref in refs]):
        is_doubt = entry.kind is Kind.NEEDS_CONFIRMATION
        if entry.is_guess and not is_doubt and not kind and entry in draft.progress:
            exact = lifecycle.revise(draft, entry, _with(draft, entry, text, {}), keep_old=True)
            if exact.date < draft.today:
                draft.archive.confirm(exact, draft.today)
        elif (entry.is_question or not is_doubt) and not kind and text is None:
            lifecycle.confirm(draft, entry)
        else:
            _confirm(draft, _find(draft, entry.ref, (Kind.NEEDS_CONFIRMATION,)), kind, text)


def _confirm(draft: Draft, doubt: Entry, kind: Kind | None, text: str | None) -> None:
    named = "" if kind else doubt.fields.get("kind", "")
    lifecycle.retire(draft, doubt, Fate.CONFIRMED)
    draft.report("confirmed", doubt)
    if named == CLOSE_CALL:
        _unite(draft, doubt, text)
    elif named == DOUBTED_VALUE:
        group, key, value = from_doubt(doubt.text)
        draft.memory.set(group, key, value if text is None else typed(draft, text))
    elif named == ASKS_TO_DROP:
        about = _find(draft, doubt.fields.get("about", ""))
        if about.kind in PROTECTED:
            lifecycle.withdraw(draft, about, typed(draft, text or doubt.fields.get("reason") or doubt.text))
        else:
            lifecycle.drop(draft, about, typed(draft, text or doubt.fields.get("reason") or doubt.text))
    elif named == ASKS_TO_EDIT:
        values = {
            name: value for name, value in doubt.fields.items() if name not in ("reason", "about", "kind", "added")
        }
        edit(draft, doubt.fields.get("about", ""), text or doubt.text, None, values)
    elif named == ASKS_TO_FINISH:
        advance(draft, [doubt.fields.get("about", "")], Kind.DONE, {}, text or doubt.fields.get("reason"))
    elif named == ASKS_TO_REOPEN:
        why = doubt.fields.get("reason") or doubt.text
        edit(draft, doubt.fields.get("about", ""), None, Kind.TODO, {}, text or why)
        task = _find(draft, doubt.fields["about"])
        if news := [detail for detail in doubt.details if not task.has_detail(detail)]:
            lifecycle.revise(draft, task, task, news)
    else:
        _promote(draft, doubt, kind or (Kind.DECISION if doubt.is_question else kind_named(named)), text)


def _promote(draft: Draft, doubt: Entry, kind: Kind | None, text: str | None) -> None:
    if not kind or kind is Kind.NEEDS_CONFIRMATION:
        raise RecorderError(tr("Say what {} becomes, as in `recorder confirm {} --as decision`.", doubt.ref, doubt.ref))
    words = without_hedge(doubt.text, lexicon(), kind) if text is None else _with(draft, doubt, text, {}).text
    if kind in PROTECTED and (doubt.text if text is None else words).endswith(("?", "？")):
        advice = tr(
            'A question cannot become a {}. Answer it: `recorder confirm {} --text "…"`.', KIND_NAMES[kind], doubt.ref
        )
        raise RecorderError(advice)
    details = doubt.details
    if doubt.is_question and text is not None and kind in PROTECTED:
        # A bare "Yes" says nothing without its question.
        is_bare = len(terms_of(words).words) < 2
        words, details = (f"{doubt.text} {words}", details) if is_bare else (words, [doubt.text, *details])
    given = {name: value for name, value in doubt.fields.items() if FIELDS[name].allowed}
    words, fields = read_fields(kind, words, draft.now.date(), given)
    skipped = len(draft.skipped)
    merge(draft, [Statement(kind, words, 1, fields=fields, details=tuple(details), is_exact=True)])
    if draft.skipped[skipped:] and not _is_in_force(draft, draft.skipped[-1].ref):
        # A replay must not bring back what has gone, but the owner's word does.
        del draft.skipped[skipped:]
        add(draft, kind, words, fields, details)


def _is_in_force(draft: Draft, ref: str) -> bool:
    entry = lookup.live(draft.progress, ref)
    return entry is not None and not entry.ending


def _unite(draft: Draft, doubt: Entry, text: str | None) -> None:
    """The older task keeps its ID, and gains the other's state, fields and words."""
    refs = subjects_of(doubt)
    if len(refs) < 2 or not all(lookup.live(draft.progress, ref) for ref in refs):
        raise RecorderError(tr("One of the two tasks has left the record. Use `recorder drop {}` instead.", doubt.ref))
    old, new = (_find(draft, ref, TASKS) for ref in refs)
    ahead = max(old, new, key=lambda task: TASKS.index(task.kind))
    united = _with(draft, moved(old, ahead.kind, ahead.date), text, {})
    united.fields = {name: value for name, value in new.fields.items() if name != "added"} | united.fields
    united.priority = min(filter(None, (old.priority, new.priority)), default="")
    lifecycle.retire(draft, new, Fate.MERGED, f"#{old.ref}")
    draft.report("merged", new, old.pointer)
    details = [detail for detail in (new.text, *new.details) if detail not in (united.text, *old.details)]
    action = "closed" if united.kind is Kind.DONE else "updated"
    lifecycle.revise(draft, old, united, details, action, keep_old=united.text != old.text)
