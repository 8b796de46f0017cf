"""Making a turn ready to be read."""

import re
from dataclasses import replace

from recorder.deltas.echo import without_echo
from recorder.language import fold, meanings
from recorder.language.secrets import mask
from recorder.model import ASSISTANT, Turn
from recorder.text.cleaning import clean
from recorder.text.regex import regex

# A word on a line of its own, or before a colon or a label.
_INSTRUCTION = regex(r"^ *(/?\w{4,10})(?: *$| *[:：，] *| +(?=\w{2,12}[:：]))", re.MULTILINE)


def prepared(turn: Turn) -> Turn:
    """Secrets are masked here, before anything else sees the text."""
    return replace(turn, text=without_echo(mask(clean(turn.text))))


def without_instructions(turn: Turn) -> tuple[Turn, bool]:
    """The turn without "/record" and its like, and whether one of them asked to archive."""
    asked = set()

    def take(match: re.Match[str]) -> str:
        name = meanings("instructions").get(fold(match[1]))
        asked.add(name)
        return "" if name else match[0]

    return replace(turn, text=_INSTRUCTION.sub(take, turn.text)), "archive" in asked and turn.speaker != ASSISTANT
