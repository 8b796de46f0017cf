"""Fit recorder/language/weights.json, and say how well it does on text that it was not fitted on.

    pip install -e ".[fit]" && python tools/fit_weights.py FOLDER

FOLDER holds the scorers and their data; docs/measurements.md describes both. Only the tuning split is opened.
"""

import datetime
import json
import sys
import zlib
from collections import Counter, defaultdict
from itertools import groupby
from pathlib import Path

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from recorder.conversation import reminding
from recorder.conversation.claims import TITLE
from recorder.conversation.exchange import exchanges
from recorder.conversation.holding import as_statement, holding
from recorder.conversation.ledger import Ledger
from recorder.deltas.speech import prepared
from recorder.language import weights
from recorder.language.lexicon import lexicon
from recorder.model import Kind, Turn
from recorder.parser.found import DOCUMENT, confidence_of, features_of
from recorder.parser.sorter import read_turn
from recorder.settings import Settings

sys.path[:0] = [sys.argv[1], str(Path(__file__).parent.parent / "tests")]
import samples  # noqa: E402
import score  # noqa: E402
import score_conversations as scorer  # noqa: E402

FOLDS = 6
# A feature must occur in this many sources, so that no single text leaves a trace.
FEWEST_SOURCES = 6
# A whole case may stray further from zero than a single cue.
CASE_SCALE = 3
SMALLEST_WEIGHT = 0.09
# The model-written conversations are short, and show the plain cases that real ones bury.
WRITTEN_WEIGHT = 2
STRENGTH = 0.06
# The patterns were written from the tuning passages, so they are right more often there than on other documents.
# No fit can see that gap. These are set from the held-out totals.
UNSEEN = {"running text": -0.5}


def followed(row):
    ledger = Ledger(kept=None)
    turns = (
        prepared(Turn(turn["text"], turn["speaker"], line, on_one_line=True))
        for line, turn in enumerate(row["turns"], 1)
    )
    for exchange in exchanges(turns, lexicon()):
        ledger.follow(exchange)
    return ledger


def is_right(claim, row):
    items = (item for item in row["items"] if item["kind"] in scorer.MAY_STAND_FOR[claim.kind])
    return any(scorer.likeness({"text": claim.text}, item, row["turns"]) >= 0.6 for item in items)


def conversation_examples(row):
    for claim in row["ledger"].claims:
        if claim.kind is not Kind.NOTE and not claim.fate:
            yield claim.model, claim.all_features, is_right(claim, row)
    needed = row | {"items": [item for item in row["items"] if item["needed"]]}
    reports = (claim for claim in row["ledger"].claims if claim.kind is Kind.DONE and not claim.fate)
    for _, rivals in groupby(reports, lambda claim: claim.exchange):
        labelled = [(TITLE, claim.title_features, is_right(claim, needed)) for claim in rivals]
        yield from labelled if len({label for *_, label in labelled}) == 2 else ()


def reminder_examples(row):
    rules = (item for item in row["items"] if item["kind"] in scorer.GROUPS["rules"])
    binding = {at[0] for item in rules for at in item["at"]}
    for index, turn in enumerate(row["turns"]):
        if turn["speaker"] == "user":
            yield reminding.REMINDER, reminding.features_of(turn["text"]), index in binding


def reminders(row):
    fired = {
        at for at, turn in enumerate(row["turns"]) if turn["speaker"] == "user" and reminding.may_bind(turn["text"])
    }
    asked = {at for at, turn in enumerate(row["turns"]) if turn["speaker"] == "user"}
    rules = (item for item in row["items"] if item["needed"] and item["kind"] in scorer.GROUPS["rules"])
    places = [found for item in rules if (found := asked & {at[0] for at in item["at"]})]
    return Counter(asked=len(asked), fired=len(fired), rules=len(places), hit=sum(bool(one & fired) for one in places))


def document_examples(row):
    for found in read_turn(prepared(Turn(row["text"], row["speaker"])), lexicon()):
        if confidence_of(found) < 1:
            label = row["labels"].get(str(found.line), {"need": [], "ok": []})
            kind = "hedged" if found.kind is Kind.NEEDS_CONFIRMATION else found.kind
            yield (
                DOCUMENT,
                [name for name in features_of(found) if "running" not in name],
                kind in label["need"] + label["ok"],
            )


