"""Clopper and Pearson's bounds on a proportion, which hold at any size of sample."""

import math
from typing import Any

import numpy as np

from rocwise.inference.distributions import critical_value
from rocwise.inference.spread import Spread

_PRIOR_CASES = 10


def exact_interval(share: float, rows: float, level: float) -> tuple[float, float]:
    from scipy.special import betaincinv

    hits, misses, tail = share * rows, (1 - share) * rows, (1 - level) / 2
    low = float(betaincinv(hits, misses + 1, tail)) if hits > 0 else 0.0
    return low, 1 - float(betaincinv(misses, hits + 1, tail)) if misses > 0 else 1.0


def p_at_least(hits: Any, rows: Any, share: float) -> Any:
    """The chance of so many hits or more, were this the true share."""
    from scipy.special import betainc

    held = min(max(share, 0.0), 1.0)
    tail = betainc(np.maximum(hits, 1e-300), np.maximum(rows - hits, 0) + 1, held)
    return np.where(hits > 0, tail, float(share > 0))


def flawless_rows(share: float, confidence: float) -> float:
    """The fewest rows that show a proportion to be at least this, if none is a miss."""
    if not 0 < share < 1:
        return 1 if share <= 0 else math.inf
    return math.ceil(math.log(1 - confidence) / math.log(share) - 1e-9)


def worth(share: float, rows: float, spread: Spread, level: float) -> float:
    """How many independent rows so many clustered ones are worth, after Korn and Graubard.

    Few misses say little about how misses cluster, so the design effect is then taken to be nearer
    its worst, at which a cluster counts as one row.
    """
    if not spread.clusters:
        return rows
    cases = rows * min(share, 1 - share) / spread.design_effect
    effect = (cases * spread.design_effect + _PRIOR_CASES * spread.worst_effect) / (
        cases + _PRIOR_CASES
    )
    return rows / effect * (critical_value(level) / spread.critical_value(level)) ** 2
