"""Joining two versions of one entry, for the merge driver and for pending changes alike."""

from collections import Counter
from dataclasses import replace

from recorder.document.entry import Entry, Form, quoted
from recorder.document.entry_writer import sub_line
from recorder.document.fields import refs_in
from recorder.document.links import note_text, question_on_reopening
from recorder.document.progress import Progress
from recorder.document.steps import steps_of, ticked
from recorder.kinds import HISTORY, KIND_NAMES, PROTECTED, TASKS, Kind
from recorder.language import wording
from recorder.language.messages import in_language
from recorder.merger.conflicts import are_rivals, contradiction
from recorder.text.markdown import BULLET, as_said
from recorder.text.sub_lines import BOX


class Clash(Exception):
    """Only a person can choose between the two versions."""


def join(old: Entry | None, mine: Entry, other: Entry, ours: Progress, preferred: Entry | None) -> list[Entry]:
    """Bring the other side's changes into our entry. Returns the questions to add.

    Where both changed a task's words or one field, the `preferred` side wins. Without one, it raises `Clash`.
    """
    if mine.said == other.said:
        return []
    questions = []
    base = old or replace(mine, kind=Kind.TODO if mine.kind in TASKS else mine.kind, fields={})
    if mine.kind not in (*TASKS, *PROTECTED) and len({old and old.text, mine.text, other.text}) == 3:
        reason = in_language(ours.language, "another branch has these words for it")
        fields = {"reason": reason, "replaces": mine.ref, "kind": KIND_NAMES[other.kind]}
        questions.append(Entry(Kind.NEEDS_CONFIRMATION, other.text, fields=fields))
        other = replace(other, text=mine.text)
    merged = _combined(base, mine, other, preferred)
    done = {words for is_ticked, words in steps_of(other) if is_ticked}
    for number, (_, words) in enumerate(steps_of(mine), 1):
        if words in done:
            merged = ticked(merged, number)
    are_bullets = mine.form is other.form is Form.BULLET
    if are_bullets and mine.ending and not other.ending:
        # Where one side ended it and the other reopened it, the ending comes last, whichever side is ours.
        ours.update(mine, replace(merged, lines=other.lines + _added_lines(old, other, mine)))
    elif are_bullets:
        ours.update(mine, replace(merged, lines=merged.lines + _added_lines(old, mine, other)))
    else:
        known = {_without_box(line) for line in (*mine.sub_lines, *base.sub_lines)}
        ours.update(mine, merged, [line for line in other.sub_lines if _without_box(line) not in known])
    return questions


def finisher(old: Entry | None, mine: Entry, other: Entry) -> Entry | None:
    """Whoever finished a task has the last word on who did it and how."""
    if old and old.kind is Kind.DONE:
        return None
    return next((side for side in (mine, other) if side.kind is Kind.DONE), None)


def note_on_late_change(old: Entry, changed: Entry, ending: Entry, language: str) -> Entry:
    """One side changed a task that the other has archived or cancelled. This keeps the change."""
    news = [detail for detail in changed.details if detail not in old.details]
    if (changed.kind, changed.text, changed.priority, changed.fields) != (old.kind, old.text, old.priority, old.fields):
        news.append(changed.said[0])
    if ending.kind is Kind.DONE and not ending.retired:
        text = note_text(language, "finished_elsewhere", id=changed.label, text=changed.text)
        note = Entry(Kind.NOTE, text, fields={"about": changed.handle, "kind": HISTORY})
    else:
        note = question_on_reopening(language, changed, ending)
    return replace(note, lines=["", *(sub_line(line, "", "") for line in news)])


def disagree(mine: Entry, other: Entry) -> bool:
    """Whether two rules or decisions, made without knowing of each other, may not both hold."""
    if mine.fields.get("scope") != other.fields.get("scope") or wording(mine.text) == wording(other.text):
        return False
    if set(what_it_settles(mine)) & set(what_it_settles(other)):
        return True
    clash = are_rivals if Kind.DECISION in (mine.kind, other.kind) else contradiction
    return bool(clash(mine.text, other.text) or clash(other.text, mine.text))


