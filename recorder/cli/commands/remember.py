"""`recorder remember`."""

from dataclasses import asdict
from enum import StrEnum
from functools import partial
from typing import Annotated

from typer import Option

from recorder.agents.llm.model_choice import chosen_model
from recorder.agents.llm.tasks import facts_by_model, judge_by_model
from recorder.cli.inputs import read_turns
from recorder.cli.options import (
    Deltas,
    DryRun,
    Encoding,
    Endpoint,
    File,
    Format,
    Json,
    ModelName,
    Prompt,
    SaidBy,
    format_from,
    open_store,
)
from recorder.cli.reports import report
from recorder.operations import remembering


class Strategy(StrEnum):
    USER = "user"
    ASSISTANT = "assistant"
    SUMMARY = "summary"


def run(
    deltas: Deltas = None,
    strategy: Annotated[
        Strategy, Option("--strategy", help="Whose facts to keep.", case_sensitive=False, metavar="|".join(Strategy))
    ] = Strategy.USER,
    format: Format = None,
    speaker: SaidBy = None,
    encoding: Encoding = None,
    model: ModelName = None,
    endpoint: Endpoint = None,
    prompt: Prompt = None,
    file: File = None,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Keep the facts from a conversation in .memory/."""
    store, chosen = open_store(file), chosen_model(model, endpoint, {strategy.value: prompt})
    turns = read_turns(store.location, deltas, format_from(format), speaker, encoding)
    helper = None
    if chosen:
        helper = remembering.FactModel(partial(facts_by_model, chosen), partial(judge_by_model, chosen))
    result, facts, events = remembering.remember(store, turns, strategy.value, helper, dry_run)
    memory = [{key: value for key, value in asdict(event).items() if value is not None} for event in events]
    idle = "Nothing new to remember." if facts else "Nothing remembered: the text held no facts of that kind."
    report(result, store.location, dry_run, as_json, "Updated .memory/.", idle, data={"facts": facts, "memory": memory})
