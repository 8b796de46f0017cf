"""Fit recorder/language/weights.json, and say how well it does on text that it was not fitted on.

    pip install -e ".[fit]" && python tools/fit_weights.py FOLDER

FOLDER holds the scorers and their data; docs/measurements.md describes both. Only the tuning split is opened.
The weights of a sentence are fitted first, on documents. Those of a conversation are then fitted as corrections.
"""

import datetime
import json
import sys
import zlib
from collections import Counter, defaultdict
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.feature_extraction import DictVectorizer

from recorder.conversation import reminder
from recorder.conversation.claims import TITLE_WEIGHTS
from recorder.conversation.exchange import exchanges
from recorder.conversation.ledger import Ledger
from recorder.conversation.messages import Talk
from recorder.conversation.outcome import judge_claims
from recorder.deltas.speech import admitted
from recorder.kinds import Kind
from recorder.language import weights
from recorder.language.lexicon import lexicon
from recorder.model import Turn
from recorder.parser.candidates import SENTENCE_WEIGHTS
from recorder.parser.sorter import read_turn
from recorder.settings import Settings

sys.path[:0] = [sys.argv[1], str(Path(__file__).parent.parent / "tests")]
import samples  # noqa: E402
import score  # noqa: E402
import score_conversations as scorer  # noqa: E402

FOLDS = 6
# A sign must occur in this many sources, so that no single text leaves a trace.
FEWEST_SOURCES = 6
SMALLEST_WEIGHT = 0.09
SENTENCE_STRENGTH = 0.06
CONVERSATION_STRENGTH = 0.15
# The patterns were written from the tuning passages, so they are right more often there than on other documents.
# No fit can see that gap. The offsets for running text are set from the held-out totals.
# A line or two, on the other hand, are typed in order to be recorded, and a cue in them must work in its plain sense.
OFFSETS = {"running text": -0.45, "a few lines": 0.35}
# Chinese needs more, above all for the kinds whose threshold is low.
OFFSETS["running text in Chinese"] = -0.35
for kind in ("todo", "doing", "assumption", "needs_confirmation"):
    OFFSETS[f"{kind}: running text in Chinese"] = -0.55


class Example(NamedTuple):
    table: str
    signs: list
    is_right: bool
    source: str
    # The log-odds that the weights are to correct.
    odds: float = 0.0


class EveryTitle(Ledger):
    """Keeps each way to name some work, so that the weights learn from the bad ones too."""

    def choose_titles(self, titles):
        return titles


def fit(examples, strength=CONVERSATION_STRENGTH):
    tables = defaultdict(list)
    for example in examples:
        tables[example.table].append(example)
    return {name: fit_table(own, strength) for name, own in sorted(tables.items())}


def fit_table(examples, strength):
    """A logistic regression that starts from each example's own odds."""
    sources = defaultdict(set)
    for example in examples:
        for sign in example.signs:
            sources[sign].add(example.source)
    # The intercept is hardly held back.
    scales = {
        sign: 5 if sign.endswith("always") else 1 for sign, seen in sources.items() if len(seen) >= FEWEST_SOURCES
    }
    if not scales:
        return {}
    vectors = DictVectorizer()
    table = vectors.fit_transform({sign: scales[sign] for sign in one.signs if sign in scales} for one in examples)
    right = numpy.array([example.is_right for example in examples])
    start = numpy.array([example.odds for example in examples])

    def loss(values):
        odds = start + table @ values
        error = numpy.sum(numpy.logaddexp(0, odds) - right * odds) + values @ values / (2 * strength)
        return error, table.T @ (expit(odds) - right) + values / strength

    values = minimize(loss, numpy.zeros(table.shape[1]), jac=True, method="L-BFGS-B").x
    found = {
        sign: round(float(value) * scales[sign], 2) for sign, value in zip(vectors.feature_names_, values, strict=True)
    }
    return {
        sign: found[sign] for sign in sorted(found, key=found.get, reverse=True) if abs(found[sign]) >= SMALLEST_WEIGHT
    }


def prepared(turn):
    return next(admitted([turn], lambda _: None, lambda _: None))


def passages():
    for language in ("en", "zh"):
        for row in score.read_rows(score.DATA / f"{language}.tune.jsonl"):
            yield row["source"]["repo"], row
        for name in (language, f"{language}-documents", f"{language}-sentences"):
            for number, row in enumerate(samples.passages(name)):
                yield f"{name} {number}", row


def sentence_examples():
    for source, row in passages():
        for candidate in read_turn(prepared(Turn(row["text"], row["speaker"])), lexicon(), datetime.date.today()):
            if candidate.is_weighed:
                label = row["labels"].get(str(candidate.line), {"need": [], "ok": []})
                kind = "hedged" if candidate.kind is Kind.NEEDS_CONFIRMATION else candidate.kind
                yield Example(SENTENCE_WEIGHTS, candidate.weighed_signs, kind in label["need"] + label["ok"], source)


