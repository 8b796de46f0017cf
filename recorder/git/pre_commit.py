"""The git pre-commit hook: record, archive, stage, check. Only a broken promise blocks the commit."""

import os
from collections.abc import Callable
from dataclasses import replace
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from typing import Any

from recorder import archiver
from recorder.checks.checker import is_among
from recorder.document.findings import Finding
from recorder.document.progress import Progress
from recorder.errors import RecorderError, cause_of
from recorder.git.broken_rules import broken_in_index, checks_at
from recorder.git.checking import check_record
from recorder.git.idle import mark_idle
from recorder.git.records import records_in
from recorder.language import headlines
from recorder.language.messages import tr
from recorder.operations.store import Store
from recorder.storage import state
from recorder.storage.files import read_text
from recorder.storage.locate import Location, git_root
from recorder.storage.repository import Git, repository
from recorder.storage.result import Result
from recorder.storage.settings_files import SETTINGS_FILES

_MOST_BREACHES = 10
Warn = Callable[[str], None]
ShowResult = Callable[[Result], None]


def pre_commit(tell: Warn, show_findings: Callable[[list[Finding], Location], None], show_result: ShowResult) -> int:
    said: list[str] = []

    def warn(message: str) -> None:
        if message not in said:
            said.append(message)
            tell(message)

    try:
        git = repository(git_root(Path.cwd()))
        staged = git.paths("diff", "--cached", "--name-only", "--no-renames")
        records = records_in(git, warn, staged)
    except RecorderError as error:
        warn(str(error))
        return 0
    # `git commit <path>` builds a temporary index; what we staged there, the next commit would revert.
    is_partial = Path(os.environ.get("GIT_INDEX_FILE", "")).name.startswith("next-index-")
    may_write = not is_partial and not git.is_mid_operation()
    watched, status, has_checks = [], 0, False
    for location in records:
        names = [git.name_of(path) for path in (location.progress, location.archive)]
        # A merge that takes only our side stages no change to the record.
        is_staged = git.is_merging or any(is_among(name, [*names, git.name_of(location.pending)]) for name in staged)
        try:
            watched += [
                *names,
                git.name_of(location.pending),
                str(location.delta),
                *(str((location.home or git.root) / name) for name in SETTINGS_FILES),
            ]
            if may_write and (location is records[0] or is_staged or location.delta.exists()):
                _update(location, git, warn, staged, show_result)
        except RecorderError as error:
            warn(str(error))
        if checks := [check for check in checks_at(location, "") if check.is_about_files]:
            has_checks = True
            # What a merge brings is not this commit's doing.
            broken = [] if git.is_mid_operation() else broken_in_index(location, checks)
            for message in broken[:_MOST_BREACHES]:
                warn(tr("{}. If the owner allows it, write `Allowed: REF why` in the commit message", message))
        if errors := _errors(location, git) if is_staged and location.settings.hook_check else []:
            show_findings(errors, location)
            warn(
                tr(
                    "The commit was stopped to protect the record.\n  If the lines moved to the archive: git "
                    "add {}\n  To repair it: recorder check --fix, then git add {}\n  To remove an entry: "
                    "recorder drop REF --reason …",
                    names[1],
                    names[0],
                )
            )
            status = 1
    if (
        may_write
        and not said
        and not has_checks
        and not os.environ.get("PRE_COMMIT")
        and not any(record.settings.hook_commits or record.stand_in for record in records)
    ):
        mark_idle([*watched, str(git.own_folder / "MERGE_HEAD")])
    return status


def _errors(location: Location, git: Git) -> list[Finding]:
    """A merge or rebase may bring in what was let through elsewhere, but never conflict markers or a loss."""
    errors = [finding for finding in check_record(location, staged=True) if finding.is_error]
    if not git.is_merging:
        # The last merge is committed, and may have been meant.
        errors = [error for error in errors if error.code != "lost-in-merge"]
    if errors and git.is_mid_operation():
        return [error for error in errors if error.code in ("conflict-markers", "lost-in-merge")]
    return errors


