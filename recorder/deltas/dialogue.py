"""Plain dialogue, where a line that starts "User:" or "助手：" opens a turn."""

import re

from recorder.document.markdown import opaque_spans
from recorder.language import fold, meanings
from recorder.model import Turn

_SPEAKER = re.compile(
    r"(?:\[[\d:/ -]{4,20}\] ?)?(?:#{1,4} (?P<heading>\w{1,12})[^\w\n]{0,4}$"
    r"|(?:\*\*)?(?P<name>\w{1,12})(?:\*\*)? ?[:：](?:\*\*)? ?)"
)


def read_dialogue(text: str, speaker: str | None = None) -> list[Turn]:
    """Text before the first named speaker, or all of it if there is none, is said by `speaker`."""
    lines = text.split("\n")
    fences = opaque_spans(lines)
    starts = [(0, speaker)]
    resume = 0
    for index, line in enumerate(lines):
        resume = max(resume, fences.get(index, -1) + 1)
        if index >= resume and (match := _SPEAKER.match(line)):
            role = meanings("speakers").get(fold(match["name"] or match["heading"]))
            if role:
                lines[index] = line[match.end() :]
                starts.append((index, role))
    ends = [start for start, _ in starts[1:]] + [len(lines)]
    turns = (
        Turn("\n".join(lines[start:end]), role, start + 1) for (start, role), end in zip(starts, ends, strict=True)
    )
    return [turn for turn in turns if turn.text.strip()]
