"""`recorder drop`."""

from typing import Annotated

from typer import Option

from recorder.cli.options import DryRun, File, Json, Reason, Refs, open_store
from recorder.cli.reports import report
from recorder.operations import editing


def run(
    refs: Refs,
    reason: Reason = None,
    forget: Annotated[bool, Option("--forget", help="Keep the words out of the archive too.")] = False,
    file: File = None,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Remove any entries, into the archive."""
    store = open_store(file)
    report(
        store.drop(lambda draft: editing.drop(draft, refs, reason, forget), dry_run), store.location, dry_run, as_json
    )
