"""Two branches that meet."""

from helpers.generated import record
from recorder.document.progress import Progress
from recorder.document.promises import Version
from recorder.git.branches import merge_progress


def after_merging(base, ours, theirs):
    start = record(("", ""), base, 2)
    return Progress(merged_text(start, record(start, ours, 4), record(start, theirs, 4)))


def merged_text(base, ours, theirs):
    """Each is the text of both files."""
    return merge_progress(Version(*base), Version(*ours), Version(*theirs))
