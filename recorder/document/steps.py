"""A task's sub-lines: its steps, and the dated remarks that tell its history."""

from dataclasses import replace

from recorder.document.entry import Entry
from recorder.text.markdown import BULLET, indent_of
from recorder.text.sub_lines import BOX, REMARK, undated


def step_lines(task: Entry) -> dict[int, int]:
    """The index of each step's line, and where its words start. Where any sub-line has a box, only those count."""
    bullets = {index: match.end() for index, line in enumerate(task.lines) if index and (match := BULLET.match(line))}
    top = min((indent_of(task.lines[index]) for index in bullets), default=0)
    steps = {
        index: start
        for index, start in bullets.items()
        if indent_of(task.lines[index]) == top and not REMARK.match(task.lines[index], start)
    }
    return {index: start for index, start in steps.items() if BOX.match(task.lines[index], start)} or steps


def steps_of(task: Entry) -> list[tuple[bool, str]]:
    """Whether each step is ticked, and its words."""
    texts = (task.lines[index][start:].strip() for index, start in step_lines(task).items())
    return [(bool((box := BOX.match(text)) and box[1] != " "), undated(text)) for text in texts]


def ticked(task: Entry, number: int) -> Entry:
    """Steps without boxes all get one, so that they keep their numbers."""
    lines = list(task.lines)
    for count, (index, start) in enumerate(step_lines(task).items(), 1):
        box = BOX.match(lines[index], start)
        if count == number or not box:
            mark = "[x] " if count == number else "[ ] "
            words = lines[index][box.end() :] if box else lines[index][start:]
            lines[index] = lines[index][:start] + mark + words
    return replace(task, lines=lines)
