"""Faults in one version of the record, and promises broken between two."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from recorder.document.archive import Archive, without_stamp
from recorder.document.entry import TASK_SECTIONS, Entry, describe
from recorder.document.fields import has_stranded_fields
from recorder.document.links import history_notes
from recorder.document.names import is_placeholder
from recorder.document.progress import Progress
from recorder.kinds import TASKS, Kind
from recorder.language.messages import tr
from recorder.text.markdown import BULLET, FENCE


class Finding(NamedTuple):
    code: str
    line: int
    message: str
    is_error: bool = True
    in_archive: bool = False
    # The entry at fault, or the one that was lost.
    entry: Entry | None = None
    # A file of the project, if the finding is not in the record.
    path: str = ""


def identity(task: Entry) -> str:
    """What two tasks must not share: "T004" and "#4" clash, "#20" and "#20b" do not."""
    return task.ref if task.id is not None else ""


def duplicate_ids(progress: Progress, archive: Archive) -> Iterator[Finding]:
    seen: dict[str, Entry] = {}
    for task in progress.entries:
        if task.id is None:
            continue
        first = seen.setdefault(task.ref, task)
        if first is not task:
            yield Finding(
                "duplicate-id", task.line, tr("ID #{} is also on line {}", task.label, first.line), entry=task
            )
        elif task.id in archive.ids and not _is_pointer(task):
            for twin in [twin for twin in archive.with_id(task.id) if identity(twin) == identity(task)][:1]:
                message = tr("ID #{} is also in the archive, on line {}", task.label, twin.line)
                yield Finding("duplicate-id", task.line, message, entry=task)


def shared_refs(progress: Progress) -> Iterator[Finding]:
    """Two lines without a Ref field may come to the same REF, and a copied line brings its Ref along."""
    seen: dict[str, Entry] = {}
    for entry in progress.entries:
        first = seen.setdefault(entry.ref, entry)
        if entry.id is None and first is not entry and first.verbatim != entry.verbatim:
            message = tr("line {} has the REF {} too; `check --fix` gives this one another", first.line, entry.ref)
            yield Finding("duplicate-ref", entry.line, message, False, entry=entry)


def _is_pointer(task: Entry) -> bool:
    """A line whose state is "archived" is no second task."""
    return "archived" in task.lines[0].lower().replace(task.text.lower(), "")


def misspelt_headings(progress: Progress) -> Iterator[Finding]:
    for opening in (section.opening for section in progress.sections if section.opening.is_misspelt):
        yield Finding(
            "malformed", opening.index + 1, tr('this heading is read as "## {}"', progress.heading(opening.name)), False
        )


def stranded_fields(progress: Progress) -> Iterator[Finding]:
    """Words typed after an entry's brackets turn its fields into text, and so turn off a rule's check."""
    for entry in progress.entries:
        # With a Ref of its own or an escaped bracket, the text is as recorder wrote it.
        if not entry.stored_ref and has_stranded_fields(entry.text) and "\\(" not in entry.lines[0]:
            message = tr("the fields here are read as text and have no effect; end the line with their brackets")
            yield Finding("malformed", entry.line, message, False, entry=entry)


def malformed_lines(progress: Progress) -> Iterator[Finding]:
    yield from misspelt_headings(progress)
    yield from stranded_fields(progress)
    line = 1
    for section in progress.sections:
        for block in section.blocks:
            if isinstance(block, Entry):
                if block.kind in TASKS and not block.label and ("[#" in block.text[:24] or block.text[:2] == "[P"):
                    yield Finding("malformed", line, tr("this task's prefix is not like [P1][OPEN][#1]"), False)
                line += sum(max(1, own.count("\n")) for own in block.lines)
                continue
            size = max(block.count("\n"), block.count("\r"), 1)
            opening = block.lstrip()
            if size == 1 and (FENCE.match(block) or (opening.startswith("<!--") and "-->" not in block)):
                yield Finding("malformed", line, tr("this fence or comment is never closed"), False)
            elif not section.opening.is_loose and _is_broken_bullet(opening):
                yield Finding("malformed", line, tr('this line is not read as an entry; start it with "- "'), False)
            line += size


def hand_edits(progress: Progress) -> Iterator[Finding]:
    """Tasks that were finished, moved or added by hand, and are read rightly but could be tidied."""
    is_template = progress.is_template
    for task in (entry for entry in progress.entries if entry.kind in TASKS):
        if (
            task.kind is Kind.DONE
            and task.section != "done"
            and f"[#{task.label}]" in task.lines[0]
            and not task.is_loose
        ):
            message = tr("{} stands under {}; `check --fix` files it", describe(task), progress.heading(task.section))
            yield Finding("misfiled", task.line, message, False, entry=task)
        elif is_template and not task.label and task.section in TASK_SECTIONS and not task.is_loose:
            message = tr("{} has no ID; `check --fix` gives it one", describe(task))
            yield Finding("unnumbered", task.line, message, False, entry=task)


def _is_broken_bullet(line: str) -> bool:
    looks_like_one = line.startswith(("[P", "[#")) or (line[:1] == "-" and line[1:2] not in "- \r\n")
    return looks_like_one and not BULLET.match(line) and not is_placeholder(line)


def lost_entries(old: list[Entry], kept: list[Entry]) -> Iterator[Entry]:
    """Old entries that were kept neither verbatim nor under the same ID or REF."""
    lines = Counter(entry.verbatim for entry in kept)
    missing = []
    for entry in old:
        lines[entry.verbatim] -= 1
        if lines[entry.verbatim] < 0:
            missing.append(entry)
    refs = {entry.ref for entry in kept} if missing else set()
    return (entry for entry in missing if entry.ref not in refs)


def appended_to(old: str, new: str) -> str | None:
    """What the archive gained, or None if it did more than grow."""
    old, new = without_stamp(old), without_stamp(new)
    if not new.startswith(old):
        return None
    gained = new[len(old) :]
    start = old.rfind("\n## ")
    if start < 0 or not gained:
        return gained
    # The new lines may continue under the last old heading, and are read with it.
    return old[start + 1 :].partition("\n")[0] + "\n" + gained


def unexplained_twins(progress: Progress, archive: Archive) -> Iterator[Entry]:
    """Archived tasks that share their ID with an earlier one, where no Note says so yet."""
    for number in sorted(archive.repeated_ids):
        about = [note.fields.get("about") for note in history_notes(progress, archive) if "was" not in note.fields]
        twins = [] if f"#{number}" in about else archive.with_id(number)
        if len(twins) > len({twin.ref for twin in twins}):
            yield twins[0]
