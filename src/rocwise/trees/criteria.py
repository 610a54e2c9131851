"""The settings of the growing loop, and the impurity of a group of rows."""

import math
from typing import NamedTuple

import numpy as np

from rocwise.core.compile import linked_kernel, linked_lean_kernel
from rocwise.core.types import Array

SQUARED, GINI, ENTROPY = range(3)
CRITERIA = {"squared_error": SQUARED, "gini": GINI, "entropy": ENTROPY, "gain_ratio": ENTROPY}


class Growth(NamedTuple):
    """All that tells one algorithm from another. Sizes are weights."""

    criterion: int
    classes: int
    """0 for regression."""
    multiway: bool
    by_ratio: bool
    """Whether the best gain ratio wins, among attributes with at least the average gain."""
    corrects_cuts: bool
    """Whether a numeric split pays for the choice of its cut, and has C4.5's least size of side."""
    min_leaf: float
    min_split: float
    max_depth: int
    min_gain: float


@linked_lean_kernel
def x_log_x(x: float, table: Array) -> float:
    """In bits. A table, where all the weights are whole, is several times faster."""
    if len(table):
        return float(table[np.uint32(np.int32(x))])
    return x * math.log2(x) if x > 0 else 0.0


@linked_lean_kernel
def purity(sums: Array, criterion: int, logs: Array) -> float:
    """A split's gain, times its weight, is its branches' purity less that of them all together.

    `sums` are the classes' weights, or the weight and the weighted sum of the targets.
    """
    if criterion == SQUARED:
        return float(sums[1] * sums[1] / sums[0]) if sums[0] > 0 else 0.0
    total = merit = 0.0
    for weight in sums:
        total += weight
        merit += weight * weight if criterion == GINI else x_log_x(weight, logs)
    if criterion == ENTROPY:
        return merit - x_log_x(total, logs)
    return merit / total if total > 0 else 0.0


@linked_lean_kernel
def total_impurity(stats: Array, criterion: int) -> float:
    """Of a node, times its weight."""
    if criterion == SQUARED:
        return float(stats[2])
    total = merit = 0.0
    for weight in stats:
        total += weight
    for weight in stats:
        if weight > 0:
            merit += weight * (
                1 - weight / total if criterion == GINI else math.log2(total / weight)
            )
    return merit


@linked_kernel
def total_impurities(stats: Array, criterion: int) -> Array:
    found = np.empty(len(stats))
    for node in range(len(stats)):
        found[node] = total_impurity(stats[node], criterion)
    return found
