"""Making a turn ready to be read."""

from dataclasses import replace

from recorder.deltas.echo import without_echo
from recorder.language import fold, meanings
from recorder.language.secrets import mask
from recorder.model import ASSISTANT, Turn
from recorder.text.cleaning import clean


def prepared(turn: Turn) -> Turn:
    """Secrets are masked here, before anything else sees the text."""
    return replace(turn, text=without_echo(mask(clean(turn.text))))


def asks_to_archive(turn: Turn) -> bool:
    lines = map(str.strip, turn.text.split("\n")) if turn.speaker != ASSISTANT else ()
    return any(len(line) < 20 and meanings("instructions").get(fold(line)) == "archive" for line in lines)
