"""Guarding pending files as the record is guarded, and saying what a branch does to the record."""

from collections.abc import Iterator
from contextlib import suppress

from recorder.document.archive import Archive
from recorder.document.entry import Entry
from recorder.document.findings import Finding
from recorder.document.lookup import last_form
from recorder.document.masks import may_quote
from recorder.document.promises import Version, is_same_but_for_masks, likely_secrets
from recorder.errors import RecorderError
from recorder.kinds import Kind
from recorder.language.messages import tr
from recorder.language.secrets import MASK
from recorder.merger.replay import marks_in
from recorder.operations.versions import applied_to, pending_files, pending_files_at, version_with_pending
from recorder.pending.differences import Difference, differences, substance_of
from recorder.pending.files import PendingFile, is_tombstone
from recorder.pending.record import content_of, mark_of
from recorder.storage.locate import Location
from recorder.storage.repository import Git


def pending_findings(location: Location, new: Version, staged: bool, old_commit: str) -> Iterator[Finding]:
    """`new` holds the two progress files, as they are staged or in the working copy."""
    files = pending_files_at(location, "") if staged else pending_files(location)
    old_files = pending_files_at(location, old_commit) if old_commit else {}
    applied = applied_to(location, new.text, new.archive_text, files)
    folder = location.from_root(location.pending)
    for name, raw in sorted(files.items()):
        path = f"{folder}/{name}"
        if name in applied.damaged:
            yield Finding("pending-damaged", 1, tr("this file is not read: {}", applied.damaged[name]), path=path)
        for warning in applied.warnings.get(name, ()):
            yield Finding("malformed", 1, warning, False, path=path)
        yield from likely_secrets(raw.decode(errors="replace"), path=path)
    folded = marks_in(new.progress, new.archive) | set(applied.marks.values())
    for name, raw in sorted(old_files.items()):
        path = f"{folder}/{name}"
        advice = tr("`git checkout {} -- {}` restores it", old_commit[:12], path)
        # A file that was damaged already may be mended in any way.
        with suppress(RecorderError):
            old = content_of(raw, name)
            is_gone = name not in files and mark_of(old, name) not in folded
            if is_gone and isinstance(old, str):
                # It may have been changed before the fold. Nothing is lost if its lines would add nothing.
                is_gone = bool(applied_to(location, applied.text, applied.archive_text, {name: raw}).refs)
            if is_gone:
                message = tr("this pending change was removed, and not folded; {}", advice)
                yield Finding("pending-removed", 1, message, path=path)
            elif files.get(name, raw) != raw and not _is_kept(old, content_of(files[name], name), applied.archive_text):
                yield Finding("pending-changed", 1, tr("this pending change was edited; {}", advice), path=path)


def _is_kept(old: PendingFile | str, new: PendingFile | str, archive_text: str) -> bool:
    """Words may have been masked or forgotten, and a hand-written file may have grown."""
    if isinstance(old, str) and isinstance(new, str):
        kept = "".join(new.split())
        lost = [line for line in old.split("\n") if "".join(line.split()) not in kept]
        return len(lost) <= new.count(MASK)
    if isinstance(old, str) or isinstance(new, str):
        return False
    forgotten = filter(is_tombstone, Archive(archive_text).entries)
    expected = old.without({tombstone.first_ref: [] for tombstone in forgotten})
    return new.seal in (expected.seal, old.seal) and all(
        map(_says_the_same, new.entries, expected.entries if new.seal == expected.seal else old.entries)
    )


def _says_the_same(new: Entry, old: Entry) -> bool:
    if may_quote(old) and MASK in new.text:
        return True
    return len(new.said) == len(old.said) and all(map(is_same_but_for_masks, new.said, old.said))


def what_the_branch_does(location: Location, against: str) -> list[Difference]:
    """Rules that it ends come first, then other changes to rules. Archiving and numbering change nothing."""
    git = Git(location.root)
    fork = git.line("merge-base", git.commit(against), "HEAD") or git.commit(against)
    old, new = version_with_pending(location, fork), version_with_pending(location, None)
    found = []
    for difference in differences(old.progress.entries, new.progress.entries):
        before, after = difference
        last = last_form(new.archive, before.first_ref) if before and not after else None
        is_archived = last is not None and not last.retired
        is_numbered = before and after and substance_of(before) == substance_of(after)
        if not is_archived and not is_numbered and not difference.entry.is_history:
            found.append(difference)
    return sorted(found, key=lambda one: (not one.frees_of_a_rule, list(Kind).index(one.entry.kind)))
