"""WebVTT captions of a meeting."""

import html
import re
from collections.abc import Iterator
from itertools import groupby

from recorder.model import Turn
from recorder.text.cleaning import CHINESE
from recorder.text.regex import regex

_VOICE = regex(r"<v(?:\.[^ >]*)? ([^>]{1,80})>")
_NAME = regex(r"((?:[^\W\d][\w.'’-]*,? ?){1,4})[:：] ?")


def read_vtt(text: str) -> Iterator[Turn]:
    """Sentences span cues, so one speaker's consecutive cues are one turn."""
    for name, group in groupby(_cues(text), lambda cue: cue[0]):
        cues = list(group)
        joined = "".join(said if CHINESE.match(said) else f" {said}" for _, _, said in cues)
        yield Turn(joined.strip(), None, cues[0][1], name=name)


def _cues(text: str) -> Iterator[tuple[str, int, str]]:
    for _, group in groupby(enumerate(text.split("\n"), 1), lambda line: bool(line[1].strip())):
        block = list(group)
        timing = next((index for index, (_, line) in enumerate(block[:2]) if "-->" in line), None)
        if timing is None or block[0][1].startswith(("NOTE", "STYLE", "REGION")):
            continue
        first, *voiced = _VOICE.split(" ".join(line.strip() for _, line in block[timing + 1 :]))
        named = _NAME.match(first)
        parts = [
            (named[1], first[named.end() :]) if named else ("", first),
            *zip(voiced[::2], voiced[1::2], strict=True),
        ]
        for name, said in parts:
            if plain := html.unescape(re.sub(r"<[^<>]*>", "", said)).strip():
                yield html.unescape(name).strip(), block[timing][0] + 1, plain
