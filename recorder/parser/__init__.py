"""Sorting: turns of speech in, statements out."""

import datetime
from collections.abc import Iterable
from dataclasses import replace

from recorder.deltas.dialogue import read_dialogue
from recorder.errors import RecorderError
from recorder.language import fold, meanings
from recorder.language.lexicon import lexicon
from recorder.model import ASSISTANT, USER, Statement, Turn
from recorder.parser.replies import settle
from recorder.parser.sorter import sort_turn
from recorder.settings import Settings
from recorder.text.cleaning import clean
from recorder.text.secrets import mask

LARGEST_DELTA = 2_000_000


def parse(text: str, speaker: str | None = None) -> list[Statement]:
    """Sort a delta into statements. `speaker` is "user", "assistant", or None if it is not known."""
    return sort(turns_of(text, speaker), Settings(), datetime.date.today())


def turns_of(text: str, speaker: str | None) -> list[Turn]:
    if speaker not in (None, USER, ASSISTANT):
        raise RecorderError(f"The speaker must be 'user' or 'assistant', not {speaker!r}.")
    if len(text) > LARGEST_DELTA:
        raise RecorderError(f"The delta is longer than {LARGEST_DELTA:,} characters. Record it in parts.")
    return read_dialogue(clean(text), speaker)


def sort(turns: Iterable[Turn], settings: Settings, today: datetime.date) -> list[Statement]:
    """Secrets are masked here, before anything else sees the text."""
    words = lexicon(settings.add_cues, settings.remove_cues)
    statements: list[Statement] = []
    earlier, said = Turn(""), list[Statement]()
    for raw in turns:
        turn = replace(raw, text=mask(clean(raw.text)))
        found = sort_turn(turn, words, today)
        if earlier.speaker and turn.speaker != earlier.speaker:
            found = settle(earlier, said, turn, found, words)
        statements += found
        earlier, said = turn, found
    return statements


def asks_to_archive(turns: Iterable[Turn]) -> bool:
    lines = (line.strip() for turn in turns if turn.speaker != ASSISTANT for line in turn.text.split("\n"))
    return any(len(line) < 20 and meanings("instructions").get(fold(line)) == "archive" for line in lines)
