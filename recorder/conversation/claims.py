"""A claim: one sentence that might become an entry of one kind."""

from dataclasses import dataclass, field

from recorder.conversation.sentences import Sentence
from recorder.language.weights import probability, score, weights
from recorder.model import TASKS, USER, Kind

# An unfinished item of a list is no reading of prose, but agents do forget to tick.
_LISTED = 0.9
_ACTS = ("picked", "agreed to", "errand", "defers", "first report")
TITLE = "the title of some work"
_ORDER = {"reads as todo", "agreed to"}
_LEFT_OPEN = {"failed", "was refuted", "deferred", "pending age<1", "no reply age<1", "other report age<1"}
# A cue in its plain sense, with nothing around it to cloud it, keeps working whatever the weights make of its words.
# Each case needs one feature from each of its sets.
_PLAIN: dict[Kind, list[tuple[list[set[str]], float]]] = {
    Kind.PINNED: [
        ([{"reads as pinned"}, {"under forbidden"}], 0.7),
        ([{"brief"}, {"reads as pinned", "stance"}, {"recurring", "cue standing"}], 0.75),
    ],
    Kind.DECISION: [([{"brief"}, {"picked"}], 0.85), ([{"brief"}, {"agreed to", "decision by decided"}], 0.75)],
    Kind.TODO: [([{"brief"}, _ORDER, _LEFT_OPEN], 0.65)],
    Kind.DONE: [
        ([{"brief"}, _ORDER, {"outcome finished"}], 0.75),
        ([{"brief"}, {"done by finished"}, {"length<2"}, {"size<3", "size<6"}], 0.68),
    ],
}
_CLOUDS = {
    "limiter",
    "refutes",
    "prompt question",
    "next finds fault with it",
    "later complaint",
    "request failed",
}


@dataclass(eq=False)
class Claim:
    kind: Kind
    speaker: str
    text: str
    line: int
    terms: frozenset[str]
    # What was seen when it was said, and what has happened since, by aspect.
    features: list[str]
    since: dict[str, str] = field(default_factory=dict)
    exchange: int = 0
    # Exchanges about one piece of work share a thread.
    thread: int = 0
    date: str = ""
    # What ended it, whatever its confidence: "refuted", "cancelled", "finished", "withdrawn" or "rewound".
    fate: str = ""
    # The words that ended it, and their exchange.
    ended_by: str = ""
    ended_in: int = 0
    # The last exchange that was about it.
    touched: int = 0
    # For a report: the terms of what was asked for.
    subject: frozenset[str] = frozenset()
    details: list[str] = field(default_factory=list)
    # For a report: the requests that it answers.
    answers: list[str] = field(default_factory=list)
    evidence: str = ""
    is_brief: bool = False
    # For an item of a plan or a task list: which list, or its own name there.
    listed: str = ""

    @property
    def model(self) -> str:
        return f"{self.kind}, said by the {self.speaker}"

    @property
    def all_features(self) -> list[str]:
        """In a brief exchange each sentence carries more, so its cues have a second weight."""
        seen = [*self.features, *self.since.values()]
        return [*seen, *(f"brief: {name}" for name in seen if self.is_brief and "word " not in name), self.case]

    @property
    def case(self) -> str:
        """What was said and what came of it, taken together."""
        said = [name for name in self.features if name in _ACTS or name.startswith(("reads as", "outcome"))]
        return "case: " + ", ".join([*said, *filter(None, [self.since.get("outcome")]), *["brief"] * self.is_brief])

    @property
    def confidence(self) -> float:
        return _LISTED if self.listed else max(probability(score(self.model, self.all_features)), self._floor)

    @property
    def _floor(self) -> float:
        seen = {*self.features, *self.since.values(), *["brief"] * self.is_brief}
        if not seen.isdisjoint(_CLOUDS) or (self.kind in TASKS and seen & {"errand", "prompt errand"}):
            return 0
        return max(
            (floor for needed, floor in _PLAIN.get(self.kind, ()) if all(seen & one for one in needed)), default=0
        )

    @property
    def as_title(self) -> float:
        """How well it names the whole of its exchange's work."""
        is_plain_order = self.speaker == USER and self._floor > 0
        return score(TITLE, self.title_features) + 3 * is_plain_order

    @property
    def title_features(self) -> list[str]:
        own = [name for name in self.features if not name.startswith(("prompt ", "reply "))]
        return [*own, *(f"{self.speaker}: {name}" for name in own if "word " not in name)]

    @property
    def cues(self) -> tuple[str, ...]:
        """The features that speak most for it."""
        known = weights().get(self.model, {})
        return tuple(
            sorted((one for one in self.all_features if known.get(one, 0) > 0), key=lambda one: -known[one])[:3]
        )


def claim(kind: Kind, sentence: Sentence, *context: str) -> Claim:
    features = sorted({"always", *sentence.features, *context})
    return Claim(kind, sentence.speaker, sentence.text, sentence.line, sentence.terms, features)
