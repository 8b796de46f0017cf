"""A model reads a whole conversation beside the live entries, and proposes changes. Each must quote what was said."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from recorder.agents.llm.client import TooLong, ask, list_of, record_of
from recorder.agents.llm.model_choice import Model
from recorder.agents.llm.tasks import TEXT, is_drawn_from, said, traced
from recorder.deltas.speech import has_label
from recorder.kinds import KIND_NAMES, OPEN, PROTECTED, Kind
from recorder.language import wording
from recorder.language.lexicon import lexicon
from recorder.language.messages import tr
from recorder.language.terms import terms_of
from recorder.model import USER, Action, Guessed, Source, Statement, Turn
from recorder.parser.wording import plain, tidy, without_hedge
from recorder.recall.index import Index
from recorder.recall.items import Item
from recorder.recall.ranker import rank, terms_in
from recorder.recall.recap import tokens_in
from recorder.text.cleaning import shorten

Exchanges = Sequence[tuple[int, list[Turn]]]

_KINDS = {name: kind for kind, name in KIND_NAMES.items() if kind is not Kind.NEEDS_CONFIRMATION}
_ACTIONS = {"Cancelled": Action.CANCELLED, "Resolved": Action.CANCELLED, "Reopened": Action.REOPENED}
_CHANGE = record_of(label={"type": "string", "enum": [*_KINDS, *_ACTIONS]}, ref=TEXT, text=TEXT, quote=TEXT)
_MOST_CHANGES = 40
_LONGEST_TEXT = 400


class ConversationReader:
    def __init__(self, model: Model, origin: str, live: list[Item], warn: Callable[[str], object]) -> None:
        self._model, self._origin, self._warn = model, origin, warn
        self._live = {item.handle: item for item in live if not item.superseded}
        # What earlier pieces of this conversation gave, under REFs of their own.
        self._new: dict[str, Statement] = {}
        self._count = 0

    @property
    def changes(self) -> list[Statement]:
        return list(self._new.values())

    def read(self, exchanges: Exchanges) -> None:
        """In pieces that fit."""
        room = self._model.room
        messages = [
            {"speaker": turn.speaker, "text": turn.text} for _, turns in exchanges for turn in turns if turn.text
        ]
        if len(exchanges) == 1:
            messages = [
                message | {"text": _both_ends(str(message["text"]), room // 2)}
                for message in (*messages[:1], *messages[1:][-2:])
            ]
        text = json.dumps(messages, ensure_ascii=False)
        try:
            if len(exchanges) == 1 or tokens_in(text) <= room:
                request = {"entries": self._entries(exchanges), "conversation": messages}
                schema = record_of(changes=list_of(_CHANGE, _MOST_CHANGES))
                if messages:
                    for change in ask(self._model, "conversation", request, schema)["changes"]:
                        self._take(change, exchanges)
                return
        except TooLong:
            if len(exchanges) == 1:
                raise
        self.read(exchanges[: len(exchanges) // 2])
        self.read(exchanges[len(exchanges) // 2 :])

    def _entries(self, exchanges: Exchanges) -> list[str]:
        """As many as fit: what earlier pieces gave, then the entries that bear on this one, then the newest."""
        live = list(self._live.values())
        index, scores = Index.of(live), [0.0] * len(live)
        for turn in (turn for _, turns in exchanges for turn in turns):
            for match in rank(index, terms_in(turn.text)):
                scores[match.row.id - 1] = max(scores[match.row.id - 1], match.evidence)
        ranked = sorted(zip(scores, live, strict=True), key=lambda pair: (pair[0], pair[1].date), reverse=True)
        known = [(ref, str(change.kind), change.text) for ref, change in self._new.items() if not change.action]
        known += [(item.handle, item.kind, item.text) for _, item in ranked]
        return [
            f"{ref} {KIND_NAMES[Kind(kind)]}: {shorten(text, 160)}"
            for ref, kind, text in known[: self._model.room // 80]
        ]

    def _take(self, change: dict[str, str], exchanges: Exchanges) -> None:
        label, ref = change["label"], change["ref"].strip()
        ref = f"#{ref}" if ref.isdecimal() else ref
        found = self._verified(change, exchanges)
        if not found or (ref not in (*self._live, *self._new) and (ref or label in _ACTIONS)):
            cause = (
                tr("the conversation does not say it")
                if not found
                else tr("no entry has the ref {}", repr(shorten(ref, 20)))
            )
            self._warn(tr('ignored the model\'s "{}": {}', shorten(said(change["text"]), 60), cause))
        elif earlier := self._new.get(ref):
            del self._new[ref]
            if label == "Reopened" and not earlier.refs:
                self._new[ref] = replace(earlier, kind=Kind.TODO, details=())
            elif label not in _ACTIONS:
                self._new[ref] = (
                    replace(earlier, kind=found.kind) if earlier.kind in OPEN and found.kind is Kind.DONE else found
                )
        else:
            self._count += 1
            self._new[f"new-{self._count}"] = replace(found, refs=(ref.removeprefix("#"),) if ref else ())

    def _verified(self, change: dict[str, str], exchanges: Exchanges) -> Statement | None:
        """The model's wording stands only if it is drawn from the conversation and keeps the quotation's sense."""
        kind, text = _KINDS.get(change["label"], Kind.NOTE), tidy(said(change["text"]))
        turns = sorted(
            ((at, turn) for at, own in reversed(exchanges) for turn in own),
            key=lambda numbered: numbered[1].speaker != USER,
        )
        everything = " ".join(turn.text for _, turn in turns)
        last_asked = max((at for at, turn in turns if turn.speaker == USER), default=0)
        for number, turn in turns:
            lines, words = list(map(plain, turn.text.split("\n"))), said(change["quote"])
            quote = traced(kind, words, lines, turn, [], heeds_hedges=False)
            # The model knows what followed a "maybe". Only one that opens the user's last word is sure to stand.
            if quote and number == last_asked and without_hedge(quote.text, lexicon(), kind) != quote.text:
                quote = traced(kind, words, lines, turn, [])
            if quote and turn.speaker != USER and kind in PROTECTED and has_label(_line_with(words, turn)):
                continue
            if quote:
                is_faithful = is_drawn_from(text, everything) and len(text) <= _LONGEST_TEXT
                turns_round = kind in PROTECTED and _turns_round(text, quote.text)
                if not is_faithful or turns_round or change["label"] in _ACTIONS:
                    text = quote.text
                fields = {**quote.fields, "source": str(Source(Guessed.BY_MODEL, f"{self._origin}/{number}"))}
                line = turn.line if turn.on_one_line else quote.line
                return replace(
                    quote, text=text, line=line, fields=fields, action=_ACTIONS.get(change["label"], Action.NONE)
                )
        return None


def _line_with(quote: str, turn: Turn) -> str:
    return next((line for line in turn.text.split("\n") if wording(quote) in wording(line)), "")


def _turns_round(text: str, quote: str) -> bool:
    """It keeps the quote's words, but gains or loses a denial. "No, use pnpm" denies nothing that it names."""
    claimed, quoted = terms_of(text), terms_of(quote)
    clauses = map(terms_of, re.split(r"[,;.!，；。！]\s*", quote))
    nearest = max(clauses, key=lambda clause: len(clause.words & claimed.words))
    is_same_words = len(claimed.words & quoted.words) * 3 >= len(claimed.words) * 2
    return is_same_words and claimed.negated not in (quoted.negated, nearest.negated)


def _both_ends(text: str, size: int) -> str:
    return text if len(text) <= 2 * size else f"{text[:size]}\n…\n{text[-size:]}"
