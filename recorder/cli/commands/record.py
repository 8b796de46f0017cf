"""`recorder record`."""

from dataclasses import replace
from typing import Annotated

from typer import Option

from recorder.agents.llm.model_choice import chosen_model
from recorder.cli.inputs import read_turns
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
from recorder.deltas.formats import turns_in
from recorder.errors import UsageError
from recorder.git.commits import record_commits
from recorder.language import headlines
from recorder.language.messages import tr
from recorder.operations.record import ingest, listen


def run(
    deltas: Deltas = None,
    text: Annotated[str | None, Option("--text", help="The delta itself, in place of a file.", metavar="TEXT")] = None,
    speaker: SaidBy = None,
    date: Annotated[str | None, Option("--date", help="The date of the new entries.", metavar="DATE")] = None,
    format: Format = None,
    encoding: Encoding = None,
    revisions: Annotated[str | None, Option("--git", help="Read commit messages.", metavar="RANGE")] = None,
    then_archive: Annotated[bool, Option("--archive", help="Archive afterwards, even below the threshold.")] = False,
    everything: Annotated[bool, Option("--all", help="Sort a conversation as a document, line by line.")] = False,
    explained: Annotated[bool, Option("--explain", help="Show confidence and cues, and what was left out.")] = False,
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
    day, store = day_from(date, "--date"), open_store(file)
    if sum(source is not None for source in (deltas or None, text, revisions)) > 1:
        raise UsageError(tr("Give only one of: files, --text, or --git with a range of commits."))
    if revisions:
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
        adviser = None
        if chosen:
            # It is slow to load.
            from recorder.agents.llm.sorter import Advice

            adviser = Advice(chosen, store, warnings.append)
        dated = [replace(turn, date=day or turn.date) for turn in turns]
        heard = listen(store, dated, adviser, everything, is_typed=not deltas or deltas == ["-"])
        result = ingest(store, heard, then_archive, dry_run)
        result.warnings += warnings
    if explained and not as_json:
        explain(result)
    if result.statements or result.skipped:
        idle = headlines.NOTHING_CHANGED if result.warnings else headlines.NOTHING_NEW
    else:
        idle = headlines.NOTHING_SAID
    report(result, store.location, dry_run, as_json, headlines.RECORDED, idle, print_files)
    if result._refusals:
        raise SystemExit(1)
