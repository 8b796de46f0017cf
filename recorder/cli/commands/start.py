"""`recorder start`."""

from recorder.cli.options import DryRun, File, Id, Json, Note, Owner
from recorder.cli.reports import change_and_report
from recorder.kinds import Kind
from recorder.operations import editing


def run(
    ref: Id, owner: Owner = None, note: Note = None, file: File = None, dry_run: DryRun = False, as_json: Json = False
) -> None:
    """Move a task to In Progress. With an owner, this claims it."""
    change_and_report(
        lambda draft: editing.advance(draft, [ref], Kind.DOING, {"owner": owner}, note), file, dry_run, as_json
    )
