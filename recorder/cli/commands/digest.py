"""`recorder digest`."""

from typing import Annotated

from typer import Option

from recorder.agents.llm.model_choice import chosen_model
from recorder.agents.llm.tasks import digest_by_model
from recorder.cli.options import (
    Endpoint,
    File,
    Json,
    ModelName,
    Prompt,
    day_from,
    read_record,
)
from recorder.cli.terminal import show, show_json, show_table
from recorder.language.messages import tr
from recorder.recall import digest


def run(
    since: Annotated[str | None, Option("--since", help="Start at this day.", metavar="DATE")] = None,
    model: ModelName = None,
    endpoint: Endpoint = None,
    prompt: Prompt = None,
    file: File = None,
    as_json: Json = False,
) -> None:
    """Sum up each day in three short lines."""
    first = day_from(since, "--since")
    record = read_record(file)
    items, start = [*record.live, *record.archived()], first.isoformat() if first else ""
    days = digest.digest(items, start)
    if chosen := chosen_model(model, endpoint, {"digest": prompt}):
        days = {day: digest_by_model(chosen, best) or days[day] for day, best in digest.by_day(items, start).items()}
    if as_json:
        show_json({"days": [{"date": day, "lines": lines} for day, lines in days.items()]})
    elif days:
        show_table([("" if index else day, line) for day, lines in days.items() for index, line in enumerate(lines)])
    else:
        show(tr("Nothing matches."))
