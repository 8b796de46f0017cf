"""`recorder check`."""

from typing import Annotated

from typer import Option

from recorder.cli.listings import finding_data, show_findings
from recorder.cli.options import DryRun, File, Json, open_store
from recorder.cli.reports import report
from recorder.cli.terminal import show, show_json, warn
from recorder.errors import RecorderError, UsageError
from recorder.git import checking
from recorder.git.broken_rules import broken_on_branch
from recorder.git.records import records_in
from recorder.language.messages import tr
from recorder.storage.repository import Git
from recorder.storage.result import as_data


def run(
    staged: Annotated[bool, Option("--staged", help="Check what is staged, not the working copy.")] = False,
    against: Annotated[
        str | None, Option("--against", help="Compare with this revision, not HEAD.", metavar="REV")
    ] = None,
    fix: Annotated[bool, Option("--fix", help="Make the safe repairs.")] = False,
    file: File = None,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Report broken promises, with file and line."""
    if fix and staged:
        raise UsageError(tr("--fix: it repairs the working copy, so leave out --staged."))
    store = open_store(file)
    location = store.location
    findings = checking.check_record(location, staged, against)
    if file and not findings and not location.progress.exists():
        raise RecorderError(tr("There is no file {} to check. Check the path.", file))
    repairs = checking.fix(store, against, dry_run) if fix and findings else None
    if repairs and not as_json:
        report(repairs, location, dry_run, as_json=False)
    if repairs and not dry_run:
        findings = checking.check_record(location, staged, against)
    if against:
        # From the root, the rules of each package count too.
        packages = (
            records_in(Git(location.root), warn) if not file and location.progress.parent == location.root else []
        )
        for record in {record.progress: record for record in (*packages, location)}.values():
            findings += broken_on_branch(record, against)
    errors = sum(finding.is_error for finding in findings)
    can_be_fixed = any(finding.is_error and not finding.path for finding in findings)
    if as_json:
        data = [finding_data(finding, location) for finding in findings]
        show_json({"ok": not errors, "findings": data, **(as_data(repairs) if repairs else {})})
    else:
        show_findings(findings, location)
        advice = tr(" `recorder check --fix` makes the safe repairs.") if can_be_fixed and not fix else ""
        show(
            tr("Errors: {}. Warnings: {}.{}", errors, len(findings) - errors, advice)
            if findings
            else tr("No problems found.")
        )
    raise SystemExit(1 if errors else 0)
