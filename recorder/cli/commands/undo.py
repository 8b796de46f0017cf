"""`recorder undo`."""

from recorder.cli.options import (
    DryRun,
    File,
    Json,
    open_store,
)
from recorder.cli.reports import report
from recorder.operations.undo import take_back


def run(file: File = None, dry_run: DryRun = False, as_json: Json = False) -> None:
    """Take back the last change; repeat to go further."""
    store = open_store(file)
    report(take_back(store, dry_run), store.location, dry_run, as_json, done="Took back the last change.")
