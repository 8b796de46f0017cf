"""Where a sentence stands, and the verdict on one of its clauses."""

from dataclasses import dataclass

from recorder.model import Kind

# The kind that a heading or lead-in gives to the lines below it.
TOPIC_KINDS = {
    "pinned": Kind.PINNED,
    "forbidden": Kind.PINNED,
    "decision": Kind.DECISION,
    "todo": Kind.TODO,
    "doing": Kind.DOING,
    "done": Kind.DONE,
    "risk": Kind.RISK,
    "assumption": Kind.ASSUMPTION,
    "hedged": Kind.NEEDS_CONFIRMATION,
}


@dataclass(frozen=True)
class Place:
    """Where a sentence stands."""

    speaker: str | None = None
    # A name from [headings] in the language files, and the words that gave it.
    topic: str = ""
    topic_cue: str = ""
    listed: bool = False
    # Whether it comes straight after the words that gave the topic.
    direct: bool = False
    # Whether another heading or lead-in stands between it and those words.
    remote: bool = False
    # Whether the text is a document with headings. Documents describe far more often than they ask or report.
    document: bool = False


@dataclass(frozen=True)
class Verdict:
    # None for prose that holds nothing structured.
    kind: Kind | None = None
    cues: tuple[str, ...] = ()
    # A weak verdict rests on the shape of the clause, and cannot start a statement in mid-sentence.
    weak: bool = False
    noise: bool = False
    # For Needs-Confirmation: what it would be if confirmed.
    would_be: Kind | None = None
    rule: str = "topic"


NOTHING = Verdict()
NOISE = Verdict(noise=True)


def demoted(verdict: Verdict, cue: str) -> Verdict:
    return Verdict(
        Kind.NEEDS_CONFIRMATION,
        (*verdict.cues, cue),
        would_be=verdict.kind or Kind.TODO,
        rule=verdict.rule if verdict.rule == "label" else "hedge",
    )
