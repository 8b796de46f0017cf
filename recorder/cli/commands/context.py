"""Keep values under a key, in .memory/."""

import sys
from typing import Annotated

from typer import Argument

from recorder.cli.options import (
    DryRun,
    File,
    Json,
    open_store,
)
from recorder.cli.reports import report
from recorder.cli.terminal import show, show_json, show_table
from recorder.deltas.decoding import decode
from recorder.deltas.limits import whole
from recorder.document.draft import Draft
from recorder.language.messages import tr
from recorder.language.secrets import mask_value
from recorder.memory.files import check_names
from recorder.text.cleaning import one_line

Group = Annotated[str, Argument(help="A plain name, such as project.", metavar="CLASS")]
Key = Annotated[str, Argument(help="The value's key.", metavar="ID")]


def set_(
    group: Group,
    key: Key,
    value: Annotated[str, Argument(help="The value; - reads a pipe.")],
    file: File = None,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Create or update a value."""
    text = decode(whole(sys.stdin.buffer, "stdin"), "stdin") if value == "-" else value

    def plan(draft: Draft) -> None:
        admitted = draft.admit(text)
        masked = mask_value(key, admitted)
        if masked != admitted:
            draft.warnings.append(tr("masked what looks like a secret"))
        draft.memory.set(group, draft.admit(key), masked)

    store = open_store(file)
    report(store.change(plan, dry_run, text), store.location, dry_run, as_json, done="Updated .memory/.")


def get(group: Group, key: Key, file: File = None, as_json: Json = False) -> None:
    """Print a value."""
    value = open_store(file).memory().get(group, key)
    if as_json:
        show_json({"class": group, "id": key, "value": value})
    else:
        show(value)


def list_(
    group: Annotated[str | None, Argument(help="Only this class.", metavar="CLASS")] = None,
    file: File = None,
    as_json: Json = False,
) -> None:
    """Show the values."""
    if group:
        check_names(group)
    record = open_store(file).read()
    rows = [(*item.ref.split("/", 1), item.text) for item in record.memory if not group or item.section == group]
    if as_json:
        show_json({"values": [dict(zip(("class", "id", "value"), row, strict=True)) for row in rows]})
    elif rows:
        show_table([tuple(map(one_line, row)) for row in rows])
    else:
        show(tr("Nothing matches."))


def remove(group: Group, key: Key, file: File = None, dry_run: DryRun = False, as_json: Json = False) -> None:
    """Remove a value."""
    store = open_store(file)
    result = store.change(lambda draft: draft.memory.remove(group, key), dry_run)
    report(result, store.location, dry_run, as_json, done="Updated .memory/.")


SUBCOMMANDS = {"set": set_, "get": get, "list": list_, "remove": remove}
