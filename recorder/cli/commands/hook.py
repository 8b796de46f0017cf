"""`recorder hook`."""

from typing import Annotated

from typer import Argument

from recorder.cli import hooks


def run(
    event: Annotated[
        str, Argument(help="pre-commit, merge, session-start, subagent-start, prompt, file, stop or session-end.")
    ],
) -> None:
    """What git and agents call."""
    raise SystemExit(hooks.run([event]))