def what_it_settles(entry: Entry) -> list[str]:
    """The entry that a rule or decision replaces, and the question that it answers."""
    if entry.kind not in PROTECTED:
        return []
    questions = [detail for detail in entry.details[:1] if detail.endswith(("?", "？"))]
    return [*refs_in(entry.fields.get("replaces", "")), *questions]


def question_on_disagreement(mine: Entry, other: Entry, language: str) -> Entry:
    """Nothing says which of two branches was right, so the owner is asked."""
    text = note_text(
        language, "disagree", old=mine.ref, new=other.ref, old_text=quoted(mine.text), new_text=quoted(other.text)
    )
    fields = {"about": f"{mine.ref}, {other.ref}"}
    return Entry(Kind.NEEDS_CONFIRMATION, text, date=max(mine.date, other.date), fields=fields)


def _added_lines(old: Entry | None, mine: Entry, other: Entry) -> list[str]:
    """Verbatim, so that code stays code. What both sides added is added once."""
    in_base = Counter(map(_without_box, old.lines[1:] if old else []))
    in_ours = set(map(_without_box, mine.lines[1:]))
    added = []
    for line in other.lines[1:]:
        in_base[_without_box(line)] -= 1
        if in_base[_without_box(line)] < 0 and not (BULLET.match(line) and _without_box(line) in in_ours):
            added.append(line)
    return [] if "\n" + "".join(added) in "".join(mine.lines) else added


def _without_box(line: str) -> str:
    return BOX.sub("", as_said(line), count=1)


def _combined(old: Entry, mine: Entry, other: Entry, preferred: Entry | None) -> Entry:
    new_kinds = [side.kind for side in (mine, other) if side.kind is not old.kind]
    kind = max(new_kinds, key=list(Kind).index, default=old.kind)
    finished = [side for side in (mine, other) if side.kind is Kind.DONE]
    fields = {name: _merged_field(name, old, mine, other, preferred) for name in {**mine.fields, **other.fields}}
    if old.kind is Kind.DONE and kind is not Kind.DONE:
        fields.pop("evidence", None)
    if kind is Kind.DONE:
        fields.pop("waiting", None)
    text = _either(old.text, mine.text, other.text, preferred.text if preferred else None)
    # Finishing may reword a task too. If both did, the deliberate edit wins.
    edited = [side for side in (mine, other) if side not in finished and side.text != old.text]
    if preferred and finished and edited:
        text = edited[0].text
    priorities = [side.priority for side in (mine, other) if side.priority not in ("", old.priority)]
    return replace(
        mine,
        kind=kind,
        text=text,
        label=_either(old.label, mine.label, other.label, mine.label),
        date=min(side.date for side in finished) if kind is Kind.DONE else mine.date,
        priority=min(priorities, default=old.priority),
        fields={name: value for name, value in fields.items() if value},
    )


def _merged_field(name: str, old: Entry, mine: Entry, other: Entry, preferred: Entry | None) -> str:
    before, ours, theirs = (side.fields.get(name, "") for side in (old, mine, other))
    if name == "added":
        return min(filter(None, (ours, theirs)))
    if name == "evidence" or (name in ("after", "waiting") and len({before, ours, theirs}) == 3):
        return ", ".join(dict.fromkeys(filter(None, f"{ours}, {theirs}".split(", "))))
    winner = mine if name == "source" else preferred
    return _either(before, ours, theirs, winner.fields.get(name, "") if winner else None)


def _either(old: str, mine: str, other: str, if_both_changed: str | None) -> str:
    if mine == old:
        return other
    if other in (old, mine):
        return mine
    if if_both_changed is None:
        raise Clash
    return if_both_changed
