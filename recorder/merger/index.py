"""Finding the few entries worth comparing with a text, in time that does not grow with the record."""

from collections import Counter
from collections.abc import Iterable

from recorder.document.entry import Entry
from recorder.language import fold
from recorder.text.regex import regex

_WORD = regex(r"([a-z][a-z0-9]{0,3})[a-z0-9]*|(\d+)|(?=([\u3400-\u9fff]{2}))")
_NEWEST_PER_KEY = 150


def _keys(text: str) -> set[str]:
    """The first letters of each word, and each pair of Chinese characters."""
    return set(map("".join, _WORD.findall(fold(text))))


class Index:
    def __init__(self, entries: Iterable[Entry]) -> None:
        self._holders: dict[str, list[Entry]] = {}
        self._sizes: dict[Entry, int] = {}
        for entry in entries:
            self.add(entry)

    def add(self, entry: Entry) -> None:
        keys = _keys(entry.text)
        self._sizes[entry] = len(keys)
        for key in keys:
            self._holders.setdefault(key, []).append(entry)

    def discard(self, entry: Entry) -> None:
        self._sizes.pop(entry, None)

    def near(self, text: str, most: int = 6) -> list[Entry]:
        keys = _keys(text)
        shared: Counter[Entry] = Counter()
        # A key that very many entries hold says little, so only its newest holders are counted.
        for holders in sorted((self._holders.get(key, []) for key in sorted(keys)), key=len):
            shared.update(holders[-_NEWEST_PER_KEY:])
        found = [(entry, count) for entry, count in shared.most_common(most * 8) if entry in self._sizes]
        found.sort(key=lambda pair: -pair[1] / (len(keys) + self._sizes[pair[0]]))
        return [entry for entry, _ in found[:most]]
