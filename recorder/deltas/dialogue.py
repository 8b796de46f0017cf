"""Plain text: a dialogue, where "User:" or "助手：" opens a turn; a chat among people; or a document."""

from recorder.deltas.chats import read_chat
from recorder.deltas.limits import LARGEST_DELTA
from recorder.deltas.records import in_session
from recorder.errors import RecorderError
from recorder.language import fold, meanings
from recorder.language.messages import tr
from recorder.model import ASSISTANT, USER, Turn
from recorder.text.cleaning import printable
from recorder.text.markdown import opaque_spans
from recorder.text.regex import regex

_SPEAKER = regex(
    r"(?:\[[\d:/ -]{4,20}\] ?)?(?:#{1,4} (?P<heading>\w{1,12})[^\w\n]{0,4}$"
    r"|(?:\*\*)?(?P<name>\w{1,12})(?:\*\*)? ?[:：](?:\*\*)? ?)"
)


def turns_of(text: str, speaker: str | None = None) -> list[Turn]:
    """Text before the first named speaker, or all of it if there is none, is said by `speaker`."""
    if speaker not in (None, USER, ASSISTANT):
        raise RecorderError(tr("The speaker must be 'user' or 'assistant', not {}.", repr(speaker)))
    if len(text) > LARGEST_DELTA:
        raise RecorderError(
            tr("The delta is longer than {} characters. Record it in parts.", format(LARGEST_DELTA, ","))
        )
    lines = printable(text).split("\n")
    fences = opaque_spans(lines)
    starts = [(0, speaker)]
    resume = 0
    for index, line in enumerate(lines):
        resume = max(resume, fences.get(index, -1) + 1)
        if index >= resume and (match := _SPEAKER.match(line)):
            name = fold(match["name"] or match["heading"])
            # "## MODEL" is how Gemini heads a reply; "Model: …" is ordinary text.
            role = ASSISTANT if match["heading"] == "MODEL" else meanings("speakers").get(name)
            if role:
                lines[index] = line[match.end() :]
                starts.append((index, role))
    ends = [start for start, _ in starts[1:]] + [len(lines)]
    turns = (
        Turn("\n".join(lines[start:end]), role, start + 1) for (start, role), end in zip(starts, ends, strict=True)
    )
    spoken = [turn for turn in turns if turn.text.strip()]
    if {USER, ASSISTANT} <= {role for _, role in starts}:
        return list(in_session(spoken, "dialogue"))
    chat = None if speaker else read_chat(printable(text).split("\n"))
    return chat or spoken
