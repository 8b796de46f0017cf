"""Recording with the user's model."""

from collections.abc import Callable
from dataclasses import dataclass

from recorder.agents.llm.conversation_reader import ConversationReader
from recorder.agents.llm.model_choice import Model
from recorder.agents.llm.tasks import sort_by_model
from recorder.model import Statement, Turn
from recorder.operations.store import Store
from recorder.storage import clock


@dataclass
class Advice:
    model: Model
    store: Store
    warn: Callable[[str], object]

    def revise(self, turn: Turn, by_rules: list[Statement]) -> list[Statement]:
        return sort_by_model(self.model, clock.now().date(), self.warn, turn, by_rules)

    def judge(self, origin: str, exchanges: list[list[Turn]]) -> list[Statement]:
        reader = ConversationReader(self.model, origin, self.store.read().live, self.warn)
        reader.read(list(enumerate(exchanges, 1)))
        return reader.changes
