"""Keeping facts in `.memory/`."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from recorder.deltas.echo import without_echo
from recorder.deltas.speech import admitted
from recorder.document.draft import Draft
from recorder.language.messages import tr
from recorder.language.secrets import MASK
from recorder.memory.updates import FactChange, Judge, Judgement, apply_facts, final_word, judge_by_rules
from recorder.model import Turn
from recorder.operations.record import listen, with_gaps_marked
from recorder.operations.store import Store
from recorder.parser.facts import find_facts, is_heard
from recorder.storage.result import Result


class FactModel(NamedTuple):
    """A model's way to find facts, and to compare one with those that are stored."""

    find: Callable[[str, Iterable[Turn], list[str]], list[str]]
    judge: Judge


def remember(
    store: Store, turns: Iterable[Turn], strategy: str, model: FactModel | None = None, dry_run: bool = False
) -> tuple[Result, list[str], list[FactChange]]:
    """The result, the facts that were found, and what became of each."""
    warnings: list[str] = []
    judge: Judge = judge_by_rules
    heard = admitted(with_gaps_marked(store, turns), lambda _: None, warnings.append)
    turns = (replace(turn, text=without_echo(turn.text)) for turn in heard if not turn.event)
    if model:
        facts = model.find(strategy, (turn for turn in turns if is_heard(turn, strategy)), warnings)
        judge = model.judge
    else:
        alone = (replace(turn, origin="") for turn in turns)
        facts = find_facts(((turn, listen(store, [turn]).statements) for turn in alone), strategy)
    events: list[FactChange] = []
    verdicts: dict[tuple[str, str], Judgement] = {}

    def plan(draft: Draft) -> None:
        def once(fact: str, stored: Mapping[str, str]) -> Judgement:
            key = fact, repr(stored)
            return verdicts.get(key) or verdicts.setdefault(key, judge(fact, stored))

        events[:] = apply_facts(draft.memory, strategy, facts if model else final_word(facts), once)

    if model and not dry_run:
        # A slow model is asked before the lock is taken, so that other writers need not wait for it.
        store.change(plan, dry_run=True)
    result = store.change(plan, dry_run, " ".join(facts))
    result.warnings += warnings
    if any(MASK in fact for fact in facts):
        result.warnings.append(tr("masked what looks like a secret"))
    return result, facts, events
