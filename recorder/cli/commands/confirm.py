"""`recorder confirm`."""

from typing import Annotated

from typer import Option

from recorder.cli.options import DryRun, File, Json, Refs, Text, kind_from
from recorder.cli.reports import change_and_report
from recorder.operations import editing


def run(
    refs: Refs,
    kind: Annotated[
        str | None, Option("--as", help="What it becomes, if not what its Kind field says.", metavar="KIND")
    ] = None,
    text: Text = None,
    file: File = None,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Accept Needs-Confirmation notes or guesses, or say that other entries still hold."""
    wanted = kind_from(kind) if kind else None
    change_and_report(lambda draft: editing.confirm(draft, refs, wanted, text), file, dry_run, as_json)
