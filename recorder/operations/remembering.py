"""Keeping facts in `.memory/`."""

from collections.abc import Iterable, Mapping
from functools import partial

from recorder.draft import Draft
from recorder.llm.access import Model
from recorder.memory.facts import find_facts, is_heard
from recorder.memory.updates import Event, Judge, Verdict, apply_facts, final_word, judge_by_rules
from recorder.model import Turn
from recorder.parser import prepared, sort
from recorder.storage import clock
from recorder.storage.store import Result, Store
from recorder.text.secrets import MASK


def remember(
    store: Store, turns: Iterable[Turn], strategy: str, model: Model | None = None, dry_run: bool = False
) -> tuple[Result, list[str], list[Event]]:
    """The result, the facts that were found, and what became of each."""
    warnings: list[str] = []
    judge: Judge = judge_by_rules
    if model:
        from recorder.llm.tasks import facts_by_model, judge_by_model

        facts = facts_by_model(
            model, strategy, (prepared(turn) for turn in turns if is_heard(turn, strategy)), warnings
        )
        judge = partial(judge_by_model, model)
    else:
        facts = find_facts(sort(map(prepared, turns), store.location.settings, clock.now().date()), strategy)
    events: list[Event] = []
    verdicts: dict[tuple[str, str], Verdict] = {}

    def plan(draft: Draft) -> None:
        def once(fact: str, stored: Mapping[str, str]) -> Verdict:
            key = fact, repr(stored)
            return verdicts.get(key) or verdicts.setdefault(key, judge(fact, stored))

        events[:] = apply_facts(draft.memory, strategy, facts if model else final_word(facts), once)

    if model and not dry_run:
        # A slow model is asked before the lock is taken, so that other writers need not wait for it.
        store.change(plan, dry_run=True)
    result = store.change(plan, dry_run, " ".join(facts))
    result.warnings += warnings + ["masked what looks like a secret"] * any(MASK in fact for fact in facts)
    return result, facts, events
