"""How sure a set of features makes us. `tools/fit_weights.py` writes the weights."""

import json
import math
import os
from collections.abc import Iterable
from functools import cache

Weights = dict[str, dict[str, float]]
FILE = os.path.join(os.path.dirname(__file__), "weights.json")


@cache
def weights() -> Weights:
    with open(FILE, "rb") as file:
        found: Weights = json.load(file)
    return found


def score(model: str, features: Iterable[str]) -> float:
    """The log-odds that these features add."""
    known = weights().get(model, {})
    return sum(known.get(feature, 0.0) for feature in features)


def probability(log_odds: float) -> float:
    """Only a label is certain."""
    return min(0.99, round(1 / (1 + math.exp(-max(log_odds, -30))), 2))


def band(name: str, value: float, *bounds: float) -> str:
    """A number as a feature: "size<8"."""
    return next((f"{name}<{bound}" for bound in bounds if value < bound), f"{name}>={bounds[-1]}")
