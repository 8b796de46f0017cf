"""Sorting: turns of speech in, statements out."""

import datetime
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from recorder.deltas.echo import without_echo
from recorder.language import fold, meanings
from recorder.language.lexicon import lexicon
from recorder.model import ASSISTANT, OPEN, Statement, Turn
from recorder.parser.replies import settle
from recorder.parser.sorter import sort_turn
from recorder.settings import Settings
from recorder.text.cleaning import clean
from recorder.text.secrets import mask

# Given a turn and what the rules found in it, another opinion on what it says.
Reviser = Callable[[Turn, list[Statement]], list[Statement]]


def prepared(turn: Turn) -> Turn:
    """Secrets are masked here, before anything else sees the text."""
    return replace(turn, text=without_echo(mask(clean(turn.text))))


def sort(
    turns: Iterable[Turn], settings: Settings, today: datetime.date, revise: Reviser | None = None
) -> Iterator[tuple[Turn, list[Statement]]]:
    """Each prepared turn with its statements."""
    words = lexicon(settings.add_cues, settings.remove_cues)
    # The other speaker's last turn, and what of it is still open to be settled.
    asked, pending = Turn(""), list[Statement]()
    previous, said = asked, list[Statement]()
    for turn in turns:
        found = sort_turn(turn, words, today)
        found = revise(turn, found) if revise else found
        if turn.speaker != previous.speaker:
            asked, pending, said = previous, said, []
        if asked.speaker:
            found = settle(asked, pending, turn, found, words)
            settled = {reply.settles for reply in found}
            pending = [one for one in pending if one.kind in OPEN and one.text not in settled]
        if turn.on_one_line:
            found = [replace(one, line=turn.line, part_of=one.part_of and turn.line) for one in found]
        previous, said = turn, found if turn.speaker == ASSISTANT else [*said[-50:], *found]
        yield turn, found


def asks_to_archive(turn: Turn) -> bool:
    lines = map(str.strip, turn.text.split("\n")) if turn.speaker != ASSISTANT else ()
    return any(len(line) < 20 and meanings("instructions").get(fold(line)) == "archive" for line in lines)
