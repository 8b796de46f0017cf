"""`recorder archive`."""

from typing import Annotated

from typer import Option

from recorder import archiver
from recorder.cli.options import (
    DryRun,
    File,
    Json,
    Print,
    open_store,
)
from recorder.cli.reports import report


def run(
    keep: Annotated[
        int | None, Option("--keep", help="How many Notes and how many Done stay.", metavar="N", min=0)
    ] = None,
    if_needed: Annotated[bool, Option("--if-needed", help="Only if past the threshold.")] = False,
    print_files: Print = False,
    file: File = None,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Move old Notes and Done entries to the archive."""
    store = open_store(file)
    result = store.change(lambda draft: archiver.archive(draft, keep, if_needed), dry_run)
    report(
        result,
        store.location,
        dry_run,
        as_json,
        idle="Nothing to archive: Notes and Done are within their limits.",
        print_files=print_files,
    )
