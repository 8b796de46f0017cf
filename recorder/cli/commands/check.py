"""`recorder check`."""

import os
from typing import Annotated

from typer import Option

from recorder.cli.for_reviewers import Effect, annotate, effect_of, show_effects
from recorder.cli.listings import finding_data, show_findings
from recorder.cli.options import DryRun, File, Json, open_store
from recorder.cli.reports import report
from recorder.cli.terminal import show, show_json, warn
from recorder.document.findings import Finding
from recorder.errors import RecorderError, UsageError
from recorder.git import checking
from recorder.git.broken_rules import broken_on_branch
from recorder.git.pending_guard import what_the_branch_does
from recorder.git.records import with_packages
from recorder.language.messages import tr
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
    effects: list[Effect] = []
    if against:
        records = [location] if file else with_packages(location, warn)
        for record in records:
            findings += broken_on_branch(record, against)
            effects += [effect_of(difference, record) for difference in what_the_branch_does(record, against)]
    errors = sum(finding.is_error for finding in findings)
    if as_json:
        data = [finding_data(finding, location) for finding in findings]
        branch = [effect._asdict() for effect in effects]
        show_json({"ok": not errors, "findings": data, "branch": branch, **(as_data(repairs) if repairs else {})})
    else:
        show_effects(effects)
        show_findings(findings, location)
        if os.environ.get("GITHUB_ACTIONS") == "true":
            annotate(effects, findings, location)
        show(_summary(findings, effects, may_advise=not fix))
    raise SystemExit(1 if errors else 0)


def _summary(findings: list[Finding], effects: list[Effect], may_advise: bool) -> str:
    lines = []
    if ended := sum(effect.frees_of_a_rule for effect in effects):
        lines.append(tr("Rules that this branch ends or weakens: {}. See that the owner has agreed.", ended))
    if findings:
        errors = [finding for finding in findings if finding.is_error]
        can_be_fixed = may_advise and any(not error.path for error in errors)
        advice = tr(" `recorder check --fix` makes the safe repairs.") if can_be_fixed else ""
        lines.append(tr("Errors: {}. Warnings: {}.{}", len(errors), len(findings) - len(errors), advice))
    return "\n".join(lines) or tr("No problems found.")
