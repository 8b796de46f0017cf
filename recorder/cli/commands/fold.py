"""`recorder fold`."""

from recorder.cli.options import DryRun, File, Json, open_store
from recorder.cli.reports import report


def run(file: File = None, dry_run: DryRun = False, as_json: Json = False) -> None:
    """Move the pending changes into progress.md, and archive if that is due."""
    store = open_store(file)
    report(store.fold(dry_run), store.location, dry_run, as_json, idle="Nothing to fold.")
