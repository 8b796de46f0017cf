"""Labelled lines that act on an entry which the record already has: "Done: #7", "Cancelled: r-58ce6 …"."""

import re
from collections.abc import Callable
from dataclasses import replace

from recorder.document import lifecycle, lookup, task_lifecycle
from recorder.document.draft import Draft
from recorder.document.entry import Entry, describe, moved
from recorder.document.fields import FIELDS, handles_in
from recorder.document.links import unfinished_tasks
from recorder.document.order import check_order
from recorder.errors import RecorderError
from recorder.kinds import ASKS_TO_DROP, ASKS_TO_REOPEN, OPEN, PROTECTED, TASKS, Kind
from recorder.language import lists, wording
from recorder.language.messages import tr
from recorder.language.terms import terms_of
from recorder.merger.index import WordingIndex
from recorder.merger.likeness import Likeness, compare
from recorder.merger.replay import new_details
from recorder.model import Action, Statement
from recorder.text.sub_lines import undated

Confirm = Callable[[Draft, list[str]], None]

_RETIRING = (Action.CANCELLED, Action.RESOLVED)
# The kinds that each action may name in words.
_NAMED = {Action.REOPENED: (Kind.DONE,), Action.BLOCKED: OPEN, Action.UNBLOCKED: OPEN}
_ASKS = {Action.CANCELLED: ASKS_TO_DROP, Action.RESOLVED: ASKS_TO_DROP, Action.REOPENED: ASKS_TO_REOPEN}


def act(draft: Draft, statement: Statement, confirm: Confirm) -> list[Statement]:
    """Carry the line out. Returns what is left to be recorded as an entry of its own, so that no words are lost."""
    if statement.action in (Action.UPDATED, Action.CONFIRMED):
        _correct(draft, statement, confirm)
        return []
    if not statement.refs:
        return _by_words(draft, statement)
    left = []
    for named in statement.refs:
        ref, _, step = named.partition(".")
        entry = lookup.live(draft.progress, ref) or lookup.last_form(draft.archive, ref)
        if not entry:
            left.append(_unknown(draft, statement, ref))
        elif _is_new_task(entry, statement):
            left.append(statement)
        else:
            left += _attempt(draft, entry, statement, int(step) if step else None)
    return left[:1]


def _correct(draft: Draft, statement: Statement, confirm: Confirm) -> None:
    """A correction that cannot act changes nothing, and says why."""
    for ref in statement.refs:
        try:
            entry = lookup.standing(draft.progress, draft.archive, ref)
            if statement.precedes(entry.date):
                draft.skip_statement(statement, tr("the entry that it names is newer than this line"), entry)
            elif statement.action is Action.CONFIRMED:
                confirm(draft, [entry.ref])
            elif len(statement.refs) > 1 or not (statement.remark or statement.fields):
                raise RecorderError(tr("Updated: takes one REF, and then the entry's new words."))
            else:
                allowed = {
                    name: value for name, value in statement.fields.items() if entry.kind in FIELDS[name].allowed
                }
                new = replace(lifecycle.with_fields(entry, allowed), text=statement.remark or entry.text)
                written = lifecycle.reword(draft, entry, new, new_details(entry, statement))
                if written is not entry and written.kind is not Kind.DONE and written.date < draft.today:
                    # It keeps its date, but its words are today's.
                    draft.archive.confirm(written, draft.today)
        except RecorderError as error:
            draft.warnings.append(tr("line {}: {}", statement.line, error))


def replaced_in(draft: Draft, statement: Statement) -> list[Entry]:
    try:
        named = statement.fields.get("replaces")
        found = lifecycle.replaced_by(draft, statement.kind, named) if named else []
        if any(statement.precedes(old.date) for old in found):
            raise RecorderError(tr("the entry that it names is newer than this line"))
        return found
    except RecorderError as error:
        draft.warnings.append(tr("line {}: it replaces nothing. {}", statement.line, error))
        return []


def _attempt(draft: Draft, entry: Entry, statement: Statement, step: int | None = None) -> list[Statement]:
    """A line that cannot act does not stop the rest of its delta."""
    if statement.precedes(max(entry.date, entry.reopened_on)) and (statement.action or statement.kind is not Kind.NOTE):
        draft.skip_statement(statement, tr("the entry that it names is newer than this line"), entry)
        return []
    try:
        return _apply(draft, entry, statement, step)
    except RecorderError as error:
        draft.warnings.append(tr("line {}: {}", statement.line, error))
        return [_as_doubt(statement)] if statement.remark and not entry.rule_in_question else []


