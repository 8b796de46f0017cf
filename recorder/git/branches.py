"""Merging two branches' versions of progress.md: entries by their IDs and REFs, and all else by position."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from recorder.document.entry import Entry
from recorder.document.links import renumbering_note
from recorder.document.progress import STAMP, Progress
from recorder.document.promises import Version
from recorder.document.refs import refs_taken_in, unused_ref
from recorder.git.entries import merge_entries
from recorder.git.identities import is_published, leave_out_what_we_retired, renumber_clashes
from recorder.git.sections import merge_sections
from recorder.kinds import PROTECTED
from recorder.merger.two_versions import disagree, question_on_disagreement

_MOST_COMPARED = 200


def merge_progress(base: Version, ours: Version, theirs: Version, highest: int = 0, trunks: Sequence[str] = ()) -> str:
    """The result holds conflict markers only where both sides changed the same words in different ways.

    `highest` is the highest ID given out elsewhere. `trunks` are the published records, the most widely known first.
    """
    today = _give_the_newest_stamp(base, ours, theirs)
    sides = ours.progress, theirs.progress
    last_ids = [side.last_id for side in sides] if any(side.comment("last-id") for side in sides) else []
    highest = max(highest, *(side.last_id for side in sides), *ours.archive.ids, *theirs.archive.ids)
    fingerprints = list(dict.fromkeys(mark for side in sides for mark in side.comment("merged")))
    for version in (base, ours, theirs):
        version.progress.set_comment("merged", [])
        version.progress.set_comment("last-id", [])

    keeper, mover = (theirs, ours) if is_published(theirs, ours, trunks) else (ours, theirs)
    renumbered = renumber_clashes(base.progress, keeper, mover, highest)
    leave_out_what_we_retired(base.progress, theirs.progress, ours.archive)
    notes = _disagreements(base.progress, ours.progress, theirs.progress) + merge_entries(base.progress, ours, theirs)
    result = ours.progress
    notes += [renumbering_note(result.language, old, new) for old, new in renumbered]
    merge_sections(base.progress, result, theirs.progress)

    taken = refs_taken_in(ours.text, theirs.text, ours.archive_text, theirs.archive_text)
    for note in notes:
        dated = replace(note, date=note.date or today, lines=[])
        result.add(replace(dated, stored_ref=unused_ref(dated, taken)), note.details)
    last_ids += [new.id or 0 for _, new in renumbered]
    result.set_comment("merged", fingerprints)
    result.set_comment("last-id", [str(max(last_ids))] if last_ids else [])
    return str(result)


def _give_the_newest_stamp(*versions: Version) -> str:
    """So that the Last updated lines do not conflict. Returns that line's date."""
    stamps = [stamp for version in versions[1:] if (stamp := STAMP.search(version.text))]
    if not stamps:
        return ""
    newest = max(stamps, key=lambda stamp: (stamp["date"], stamp["time"] or ""))
    for version in versions:
        version.text = STAMP.sub(lambda _: newest[0].lstrip("\ufeff"), version.text, count=1)
    return newest["date"]


def _disagreements(base: Progress, ours: Progress, theirs: Progress) -> list[Entry]:
    pairs = product(_newly_binding(ours, base, theirs), _newly_binding(theirs, base, ours))
    return [question_on_disagreement(mine, other, ours.language) for mine, other in pairs if disagree(mine, other)]


def _newly_binding(side: Progress, base: Progress, other_side: Progress) -> list[Entry]:
    known = {entry.ref for entry in (*base.entries, *other_side.entries)}
    new = [entry for entry in side.entries if entry.kind in PROTECTED and entry.ref not in known and not entry.ending]
    return new[-_MOST_COMPARED:]
