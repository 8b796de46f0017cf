"""Merging the entries that both branches changed. What only one changed is left to the merge by position."""

from recorder.document.archive import Archive
from recorder.document.entry import Entry
from recorder.document.lookup import last_form
from recorder.document.progress import Progress
from recorder.document.promises import Version
from recorder.git.identities import before_we_reworded, counterparts
from recorder.git.sections import markers
from recorder.kinds import OPEN, PROTECTED
from recorder.language import wording
from recorder.merger.two_versions import Clash, finisher, join, note_on_late_change


def merge_entries(base: Progress, our_side: Version, their_side: Version) -> list[Entry]:
    """Each such entry is merged into ours, and taken out of the other two. Returns the Notes and questions to add."""
    ours, theirs = our_side.progress, their_side.progress
    our_forms, our_new = counterparts(base, ours, our_side.archive)
    their_forms, their_new = counterparts(base, theirs, their_side.archive)
    questions = []
    for old in base.entries:
        mine, other = our_forms.get(old), their_forms.get(old)
        if mine and other and old.verbatim not in (mine.verbatim, other.verbatim):
            base.remove(old)
            questions += _merge_entry(old, mine, other, ours, theirs)
        elif mine and not other:
            questions += _end_on_this_side_too(old, mine, ours, their_side.archive)
        elif other and not mine:
            questions += _end_on_this_side_too(old, other, theirs, our_side.archive)
    added = {entry.ref: entry for entry in our_new}
    for other in their_new:
        if mine := added.pop(other.ref, None):
            earlier = before_we_reworded(other, our_side.archive)
            if earlier or other.stored_ref or wording(mine.text) == wording(other.text):
                questions += _merge_entry(earlier, mine, other, ours, theirs)
    return questions


def _end_on_this_side_too(old: Entry, changed: Entry, side: Progress, other_archive: Archive) -> list[Entry]:
    """The other side has dropped or archived an entry that this one changed."""
    ending = (
        last_form(other_archive, old.ref) if changed.verbatim != old.verbatim and not old.is_inline_checkbox else None
    )
    if not ending:
        return []
    if changed.content == old.content or changed.kind in PROTECTED or other_archive.forgot(old.text):
        side.remove(changed)
        return []
    # Finished work stands, and so do a reopening and the new words of a Note or a risk.
    if changed.kind not in OPEN or old.kind not in OPEN:
        return []
    side.remove(changed)
    return [note_on_late_change(old, changed, ending, side.language)]


def _merge_entry(old: Entry | None, mine: Entry, other: Entry, ours: Progress, theirs: Progress) -> list[Entry]:
    theirs.remove(other)
    try:
        return join(old, mine, other, ours, finisher(old, mine, other))
    except Clash:
        ours.substitute(mine, markers(mine.lines, other.lines, ours.newline))
        return []
