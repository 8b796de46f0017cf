"""`recorder done`."""

from recorder.cli.options import DryRun, Evidence, File, Json, Note, Refs
from recorder.cli.reports import change_and_report
from recorder.kinds import Kind
from recorder.operations import editing


def run(
    refs: Refs,
    evidence: Evidence = None,
    note: Note = None,
    file: File = None,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Finish tasks, or tick a step such as 7.2."""
    change_and_report(
        lambda draft: editing.advance(draft, refs, Kind.DONE, {"evidence": evidence}, note), file, dry_run, as_json
    )
