"""The last check of a planned write, made on the text itself and independent of the code that planned it."""

from collections import Counter

from recorder.document.archive import Archive
from recorder.document.entry import Entry, describe
from recorder.document.findings import appended_to, identity, lost_entries
from recorder.document.progress import Progress
from recorder.errors import RecorderError
from recorder.kinds import TASKS
from recorder.language.messages import tr


def verify(old: list[Entry], archive: Archive, new_text: str, new_archive: str) -> None:
    if problem := _problem(old, archive, Progress(new_text).entries, new_archive):
        raise RecorderError(
            tr(
                "Nothing was written, because {}. Run `recorder check`: an unclosed fence or comment can "
                "cause this. If it finds nothing, this is a bug in recorder; please report it.",
                problem,
            )
        )


def _problem(old: list[Entry], archive: Archive, new: list[Entry], new_archive: str) -> str:
    gained = appended_to(archive.old, new_archive) if new_archive != archive.old else ""
    if gained is None:
        return tr("the archive would lose or change a line")
    kept = [*new, *Archive(gained).entries]
    lost = list(lost_entries(old, kept))
    counts, old_counts = Counter(map(identity, new)), Counter(map(identity, old))
    # A task that has no ID, or is given another, can only be followed by counting.
    arrivals = sum(entry.kind in TASKS for entry in lost_entries(kept, old)) if lost else 0
    for entry in lost:
        if any(archive.copies_of(entry)) or archive.forgot(entry.text):
            continue
        arrivals -= 1
        if entry.kind not in TASKS or arrivals < 0:
            return tr("{} would be lost", describe(entry))
    for name, count in counts.items():
        if name and count > max(1, old_counts[name]):
            return tr("ID #{} would be given out twice", name)
    return ""
