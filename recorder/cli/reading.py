"""The commands that read the record back. They create nothing."""

from typing import Annotated

from recorder.cli.listings import show_items, show_story
from recorder.cli.options import (
    Endpoint,
    File,
    Json,
    ModelName,
    Owner,
    Priority,
    Prompt,
    State,
    day_from,
    kind_from,
    open_for_reading,
    read_record,
)
from recorder.cli.signatures import Argument, Option
from recorder.cli.terminal import show, show_json, show_table, warn
from recorder.errors import UsageError
from recorder.language import say
from recorder.language.messages import tr
from recorder.model import OPEN, TASKS, Kind


def list_(
    kind: Annotated[str | None, Argument("One kind, or tasks for all open tasks.")] = None,
    priority: Priority = None,
    owner: Owner = None,
    state: Annotated[State | None, Option("--state", "Only tasks in this state.")] = None,
    overdue: Annotated[bool, Option("--overdue", "Only open tasks past their due date.")] = False,
    stale: Annotated[bool, Option("--stale", "Only what has been waiting for long.")] = False,
    ready: Annotated[bool, Option("--ready", "Only open tasks that wait for nothing and are not claimed.")] = False,
    since: Annotated[str | None, Option("--since", "Only what was added or noted from this day on.", "DATE")] = None,
    auto: Annotated[bool, Option("--auto", "Only guesses from conversations.")] = False,
    file: File = None,
    as_json: Json = False,
) -> None:
    """Show entries as a table."""
    kinds = tuple(Kind) if not kind else (TASKS if state else OPEN) if kind == "tasks" else (kind_from(kind),)
    level = "P" + priority.upper().removeprefix("P") if priority else None
    if level and not level[1:].isdecimal():
        raise UsageError(tr("--priority: write it like P0, P1 or P2."))
    record = read_record(file)
    found = record.select(kinds, level, owner, overdue, stale, ready, str(day_from(since, "--since") or ""), auto)
    items = [item for item in found if not state or item.kind == state.kind]
    show_items(items, record.progress.language, as_json, "nothing_listed")
    for warning in record.not_understood:
        warn(warning)


def show_(
    ref: Annotated[str, Argument("A task's ID, or another ref.", "REF")], file: File = None, as_json: Json = False
) -> None:
    """Show one entry, live or archived, and what has happened to it."""
    from recorder.operations.history import story_with_commit

    store = open_for_reading(file)
    story = story_with_commit(store, ref)
    if as_json:
        show_json(story.as_data())
    else:
        show_story(story, store.language)


def recap(
    budget: Annotated[int | None, Option("--budget", "How long it may be.", "TOKENS", min=1)] = None,
    about: Annotated[str | None, Option("--about", "Rank by this topic.", "TEXT")] = None,
    owner: Owner = None,
    file: File = None,
    as_json: Json = False,
) -> None:
    """Print what an agent or a person returning needs."""
    from recorder.recall import recap

    result = recap.recap(read_record(file), budget, about, owner)
    for warning in result.warnings:
        warn(warning)
    if as_json:
        show_json(result._asdict())
    else:
        show(result.text.rstrip())


def search(
    query: Annotated[list[str], Argument("Words, a Chinese phrase, or #ID.", "QUERY")],
    limit: Annotated[int, Option("--limit", "How many matches to show.", "N", min=1)] = 20,
    file: File = None,
    as_json: Json = False,
) -> None:
    """Find entries, archived ones too."""
    store = open_for_reading(file)
    show_items(store.search(" ".join(query), limit), store.language, as_json, "nothing_listed", with_place=True)


def digest(
    since: Annotated[str | None, Option("--since", "Start at this day.", "DATE")] = None,
    model: ModelName = None,
    endpoint: Endpoint = None,
    prompt: Prompt = None,
    file: File = None,
    as_json: Json = False,
) -> None:
    """Sum up each day in three short lines."""
    from recorder.agents.llm.access import chosen_model
    from recorder.recall import digest

    first = day_from(since, "--since")
    record = read_record(file)
    items, start = [*record.live, *record.archived()], first.isoformat() if first else ""
    days = digest.digest(items, start)
    if chosen := chosen_model(model, endpoint, {"digest": prompt}):
        from recorder.agents.llm.tasks import digest_by_model

        days = {day: digest_by_model(chosen, best) or days[day] for day, best in digest.by_day(items, start).items()}
    if as_json:
        show_json({"days": [{"date": day, "lines": lines} for day, lines in days.items()]})
    elif days:
        show_table([("" if index else day, line) for day, lines in days.items() for index, line in enumerate(lines)])
    else:
        show(say(record.progress.language, "nothing_listed"))
