"""Finding the few entries worth comparing with a text, in time that does not grow with the record."""

from collections import Counter
from collections.abc import Callable, Iterable

from recorder.document.entry import Entry
from recorder.document.progress import Progress
from recorder.kinds import Kind
from recorder.language import fold
from recorder.text.regex import regex

_WORD = regex(r"([a-z][a-z0-9]{0,3})[a-z0-9]*|(\d+)|(?=([\u3400-\u9fff]{2}))")
_NEWEST_PER_KEY = 150


def _keys(text: str) -> set[str]:
    """The first letters of each word, and each pair of Chinese characters."""
    return set(map("".join, _WORD.findall(fold(text))))


class WordingIndex:
    def __init__(self, entries: Iterable[Entry], is_current: Callable[[Entry], bool] = lambda _: True) -> None:
        self._is_current = is_current
        self._holders: dict[str, list[Entry]] = {}
        self._sizes: dict[Entry, int] = {}
        for entry in entries:
            self.add(entry)

    def add(self, entry: Entry) -> None:
        keys = _keys(entry.text)
        self._sizes[entry] = len(keys)
        for key in keys:
            self._holders.setdefault(key, []).append(entry)

    def near(self, text: str, most: int = 6) -> list[Entry]:
        keys = _keys(text)
        shared: Counter[Entry] = Counter()
        # A key that very many entries hold says little, so only its newest holders are counted.
        for holders in sorted((self._holders.get(key, []) for key in sorted(keys)), key=len):
            shared.update(holders[-_NEWEST_PER_KEY:])
        found = [(entry, count) for entry, count in shared.most_common(most * 8) if self._is_current(entry)]
        found.sort(key=lambda pair: -pair[1] / (len(keys) + self._sizes[pair[0]]))
        return [entry for entry, _ in found[:most]]


class LiveIndex(WordingIndex):
    """The entries of some kinds, kept up to date as the file changes, and any `archived` ones."""

    def __init__(self, progress: Progress, kinds: tuple[Kind, ...], archived: Iterable[Entry] = ()) -> None:
        self._progress, self._kinds, self._seen = progress, kinds, len(progress.written)
        fixed = dict.fromkeys(archived)
        live = (entry for entry in progress.entries if entry.kind in kinds)
        super().__init__([*fixed, *live], lambda entry: entry in progress or entry in fixed)

    def near(self, text: str, most: int = 6) -> list[Entry]:
        for entry in self._progress.written[self._seen :]:
            if entry.kind in self._kinds:
                self.add(entry)
        self._seen = len(self._progress.written)
        return super().near(text, most)
