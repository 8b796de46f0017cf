"""A conversation that arrives a few turns at a time."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from hashlib import blake2b
from itertools import groupby

from recorder.conversation.capture import worth_capturing
from recorder.conversation.listening import Heard
from recorder.language.secrets import safe
from recorder.model import Turn

_TURNS_KEPT = 5000
_CONTEXT_LENGTH = 8000


@dataclass
class Session:
    """What has to be remembered from one piece to the next."""

    # The last exchange, which says what a "yes" or a "done" refers to.
    context: list[Turn] = field(default_factory=list)
    # A resumed or forked session repeats its history under new IDs, so turns are known by their words.
    seen: list[str] = field(default_factory=list)

    def with_context(self, new: Iterable[Turn]) -> list[Turn]:
        """The final reply comes twice: from the hook's input, and from the transcript."""
        return [next(same) for _, same in groupby([*self.context, *new], lambda turn: (turn.speaker, _gist(turn)))]

    def take(self, turns: list[Turn], heard: Iterable[Heard]) -> Heard:
        """What is new and worth keeping."""
        known, prompt = set(self.seen), ""
        fresh, kept = [], Heard(Turn(""))
        for index, (turn, one) in enumerate(zip(turns, heard, strict=True)):
            gist = _gist(turn)
            # A short reply such as "Done" means something only together with what it answers.
            key = blake2b((gist + prompt * (len(turn.text) < 40)).encode(), digest_size=6).hexdigest()
            prompt = gist
            is_new = index >= len(self.context) and key not in known
            self.seen += [key] * is_new
            fresh.append((turn, one.statements if is_new else []))
            kept.tags += one.tags if index >= len(self.context) else []
        last = {turn.speaker: index for index, turn in enumerate(turns)}
        self.context = [Turn(_opening(turns[index]), turns[index].speaker) for index in sorted(last.values())]
        self.seen = self.seen[-_TURNS_KEPT:]
        kept.statements = list(worth_capturing(fresh))
        return kept


def _opening(turn: Turn) -> str:
    return safe(turn.text)[:_CONTEXT_LENGTH]


def _gist(turn: Turn) -> str:
    return "".join(_opening(turn).split())
