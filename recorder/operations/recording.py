"""Recording turns and commits."""

import datetime
from collections.abc import Iterable
from dataclasses import replace

from recorder import archiver
from recorder.draft import Draft
from recorder.merger.merge import merge
from recorder.model import Statement, Turn
from recorder.parser import asks_to_archive, sort
from recorder.storage import clock
from recorder.storage.git import repository
from recorder.storage.store import Result, Store
from recorder.text.secrets import MASK


def record_turns(
    store: Store, turns: Iterable[Turn], date: datetime.date | None = None, archive: bool = False, dry_run: bool = False
) -> Result:
    turns = [replace(turn, date=date or turn.date) for turn in turns]
    statements = sort(turns, store.location.settings, clock.now().date())
    return record_statements(store, statements, archive or asks_to_archive(turns), dry_run)


def record_statements(
    store: Store, statements: list[Statement], archive: bool = False, dry_run: bool = False
) -> Result:
    def plan(draft: Draft) -> None:
        merge(draft, statements)
        _then_archive(draft, archive)

    result = store.change(plan, dry_run, " ".join(statement.text for statement in statements[:50]))
    result.statements = statements
    masked = [one for one in statements if MASK in "".join((one.text, *one.details, *one.fields.values()))]
    result.warnings += [f"line {one.line}: masked what looks like a secret" for one in masked]
    return result


def record_commits(store: Store, revisions: str, archive: bool = False, dry_run: bool = False) -> Result:
    from recorder.deltas.commits import LOG_FORMAT, read_commits
    from recorder.merger.commits import merge_commits

    location = store.location
    git = repository(location.git_root)
    options = ("--reverse", "--no-merges", "--no-show-signature", "--encoding=UTF-8", "-z", "--name-only", LOG_FORMAT)
    log = git.run("log", *options, "--end-of-options", revisions, "--").decode(errors="replace")
    commits = read_commits(log, {git.name_of(location.progress), git.name_of(location.archive)})
    statements: list[Statement] = []

    def plan(draft: Draft) -> None:
        statements[:] = merge_commits(draft, commits)
        _then_archive(draft, archive)

    result = store.change(plan, dry_run, " ".join(commit.summary for commit in commits[:50]))
    result.statements = statements
    return result


def _then_archive(draft: Draft, regardless: bool) -> None:
    if regardless or draft.changes:
        archiver.archive(draft, if_needed=not regardless)
