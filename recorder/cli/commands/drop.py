"""`recorder drop`."""

from typing import Annotated

from typer import Option

from recorder.cli.options import DryRun, File, Json, Reason, Refs, open_store
from recorder.cli.reports import report
from recorder.operations import editing, forgetting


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
    if forget:
        result = forgetting.forget(store, refs, reason, dry_run)
    else:
        result = store.drop(lambda draft: editing.drop(draft, refs, reason), dry_run)
    report(result, store.location, dry_run, as_json)
