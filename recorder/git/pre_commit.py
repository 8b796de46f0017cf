"""The git pre-commit hook: record, archive, stage, check. Only a broken promise blocks the commit."""

import os
from collections.abc import Callable
from dataclasses import replace
from hashlib import sha256
from io import BytesIO
from pathlib import Path

from recorder import archiver
from recorder.document.findings import Finding
from recorder.document.progress import Progress
from recorder.errors import RecorderError
from recorder.git.checking import check_record
from recorder.git.idle import mark_idle
from recorder.storage import state
from recorder.storage.files import read_text
from recorder.storage.locate import Location, inside, locate
from recorder.storage.repository import Git, repository
from recorder.storage.result import Result
from recorder.storage.store import Store

_ADVICE = """The commit was stopped to protect the record.
  If the lines moved to the archive: git add {archive}
  To repair it: recorder check --fix, then git add {progress}
  To remove an entry: recorder drop REF --reason "…"
  To commit a deliberate edit: git commit --no-verify"""


Warn = Callable[[str], None]


def pre_commit(warn: Warn, show_findings: Callable[[list[Finding], Location], None]) -> int:
    try:
        location = locate(Path.cwd())
        git = repository(location.git_root)
        if git.is_mid_operation:
            return 0
        # `git commit <path>` builds a temporary index; what we staged there, the next commit would revert.
        if not Path(os.environ.get("GIT_INDEX_FILE", "")).name.startswith("next-index-"):
            _update(location, git, warn)
        findings = check_record(location, staged=True) if location.settings.hook_check else []
    except RecorderError as error:
        warn(str(error))
        return 0
    errors = [finding for finding in findings if finding.is_error]
    show_findings(errors, location)
    if errors:
        warn(_ADVICE.format(progress=git.name_of(location.progress), archive=git.name_of(location.archive)))
    return 1 if errors else 0


def _update(location: Location, git: Git, warn: Warn) -> None:
    settings = location.settings
    delta = inside(git.root, settings.delta, "delta")
    paths = [location.progress, location.archive]
    names = [git.name_of(path) for path in paths]
    existing = [name for name, path in zip(names, paths, strict=True) if path.exists()]
    # With the framework, staging can make it lose the user's unstaged edits.
    may_stage = not os.environ.get("PRE_COMMIT") and not _has_unstaged_edits(git, names, existing)
    store = Store(
        location if settings.hook_archive else replace(location, settings=replace(settings, archive_threshold=10**9))
    )
    steps: list[tuple[bool, Callable[[], Result | None]]] = [
        (settings.hook_record, lambda: _record_delta(store, git, delta, warn)),
        (settings.hook_commits, lambda: _record_commits(store, git)),
        (settings.hook_archive, lambda: _archive(store)),
    ]
    results, failed = [], False
    for step in (step for wanted, step in steps if wanted):
        try:
            results.append(step())
        except RecorderError as error:
            warn(str(error))
            failed = True
    if written := [result for result in results if result and result._edits]:
        _report(
            warn,
            written,
            may_stage and git.ask("add", "--", *(git.name_of(path) for path in paths if path.exists())) is not None,
            names[0],
            " ".join(git.name_of(path) for path in paths if path.exists()),
        )
    elif len(existing) == 2 and git.line("ls-files", "--", *names).splitlines() == names[:1]:
        warn(f"{names[1]} is part of the record, but not in this commit; use git add {names[1]}.")
    if not failed and not settings.hook_commits and not os.environ.get("PRE_COMMIT"):
        mark_idle(names, [str(delta), ".recorder.toml", "pyproject.toml"])


def _has_unstaged_edits(git: Git, names: list[str], existing: list[str]) -> bool:
    """A file that git does not track yet counts too: none of it was staged."""
    untracked = existing and git.ask("ls-files", "--error-unmatch", "--", *existing) is None
    return bool(untracked) or git.ask("diff", "--quiet", "--", *names) is None


def _report(warn: Warn, results: list[Result], staged: bool, name: str, files: str) -> None:
    changes = sum(len(result.changes) for result in results)
    archived = sum(sum(result.archived.values()) for result in results)
    for warning in dict.fromkeys(warning for result in results for warning in result.warnings):
        warn(warning)
    unstaged = f"but did not stage it, so that no unstaged edits get committed; use git add {files}"
    outcome = "and staged it" if staged else unstaged
    warn(f"updated {name} (changes: {changes}, archived: {archived}) {outcome}.")


def _digest(path: Path) -> str:
    return sha256(path.read_bytes()).hexdigest() if path.is_file() else ""


def _record_delta(store: Store, git: Git, delta: Path, warn: Warn) -> Result | None:
    from recorder.agents.llm.advice import advice_for_a_hook
    from recorder.deltas.formats import read_delta
    from recorder.operations.recording import ingest, listen

    location = store.location
    try:
        now = {"delta": _digest(delta), "record": _digest(location.progress)}
        raw = delta.read_bytes() if now["delta"] and not delta.is_symlink() else b""
    except OSError as error:
        raise RecorderError(f"Cannot read {error.filename}: {error.strerror}.") from error
    last = state.recall(location.state, "delta")
    if not raw.strip():
        return None
    now["head"] = git.commit("HEAD") or ""
    if last.get("delta") == now["delta"]:
        # Until a commit holds our change, the framework or `git restore` may have rolled all of it back.
        uncommitted = last.get("head") == now["head"]
        if not uncommitted or (last != now and git.text("HEAD", location.progress) != read_text(location.progress)):
            return None
    result = ingest(
        store, listen(store, read_delta(BytesIO(raw), delta.name, warn=warn), advice_for_a_hook(store, warn))
    )
    state.remember(location.state, "delta", now)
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
