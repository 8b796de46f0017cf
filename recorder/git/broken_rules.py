"""The record's checks, held against a branch and against what is staged."""

from recorder.checks.checker import Breach, Check, breaches_in
from recorder.document.findings import Finding
from recorder.language.messages import tr
from recorder.operations.checks import allowances_in, changes_since, checks_of, described
from recorder.operations.versions import version_with_pending
from recorder.recall.record import Record
from recorder.storage import clock
from recorder.storage.locate import Location
from recorder.storage.repository import Git


def checks_at(location: Location, revision: str) -> list[Check]:
    """An empty revision is the index."""
    version = version_with_pending(location, revision)
    names = location.progress.name, location.archive.name
    return checks_of(
        Record(version.progress, version.archive, location.settings, clock.now().date(), names).rules, location
    )


def broken_on_branch(location: Location, against: str) -> list[Finding]:
    """By the rules of `against`, so that a branch cannot lift the rule that it breaks."""
    git = Git(location.root)
    target = git.commit(against)
    checks, fork = checks_at(location, target), git.line("merge-base", target, "HEAD")
    breaches = _breaches(location, checks, fork) if fork else []
    if not breaches:
        return []
    # Why each rule may be broken in each file, or None if some change broke it without leave.
    reasons: dict[tuple[str, str], str | None] = {}
    for commit in git.line("rev-list", "--no-merges", f"{fork}..HEAD").split():
        allowed = allowances_in(git.line("log", "-1", "--format=%B", commit))
        for breach in _breaches(location, checks, f"{commit}^", commit):
            if reasons.get(key := (breach.check.ref, breach.path), "") is not None:
                reasons[key] = f"{commit[:7]}: {allowed[key[0]]}" if key[0] in allowed else None
    reasons |= {(breach.check.ref, breach.path): None for breach in _breaches(location, checks, "HEAD")}
    return [_finding(location, breach, reasons.get((breach.check.ref, breach.path))) for breach in breaches]


def broken_in_index(location: Location, checks: list[Check]) -> list[str]:
    return [described(breach) for breach in _breaches(location, checks, "--cached")]


def _breaches(location: Location, checks: list[Check], *revisions: str) -> list[Breach]:
    return breaches_in(checks, changes_since(location, checks, *revisions), [])


def _finding(location: Location, breach: Breach, reason: str | None) -> Finding:
    path = location.root / breach.path
    lines = path.read_text("utf-8", "replace").splitlines() if breach.line and path.is_file() else []
    number = next((at for at, line in enumerate(lines, 1) if line.strip() == breach.line), 1)
    if reason is None:
        return Finding("rule-broken", number, described(breach), path=breach.path)
    return Finding(
        "rule-allowed", number, tr("{}; allowed in commit {}", described(breach), reason), False, path=breach.path
    )
