"""`recorder check`: the promises, whoever edited the files."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property

from recorder.document.archive import FORGOTTEN, Archive, without_stamp
from recorder.document.entry import Entry, describe, not_among
from recorder.document.findings import (
    Finding,
    duplicate_ids,
    hand_edits,
    identity,
    malformed_lines,
    shared_refs,
    unexplained_twins,
)
from recorder.document.lookup import forms_of
from recorder.document.masks import may_quote
from recorder.document.migration import migrate
from recorder.document.progress import Progress
from recorder.kinds import PROTECTED, TASKS
from recorder.language import wording
from recorder.language.messages import tr
from recorder.language.secrets import MASK, mask
from recorder.language.terms import terms_of
from recorder.settings import Settings
from recorder.text.cleaning import shorten
from recorder.text.markdown import as_said, conflict_line

_LARGE_FILE = 200_000


class Version:
    """Both files at one moment, in today's format."""

    def __init__(self, text: str | None, archive_text: str | None) -> None:
        self.text, self.archive_text = text or "", archive_text or ""

    @cached_property
    def progress(self) -> Progress:
        progress = Progress(self.text)
        migrate(progress, self.archive)
        return progress

    @cached_property
    def archive(self) -> Archive:
        return Archive(self.archive_text)


def check(
    new: Version, old: Version | None, settings: Settings, ever_used: Callable[[int], bool] = lambda _: False
) -> list[Finding]:
    """`ever_used` says whether the old version's history once held a task ID."""
    findings = list(_faults(new))
    if old and findings:
        # Conflict markers stop every write, so they are an error however old they are.
        inherited = {_fingerprint(finding) for finding in _faults(old) if finding.code != "conflict-markers"}
        findings = [
            finding._replace(is_error=False) if _fingerprint(finding) in inherited else finding for finding in findings
        ]
    if not any(finding.code == "conflict-markers" for finding in findings):
        findings += _warnings(new, settings)
        findings += broken_promises(new, old, ever_used) if old and not conflict_line(old.text) else ()
    return sorted(findings, key=lambda finding: (not finding.is_error, finding.in_archive, finding.line))


def _fingerprint(finding: Finding) -> tuple[str, str, str]:
    entry = finding.entry
    return finding.code, entry.label if entry else "", wording(entry.text) if entry else ""


def _faults(version: Version) -> Iterator[Finding]:
    lines = [conflict_line(version.text), conflict_line(version.archive_text)]
    for line, in_archive in zip(lines, (False, True), strict=True):
        if line:
            yield Finding("conflict-markers", line, tr("git conflict markers"), in_archive=in_archive)
    if not any(lines):
        yield from duplicate_ids(version.progress, version.archive)
        for twin in unexplained_twins(version.progress, version.archive):
            yield Finding(
                "duplicate-id", twin.line, tr("ID #{} is here twice", twin.label), in_archive=True, entry=twin
            )


def _warnings(version: Version, settings: Settings) -> Iterator[Finding]:
    progress = version.progress
    if missing := progress.missing_sections:
        yield Finding("missing-section", 1, tr("missing sections: ") + ", ".join(map(progress.heading, missing)), False)
    yield from malformed_lines(progress)
    yield from hand_edits(progress)
    yield from shared_refs(progress)
    if progress.outgrows(settings.archive_threshold):
        yield Finding("archive-due", 1, tr("Notes and Done are past the threshold; run `recorder archive`"), False)
    if len(version.text) > _LARGE_FILE:
        yield Finding(
            "oversized",
            1,
            tr("over {} characters; finish, drop or archive some entries", format(_LARGE_FILE, ",")),
            False,
        )
    yield from likely_secrets(version.text)
    yield from likely_secrets(version.archive_text, in_archive=True)


def likely_secrets(text: str, in_archive: bool = False, path: str = "") -> Iterator[Finding]:
    pairs = zip(text.split("\n"), mask(text).split("\n"), strict=False)
    for line, (raw, masked) in enumerate(pairs, 1):
        if raw != masked and MASK in masked:
            message = tr("a likely secret; revoke it and replace it with {}", MASK)
            yield Finding("secret", line, message, False, in_archive, path=path)


def broken_promises(new: Version, old: Version, ever_used: Callable[[int], bool]) -> Iterator[Finding]:
    yield from _lost_archive_lines(new.archive_text, old.archive_text)
    old_lines = {entry.verbatim for entry in old.progress.entries}
    changed = [entry for entry in new.progress.entries if entry.verbatim not in old_lines]
    by_id = {identity(entry): entry for entry in new.progress.entries if entry.id is not None}
    for entry in not_among(old.progress.entries, new.progress.entries):
        if new.archive.forgot(entry.text) or _is_the_owners(entry, old.progress):
            continue
        if entry.kind in PROTECTED:
            kept = [other for other in changed if other.kind is entry.kind]
            if not any(_keeps(other, entry) for other in kept) and not _was_dropped(entry, new.archive):
                yield Finding("protected", entry.line, tr("{} was edited or removed", describe(entry)), entry=entry)
        elif entry.kind in TASKS and not _survives(entry, by_id.get(identity(entry)), changed, new):
            if holder := by_id.get(identity(entry)):
                message = tr("ID #{} belonged to {}", entry.label, describe(entry))
                yield Finding("reused-id", holder.line, message, entry=holder)
            yield Finding("vanished", entry.line, tr("{} vanished", describe(entry)), entry=entry)
    yield from _revived_ids(changed, new, old, ever_used)