def conversations():
    for row in score.read_rows(score.DATA / "conversations.tune.jsonl"):
        yield row | {"set": row["language"], "source": row["source"]["repo"]}
    for language in ("en", "zh"):
        for row in samples.conversations(language):
            yield row | {"set": f"written-{language}", "source": row["id"]}


def read(row):
    """Each exchange of a conversation, as the judge reads it."""
    said = enumerate(row["turns"], 1)
    turns = (prepared(Turn(turn["text"], turn["speaker"], line, on_one_line=True)) for line, turn in said)
    return [Talk(exchange, lexicon()) for exchange in exchanges(turns)]


def is_right(claim, row):
    items = (item for item in row["items"] if item["kind"] in scorer.MAY_STAND_FOR[claim.kind])
    return any(scorer.likeness({"text": claim.text}, item, row["turns"]) >= 0.6 for item in items)


def conversation_examples(row):
    ledger = EveryTitle()
    for talk in row["talks"]:
        ledger.follow(talk)
    for claim in ledger.claims:
        if claim.weighed_signs and not claim.closure and not claim.is_hedged:
            yield Example(claim.weights, list(claim.weighed_signs), is_right(claim, row), row["source"], claim.own_odds)
    needed = row | {"items": [item for item in row["items"] if item["needed"]]}
    reports = (claim for claim in ledger.claims if claim.kind is Kind.DONE and not claim.closure)
    for _, rivals in groupby(reports, lambda claim: claim.exchange):
        titles = [Example(TITLE_WEIGHTS, claim.title_signs, is_right(claim, needed), row["source"]) for claim in rivals]
        if len({title.is_right for title in titles}) == 2:
            yield from titles
    rules = (item for item in row["items"] if item["kind"] in scorer.GROUPS["rules"])
    binding = {place[0] for item in rules for place in item["at"]}
    for index, turn in enumerate(row["turns"]):
        if turn["speaker"] == "user":
            signs = list(reminder.signs_in(turn["text"], lexicon()))
            yield Example(reminder.REMINDER_WEIGHTS, signs, index in binding, row["source"])


def judged(row):
    """The scorer's tally for one conversation, with that of its reminders."""
    ledger = Ledger()
    for talk in row["talks"]:
        ledger.follow(talk)
    guesses = judge_claims(ledger.claims, "fit", Settings(), datetime.date.today()).guesses
    entries = [{"kind": guess.kind.value, "text": guess.text} for guess in guesses]
    tally = scorer.judge(row, entries, row["set"] in sys.argv)
    asked = {index for index, turn in enumerate(row["turns"]) if turn["speaker"] == "user"}
    reminded = {index for index in asked if reminder.may_bind(row["turns"][index]["text"], lexicon())}
    tally.update(asked=len(asked), reminded=len(reminded))
    for item in row["items"]:
        places = asked & {place[0] for place in item["at"]}
        if item["needed"] and item["kind"] in scorer.GROUPS["rules"] and places:
            tally.update(rules=1, covered=bool(places & reminded))
    return tally


def fold_of(source):
    return zlib.crc32(source.encode()) % FOLDS


def cross_validate(rows, examples):
    tallies, calibration = defaultdict(Counter), defaultdict(list)
    for fold in range(FOLDS):
        weights.weights().update(fit(one for one in examples if fold_of(one.source) != fold))
        for row in rows:
            if fold_of(row["source"]) == fold:
                tallies[row["set"]] += judged(row)
        for example in examples:
            if fold_of(example.source) == fold and example.table not in (TITLE_WEIGHTS, reminder.REMINDER_WEIGHTS):
                confidence = weights.probability(example.odds + weights.score(example.table, example.signs))
                calibration[int(confidence * 5)].append((confidence, example.is_right))
    for name, tally in sorted(tallies.items()):
        print(f"{name}: {scorer.summary(tally)}")
        for group, kinds in scorer.GROUPS.items():
            counts = [scorer.total(tally, what, kinds) for what in ("right", "said", "found", "needed")]
            print("  {}: {} of {} right, {} of {} found".format(group, *counts), end=";")
        reminded, covered = tally["reminded"] / tally["asked"], tally["covered"] / tally["rules"]
        print(f"\n  reminders on {reminded:.0%}, covering {covered:.0%}")
    for _, pairs in sorted(calibration.items()):
        said, right = numpy.mean(pairs, axis=0)
        print(f"of {len(pairs)} claims near {said:.2f}, {right:.0%} are right")


def main():
    reminder.signs_in = cache(reminder.signs_in)
    fitted = weights.weights()
    fitted.clear()
    fitted.update(fit(sentence_examples(), SENTENCE_STRENGTH))
    for sign, offset in OFFSETS.items():
        fitted[SENTENCE_WEIGHTS][sign] = round(fitted[SENTENCE_WEIGHTS].get(sign, 0) + offset, 2)
    rows = [row | {"talks": read(row)} for row in conversations()]
    examples = [example for row in rows for example in conversation_examples(row)]
    cross_validate(rows, examples)
    fitted.update(fit(examples))
    Path(weights.FILE).write_text(json.dumps(fitted, ensure_ascii=False, indent=0) + "\n", "utf-8")


if __name__ == "__main__":
    main()
