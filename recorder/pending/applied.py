"""What applying the pending files gave."""

from dataclasses import dataclass, field


@dataclass
class Applied:
    text: str
    archive_text: str
    # The mark of each file that can be read, by its name. Some may have been folded before.
    marks: dict[str, str] = field(default_factory=dict)
    # How many of them have not.
    waiting: int = 0
    # What is wrong with each of the others.
    damaged: dict[str, str] = field(default_factory=dict)
    # About the lines of hand-written files, by the file's name.
    warnings: dict[str, list[str]] = field(default_factory=dict)
    # The first REFs of the entries that the files add or change, in their order.
    refs: list[str] = field(default_factory=list)
    # Whether any of them has an entry's words forgotten.
    forgets: bool = False
    # Of the folder, from before it was read.
    stamp: str = ""