def lost_in_merge(merged: Version, parent: Version, base: Version) -> Iterator[Finding]:
    """What one side of a merge brought, and the result lacks."""
    before = {entry.said for entry in base.progress.entries}
    for finding in broken_promises(merged, parent, lambda _: False):
        if finding.code != "reused-id" and not (finding.entry and finding.entry.said in before):
            yield finding._replace(code="lost-in-merge", message=tr("{} in the merge", finding.message))


def _is_the_owners(entry: Entry, progress: Progress) -> bool:
    """What people wrote in a layout of their own, they may tidy as they like."""
    if entry.kind in TASKS:
        return not entry.label and (entry.is_loose or entry.is_inline_checkbox or not progress.is_template)
    return entry.is_loose and not entry.date


def _revived_ids(
    changed: list[Entry], new: Version, old: Version, ever_used: Callable[[int], bool]
) -> Iterator[Finding]:
    old_ids = {entry.id for entry in old.progress.entries}
    for task in changed:
        if task.id is None or task.id in old_ids or new.archive.with_id(task.id):
            continue
        retired = [other for other in old.archive.containing(str(task.id)) if other.id == task.id]
        if any(_is_rewording(old, task) for old in retired):
            continue
        if retired or (task.id <= old.progress.last_id and ever_used(task.id)):
            yield Finding("reused-id", task.line, tr("ID #{} was given out before", task.label), entry=task)


def _survives(task: Entry, holder: Entry | None, changed: list[Entry], new: Version) -> bool:
    archived = list(new.archive.containing(task.text if task.id is None else str(task.id)))
    if any(wording(other.text) == wording(task.text) for other in (*changed, *archived)):
        return True
    if task.id is None:
        return any(other.kind in TASKS and _is_rewording(task, other) for other in changed)
    return bool(holder and _is_rewording(task, holder)) or (not holder and any(old.id == task.id for old in archived))


def _is_rewording(old: Entry, new: Entry) -> bool:
    return terms_of(old.text).overlap(terms_of(" ".join([new.text, *new.details]))) != 0 or MASK in new.text


def _was_dropped(entry: Entry, archive: Archive) -> bool:
    """Its state no longer matters then: one branch may have dropped what another ended."""
    lines = archive.containing(entry.text.partition(MASK)[0][:12])
    return any(
        line.retired and is_same_but_for_masks(line.said[0], entry.said[0]) and len(line.details) >= len(entry.details)
        for line in lines
    )


def _keeps(new: Entry, old: Entry) -> bool:
    """Whether all the old lines still say the same. Sub-lines may have been added."""
    (first, *rest), (old_first, *old_rest) = new.said, old.said
    return is_same_but_for_masks(first, old_first) and all(
        any(is_same_but_for_masks(line, was) for line in rest) for was in old_rest
    )


def is_same_but_for_masks(new: str, old: str) -> bool:
    """A secret may be replaced by the mask, anywhere."""
    if MASK not in new:
        return new == old
    return bool(re.fullmatch(r"\S+(?: \S+){0,3}".join(map(re.escape, new.split(MASK)[:7])), old))


def _lost_archive_lines(new: str, old: str) -> Iterator[Finding]:
    """Lines are compared as a set, because a git merge puts one parent's lines after the other's."""
    if new == old or without_stamp(new).startswith(without_stamp(old)):
        return
    old_lines, new_lines = (without_stamp(text).lstrip("\ufeff").splitlines() for text in (old, new))
    verbatim = set(new_lines)
    missing = [(number, line) for number, line in enumerate(old_lines, 1) if line.strip() and line not in verbatim]
    # A formatter may have wrapped them anew.
    reworded = [as_said(line) for line in new_lines] if missing else []
    running = "".join(reworded).replace(" ", "")
    masked = [line for line in reworded if MASK in line]
    forgotten = {entry.ref for entry in Archive(new).containing(FORGOTTEN) if entry.text.startswith(FORGOTTEN)}
    excused = _lines_about(forgotten, Archive(old)) if forgotten and missing else set()
    for number, line in missing:
        said = as_said(line)
        if (
            number in excused
            or said.replace(" ", "") in running
            or any(is_same_but_for_masks(kept, said) for kept in masked)
        ):
            continue
        message = tr('lost or changed the line "{}"', shorten(line, 60))
        yield Finding("archive-changed", number, message, in_archive=True)


def _lines_about(refs: set[str], archive: Archive) -> set[int]:
    """The numbers of the lines that are masked when these entries are forgotten."""
    entries = [form for ref in refs for form in forms_of(archive, ref)]
    entries += filter(may_quote, archive.entries)
    numbers: set[int] = set()
    for entry in entries:
        end = entry.line + "".join(entry.lines).count("\n")
        # The line after a retired entry says why it went.
        numbers.update(range(entry.line, end + 1 if entry.retired else end))
    return numbers
