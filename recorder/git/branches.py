"""Merging two branches' versions of progress.md, entry by entry."""

from collections import Counter
from dataclasses import replace

from recorder.document.archive import Archive
from recorder.document.entry import Entry, Form, quoted
from recorder.document.fields import refs_in
from recorder.document.links import note_text, renumbering_note, renumberings, superseded
from recorder.document.progress import STAMP, Progress
from recorder.document.steps import steps_of, ticked
from recorder.git.sections import markers, merge_sections
from recorder.language import wording
from recorder.model import PROTECTED, TASKS, Kind
from recorder.text.markdown import BULLET
from recorder.text.regex import regex
from recorder.text.sub_lines import BOX

_MENTION = regex(r"(?i)(\b(?:pr|mr|issue|request|ticket) ?)?(?<![\[&])#(\d+)(?![\da-z])")


class _Clash(Exception):
    pass


def merge_progress(base_text: str, our_text: str, their_text: str, highest: int = 0) -> str:
    """The result holds conflict markers only where both sides changed the same words in different ways."""
    stamps = [match for text in (our_text, their_text) if (match := STAMP.search(text))]
    newest = max(stamps, key=lambda match: match[0][match.start("date") - match.start() :], default=None)
    base, ours, theirs = (
        Progress(STAMP.sub(lambda _: newest[0].lstrip("\ufeff"), text, count=1) if newest else text)
        for text in (base_text, our_text, their_text)
    )
    last_id = max(highest, ours.last_id, theirs.last_id)
    counted = max(ours.last_id, theirs.last_id) if ours.comment("last-id") or theirs.comment("last-id") else None
    comments = {name: list(dict.fromkeys(ours.comment(name) + theirs.comment(name))) for name in ("merged", "twins")}
    for side in (base, ours, theirs):
        for name in (*comments, "last-id"):
            side.set_comment(name, [])
    our_after = {task.ref: task.fields.get("after", "") for task in ours.entries}
    our_lines = {line for side in (base, ours) for entry in side.entries for line in entry.verbatim}
    our_new, their_new = _merge_old_tasks(base, ours, theirs)
    notes = _disagreements(base, ours, theirs)
    moves: dict[str, str] = {}
    taken = {task.ref: task for task in ours.entries if task.id is not None}
    for task in their_new:
        rival = taken.get(task.ref)
        if rival in our_new and rival and wording(rival.text) == wording(task.text):
            _merge_task(None, rival, task, ours, theirs)
        elif rival and _stays(rival, base, theirs):
            counted = last_id = last_id + 1
            renumbered = theirs.update(task, replace(task, label=str(last_id)))
            moves[task.label] = renumbered.label
            notes.append(
                replace(renumbering_note(ours.language, task, renumbered), date=newest["date"] if newest else task.date)
            )
    for side in (ours, theirs) if moves else ():
        _follow(moves, side, our_lines, our_after)
    merge_sections(base, ours, theirs)
    for note in notes:
        ours.add(note)
    for name, values in {**comments, "last-id": [] if counted is None else [str(counted)]}.items():
        ours.set_comment(name, values)
    return str(ours)


def _follow(moves: dict[str, str], side: Progress, our_lines: set[str], our_after: dict[str, str]) -> None:
    """What the other side wrote about a task follows it to its new ID. A protected line keeps its bytes."""
    for entry in (one for one in side.entries if one.kind not in PROTECTED):
        for index, line in enumerate(entry.lines):
            ours = [] if index else refs_in(our_after.get(entry.ref, ""))
            if line.rstrip() not in our_lines:
                entry.lines[index] = _renumbered(line, {old: new for old, new in moves.items() if old not in ours})


def _renumbered(line: str, moves: dict[str, str]) -> str:
    return _MENTION.sub(lambda match: match[0] if match[1] else f"#{moves.get(match[2], match[2])}", line)


def _disagreements(base: Progress, ours: Progress, theirs: Progress) -> list[Entry]:
    """Nothing says which of two branches was right, so the owner is asked."""
    from recorder.merger.conflicts import are_rivals, contradiction

    old = {entry.verbatim for entry in base.entries}
    mine, other = (
        [one for one in side.entries if one.kind in PROTECTED and one.verbatim not in old and one not in gone]
        for side in (ours, theirs)
        for gone in [superseded(side, Archive(""))]
    )
    shared = {one.verbatim for one in mine} & {one.verbatim for one in other}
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


def _stays(task: Entry, base: Progress, theirs: Progress) -> bool:
    """Whether our task will still have its ID afterwards: the other side may have renumbered it already."""
    in_base, in_theirs = (any(task.verbatim == one.verbatim for one in side.entries) for side in (base, theirs))
    return in_theirs or not in_base


def _merge_old_tasks(base: Progress, ours: Progress, theirs: Progress) -> tuple[list[Entry], list[Entry]]:
    """Merge the tasks that both sides changed. Returns the tasks with IDs that each side added."""
    our_match, our_new = _counterparts(base, ours)
    their_match, their_new = _counterparts(base, theirs)
    for task, mine in our_match.items():
        other = their_match.get(task)
        if other and len({task.verbatim, mine.verbatim, other.verbatim}) == 3:
            base.remove(task)
            _merge_task(task, mine, other, ours, theirs)
    return our_new, their_new


def _counterparts(base: Progress, side: Progress) -> tuple[dict[Entry, Entry], list[Entry]]:
    """What became of each old task on one side, following renumbering, and the tasks that are new there."""
    tasks = {task.ref: task for task in side.entries if task.kind in TASKS}
    renumbered = renumberings(side.entries)
    by_wording = {wording(task.text): task for task in tasks.values()}
    found: dict[Entry, Entry] = {}
    for old in (entry for entry in base.entries if entry.kind in TASKS):
        holder = tasks.get(old.ref) if old.id is not None else by_wording.get(wording(old.text))
        if not holder or wording(holder.text) != wording(old.text):
            moves = [(new, text) for was, new, text in renumbered if was == old.ref]
            by_note = next((tasks.get(new) for new, text in moves if old.text[:200] in text), None)
            holder = by_note or (by_wording.get(wording(old.text)) if moves else None) or holder
        if holder:
            found[old] = holder
    known = set(found.values())
    return found, [task for task in side.entries if task.id is not None and task not in known]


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
        fields={name: one for name, one in fields.items() if kind is not Kind.DONE or name not in ("after", "waiting")},
    )


def _either(old: str, mine: str, other: str, prefer_mine: bool = False) -> str:
    if mine == old:
        return other
    if other in (old, mine) or prefer_mine:
        return mine
    raise _Clash
