"""Commits as evidence: each closes its task, or joins its neighbours in one Done entry."""

import datetime
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from recorder import archiver
from recorder.deltas.git_log import LOG_FORMAT, Commit, read_commits
from recorder.document.draft import Draft
from recorder.kinds import Kind
from recorder.language.messages import tr
from recorder.merger.merge import Merger
from recorder.model import Change, Statement
from recorder.operations.checks import own_files
from recorder.operations.store import Store
from recorder.storage.repository import repository
from recorder.storage.result import Result
from recorder.text.cleaning import shorten

_MOST_IN_ONE_ENTRY = 8
# Kinds of commit that say what sort of work it was: "test: CSV export" does not finish the export.
_TELLING_KINDS = ("fix", "test", "docs", "revert")


def _merge_commits(draft: Draft, commits: Sequence[Commit]) -> list[Statement]:
    merger = Merger(draft)
    known = (
        set(re.findall(r"\b([0-9a-f]{7})[0-9a-f]*\b", f"{draft.progress} {draft.archive.old}")) if commits else set()
    )
    statements = []
    for _, neighbours in groupby(commits, lambda commit: (commit.kind, commit.scope) if commit.kind else commit):
        rest = []
        for commit in neighbours:
            if commit.hash[:7] in known:
                draft.skipped.append(Change("skipped", Kind.DONE, None, commit.subject, tr("already recorded")))
            elif closing := next(filter(merger.tasks.surely_meant_by, _readings(commit)), None):
                statements.append(closing)
                merger.merge(closing)
            else:
                rest.append(commit)
        for start in range(0, len(rest), _MOST_IN_ONE_ENTRY):
            statements.append(_together(rest[start : start + _MOST_IN_ONE_ENTRY]))
            merger.merge(statements[-1])
    merger.holdings.save()
    return statements


def _readings(commit: Commit) -> list[Statement]:
    summary = f"{commit.kind} {commit.summary}" if commit.kind in _TELLING_KINDS else commit.summary
    summary = commit.summary if commit.summary.lower().startswith(commit.kind) else summary
    texts = [summary, *([f"{summary} ({commit.scope})"] if commit.scope else [])]
    return [replace(_together([commit]), text=text) for text in texts]


def _together(commits: Sequence[Commit]) -> Statement:
    first, last = commits[0], commits[-1]
    if first is last:
        return Statement(
            Kind.DONE, first.subject, 1, ("commit",), {"evidence": f"commit {first.hash}"}, date=first.date
        )
    text = shorten(first.subject + "".join(f"; {commit.summary}" for commit in commits[1:]), 200)
    details = tuple(f"{shorten(commit.summary, 150)} ({commit.hash})" for commit in commits)
    evidence = {"evidence": f"commits {first.hash}..{last.hash}"}
    return Statement(Kind.DONE, text, 1, ("commits",), evidence, details, last.date)


def record_commits(
    store: Store, revisions: str, date: datetime.date | None = None, archive: bool = False, dry_run: bool = False
) -> Result:

    location = store.location
    git = repository(location.git_root)
    options = ("--reverse", "--no-merges", "--no-show-signature", "--encoding=UTF-8", "-z", "--name-only", LOG_FORMAT)
    log = git.run("log", *options, "--end-of-options", revisions, "--").decode(errors="replace")
    commits = read_commits(log, own_files(location))
    commits = [replace(commit, date=date or commit.date) for commit in commits]
    statements: list[Statement] = []

    def plan(draft: Draft) -> None:
        statements[:] = _merge_commits(draft, commits)
        archiver.after_recording(draft, archive)

    result = store.change(plan, dry_run, " ".join(commit.summary for commit in commits[:50]))
    result.statements = statements
    return result