def _update(location: Location, git: Git, warn: Warn, staged: list[str], show_result: ShowResult) -> None:
    location.refuse_links_out()
    settings, paths = location.settings, [location.progress, location.archive]
    names = [git.name_of(path) for path in paths]
    existing = [name for name, path in zip(names, paths, strict=True) if path.exists()]
    if not existing and git.line("log", "-1", "--all", "--format=%h", "--", names[0]):
        if settings.hook_record and location.delta.is_file() and _is_waiting(location):
            warn(tr("this branch has no {}, so {} waits for one that has.", names[0], git.name_of(location.delta)))
        return
    # With the framework, staging can make it lose the user's unstaged edits.
    may_stage = not os.environ.get("PRE_COMMIT")
    if may_stage and names[0] in staged and existing == names and not _has_unstaged_edits(git, names[:1], names[:1]):
        # What left the record in this commit is in the archive, which git may not track yet.
        git.ask("add", "--", names[1])
    may_stage = may_stage and not _has_unstaged_edits(git, names, existing)
    store = Store(
        location if settings.hook_archive else location._replace(settings=replace(settings, archive_threshold=10**9))
    )
    steps: list[tuple[bool, Callable[[], Result | None]]] = [
        # Any write mends what a merge left. A squash is checked like any commit, so it cannot wait for the next.
        (git.is_squashing and names[0] in staged, lambda: store.change(lambda draft: None)),
        (settings.hook_record, lambda: _record_delta(store, git, warn)),
        (settings.hook_commits, lambda: _record_commits(store, git)),
        (settings.hook_archive and not settings.pending, lambda: _archive(store)),
    ]
    results = []
    for step in (step for wanted, step in steps if wanted):
        try:
            results.append(step())
        except RecorderError as error:
            warn(str(error))
    for result in filter(None, results):
        for warning in result.warnings:
            warn(warning)
        show_result(result)
    written = [result for result in results if result and result._edits]
    edited = [edit.path for result in written for edit in result._edits]
    pending = [git.name_of(path) for path in edited if path.parent == location.pending]
    if written and location.is_ignored:
        warn(tr(headlines.UPDATED_FILE, file=os.path.relpath(location.progress)))
    elif written:
        files = pending if settings.pending else [git.name_of(path) for path in paths if path.exists()] + pending
        # Nobody can have edited a pending file that has just been written.
        may_stage = may_stage or (settings.pending and not os.environ.get("PRE_COMMIT"))
        is_staged = may_stage and _stage(git, files)
        _report(warn, written, is_staged, files[0] if files else names[0], " ".join(files))
        if may_stage and not staged:
            warn(
                tr("git looked for changes before that. If it says there is nothing to commit, run the command again.")
            )
    elif existing == names and git.line("ls-files", "--", *names).splitlines() == names[:1]:
        warn(tr("{} is part of the record, but not in this commit; use git add {}.", names[1], names[1]))
    folder = git.name_of(location.pending)
    if location.pending.is_dir() and git.line("ls-files", "--others", "--exclude-standard", "--", folder):
        warn(tr("{} is part of the record, but not in this commit; use git add {}.", f"{folder}/", folder))


def _stage(git: Git, files: list[str]) -> bool:
    """Also the removal of a file that git may never have known."""
    return git.ask("update-index", "--add", "--remove", "--", *files) is not None if files else False


def _has_unstaged_edits(git: Git, names: list[str], existing: list[str]) -> bool:
    """A file that git does not track yet counts too: none of it was staged."""
    untracked = existing and git.ask("ls-files", "--error-unmatch", "--", *existing) is None
    return bool(untracked) or git.ask("diff", "--quiet", "--", *names) is None


def _report(warn: Warn, results: list[Result], staged: bool, name: str, files: str) -> None:
    archived = sum(sum(result.archived.values()) for result in results)
    unstaged = tr("but did not stage it, so that no unstaged edits get committed; use git add {}", files)
    outcome = tr("and staged it") if staged else unstaged
    warn(
        tr("updated {} (archived: {}) {}.", name, archived, outcome)
        if archived
        else tr("updated {} {}.", name, outcome)
    )


def _digest(path: Path) -> str:
    return sha256(path.read_bytes()).hexdigest() if path.is_file() else ""


def _is_waiting(location: Location) -> bool:
    return state.recall(location.state, "delta").get("delta") != _digest(location.delta)


def _is_as_committed(git: Git, path: Path) -> bool:
    """With core.autocrlf, the line ends may differ."""
    return (git.text("HEAD", path) or "").splitlines() == (read_text(path) or "").splitlines()


def _record_delta(store: Store, git: Git, warn: Warn) -> Result | None:
    """Each statement of the delta is offered once, however the file grows and whichever branch is out."""
    from recorder.deltas.formats import read_delta
    from recorder.operations.record import ingest, listen

    location, delta = store.location, store.location.delta
    try:
        now: dict[str, Any] = {"delta": _digest(delta), "record": _digest(location.progress)}
        raw = delta.read_bytes() if now["delta"] and not delta.is_symlink() else b""
    except OSError as error:
        raise RecorderError(tr("Cannot read {}: {}.", error.filename, cause_of(error))) from error
    if not raw.strip():
        return None
    last, now["head"] = state.recall(location.state, "delta"), git.commit("HEAD")
    now["others"] = git.line(
        "log", "-1", "--format=%H", "--all", "--not", now["head"] or "--all", "--", git.name_of(location.progress)
    )
    # Until a commit on some branch holds our change, the framework or `git restore` may take all of it back.
    is_undone = all(last.get(key) == now[key] for key in ("head", "others")) and (
        last.get("record") == now["record"] or _is_as_committed(git, location.progress)
    )
    if last.get("delta") == now["delta"] and not is_undone:
        return None
    heard = listen(store, read_delta(BytesIO(raw), delta.name))
    now["before"], now["marks"] = state.texts(last, "before" if is_undone else "marks"), heard.marks
    heard.set_aside(set(now["before"]))
    result = ingest(store, heard)
    state.remember(location.state, "delta", now if result._edits else now | {"head": None})
    return result


def _record_commits(store: Store, git: Git) -> Result | None:
    from recorder.git.commits import record_commits

    head, last = git.commit("HEAD"), state.recall(store.location.state, "commits").get("head")
    result = None
    if head and last is not None and head != last and (not last or git.commit(last)):
        result = record_commits(store, f"{last}..{head}" if last else head)
    state.remember(store.location.state, "commits", {"head": head})
    return result


def _archive(store: Store) -> Result | None:
    due = Progress(read_text(store.location.progress) or "").outgrows(store.location.settings.archive_threshold)
    return store.change(archiver.archive) if due else None
