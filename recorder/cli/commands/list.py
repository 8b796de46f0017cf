"""`recorder list`."""

from typing import Annotated

from typer import Argument, Option

from recorder.cli.listings import show_items
from recorder.cli.options import (
    File,
    Json,
    Owner,
    Priority,
    State,
    day_from,
    kind_from,
    read_record,
)
from recorder.cli.terminal import warn
from recorder.errors import UsageError
from recorder.kinds import OPEN, TASKS, Kind
from recorder.language.messages import tr


def run(
    kind: Annotated[str | None, Argument(help="One kind, or tasks for all open tasks.")] = None,
    priority: Priority = None,
    owner: Owner = None,
    state: Annotated[
        State | None, Option("--state", help="Only tasks in this state.", case_sensitive=False, metavar="|".join(State))
    ] = None,
    overdue: Annotated[bool, Option("--overdue", help="Only open tasks past their due date.")] = False,
    stale: Annotated[bool, Option("--stale", help="Only what has been waiting for long.")] = False,
    ready: Annotated[
        bool, Option("--ready", help="Only open tasks that wait for nothing and are not claimed.")
    ] = False,
    since: Annotated[
        str | None, Option("--since", help="Only what was added or noted from this day on.", metavar="DATE")
    ] = None,
    auto: Annotated[bool, Option("--auto", help="Only guesses from conversations.")] = False,
    file: File = None,
    as_json: Json = False,
) -> None:
    """Show entries as a table."""
    if kind == "tasks":
        kinds = list(TASKS if state else OPEN)
    else:
        kinds = [kind_from(kind)] if kind else list(Kind)
    level = "P" + priority.upper().removeprefix("P") if priority else None
    if level and not level[1:].isdecimal():
        raise UsageError(tr("--priority: write it like P0, P1 or P2."))
    record = read_record(file)
    found = record.select(kinds, level, owner, overdue, stale, ready, str(day_from(since, "--since") or ""), auto)
    items = [item for item in found if not state or item.kind == state.kind]
    show_items(items, record.progress.language, as_json, tr("Nothing matches."))
    for warning in record.not_understood:
        warn(warning)
