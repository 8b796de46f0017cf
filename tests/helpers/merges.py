"""Two branches that meet."""

from helpers.generated import record
from recorder.document.progress import Progress
from recorder.git.branches import merge_progress


def after_merging(base, ours, theirs):
    start = record(("", ""), base, 2)
    return Progress(merge_progress(start[0], record(start, ours, 4)[0], record(start, theirs, 4)[0]))