def _is_new_task(entry: Entry, statement: Statement) -> bool:
    """In "TODO: #7 crashes on start", the number may be an issue's."""
    if statement.kind is not Kind.TODO or not statement.remark:
        return False
    return entry.kind not in OPEN or terms_of(entry.text).overlap(terms_of(statement.remark)) <= 0


def _unknown(draft: Draft, statement: Statement, ref: str) -> Statement:
    # "T004" and the number in "TODO: #12 crashes" may belong to another tracker.
    is_a_title = any(wording(task.text) == wording(statement.text) for task in draft.progress.entries)
    may_be_foreign = ref[0].isupper() or is_a_title or (statement.kind is Kind.TODO and statement.remark)
    if statement.action or not may_be_foreign:
        mark = "#" if ref[0].isdigit() else ""
        draft.warnings.append(tr("line {}: no entry has the ID or ref {}{}", statement.line, mark, ref))
    claims_progress = statement.kind in (Kind.DOING, Kind.DONE) and statement.remark and not may_be_foreign
    return _as_doubt(statement) if statement.action or claims_progress else statement


def _as_doubt(statement: Statement, about: Entry | None = None) -> Statement:
    text = f"{(statement.action or statement.kind).title()}: {statement.text}"
    fields = {"about": about.handle, "kind": _ASKS[statement.action]} if about and statement.action in _ASKS else {}
    return replace(statement, kind=Kind.NEEDS_CONFIRMATION, text=text, fields=fields, action=Action.NONE)


def _by_words(draft: Draft, statement: Statement) -> list[Statement]:
    """Only a sure match acts."""
    because = "|".join(lists("words")["because"])
    name, *why = re.split(rf"[,，;；:：(（]| [-–—] |——|(?= (?:{because}))", statement.text, maxsplit=1)
    matches = {}
    for entry in WordingIndex(_candidates(draft, statement.action)).near(name):
        matches[entry] = max(compare(entry.text, words, closing=True) for words in (statement.text, name))
    sure = [entry for entry, match in matches.items() if match is Likeness.SAME]
    sure = [entry for entry in sure if wording(entry.text) in (wording(name), wording(statement.text))] or sure
    if len(sure) == 1:
        remark = "".join(why).strip(" )）") if wording(sure[0].text) != wording(statement.text) else ""
        return _attempt(draft, sure[0], replace(statement, remark=remark))
    likely = max(matches, key=matches.__getitem__) if any(matches.values()) else None
    hint = tr("; if it means {}, name {}", describe(likely), likely.handle) if likely else ""
    draft.warnings.append(tr("line {}: it is not certain which entry is meant{}", statement.line, hint))
    return [_as_doubt(statement, likely)]


def _candidates(draft: Draft, action: Action) -> list[Entry]:
    entries = draft.progress.entries
    if action is Action.REOPENED:
        entries += [entry for entry in draft.archive.recent if not entry.retired]
    if action in _NAMED:
        return [entry for entry in entries if entry.kind in _NAMED[action]]
    return [entry for entry in entries if entry.kind is not Kind.DONE and not entry.is_question and not entry.ending]


def _apply(draft: Draft, entry: Entry, statement: Statement, step: int | None) -> list[Statement]:
    action, date = statement.action, str(statement.date or draft.today)
    why = "; ".join(filter(None, (statement.remark, statement.fields.get("reason"), *statement.details)))
    if entry.kind not in TASKS and action is Action.REOPENED and (entry.retired or entry.kind in PROTECTED):
        lifecycle.bring_back(draft, entry, why, date)
        return []
    if entry.kind not in TASKS and (action in _NAMED or statement.kind in TASKS):
        raise RecorderError(tr("{} is not a task.", describe(entry)))
    if step is not None and (action or statement.kind not in (Kind.DONE, Kind.NOTE)):
        raise RecorderError(tr("Only Done: acts on a single step of {}.", describe(entry)))
    if action is Action.REOPENED and (entry.kind is Kind.DONE or entry not in draft.progress):
        task_lifecycle.reopen(draft, entry, why, date)
    elif action in _RETIRING and not entry.retired:
        first = len(draft.changes)
        _cancel(draft, entry, why or action)
        for at, change in enumerate(draft.changes[first:], first):
            if (change.action, change.ref) == ("dropped", entry.ref):
                draft.changes[at] = replace(change, _action_word=action)
    elif entry not in draft.progress or (entry.kind in PROTECTED and not action):
        return _beside(draft, entry, statement)
    elif action and entry.kind is Kind.DONE:
        raise RecorderError(tr("{} is finished.", describe(entry)))
    elif action is Action.BLOCKED:
        _block(draft, entry, statement, why, date)
    elif action:
        new = moved(entry, Kind.TODO, date) if action is Action.REOPENED else entry
        new = lifecycle.with_fields(new, {"waiting": "", "after": _without_dropped_tasks(draft, entry)})
        lifecycle.revise(draft, entry, new, lifecycle.remarks(entry, [why], date))
    else:
        _note_or_advance(draft, entry, statement, step, date)
    return []


