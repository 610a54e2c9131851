"""The volume under the ROC surface: the chance that three ordered classes' scores rise in turn."""

import math

import numpy as np

from rocwise.core.types import Array
from rocwise.multiclass.aucs import Mean


def volume(ranks: Array, keys: Array, weights: Array | None) -> Mean:
    """`ranks` are 0, 1 and 2. Ties are broken at random: two count a half, and three a sixth."""
    distinct, entries = np.unique(keys, return_inverse=True)
    cells = ranks.astype(np.intp) * len(distinct) + entries
    tally = np.bincount(cells, weights, 3 * len(distinct)).reshape(3, -1)
    totals = tally.sum(axis=1, keepdims=True)
    if not totals.all():
        return Mean(math.nan, np.empty(0), np.empty(0))
    low, middle, high = tally / totals

    def below(shares: Array) -> Array:
        return np.asarray(np.cumsum(shares) - shares)

    def above(shares: Array) -> Array:
        return below(shares[::-1])[::-1]

    low_below, high_above = below(low), above(high)
    chances = np.array(
        [
            above(middle * (high_above + high / 2)) + middle * (high_above / 2 + high / 6),
            low_below * (high_above + high / 2) + low * (high_above / 2 + high / 6),
            below(middle * (low_below + low / 2)) + middle * (low_below / 2 + low / 6),
        ]
    )
    value = min(float(np.sum(middle * chances[1])), 1.0)
    return Mean(value, np.empty(0), ((chances - value) / totals).ravel()[cells])
