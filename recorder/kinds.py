"""The kinds of entry. They stand apart from the model, whose classes take too long to load for a hook."""

from enum import StrEnum


class Kind(StrEnum):
    PINNED = "pinned"
    DECISION = "decision"
    TODO = "todo"
    DOING = "doing"
    DONE = "done"
    RISK = "risk"
    ASSUMPTION = "assumption"
    NEEDS_CONFIRMATION = "needs_confirmation"
    NOTE = "note"


KIND_NAMES = {kind: kind.title().replace("_", "-") for kind in Kind} | {Kind.TODO: "TODO"}
# In the order that a task moves through them.
TASKS = (Kind.TODO, Kind.DOING, Kind.DONE)
OPEN = (Kind.TODO, Kind.DOING)
PROTECTED = (Kind.PINNED, Kind.DECISION)

# The Kind field of a doubt that asks whether the two tasks that it is About are one.
CLOSE_CALL = "Merge"
# Those of doubts that ask whether the entry should go, be finished, or be open again.
ASKS_TO_DROP = "Drop"
ASKS_TO_FINISH = "Finish"
ASKS_TO_REOPEN = "Reopen"
# That of a doubt whose words and fields are another branch's version of the task that it is About.
ASKS_TO_EDIT = "Edit"
# Those of Notes: on words that contradict a rule, and on what happened to another entry.
CONFLICT = "Conflict"
HISTORY = "History"
