"""The entries that may be out of date. Word likeness cannot tell for sure, so they are only put to someone who can."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from recorder.document.links import subjects_of
from recorder.kinds import ASKS_TO_REOPEN, OPEN, PROTECTED, Kind
from recorder.language.keywords import keywords
from recorder.language.messages import tr
from recorder.merger.conflicts import are_rivals
from recorder.model import Suspect
from recorder.recall.index import Index
from recorder.recall.items import Item
from recorder.recall.ranker import Match, rank, terms_in
from recorder.recall.record import Record
from recorder.recall.scopes import paths_in
from recorder.text.cleaning import shorten

COMMIT = "commit"
# The share of an entry's words, weighed by their rarity, that another must have.
_FINISHES = 0.5
_REPEATS = 0.6
_CANDIDATES = 8
_COMMON = 60

_WHY = {
    "finished": 'it may have been finished by {ref} "{text}"',
    "duplicate": 'it may be repeated by {ref} "{text}"',
    "conflict": 'it may be contradicted by {ref} "{text}"',
}


def suspects_in(record: Record, commits: Sequence[Item], gone_paths: Mapping[str, str]) -> list[Suspect]:
    """Each entry once, under its most telling code. `gone_paths` has the day on which each file left."""
    search = _Search(record, commits)
    found: dict[str, Suspect] = {}
    for group in search.orphans(), search.finished(), search.pairs(), search.missing(gone_paths), search.dormant():
        for suspect in sorted(group, key=lambda suspect: suspect.code):
            found.setdefault(suspect.ref, suspect)
    return list(found.values())


def plain_suspects_in(record: Record) -> list[Suspect]:
    """Those that take no ranking and no git to find."""
    search = _Search(record, ())
    return [*search.orphans(), *search.dormant()]


class _Search:
    def __init__(self, record: Record, commits: Sequence[Item]) -> None:
        self._record, self._commits = record, commits
        self._found: dict[str, list[Match]] = {}
        self._live = [item for item in record.live if not item.superseded and not item.is_history]

    def orphans(self) -> Iterator[Suspect]:
        entries = self._record.progress.entries
        standing = {item.ref for item in self._live}
        for entry, item in zip(entries, self._record.live, strict=True):
            may_be_archived = entry.fields.get("kind") == ASKS_TO_REOPEN
            if not standing.issuperset(subjects_of(entry)) and not may_be_archived:
                why = tr("what it asked about has gone")
                yield _suspect(item, "orphan", why, f"Cancelled: {item.handle} {why}")

    def dormant(self) -> Iterator[Suspect]:
        """Age alone is no reason to cancel."""
        for item in self._live:
            if item.dormant:
                why = tr("the project has moved on since {date}", date=item.last_touched)
                yield _suspect(item, "dormant", why, f"Confirmed: {item.handle}")

    def finished(self) -> Iterator[Suspect]:
        for task in (item for item in self._live if item.kind in OPEN):
            for work in self._like(task, _FINISHES):
                # Within a day only the IDs show which came first.
                is_later = (work.date, work.id or task.id or 0) >= (task.last_written, task.id or 0)
                if work.kind in (Kind.DONE, COMMIT) and is_later and work.date > task.confirmed:
                    fix = f"Cancelled: {task.handle} → {work.handle}"
                    if work.kind == COMMIT:
                        fix = f"Done: {task.handle} (evidence: commit {work.ref})"
                    why = tr(_WHY["finished"], ref=work.handle, text=shorten(work.text, 80))
                    yield _suspect(task, "finished", why, fix)

    def pairs(self) -> Iterator[Suspect]:
        """Of two that repeat or contradict each other, the older is the suspect."""
        for old in (item for item in self._live if item.kind not in (Kind.DONE, Kind.NEEDS_CONFIRMATION)):
            for new in (match.row.item for match in self._matches(old)):
                is_peer = new.kind == old.kind or {new.kind, old.kind} <= set(OPEN)
                is_newer = (new.date, new.line) > (old.date, old.line)
                is_settled = bool(old.confirmed) and old.confirmed >= new.date
                if not is_peer or not is_newer or is_settled or new.fields.get("scope") != old.fields.get("scope"):
                    continue
                is_conflict = old.kind in PROTECTED and are_rivals(old.text, new.text)
                is_repeated = _numbers(old) == _numbers(new) and self._are_alike(old, new)
                if is_conflict or is_repeated:
                    code = "conflict" if is_conflict else "duplicate"
                    why = tr(_WHY[code], ref=new.handle, text=shorten(new.text, 80))
                    yield _suspect(old, code, why, f"Cancelled: {old.handle} → {new.handle}")

    def missing(self, gone_paths: Mapping[str, str]) -> Iterator[Suspect]:
        """Finished work is history, and an entry that was written after the file left knows that."""
        for item in (item for item in self._live if item.kind != Kind.DONE):
            for path in paths_in(" ".join([item.text, item.fields.get("scope", ""), item.fields.get("context", "")])):
                day = gone_paths.get(path, "")
                if day and item.last_written <= day and item.confirmed < day:
                    why = tr("{path} has not been in the repository since {date}", path=path, date=day)
                    fix = f"Cancelled: {item.handle} {tr('{path} is gone', path=path)}"
                    yield _suspect(item, "missing-path", why, fix)

    def _are_alike(self, one: Item, other: Item) -> bool:
        """Whether each has most of the other's words."""
        pairs = (one, other), (other, one)
        return all(any(alike.ref == second.ref for alike in self._like(first, _REPEATS)) for first, second in pairs)

    def _like(self, item: Item, share: float) -> list[Item]:
        return [match.row.item for match in self._matches(item) if match.coverage >= share and match.words > 1]

    def _matches(self, item: Item) -> list[Match]:
        if item.ref not in self._found:
            # A very common word tells nothing, and ranking by it would read the whole record for each entry.
            terms = [term for term in terms_in(item.text) if self._frequencies[term[0]] <= _COMMON]
            others = [match for match in rank(self._index, terms) if match.row.item.ref != item.ref]
            self._found[item.ref] = sorted(others, key=lambda match: -match.coverage)[:_CANDIDATES]
        return self._found[item.ref]

    @cached_property
    def _frequencies(self) -> Counter[str]:
        return Counter(word for item in self._live for word in set(keywords(item.text)))

    @cached_property
    def _index(self) -> Index:
        archived = (item for item in self._record.archived(only_recent=True) if item.kind == Kind.DONE)
        return Index.of([*self._live, *(item for item in archived if not item.superseded), *self._commits])


def _numbers(item: Item) -> set[str]:
    """ "Release 4" does not repeat "Release 3"."""
    return set(re.findall(r"\d+", item.text))


def _suspect(item: Item, code: str, why: str, fix: str) -> Suspect:
    return Suspect(item.ref, item.kind, item.text, code, why, fix)
