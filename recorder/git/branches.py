"""Merging two branches' versions of progress.md, entry by entry."""

from collections import Counter
from dataclasses import replace

from recorder.document.archive import Archive
from recorder.document.entry import Entry, Form, quoted
from recorder.document.links import note_text, renumbering_note, superseded
from recorder.document.progress import STAMP, Progress
from recorder.document.steps import steps_of, ticked
from recorder.git.identities import before_we_reworded, counterparts, leave_out_what_we_retired, renumber_their_tasks
from recorder.git.sections import markers, merge_sections
from recorder.language import wording
from recorder.merger.conflicts import are_rivals, contradiction
from recorder.model import PROTECTED, TASKS, Kind
from recorder.text.markdown import BULLET
from recorder.text.sub_lines import BOX


class _Clash(Exception):
    pass


def merge_progress(base_text: str, our_text: str, their_text: str, highest: int = 0, our_archive: str = "") -> str:
    """The result holds conflict markers only where both sides changed the same words in different ways."""
    stamps = [match for text in (our_text, their_text) if (match := STAMP.search(text))]
    newest = max(stamps, key=lambda match: match[0][match.start("date") - match.start() :], default=None)
    base, ours, theirs = (
        Progress(STAMP.sub(lambda _: newest[0].lstrip("\ufeff"), text, count=1) if newest else text)
        for text in (base_text, our_text, their_text)
    )
    is_counted = ours.comment("last-id") or theirs.comment("last-id")
    counted = [max(ours.last_id, theirs.last_id)] if is_counted else []
    highest = max(highest, ours.last_id, theirs.last_id)
    comments = {name: list(dict.fromkeys(ours.comment(name) + theirs.comment(name))) for name in ("merged", "twins")}
    for side in (base, ours, theirs):
        for name in (*comments, "last-id"):
            side.set_comment(name, [])
    archive = Archive(our_archive)
    theirs, renumbered = renumber_their_tasks(base, ours, theirs, archive, highest)
    leave_out_what_we_retired(base, theirs, archive, comments["twins"])
    _merge_tasks(base, ours, theirs, archive)
    notes = _disagreements(base, ours, theirs)
    for old, new in renumbered:
        notes.append(replace(renumbering_note(ours.language, old, new), date=newest["date"] if newest else old.date))
        counted = [int(new.label)]
    merge_sections(base, ours, theirs)
    for note in notes:
        ours.add(note)
    for name, values in {**comments, "last-id": list(map(str, counted))}.items():
        ours.set_comment(name, values)
    return str(ours)


def _disagreements(base: Progress, ours: Progress, theirs: Progress) -> list[Entry]:
    """Nothing says which of two branches was right, so the owner is asked."""
    old = {entry.verbatim for entry in base.entries}
    mine, other = _newly_binding(ours, old), _newly_binding(theirs, old)
    shared = {entry.verbatim for entry in mine} & {entry.verbatim for entry in other}
    questions = []
    for a, b in ((a, b) for a in mine[-200:] for b in other[-200:] if shared.isdisjoint((a.verbatim, b.verbatim))):
        if a.fields.get("scope") != b.fields.get("scope"):
            continue
        clash = are_rivals if Kind.DECISION in (a.kind, b.kind) else contradiction
        replace_the_same = a.fields.get("replaces", "") == b.fields.get("replaces") and wording(a.text) != wording(
            b.text
        )
        if replace_the_same or clash(a.text, b.text) or clash(b.text, a.text):
            text = note_text(
                ours.language, "disagree", old=a.ref, new=b.ref, old_text=quoted(a.text), new_text=quoted(b.text)
            )
            questions.append(Entry(Kind.NEEDS_CONFIRMATION, text, date=max(a.date, b.date)))
    return questions


def _newly_binding(side: Progress, old: set[tuple[str, ...]]) -> list[Entry]:
    gone = superseded(side, Archive(""))
    return [
        entry for entry in side.entries if entry.kind in PROTECTED and entry.verbatim not in old and entry not in gone
    ]


