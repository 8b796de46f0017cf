"""`recorder add`."""

from typing import Annotated

from typer import Argument, Option

from recorder.cli.options import (
    After,
    Confidence,
    Context,
    DryRun,
    Due,
    Evidence,
    File,
    Forbid,
    Json,
    Mitigation,
    Owner,
    Priority,
    Reason,
    Scope,
    Waiting,
    kind_from,
)
from recorder.cli.reports import change_and_report
from recorder.document.fields import fields_among
from recorder.operations import editing


def run(
    kind: Annotated[str, Argument(help="pinned, decision, todo, doing, done, risk, assumption or note.")],
    text: Annotated[str, Argument(help="The entry, word for word.")],
    priority: Priority = None,
    owner: Owner = None,
    due: Due = None,
    context: Context = None,
    reason: Reason = None,
    mitigation: Mitigation = None,
    confidence: Confidence = None,
    evidence: Evidence = None,
    after: After = None,
    waiting: Waiting = None,
    scope: Scope = None,
    forbid: Forbid = None,
    replaces: Annotated[
        str | None, Option("--replaces", help="The entry that this takes the place of.", metavar="REF")
    ] = None,
    file: File = None,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Add one entry, word for word."""
    wanted = kind_from(kind)
    values = fields_among(locals())
    change_and_report(lambda draft: editing.add(draft, wanted, text, values), file, dry_run, as_json, text)
