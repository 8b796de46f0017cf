"""`recorder status`: one screen for the owner, or one page."""

import shlex
import shutil
from pathlib import Path
from typing import Annotated

from typer import Option

from recorder.cli.listings import kind_of
from recorder.cli.options import File, Json, open_for_reading, past_day
from recorder.cli.terminal import show, show_json, warn, width
from recorder.errors import UsageError
from recorder.language.messages import tr
from recorder.language.secrets import safe
from recorder.operations.history import record_at
from recorder.recall import status as view
from recorder.recall.items import Item
from recorder.text.cleaning import one_line

_SCREEN = 23
_HEADINGS = {
    "waiting": "Waiting for you: {count}",
    "doing": "In progress: {count}",
    "added": "Added since {since}: {count}",
    "finished": "Finished since {since}: {count}",
    "retired": "Ended since {since}: {count}",
}
_PARTS = view.Status._fields[1:]


def run(
    since: Annotated[
        str | None, Option("--since", help='A date, "friday", "3 days ago", a tag or a branch.', metavar="WHEN")
    ] = None,
    html: Annotated[str | None, Option("--html", help="Write the whole record as one page.", metavar="PATH")] = None,
    file: File = None,
    as_json: Json = False,
) -> None:
    """Show what waits for you, what is in progress, and what has changed."""
    store = open_for_reading(file)
    record = store.read()
    if not since or (day := past_day(since)):
        found = view.status(record, day.isoformat() if since and day else "")
    elif earlier := record_at(store, record, since):
        found = view.status(record, earlier[1], earlier[0])
    else:
        raise UsageError(
            tr('--since: {} is neither a date nor a git revision. Try 2026-03-02, "3 days ago" or a tag.', repr(since))
        )
    if html:
        from recorder.cli.page import write_page

        write_page(Path(html), record, found, f"--file {shlex.quote(file)}" if file else "")
    if as_json:
        show_json(
            {
                "since": found.since,
                "pending": record.pending_count,
                **{name: list(map(vars, getattr(found, name))) for name in _PARTS},
            }
        )
    elif html:
        show(tr("Wrote {path}.", path=html))
    else:
        show("\n".join(_screen(found, since or found.since, record.pending_count)))
    for problem in record.damaged:
        warn(problem)


def _screen(found: view.Status, since: str, pending_count: int) -> list[str]:
    parts: dict[str, list[Item]] = {name: items for name in _PARTS if (items := getattr(found, name))}
    commands = {
        "waiting": "review",
        "doing": "list doing",
        "added": f"list --since {found.since}",
        "finished": f"list done --since {found.since}",
        "retired": f"status --json --since {shlex.quote(since)}",
    }
    lines = [] if found.waiting else [tr("Nothing waits for you.")]
    ending = (
        []
        if found.added or found.finished or found.retired
        else [tr("Nothing has changed since {since}.", since=since)]
    )
    if pending_count:
        ending.append(tr("Pending changes that wait for `recorder fold`: {}.", pending_count))
    # The parts take turns at the rows that their headings and commands leave.
    turns = [name for row in range(_SCREEN) for name, items in parts.items() if row < len(items)]
    shown = turns[: _SCREEN - len(lines + ending) - 2 * len(parts)]
    for name, items in parts.items():
        lines.append(tr(_HEADINGS[name], count=len(items), since=since))
        lines += [_row(item) for item in items[: shown.count(name)]]
        lines.append(f"  → recorder {commands[name]}")
    return lines + ending


def _row(item: Item) -> str:
    owner = f" ({item.fields['owner']})" if "owner" in item.fields else ""
    # That it has ended, the heading says.
    marks = "" if item.superseded else "".join(f"({one_line(mark)}) " for mark in item.marks())
    columns = shutil.get_terminal_size().columns
    line = whole = safe(f"  {item.handle:10}{kind_of(item):11}{marks}{one_line(item.text_with_outcome)}{owner}")
    while width(line) >= columns:
        line = line[: min(len(line) - 1, columns)]
    return line if line == whole else line[:-1] + "…"
