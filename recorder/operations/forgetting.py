"""`drop --forget`: an entry's words leave both files, in all their wordings, and the undo data."""

from recorder.document import lifecycle, lookup
from recorder.document.draft import Draft
from recorder.document.entry import Entry
from recorder.document.masks import without_words_of
from recorder.document.promises import Version
from recorder.language.messages import tr
from recorder.operations.editing import Refs, typed
from recorder.operations.store import Store
from recorder.storage.result import Result


def forget(store: Store, refs: Refs, reason: str | None, dry_run: bool) -> Result:
    named = list(refs)
    # Each entry, and the words of all its forms.
    forgotten: list[tuple[Entry, list[str]]] = []

    def masked(text: str, archive_text: str) -> tuple[str, str]:
        version = Version(text, archive_text)
        forgotten.clear()
        for ref in named:
            live = lookup.live(version.progress, ref)
            entry = (
                live or lookup.last_form(version.archive, ref) or lookup.find(version.progress, version.archive, ref)
            )
            text, archive_text, wordings = without_words_of(entry, text, archive_text)
            forgotten.append((entry, wordings))
        return text, archive_text

    def plan(draft: Draft) -> None:
        for entry, wordings in {entry.ref: (entry, wordings) for entry, wordings in forgotten}.values():
            now = lookup.live(draft.progress, entry.ref) or entry
            lifecycle.forget(draft, now, wordings, typed(draft, reason or ""))
            if any(entry.text in text for text in (draft.archive.old, str(draft.progress))):
                draft.warnings.append(
                    tr("the words of {} also stand elsewhere; `recorder search` shows where", entry.handle)
                )

    return store.drop(plan, dry_run, masked)
