"""`recorder edit`."""

from typing import Annotated

from typer import Option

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
    Note,
    Owner,
    Priority,
    Reason,
    Ref,
    Scope,
    State,
    Text,
    Waiting,
    kind_from,
)
from recorder.cli.reports import change_and_report
from recorder.document.fields import fields_among
from recorder.errors import UsageError
from recorder.language.messages import tr
from recorder.operations import editing


def run(
    ref: Ref,
    text: Text = None,
    state: Annotated[
        State | None, Option("--state", help="Move or reopen a task.", case_sensitive=False, metavar="|".join(State))
    ] = None,
    kind: Annotated[str | None, Option("--kind", help="File it as another kind.", metavar="KIND")] = None,
    note: Note = None,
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
    file: File = None,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Change an entry's wording, fields or state."""
    values = fields_among(locals())
    if all(value is None for value in (text, state, kind, note, *values.values())):
        raise UsageError(tr('Say what to change, as in --text "…", --state open or --owner "".'))
    if state and kind:
        raise UsageError(tr("--kind: give either a kind or a state."))
    wanted = state.kind if state else None
    if kind:
        wanted = kind_from(kind)
    change_and_report(
        lambda draft: editing.edit(draft, ref, text, wanted, values, note, bool(kind)), file, dry_run, as_json
    )
