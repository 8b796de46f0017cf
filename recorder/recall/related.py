"""The live entries that a new one very likely finishes or repeats. Whoever wrote it decides, in one line."""

from recorder.document.draft import Draft
from recorder.document.entry import Entry
from recorder.document.fields import write_fields
from recorder.document.links import subjects_of
from recorder.kinds import KIND_NAMES, OPEN, PROTECTED, Kind
from recorder.language.terms import terms_of
from recorder.merger.index import WordingIndex
from recorder.model import Related
from recorder.text.sub_lines import undated

_MOST = 2
_MOST_NEWS = 10
# What a new entry of each kind may finish or repeat.
_MAY_END = {
    Kind.DONE: OPEN,
    Kind.DECISION: (Kind.DECISION,),
    Kind.PINNED: (Kind.PINNED,),
    Kind.NOTE: (Kind.NOTE,),
}
# The share of the old entry's words that the new one must have. Each offer costs the agent a call, so few are made.
_FINISHES = 0.5
_REPEATS = 0.7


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
        enough = _FINISHES if new.kind is Kind.DONE else _REPEATS
        for old in WordingIndex(others).near(words):
            if (share := _share_of(old.text, words)) >= enough:
                pairs.append((share, new, old))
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


def _share_of(old: str, new: str) -> float:
    """One word in common is chance."""
    own = terms_of(old).words
    shared = len(own & terms_of(new).words)
    return shared / len(own) if shared > 1 else 0


def _fix(new: Entry, old: Entry, language: str) -> str:
    if new.kind is Kind.DONE and old.kind in OPEN:
        return f"Done: {old.handle} (Replaces: {new.handle})"
    if old.kind in PROTECTED:
        fields = {"scope": new.fields.get("scope", ""), "replaces": old.ref}
        return f"{KIND_NAMES[new.kind]}: {new.text}{write_fields(fields, language)}"
    return f"Cancelled: {old.handle} → {new.handle}"
