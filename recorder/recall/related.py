"""The few live entries that a new one may finish, replace or repeat. Whoever wrote it decides, in one line."""

from collections import Counter

from recorder.document.draft import Draft
from recorder.document.entry import Entry
from recorder.document.fields import write_fields
from recorder.document.links import subjects_of
from recorder.language import fold
from recorder.model import KIND_NAMES, OPEN, PROTECTED, Kind, Related
from recorder.recall.index import Index
from recorder.recall.items import Item
from recorder.recall.ranker import rank, terms_in
from recorder.text.sub_lines import undated

_MOST = 3
_MOST_NEWS = 10
# What a new entry of each kind may put an end to.
_MAY_END = {
    Kind.DONE: (*OPEN, Kind.RISK),
    Kind.DECISION: (Kind.DECISION, *OPEN, Kind.ASSUMPTION, Kind.NEEDS_CONFIRMATION),
    Kind.PINNED: (Kind.PINNED, Kind.NEEDS_CONFIRMATION),
    Kind.NOTE: (Kind.NOTE, Kind.RISK, Kind.ASSUMPTION),
}
# Near means: a rare word that is a good part of the new entry, or about three rare words.
_RARE_WORD = 3.0
_GOOD_PART = 0.2
_RARE_WORDS = 11.0
# A word that more entries than this have is common.
_COMMON = 50


def related_to_news(draft: Draft) -> list[Related]:
    news = _news(draft)[:_MOST_NEWS]
    if not news:
        return []
    entries = draft.progress.entries
    settled = {ref for doubt in draft.progress.written for ref in subjects_of(doubt)}
    older = [entry for entry in entries if entry.line and not entry.ending and not subjects_of(entry)]
    pairs = []
    for new, words in news:
        kinds = _MAY_END[new.kind]
        others = [old for old in older if old.kind in kinds and _share_a_scope(new, old)]
        pairs += [(nearness, new, old) for nearness, old in _near(words, others, len(entries))]
    found: dict[str, Related] = {}
    for _, new, old in sorted(pairs, key=lambda pair: -pair[0]):
        if old.ref not in settled and not old.is_history:
            found.setdefault(old.ref, Related(old.ref, old.kind, old.text, _fix(new, old, draft.progress.language)))
    return list(found.values())[:_MOST]


def _news(draft: Draft) -> list[tuple[Entry, str]]:
    """What this command said exactly, each with its new words. Finishing a task by its ID alone says nothing new."""
    actions = {change.ref: change.action for change in draft.changes}
    news = []
    for entry in draft.progress.written:
        if entry.kind not in _MAY_END or entry.is_guess or entry not in draft.progress or entry.is_history:
            continue
        if actions.get(entry.ref) == "added":
            news.append((entry, entry.text))
        elif actions.get(entry.ref) == "closed" and entry.details:
            news.append((entry, undated(entry.details[-1])))
    return news


def _share_a_scope(new: Entry, old: Entry) -> bool:
    return old.kind not in PROTECTED or old.fields.get("scope") == new.fields.get("scope")


def _near(words: str, entries: list[Entry], size: int) -> list[tuple[float, Entry]]:
    terms = terms_in(words)
    entries, common = _worth_indexing(entries, [word for (word,) in terms])
    if not entries:
        return []
    index = Index.of(Item(entry.kind, None, "", entry.text, entry.date) for entry in entries)
    return [
        (match.evidence, entries[match.row.id - 1])
        for match in rank(index, terms, size=size, frequencies=common)
        if match.evidence >= _RARE_WORDS or (match.evidence >= _RARE_WORD and match.coverage >= _GOOD_PART)
    ]


def _worth_indexing(entries: list[Entry], words: list[str]) -> tuple[list[Entry], dict[str, int]]:
    """Indexing takes time. So an entry needs the start of one uncommon word, or those of three common ones.

    Also returns how many entries have each common word, which the index will not know.
    """
    texts = [fold(entry.text) for entry in entries]
    shares: Counter[int] = Counter()
    common = {}
    for word in words:
        holders = [number for number, text in enumerate(texts) if word[:3] in text]
        if (frequency := sum(word in texts[number] for number in holders)) > _COMMON:
            common[word] = frequency
        shares.update(dict.fromkeys(holders, 1 if word in common else 3))
    return [entries[number] for number in sorted(shares) if shares[number] >= 3], common


def _fix(new: Entry, old: Entry, language: str) -> str:
    if new.kind is Kind.DONE and old.kind in OPEN:
        return f"Done: {old.handle} (Replaces: {new.handle})"
    if old.kind in PROTECTED:
        fields = {"scope": new.fields.get("scope", ""), "replaces": old.ref}
        return f"{KIND_NAMES[new.kind]}: {new.text}{write_fields(fields, language)}"
    label = "Cancelled" if old.kind in (*OPEN, Kind.NOTE) else "Resolved"
    return f"{label}: {old.handle} → {new.handle}"
