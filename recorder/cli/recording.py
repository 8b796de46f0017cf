"""The commands that fill the record: record, archive and init."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from recorder import archiver
from recorder.cli.options import (
    Agent,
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
from recorder.language.messages import tr
from recorder.model import Change
from recorder.storage.files import save
from recorder.storage.locate import choice_of


def record(
    deltas: Deltas = None,
    text: Annotated[str | None, Option("--text", "The delta itself, in place of a file.", "TEXT")] = None,
    speaker: SaidBy = None,
    date: Annotated[str | None, Option("--date", "The date of the new entries.", "DATE")] = None,
    format: Format = None,
    encoding: Encoding = None,
    revisions: Annotated[str | None, Option("--git", "Read commit messages.", "RANGE")] = None,
    then_archive: Annotated[bool, Option("--archive", "Archive afterwards, even below the threshold.")] = False,
    everything: Annotated[bool, Option("--all", "Sort a conversation as a document, line by line.")] = False,
    explained: Annotated[bool, Option("--explain", "Show confidence and cues, and what was left out.")] = False,
    agent: Agent = None,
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
    from recorder.agents.llm.advice import Advice
    from recorder.cli.inputs import read_turns
    from recorder.deltas.formats import turns_in
    from recorder.operations.recording import ingest, listen

    day, store = day_from(date, "--date"), open_store(file)
    if sum(source is not None for source in (deltas or None, text, revisions)) > 1:
        raise UsageError(tr("Give only one of: files, --text, or --git with a range of commits."))
    if revisions:
        from recorder.git.commits import record_commits

        result = record_commits(store, revisions, day, then_archive, dry_run)
    else:
        form = format_from(format)
        turns = (
            turns_in(text, form, speaker)
            if text is not None
            else read_turns(store.location, deltas, form, speaker, encoding)
        )
        warnings: list[str] = []
        chosen = chosen_model(model, endpoint, {"sort": prompt, "conversation": prompt}, agent)
        adviser = Advice(chosen, store, warnings.append) if chosen else None
        dated = [replace(turn, date=day or turn.date) for turn in turns]
        result = ingest(store, listen(store, dated, adviser, everything), then_archive, dry_run)
        result.warnings += warnings
    if explained and not as_json:
        explain(result)
    if result.statements or result.skipped:
        idle = "nothing_changed" if result.warnings else "nothing_new"
    else:
        idle = "nothing_said"
    report(result, store.location, dry_run, as_json, "recorded", idle, print_files)
    if result._refusals:
        raise SystemExit(1)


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
    """Create progress.md, or add its missing sections. With --file, that file is the record from now on."""
    from recorder.operations.repairing import add_missing_sections

    store = open_store(file)
    choice = choice_of(store.location.progress, Path.cwd()) if file else []
    result = store.change(add_missing_sections, dry_run)
    if choice and not dry_run:
        save(choice)
    result.changes += [Change("updated", "file", None, edit.path.name, f"file = {file}") for edit in choice]
    result._edits += choice
    report(result, store.location, dry_run, as_json)
