"""How things stand in a conversation: all that the merger needs to bring the record into line with it."""

from dataclasses import dataclass, field

from recorder.model import Statement


@dataclass
class Standing:
    # The agent and the session, and how many exchanges there have been.
    origin: str
    now: int
    guesses: list[Statement]
    # The claims that do not hold, each with its reason.
    left_out: list[Statement]
    # Sentences that cancel, lift or refute something from before this conversation.
    objections: list[Statement]
    # Guesses that were offered before. If the record lacks one, its owner has taken it out.
    offered: list[Statement] = field(default_factory=list)
