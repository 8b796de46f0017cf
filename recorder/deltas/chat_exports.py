"""Chats saved as text: Claude Code's /export, SpecStory, Cursor and aider."""

import re
from collections.abc import Iterator

from recorder.deltas.records import speech, spoken_at
from recorder.model import ASSISTANT, USER, Turn
from recorder.text.markdown import FENCE
from recorder.text.regex import regex

SPECSTORY_TURN = regex(r"^_\*\*(User|Agent|Assistant)( - sidechain)?(?: \((.*)\))?\*\*_[ \t]*$", re.MULTILINE)
CURSOR_TURN = regex(r"^\*\*(User|Cursor)\*\*[ \t]*$", re.MULTILINE)
_TIME = regex(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d(?::\d\d)?(?:Z| ?[+-]\d\d:?\d\d)?")
_TOOL_CALL = regex(r"[A-Za-z][\w:. -]{0,60}(?:\(|\s\(MCP\))(?<! \()|.*\(ctrl\+\w to expand\)$|Update Todos$")
_STATUS = regex(
    r"(?:Background (?:command|task|agent)|Agent|Task|Monitor|Remote agent) [\"“]|Done \("
    r"|User (?:approved|answered|declined|rejected)"
    r"|(?:Updated|Entered|Exited) plan(?: mode)?$"
    r"|(?:Read|Wrote|Ran|Edited|Listed|Recalled|Searched for) \d+ \w+(?: \w+)?(?:$|, | \()"
    r"|\d+ .{0,30}agents? (?:finished|launched)|(?:Compacted|Conversation (?:compacted|exported))"
)


def _between_headers(text: str, header: re.Pattern[str]) -> Iterator[tuple[re.Match[str], str, int]]:
    matches = list(header.finditer(text))
    line, position = 1, 0
    ends = [*(match.start() for match in matches[1:]), len(text)]
    for match, end in zip(matches, ends, strict=False):
        line, position = line + text.count("\n", position, match.start()), match.start()
        yield match, speech(text[match.end() : end]), line


def read_specstory(text: str) -> Iterator[Turn]:
    timestamp = ""
    for header, body, line in _between_headers(text, SPECSTORY_TURN):
        if given := _TIME.search(header[3] or ""):
            timestamp = given[0]
        if not header[2]:
            yield spoken_at(Turn(body, USER if header[1] == "User" else ASSISTANT, line), timestamp)


def read_cursor(text: str) -> Iterator[Turn]:
    """The export's date follows the user's locale, so it is not used."""
    for header, body, line in _between_headers(text, CURSOR_TURN):
        yield Turn(body, USER if header[1] == "User" else ASSISTANT, line)


def read_aider(text: str) -> Iterator[Turn]:
    started = ""
    turns: list[tuple[str, int, str, list[str]]] = []
    previous, in_fence = "", False
    for number, line in enumerate(text.split("\n"), 1):
        if line.startswith("# aider chat started at "):
            started, line = line.removeprefix("# aider chat started at ").strip(), ""
        # aider ends each of the user's lines with two spaces, which the assistant's own headings lack.
        is_user = line.startswith("#### ") and (line.endswith("  ") or (previous.startswith(">") and not in_fence))
        in_fence = not is_user and in_fence != bool(FENCE.match(line))
        previous = line or previous
        speaker, said = (USER, line.removeprefix("#### ")) if is_user else (ASSISTANT, line)
        if not is_user and line.startswith(">") and not in_fence:
            # aider's own output.
            said = ""
        if said.strip() and (not turns or turns[-1][0] != speaker or turns[-1][2] != started):
            turns.append((speaker, number, started, []))
        if turns:
            is_command = is_user and (said.strip() == "<blank>" or said.startswith("/"))
            turns[-1][3].append(re.sub(r"^/(?:ask|code|architect) |^.*", "", said, count=1) if is_command else said)
    return (spoken_at(Turn("\n".join(lines), speaker, start), time) for speaker, start, time, lines in turns)


def read_claude_export(text: str) -> Iterator[Turn]:
    """A picture of the terminal: marks open the turns, and everything is hard-wrapped and indented by two."""
    turns: list[tuple[str, int, list[str]]] = []
    speaking = False
    for number, raw in enumerate(text.split("\n"), 1):
        line = raw.rstrip()
        if line[:2] in ("❯ ", "> ", "⏺ ", "● "):
            speaker = USER if line[0] in "❯>" else ASSISTANT
            speaking = not (
                line[2] == "/" if speaker == USER else _TOOL_CALL.match(line[2:]) or _STATUS.match(line[2:])
            )
            turns += [(speaker, number, [line[2:]])] if speaking else []
        elif line.lstrip().startswith("⎿") or line[:1].strip():
            speaking = False
        elif speaking:
            turns[-1][2].append(line.removeprefix("  "))
    return (Turn("\n".join(lines), speaker, start) for speaker, start, lines in turns)
