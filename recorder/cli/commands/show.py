"""`recorder show`."""

from typing import Annotated

from typer import Argument

from recorder.cli.listings import show_story
from recorder.cli.options import (
    File,
    Json,
    open_for_reading,
)
from recorder.cli.terminal import show_json
from recorder.operations.history import story_with_commit


def run(
    ref: Annotated[str, Argument(help="A task's ID, or another ref.", metavar="REF")],
    file: File = None,
    as_json: Json = False,
) -> None:
    """Show one entry, live or archived, and what has happened to it."""
    store = open_for_reading(file)
    story = story_with_commit(store, ref)
    if as_json:
        show_json(story.as_data())
    else:
        show_story(story, store.language)
