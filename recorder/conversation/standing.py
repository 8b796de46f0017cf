"""How things stand in a conversation: all that the merger needs to bring the record into line with it."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from recorder.model import Statement


class Ending(StrEnum):
    """What put an end to a claim. `--explain` shows these words."""

    FINISHED = "finished"
    REFUTED = "refuted"
    CANCELLED = "cancelled"
    WITHDRAWN = "withdrawn"
    REWOUND = "rewound"


class LeftOut(NamedTuple):
    """A claim that does not hold: it has ended, or is not likely enough."""

    statement: Statement
    ending: Ending | None
    # The sentence that ended it.
    ended_by: str


class Objection(NamedTuple):
    """A sentence that speaks against something from before, which the conversation itself no longer follows."""

    statement: Statement
    ending: Ending


@dataclass
class Standing:
    # The agent and the session, and how many exchanges there have been.
    origin: str
    now: int
    guesses: list[Statement] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    objections: list[Objection] = field(default_factory=list)
    # The exchanges that have just been taken back.
    rewound: set[int] = field(default_factory=set)
    # Guesses that were offered before. If the record lacks one, its owner has taken it out.
    offered: list[Statement] = field(default_factory=list)
