"""A span: some consecutive entries of a tally."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from rocwise.core.compile import kernel, summing_kernel
from rocwise.core.types import Array

ToRows = Callable[[Array, Array], None]
"""Given a number for each entry and class of a span, writes each row's own to a column."""


@dataclass(slots=True)
class Span:
    keys: Array
    """Distinct, from the highest down."""
    weights: Array
    """A row for each key: the weight of its negatives, then of its positives."""
    above: Sequence[float] = (0.0, 0.0)
    """The negative and positive weight at keys higher than these."""
    squares: Array | None = None
    """Of sampling weights, as `weights`."""


def added(parts: Iterable[tuple[float, float]]) -> tuple[float, float]:
    first = second = 0.0
    for one, other in parts:
        first += one
        second += other
    return first, second


def pair_sums(span: Span) -> tuple[float, float]:
    """Positive-negative pairs in the right order and in the wrong order, ties half to each."""
    return _pair_sums(span.weights, *span.above)


@kernel
def _pair_sums(weights: Array, fp: float, tp: float) -> tuple[float, float]:
    right = wrong = 0.0
    for i in range(len(weights)):
        negative, positive = weights[i, 0], weights[i, 1]
        right += negative * (tp + 0.5 * positive)
        wrong += positive * (fp + 0.5 * negative)
        fp += negative
        tp += positive
    return right, wrong


@kernel
def reaching(weights: Array, axis: Array, wanted: Array) -> Array:
    """The entry at which the running sum along an axis reaches each of these rising amounts."""
    found = np.empty(len(wanted), np.int64)
    entry, reached = -1, 0.0
    for i in range(len(wanted)):
        while entry < 0 or (reached < wanted[i] and entry < len(weights) - 1):
            entry += 1
            reached += weights[entry, 0] * axis[0] + weights[entry, 1] * axis[1]
        found[i] = entry
    return found


@summing_kernel
def class_sums(weights: Array) -> tuple[float, float]:
    flat = weights.ravel()
    negatives = positives = 0.0
    for i in range(len(weights)):
        negatives += flat[2 * i]
        positives += flat[2 * i + 1]
    return negatives, positives


@summing_kernel
def weighted_sum(values: Array, weights: Array) -> float:
    flat, total = weights.ravel(), 0.0
    for i in range(len(values)):
        total += values[i] * (flat[2 * i] + flat[2 * i + 1])
    return total


@kernel
def scatter(table: Array, cells: Array, rows: Array | None, column: Array) -> None:
    """`column[rows] = table.flat[cells]`, where a row's cell is twice its entry plus its class."""
    flat = table.ravel()
    for i in range(len(cells)):
        column[np.uint64(i if rows is None else rows[i])] = flat[cells[i]]
