"""Whether a message may set a rule or make a decision. This runs before every reply, so it does not parse."""

import re

from recorder.language import fold
from recorder.language.talk import is_off_the_record, talk
from recorder.language.weights import band, probability, score

REMINDER = "a message worth a reminder"
ENOUGH = 0.26
_PLAIN_CUES = ("binds", "stance", "recurring", "remembers", "chooses")
_BRIEF = 160


def features_of(message: str) -> set[str]:
    text = re.sub(r"(?s)```.*?```|<private>.*?(?:</private>|\Z)", " ", message[:20_000])[:3000]
    cues = {cue for cue in (*_PLAIN_CUES, "rebuke", "limiter", "complains") if talk(cue, text)}
    words = {f"word {word}" for word in re.findall(r"[a-z']{2,}|[^\W\d_a-z]", fold(text[:600]))}
    return {"always", *cues, *words, band("length", len(text.encode()), 30, 80, _BRIEF, 400, 1200)}


def may_bind(message: str) -> bool:
    if is_off_the_record(message):
        return False
    features = features_of(message)
    is_plain = len(message.encode()) < _BRIEF and not features.isdisjoint(_PLAIN_CUES) and "limiter" not in features
    return is_plain or probability(score(REMINDER, features)) >= ENOUGH