def fit(rows):
    examples, sources = defaultdict(list), defaultdict(set)
    for row in rows:
        for model, features, label in row["examples"]:
            examples[model].append((features, label, row["weight"]))
            for feature in features:
                sources[model, feature].add(row["group"])
    return {
        model: fit_one(found, lambda name, model=model: len(sources[model, name]))
        for model, found in sorted(examples.items())
    }


def fit_one(examples, sources):
    def scale(name):
        return 5 if name == "always" else CASE_SCALE if name.startswith("case") else 1

    features, labels, counts = zip(*examples, strict=True)
    vectors = DictVectorizer()
    table = vectors.fit_transform(
        {name: scale(name) for name in one if sources(name) >= FEWEST_SOURCES} for one in features
    )
    fitted = LogisticRegression(C=STRENGTH, fit_intercept=False, max_iter=1000).fit(table, labels, counts)
    found = {
        name: round(float(value) * scale(name), 2)
        for name, value in zip(vectors.feature_names_, fitted.coef_[0], strict=True)
    }
    return dict(
        sorted(
            ((name, value) for name, value in found.items() if abs(value) >= SMALLEST_WEIGHT), key=lambda one: -one[1]
        )
    )


def use(fitted):
    weights.weights().clear()
    weights.weights().update(fitted)


def entries(row, settings):
    chosen, doubts = holding(row["ledger"], settings)
    found = [as_statement(one, "auto", datetime.date.today(), one in doubts) for one in (*chosen, *doubts)]
    return [{"kind": one.kind.value, "text": one.text} for one in found]


def cross_validate(rows):
    tallies, calibration = defaultdict(Counter), defaultdict(list)
    for fold in range(FOLDS):
        use(fit(row for row in rows if row["fold"] != fold))
        for row in (row for row in rows if row["fold"] == fold):
            if "ledger" in row:
                tallies[row["set"]] += scorer.judge(row, entries(row, Settings()), row["set"] in sys.argv) + reminders(
                    row
                )
            for model, features, label in row["examples"] if "source" in row else ():
                if model in (TITLE, reminding.REMINDER):
                    continue
                confidence = weights.probability(weights.score(model, features))
                calibration["conversations" if "ledger" in row else "documents", int(confidence * 5)].append(
                    (confidence, label)
                )
    for name, tally in sorted(tallies.items()):
        kinds = {
            group: [scorer.total(tally, what, kinds) for what in ("right", "said", "found", "needed")]
            for group, kinds in scorer.GROUPS.items()
        }
        print(f"{name}: {scorer.summary(tally)}\n  right, said, found, needed: {kinds}")
        print(f"  reminders on {tally['fired'] / tally['asked']:.0%}, covering {tally['hit'] / tally['rules']:.0%}")
    for (name, _), pairs in sorted(calibration.items()):
        said, right = (sum(column) / len(pairs) for column in zip(*pairs, strict=True))
        print(f"{name}: of {len(pairs)} near {said:.2f}, {right:.0%} are right")


def documents():
    for language in ("en", "zh"):
        for row in score.read_rows(score.DATA / f"{language}.tune.jsonl"):
            yield row | {"group": row["source"]["repo"], "weight": 1}
        for name in (language, f"{language}-documents", f"{language}-sentences"):
            for number, row in enumerate(samples.passages(name)):
                yield row | {"group": f"{name} {number}", "weight": 1}


def main():
    rows = []
    for row in score.read_rows(score.DATA / "conversations.tune.jsonl"):
        rows.append(row | {"set": row["language"], "group": row["source"]["repo"], "weight": 1})
    for language in ("en", "zh"):
        for row in samples.conversations(language):
            rows.append(row | {"set": f"written-{language}", "group": row["id"], "weight": WRITTEN_WEIGHT})
    for row in rows:
        row["ledger"] = followed(row)
        row["examples"] = [*conversation_examples(row), *reminder_examples(row)]
    for row in documents():
        rows.append(row | {"examples": list(document_examples(row))})
    for row in rows:
        row["fold"] = zlib.crc32(row["group"].encode()) % FOLDS
    cross_validate(rows)
    fitted = fit(rows)
    fitted[DOCUMENT] |= UNSEEN
    Path(weights.FILE).write_text(json.dumps(fitted, ensure_ascii=False, indent=0) + "\n", "utf-8")


if __name__ == "__main__":
    main()
