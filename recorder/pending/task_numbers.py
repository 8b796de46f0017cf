"""Giving pending tasks their IDs, and making what names them by their handles follow."""

import re
from dataclasses import replace

from recorder.document import lookup, task_lifecycle
from recorder.document.boxes import read_live_entry
from recorder.document.draft import Draft
from recorder.document.fields import PENDING_HANDLE
from recorder.kinds import PROTECTED
from recorder.text.regex import regex

_MENTION = regex(rf"(?<![\w-])(?<!Ref: )(?<!Ref：)#?({PENDING_HANDLE})\b")
# A task's own tag, or the successor in a reason. The rest of an archived line must stay as it was.
TAG_OR_SUCCESSOR = regex(rf"(?:#|(?<=→ ))({PENDING_HANDLE})\b")


def number_tasks(draft: Draft, handles_in_order: list[str]) -> None:
    order = {handle: number for number, handle in enumerate(dict.fromkeys(handles_in_order))}
    tasks = [task for task in draft.progress.entries if task.is_unnumbered]
    for task in sorted(tasks, key=lambda task: order.get(task.label, -1)):
        task_lifecycle.give_number(draft, task)


def follow_numbers(draft: Draft) -> None:
    """A protected line keeps its bytes. The handle in it goes on working."""
    for entry in draft.progress.entries:
        if entry.kind in PROTECTED or "t-" not in "".join(entry.lines):
            continue
        lines = [with_numbers(line, draft) for line in entry.lines]
        if lines != entry.lines:
            new = read_live_entry(lines, entry.section, entry.form, entry.header)
            draft.progress.restore(replace(entry, lines=lines, text=new.text, fields=new.fields), instead_of=entry)


def with_numbers(text: str, draft: Draft, mentions: re.Pattern[str] = _MENTION) -> str:
    def number_for(mention: re.Match[str]) -> str:
        task = lookup.live(draft.progress, mention[1]) or lookup.last_form(draft.archive, mention[1])
        return task.handle if task and task.id is not None else mention[0]

    return mentions.sub(number_for, text)
