"""Recording with the user's model, if there is one."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from recorder.agents.llm.access import Model, chosen_model
from recorder.conversation.listening import Reviser
from recorder.errors import RecorderError
from recorder.model import Statement, Turn
from recorder.storage import clock

# Agents give up on a hook after a minute.
_HOOK_TIMEOUT = 15


def reviser(model: Model | None, warn: Callable[[str], object]) -> Reviser | None:
    if not model:
        return None
    from recorder.agents.llm.tasks import sort_by_model

    return partial(sort_by_model, model, clock.now().date(), warn)


def forgiving_reviser(warn: Callable[[str], object]) -> Reviser:
    """For hooks: once the model has failed, the rules stand."""
    failed = False

    def revise(turn: Turn, by_rules: list[Statement]) -> list[Statement]:
        nonlocal failed
        try:
            model = None if failed else chosen_model()
            ask = reviser(model and replace(model, timeout=min(model.timeout, _HOOK_TIMEOUT)), warn)
            return ask(turn, by_rules) if ask else by_rules
        except RecorderError as error:
            failed = True
            warn(f"sorted by the rules instead. {str(error).partition('. Nothing was written')[0]}")
            return by_rules

    return revise
