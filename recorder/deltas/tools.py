"""What an agent's tool calls say exactly, whichever agent made them."""

import re
from collections.abc import Iterator

from recorder.model import ASSISTANT, USER, Event, Turn
from recorder.text.regex import regex

_RECORDS = regex(
    r"""(?:^|[\s/\\|;&("'])recorder(?i:\.exe)?["']? +(?:record|add|done|start|edit)\b(?![^\n]*--(?:dry-run|help))"""
)
_OUR_TOOL = regex(r"recorder\w*?_+(?:record|add|done|start|edit)$")
_COMMIT = regex(r"^\[[^\]\n]{1,200} ([0-9a-f]{7,40})\] ", re.MULTILINE)
_PULL_REQUEST = regex(r"https://\S{1,200}/pull/(\d+)")


def event(kind: Event, line: int, text: object = "", name: object = "") -> Turn:
    speaker = USER if kind in (Event.ANSWER, Event.FEEDBACK) else ASSISTANT
    return Turn(str(text), speaker, line, name=str(name), on_one_line=True, event=kind)


def of_call(name: object, command: object, output: object, line: int) -> Iterator[Turn]:
    """For a call that succeeded."""
    command = " ".join(map(str, command)) if isinstance(command, list) else str(command or "")
    if _RECORDS.search(command) or _OUR_TOOL.search(str(name)):
        yield event(Event.RECORDED, line)
    if re.search(r"\bgit\b.*\bcommit\b", command):
        for sha in _COMMIT.findall(str(output)):
            yield event(Event.EVIDENCE, line, name=f"commit {sha[:7]}")
    if "pr create" in command and (pull_request := _PULL_REQUEST.search(str(output))):
        yield event(Event.EVIDENCE, line, name=f"PR #{pull_request[1]}")
