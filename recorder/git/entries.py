"""Merging the entries that both branches changed. What only one changed is left to the merge by position."""

from collections import Counter
from dataclasses import replace

from recorder.document.archive import Archive
from recorder.document.entry import Entry, Form
from recorder.document.links import note_text, question_on_reopening
from recorder.document.lookup import last_form
from recorder.document.progress import Progress
from recorder.document.promises import Version
from recorder.document.steps import steps_of, ticked
from recorder.document.writing import sub_line
from recorder.git.identities import before_we_reworded, counterparts
from recorder.git.sections import markers
from recorder.kinds import HISTORY, KIND_NAMES, OPEN, PROTECTED, TASKS, Kind
from recorder.language import wording
from recorder.language.messages import in_language
from recorder.text.markdown import BULLET, as_said
from recorder.text.sub_lines import BOX


class _Clash(Exception):
    """Only a person can choose between the two versions."""


def merge_entries(base: Progress, our_side: Version, their_side: Version) -> list[Entry]:
    """Each such entry is merged into ours, and taken out of the other two. Returns the Notes and questions to add."""
    ours, theirs = our_side.progress, their_side.progress
    our_forms, our_new = counterparts(base, ours, our_side.archive)
    their_forms, their_new = counterparts(base, theirs, their_side.archive)
    questions = []
    for old in base.entries:
        mine, other = our_forms.get(old), their_forms.get(old)
        if mine and other and old.verbatim not in (mine.verbatim, other.verbatim):
            base.remove(old)
            questions += _merge_entry(old, mine, other, ours, theirs)
        elif mine and not other:
            questions += _end_on_this_side_too(old, mine, ours, their_side.archive)
        elif other and not mine:
            questions += _end_on_this_side_too(old, other, theirs, our_side.archive)
    added = {entry.ref: entry for entry in our_new}
    for other in their_new:
        if mine := added.pop(other.ref, None):
            earlier = before_we_reworded(other, our_side.archive)
            if earlier or other.stored_ref or wording(mine.text) == wording(other.text):
                questions += _merge_entry(earlier, mine, other, ours, theirs)
    return questions


def _end_on_this_side_too(old: Entry, changed: Entry, side: Progress, other_archive: Archive) -> list[Entry]:
    """The other side has dropped or archived an entry that this one changed."""
    ending = last_form(other_archive, old.ref) if changed.verbatim != old.verbatim and not old.stays else None
    if not ending:
        return []
    if changed.content == old.content or changed.kind in PROTECTED or other_archive.forgot(old.text):
        side.remove(changed)
        return []
    # Finished work stands, and so do a reopening and the new words of a Note or a risk.
    if changed.kind not in OPEN or old.kind not in OPEN:
        return []
    side.remove(changed)
    news = [detail for detail in changed.details if detail not in old.details]
    if (changed.priority, changed.fields) != (old.priority, old.fields):
        news.append(changed.said[0])
    if ending.kind is Kind.DONE:
        text = note_text(side.language, "finished_elsewhere", id=changed.label, text=changed.text)
        note = Entry(Kind.NOTE, text, fields={"about": changed.handle, "kind": HISTORY})
    else:
        note = question_on_reopening(side.language, changed, ending)
    return [replace(note, lines=["", *(sub_line(line, "", "") for line in news)])]


def _merge_entry(old: Entry | None, mine: Entry, other: Entry, ours: Progress, theirs: Progress) -> list[Entry]:
    theirs.remove(other)
    if mine.said == other.said:
        return []
    questions = []
    base = old or replace(mine, kind=Kind.TODO if mine.kind in TASKS else mine.kind, fields={})
    if mine.kind not in (*TASKS, *PROTECTED) and len({old and old.text, mine.text, other.text}) == 3:
        reason = in_language(ours.language, "another branch has these words for it")
        fields = {"reason": reason, "replaces": mine.ref, "kind": KIND_NAMES[other.kind]}
        questions.append(Entry(Kind.NEEDS_CONFIRMATION, other.text, fields=fields))
        other = replace(other, text=mine.text)
    try:
        merged = _combined(base, mine, other)
    except _Clash:
        ours.substitute(mine, markers(mine.lines, other.lines, ours.newline))
        return []
    done = {words for is_ticked, words in steps_of(other) if is_ticked}
    for number, (_, words) in enumerate(steps_of(mine), 1):
        if words in done:
            merged = ticked(merged, number)
    if mine.ending and not other.ending and mine.form is other.form is Form.BULLET:
        # Where one side ended it and the other reopened it, the ending comes last, whichever side is ours.
        ours.update(mine, replace(merged, lines=other.lines + _added_lines(old, other, mine)))
    elif mine.form is other.form is Form.BULLET:
        ours.update(mine, replace(merged, lines=merged.lines + _added_lines(old, mine, other)))
    else:
        known = {_without_box(line) for line in (*mine.sub_lines, *base.sub_lines)}
        ours.update(mine, merged, [line for line in other.sub_lines if _without_box(line) not in known])
    return questions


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


def _combined(old: Entry, mine: Entry, other: Entry) -> Entry:
    new_kinds = [side.kind for side in (mine, other) if side.kind is not old.kind]
    kind = max(new_kinds, key=list(Kind).index, default=old.kind)
    finished = [side for side in (mine, other) if side.kind is Kind.DONE]
    # Whoever finished it has the last word on who did it and how.
    preferred = finished[0] if finished else None
    fields = {name: _merged_field(name, old, mine, other, preferred) for name in {**mine.fields, **other.fields}}
    if old.kind is Kind.DONE and kind is not Kind.DONE:
        fields.pop("evidence", None)
    if kind is Kind.DONE:
        fields.pop("waiting", None)
    # Finishing may reword a task too. If both did, the deliberate edit wins and nothing needs asking.
    edited = [side for side in (mine, other) if side not in finished and side.text != old.text]
    if finished and edited:
        text = edited[0].text
    else:
        text = _either(old.text, mine.text, other.text, preferred.text if preferred else None)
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
        raise _Clash
    return if_both_changed
