"""`recorder fold`."""

from recorder.cli.options import DryRun, File, Json, open_store
from recorder.cli.reports import report
from recorder.cli.terminal import warn
from recorder.git.records import with_packages
from recorder.operations.store import Store


def run(file: File = None, dry_run: DryRun = False, as_json: Json = False) -> None:
    """Move the pending changes into progress.md, and archive if that is due."""
    store = open_store(file)
    packages = [] if file else with_packages(store.location, warn)[1:]
    result = store.fold(dry_run)
    for package in packages:
        if package.pending.is_dir():
            result._absorb(Store(package).fold(dry_run))
    report(result, store.location, dry_run, as_json, idle="Nothing to fold.")
