"""Recording with the user's model, if there is one."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from recorder.agents.llm.access import Model, chosen_model
from recorder.errors import RecorderError
from recorder.language.messages import tr
from recorder.model import Statement, Turn
from recorder.operations.store import Store
from recorder.storage import clock

# Agents give up on a hook after a minute.
_HOOK_SECONDS = 40


@dataclass
class Advice:
    model: Model
    store: Store
    warn: Callable[[str], object]
    # For hooks: once the model has failed or run out of time, the rules do the rest.
    is_forgiving: bool = False
    _has_failed: bool = False

    def revise(self, turn: Turn, by_rules: list[Statement]) -> list[Statement]:
        from recorder.agents.llm.tasks import sort_by_model

        try:
            return (
                by_rules
                if self._has_failed
                else sort_by_model(self.model, clock.now().date(), self.warn, turn, by_rules)
            )
        except RecorderError as error:
            self._give_up(error)
            return by_rules

    def judge(self, origin: str, exchanges: Mapping[int, list[Turn]]) -> tuple[list[int], list[Statement]]:
        from recorder.agents.llm.judging import Judging

        judging = Judging(self.model, origin, self.store.read().live, self.warn)
        try:
            judging.read(list(exchanges.items()))
        except RecorderError as error:
            self._give_up(error)
        return judging.judged, judging.changes

    def _give_up(self, error: RecorderError) -> None:
        if not self.is_forgiving:
            raise error
        self._has_failed = True
        self.warn(_by_the_rules(error))


def advice_for_a_hook(store: Store, warn: Callable[[str], object]) -> Advice | None:
    try:
        model = chosen_model()
    except RecorderError as error:
        warn(_by_the_rules(error))
        return None
    return (
        None
        if not model
        else Advice(replace(model, deadline=time.monotonic() + _HOOK_SECONDS), store, warn, is_forgiving=True)
    )


def _by_the_rules(error: RecorderError) -> str:
    return tr("sorted by the rules instead. {}", getattr(error, "cause", error))
