"""`recorder init`."""

from pathlib import Path

from recorder.cli.options import (
    DryRun,
    File,
    Json,
    open_store,
)
from recorder.cli.reports import report
from recorder.errors import RecorderError
from recorder.language.messages import tr
from recorder.model import Change
from recorder.operations.fix import add_missing_sections
from recorder.operations.store import Destination
from recorder.storage.files import save
from recorder.storage.locate import choice_of


def run(file: File = None, dry_run: DryRun = False, as_json: Json = False) -> None:
    """Create progress.md, or add its missing sections. With --file, that file is the record from now on."""
    store = open_store(file)
    choice = choice_of(store.location.progress, Path.cwd()) if file else []
    if choice and store.by_agent and open_store(None).read().rules:
        raise RecorderError(tr("That would leave the record's rules behind, so only the owner can run it."))
    result = store.change(add_missing_sections, dry_run, destination=Destination.IN_PLACE)
    if choice and not dry_run:
        save(choice)
    result.changes += [Change("updated", "file", None, edit.path.name, f"file = {file}") for edit in choice]
    result._edits += choice
    report(result, store.location, dry_run, as_json)