def _merge_tasks(base: Progress, ours: Progress, theirs: Progress, our_archive: Archive) -> None:
    """Those that both sides changed, and those that both added under one ID."""
    our_match, our_new = counterparts(base, ours, our_archive)
    their_match, their_new = counterparts(base, theirs, Archive(""))
    for task, mine in our_match.items():
        other = their_match.get(task)
        if other and len({task.verbatim, mine.verbatim, other.verbatim}) == 3:
            base.remove(task)
            _merge_task(task, mine, other, ours, theirs)
    added = {task.ref: task for task in our_new}
    for other in their_new:
        same, old = added.pop(other.ref, None), before_we_reworded(other, our_archive)
        if same and (old or wording(same.text) == wording(other.text)):
            _merge_task(old, same, other, ours, theirs)


def _merge_task(old: Entry | None, mine: Entry, other: Entry, ours: Progress, theirs: Progress) -> None:
    theirs.remove(other)
    if mine.verbatim == other.verbatim:
        return
    try:
        merged = _combined(old or replace(mine, kind=Kind.TODO, fields={}), mine, other)
    except _Clash:
        ours.substitute(mine, markers(mine.lines, other.lines, ours.newline))
        return
    done = {words for is_ticked, words in steps_of(other) if is_ticked}
    for number, (_, words) in enumerate(steps_of(mine), 1):
        merged = ticked(merged, number) if words in done else merged
    if mine.form is other.form is Form.BULLET:
        ours.update(mine, replace(merged, lines=merged.lines + _added_lines(old, mine, other)))
    else:
        known = {BOX.sub("", detail, count=1) for detail in (*mine.details, *(old.details if old else ()))}
        ours.update(mine, merged, [detail for detail in other.details if BOX.sub("", detail, count=1) not in known])


def _added_lines(old: Entry | None, mine: Entry, other: Entry) -> list[str]:
    """Verbatim, so that code stays code. What both sides added is added once."""

    def bare(entry: Entry) -> list[str]:
        return [BOX.sub("", BULLET.sub("", line, count=1), count=1).strip() for line in entry.lines[1:]]

    before, added = Counter(bare(old) if old else ()), []
    for line, words in zip(other.lines[1:], bare(other), strict=True):
        before[words] -= 1
        if before[words] < 0 and not (BULLET.match(line) and words in bare(mine)):
            added.append(line)
    return [] if "\n" + "".join(added) in "".join(mine.lines) else added


def _combined(old: Entry, mine: Entry, other: Entry) -> Entry:
    kinds = [side.kind for side in (mine, other) if side.kind is not old.kind]
    kind = max(kinds, key=TASKS.index, default=old.kind)
    finished = [side for side in (mine, other) if side.kind is Kind.DONE]
    fields = {}
    for name in {**mine.fields, **other.fields}:
        values = [side.fields.get(name, "") for side in (old, mine, other)]
        if name == "evidence":
            is_history = old.kind is Kind.DONE and kind is not Kind.DONE
            fields[name] = "" if is_history else ", ".join(dict.fromkeys(filter(None, values[1:])))
        elif name in ("after", "waiting") and len(set(values)) == 3:
            fields[name] = ", ".join(dict.fromkeys(part for value in values[1:] for part in value.split(", ") if part))
        elif name == "added":
            fields[name] = "" if kind is Kind.DONE else min(filter(None, values[1:]))
        else:
            # Whoever finished it has the last word on who did it and how.
            first, second = values[1:] if finished[:1] != [other] else values[:0:-1]
            fields[name] = _either(values[0], first, second, bool(finished) or name == "source")
    priorities = [side.priority for side in (mine, other) if side.priority not in ("", old.priority)]
    # Finishing may reword a task too. If both did, the deliberate edit wins and nothing needs asking.
    edited = [side for side in (mine, other) if side not in finished and side.text != old.text]
    text = edited[0].text if finished and edited else _either(old.text, mine.text, other.text, bool(finished))
    return replace(
        mine,
        kind=kind,
        text=text,
        label=_either(old.label, mine.label, other.label, True),
        date=min(side.date for side in finished) if finished and kind is Kind.DONE else mine.date,
        priority=min(priorities, default=old.priority),
        fields={
            name: value for name, value in fields.items() if kind is not Kind.DONE or name not in ("after", "waiting")
        },
    )


def _either(old: str, mine: str, other: str, prefer_mine: bool = False) -> str:
    if mine == old:
        return other
    if other in (old, mine) or prefer_mine:
        return mine
    raise _Clash
