"""The commands that fill the record: record, archive and init."""

from dataclasses import replace
from typing import Annotated

from recorder import archiver
from recorder.cli.options import (
    Deltas,
    DryRun,
    Encoding,
    Endpoint,
    File,
    Format,
    Json,
    ModelName,
    Print,
    Prompt,
    SaidBy,
    day_from,
    format_from,
    open_store,
)
from recorder.cli.reports import explain, report
from recorder.cli.signatures import Option
from recorder.errors import UsageError


def record(
    deltas: Deltas = None,
    speaker: SaidBy = None,
    date: Annotated[str | None, Option("--date", "The date of the new entries.", "DATE")] = None,
    format: Format = None,
    encoding: Encoding = None,
    revisions: Annotated[str | None, Option("--git", "Read commit messages.", "RANGE")] = None,
    then_archive: Annotated[bool, Option("--archive", "Archive afterwards, even below the threshold.")] = False,
    explained: Annotated[bool, Option("--explain", "Show each statement with its kind and cues.")] = False,
    model: ModelName = None,
    endpoint: Endpoint = None,
    prompt: Prompt = None,
    print_files: Print = False,
    file: File = None,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Sort a piece of conversation into progress.md."""
    from recorder.agents.llm.access import chosen_model
    from recorder.agents.llm.sorting import reviser
    from recorder.cli.inputs import read_turns
    from recorder.operations.recording import ingest

    day, store = day_from(date, "--date"), open_store(file)
    if revisions and deltas:
        raise UsageError("--git: give either files or a range of commits.")
    if revisions:
        from recorder.git.commits import record_commits

        result = record_commits(store, revisions, day, then_archive, dry_run)
    else:
        turns = read_turns(deltas, format_from(format), speaker, encoding)
        warnings: list[str] = []
        revise = reviser(chosen_model(model, endpoint, {"sort": prompt}), warnings.append)
        result = ingest(store, (replace(one, date=day or one.date) for one in turns), then_archive, dry_run, revise)
        result.warnings += warnings
    if explained and not as_json:
        explain(result.statements)
    idle = "nothing_new" if result.statements or result.skipped else "nothing_said"
    report(result, store.location, dry_run, as_json, "recorded", idle, print_files)


def archive(
    keep: Annotated[int | None, Option("--keep", "How many Notes and how many Done stay.", "N", min=0)] = None,
    if_needed: Annotated[bool, Option("--if-needed", "Only if past the threshold.")] = False,
    print_files: Print = False,
    file: File = None,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Move old Notes and Done entries to the archive."""
    store = open_store(file)
    result = store.change(lambda draft: archiver.archive(draft, keep, if_needed), dry_run)
    report(result, store.location, dry_run, as_json, idle="nothing_to_archive", print_files=print_files)


def init(file: File = None, dry_run: DryRun = False, as_json: Json = False) -> None:
    """Create progress.md, or add its missing sections."""
    from recorder.operations.repairing import add_missing_sections

    store = open_store(file)
    report(store.change(add_missing_sections, dry_run, adopt=True), store.location, dry_run, as_json)
