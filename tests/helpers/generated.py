"""Generated deltas."""

import datetime

from hypothesis import strategies as st

import recorder
from recorder import archiver
from recorder.document.archive import Archive
from recorder.document.before_write import verify
from recorder.document.draft import Draft
from recorder.document.progress import Progress
from recorder.merger.merge import merge
from recorder.merger.repair import reconcile_with_archive
from recorder.settings import Settings

WORDS = [
    "add",
    "fix",
    "export",
    "login",
    "page",
    "CSV",
    "must",
    "never",
    "use",
    "tabs",
    "maybe",
    "we decided to",
    "7.2",
    "7.4",
    "done",
    "导出",
    "登录",
    "必须",
    "增加",
    "了",
    "也许",
]

LABELS = [
    "",
    "",
    "- ",
    "  - ",
    "TODO: ",
    "TODO: P0 ",
    "Doing: ",
    "Done: ",
    "Pinned: ",
    "Decision: ",
    "Note: ",
    "Risk: ",
    "User: ",
    "Assistant: ",
]


def lines_of(pieces):
    words = st.lists(st.sampled_from(pieces), min_size=1, max_size=6).map(" ".join)
    return st.lists(st.tuples(st.sampled_from(LABELS), words).map("".join), max_size=8).map("\n".join)


def record(files, delta, day, keep=None):
    draft = Draft(Progress(files[0]), Archive(files[1]), Settings(), datetime.datetime(2026, 3, day))
    old = draft.progress.entries
    if draft.progress.is_blank:
        draft.progress.fill_in("orchard", draft.now)
    reconcile_with_archive(draft)
    merge(draft, recorder.parse(delta))
    if keep is not None or (draft.changes and day % 2):
        archiver.archive(draft, keep=1 if keep is None else keep)
    if not draft.changes and not draft.archived:
        return str(draft.progress), files[1]
    after = draft.finish()
    verify(old, draft.archive, *after)
    return after
