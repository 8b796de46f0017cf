"""Giving out REFs."""

import re

from recorder.document.entry import Entry
from recorder.text.cleaning import fingerprint


def refs_taken_in(*texts: str) -> set[str]:
    """Without their letters, since an entry keeps its letter when it is refiled."""
    return {digits for text in texts for digits in re.findall(r"-([0-9a-f]{7})\b", text)}


def unused_ref(entry: Entry, taken: set[str]) -> str:
    """It is made from the entry, so two clones give one statement the same REF, and two statements different ones."""
    digits = fingerprint(entry.kind, entry.date, entry.text, *entry.fields.values())[:7]
    while digits in taken or (entry.letter == "t" and digits[0].isdigit()):
        digits = fingerprint(digits, entry.text)[:7]
    taken.add(digits)
    return f"{entry.letter}-{digits}"