def _without_dropped_tasks(draft: Draft, task: Entry) -> str:
    """Its After field."""
    dropped = unfinished_tasks(draft.progress, draft.archive) - {entry.ref for entry in draft.progress.entries}
    return ", ".join(handle for handle in handles_in(task.fields.get("after", "")) if handle.lstrip("#") not in dropped)


def _cancel(draft: Draft, entry: Entry, why: str) -> None:
    """A line may be quoted from anywhere, so about a rule it only asks, whoever wrote it."""
    if entry.kind not in PROTECTED:
        lifecycle.drop(draft, entry, why)
    elif entry.kind is Kind.PINNED and not entry.is_guess and not entry.ending:
        lifecycle.ask_owner(draft, entry, why)
    else:
        lifecycle.withdraw(draft, entry, why)


def _note_or_advance(draft: Draft, entry: Entry, statement: Statement, step: int | None, date: str) -> None:
    remark = statement.text if step is not None and statement.remark else statement.remark
    details = lifecycle.remarks(entry, [remark], date) + new_details(entry, statement)
    if step is not None and statement.kind is Kind.DONE:
        task_lifecycle.tick(draft, entry, step, details)
    elif statement.kind in (Kind.DOING, Kind.DONE):
        task_lifecycle.advance(draft, entry, statement.kind, statement.fields, details, date)
    else:
        new = lifecycle.with_fields(entry, statement.fields)
        if "after" in statement.fields:
            check_order(draft, new)
        lifecycle.revise(draft, entry, new, details)


def _block(draft: Draft, task: Entry, statement: Statement, why: str, date: str) -> None:
    first, details = _tasks_waited_for(why), []
    if first and all(lookup.live(draft.progress, ref) for ref in first):
        values = {"after": ", ".join(dict.fromkeys(handles_in(task.fields.get("after", "")) + first))}
        if not why.endswith(first[-1]):
            details = lifecycle.remarks(task, [why], date)
    else:
        values = {"waiting": why or ("" if statement.fields else tr("blocked")), **statement.fields}
    new = lifecycle.with_fields(task, values)
    check_order(draft, new)
    lifecycle.revise(draft, task, new, details, "blocked")


def _tasks_waited_for(why: str) -> list[str]:
    """The tasks in "by #1 and #2 (needs the schema)". None if something else is awaited too, or it is a PR's number."""
    ref, joint = r"(?:#\d+|t-[0-9a-f]{5,7})", "|".join(lists("words")["and"])
    match = re.fullmatch(rf"([^\d#]{{0,12}}?)({ref}(?:[ ,，、]*(?:{joint})? ?{ref})*)(\D{{0,12}}| ?[,，:：(（].*)", why)
    if not match or re.search(r"(?i)\b(?:pr|mr|issue)\b", match[1]) or re.match(rf"[ ,，]*(?:{joint})", match[3]):
        return []
    return handles_in(match[2])


def _beside(draft: Draft, entry: Entry, statement: Statement) -> list[Statement]:
    """A protected or archived line cannot change, so words about it become a Note."""
    is_over = statement.action in _RETIRING or (statement.kind is Kind.DONE and not entry.retired)
    if statement.kind is not Kind.NOTE or statement.action:
        if not is_over:
            lookup.find(draft.progress, draft.archive, entry.ref)
        draft.skip(
            entry,
            tr("dropped earlier; `recorder add` brings it back") if entry.retired else tr("already in the archive"),
        )
    known = {wording(undated(text)) for text in (entry.text, entry.retired_why, *entry.details)}
    is_news = statement.remark and wording(statement.remark) not in known
    return [replace(statement, kind=Kind.NOTE, action=Action.NONE)] if is_news else []
