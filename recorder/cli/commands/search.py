"""`recorder search`."""

from typing import Annotated

from typer import Argument, Option

from recorder.cli.listings import show_items
from recorder.cli.options import (
    File,
    Json,
    open_for_reading,
)
from recorder.language.messages import tr


def run(
    query: Annotated[list[str], Argument(help="Words, a Chinese phrase, or #ID.", metavar="QUERY")],
    limit: Annotated[int, Option("--limit", help="How many matches to show.", metavar="N", min=1)] = 20,
    file: File = None,
    as_json: Json = False,
) -> None:
    """Find entries, archived ones too."""
    store = open_for_reading(file)
    show_items(store.search(" ".join(query), limit), store.language, as_json, tr("Nothing matches."), with_place=True)
