"""`recorder prompt`."""

from typing import Annotated

from typer import Argument

from recorder.agents.llm.model_choice import PROMPTS, built_in_prompt
from recorder.cli.terminal import show
from recorder.errors import UsageError
from recorder.language.messages import tr


def run(name: Annotated[str, Argument(help="sort, conversation, user, assistant, summary, update or digest.")]) -> None:
    """Print a built-in prompt, to start your own from."""
    if name not in PROMPTS:
        raise UsageError(tr("Choose one of {}.", ", ".join(PROMPTS)))
    show(built_in_prompt(name).rstrip())
