"""The entries that a pending file's new ones repeat or contradict."""

from recorder.document.entry import Entry
from recorder.document.progress import Progress
from recorder.kinds import OPEN, PROTECTED
from recorder.language import wording
from recorder.merger.index import LiveIndex
from recorder.merger.two_versions import disagree, what_it_settles
from recorder.pending.differences import Difference

_COMPARED = 12


def rivals_in(progress: Progress, binding: LiveIndex, differences: list[Difference]) -> list[tuple[Entry, Entry]]:
    """Each new entry with each of its rivals. `binding` holds the rules and decisions."""
    pairs = []
    for before, new in differences:
        if before or not new or new.ending:
            continue
        if new.kind in OPEN:
            twins = progress.having(_wording_of_open_task, wording(new.text))
            pairs += [(new, twin) for twin in twins if twin.first_ref != new.first_ref]
        elif new.kind in PROTECTED:
            others = binding.near(new.text, _COMPARED)
            for subject in what_it_settles(new):
                others += progress.having(what_it_settles, subject)
            pairs += [(new, other) for other in dict.fromkeys(others) if not other.ending and disagree(new, other)]
    return pairs


def _wording_of_open_task(entry: Entry) -> list[str]:
    return [wording(entry.text)] if entry.kind in OPEN else []
