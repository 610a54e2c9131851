"""DeLong's variances of an AUC and of a difference between paired AUCs.

A row's *placement* is the weight of the other class that outranks it, ties counted half. The AUC is
a mean of placements, so its variance follows from their spread within each class.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rocwise.core.compile import kernel, summing_kernel
from rocwise.core.threads import over_chunks, parallel_map
from rocwise.core.types import Array
from rocwise.ranking.areas import ratio_of_sums
from rocwise.ranking.spans import Span
from rocwise.ranking.tally import Tally


class Spread(NamedTuple):
    """An AUC or a difference of AUCs, and each class's part of its variance.

    Both pairs hold the negatives first. A part is NaN for a class of fewer than two rows.
    """

    value: float
    sizes: tuple[float, float]
    parts: tuple[float, float]

    @property
    def variance(self) -> float:
        return self.parts[0] + self.parts[1]


def place(span: Span) -> tuple[Array, Array]:
    """The moments of a span's placements, and the placement for each entry and class."""
    placements = _place(span.weights, *span.above)
    return _moments(span.weights, placements), placements


def auc_spread(tally: Tally) -> Spread:
    return pooled(parallel_map(lambda span: place(span)[0], tally.spans))


def pooled(moments: Sequence[Array]) -> Spread:
    """The spread of an AUC, from the moments of all the spans of its tally."""
    weight, total, squares = np.stack(moments, axis=1)
    sizes = weight.sum(axis=0)
    with np.errstate(invalid="ignore"):
        between = np.nansum(weight * (total / weight - total.sum(axis=0) / sizes) ** 2, axis=0)
    return _spread(ratio_of_sums(total.tolist()), sizes, squares.sum(axis=0) + between)


def paired_spread(
    first: Spread, second: Spread, placements: tuple[Array, Array], is_positive: Array
) -> Spread:
    """The spread of `first - second`, given the two models' placements of the same rows.

    Squaring the rows' own differences keeps the precision that var + var - 2 cov would lose on
    models that are nearly alike.
    """
    if math.isnan(first.value):
        return first
    difference, sizes = first.value - second.value, np.array(first.sizes)
    # Placements are halves of whole numbers. Centred on one too, equal differences cancel exactly.
    centres = np.round(2 * difference * sizes[::-1] * (1, -1)) / 2
    parts = over_chunks(lambda a, b, y: _powers(a, b, y, centres), *placements, is_positive)
    sums, squares = np.sum(parts, axis=0)
    return _spread(difference, sizes, np.maximum(squares - sums * sums / sizes, 0))


def _spread(value: float, sizes: Array, squares: Array) -> Spread:
    negatives, positives = sizes.tolist()

    def part(sum_of_squares: float, own: float, other: float) -> float:
        return sum_of_squares / other**2 / (own - 1) / own if own > 1 and other else math.nan

    parts = (
        part(float(squares[0]), negatives, positives),
        part(float(squares[1]), positives, negatives),
    )
    return Spread(value, (negatives, positives), parts)


@kernel
def _place(weights: Array, fp: float, tp: float) -> Array:
    placements = np.empty(weights.shape)
    for i in range(len(weights)):
        negative, positive = weights[i, 0], weights[i, 1]
        placements[i, 0] = tp + 0.5 * positive
        placements[i, 1] = fp + 0.5 * negative
        fp += negative
        tp += positive
    return placements


@summing_kernel
def _moments(weights: Array, placements: Array) -> Array:
    """By class: the weight, the sum of placements, and their sum of squares about their mean."""
    w, x = weights.ravel(), placements.ravel()
    negatives = positives = right = wrong = right_squares = wrong_squares = 0.0
    for i in range(len(weights)):
        negatives += w[2 * i]
        positives += w[2 * i + 1]
        right += w[2 * i] * x[2 * i]
        wrong += w[2 * i + 1] * x[2 * i + 1]
    mean_right = right / negatives if negatives else 0.0
    mean_wrong = wrong / positives if positives else 0.0
    for i in range(len(weights)):
        right_squares += w[2 * i] * (x[2 * i] - mean_right) ** 2
        wrong_squares += w[2 * i + 1] * (x[2 * i + 1] - mean_wrong) ** 2
    return np.array(((negatives, positives), (right, wrong), (right_squares, wrong_squares)))


@summing_kernel
def _powers(one: Array, other: Array, is_positive: Array, centres: Array) -> Array:
    """By class, the sum of the centred differences and the sum of their squares."""
    negative_centre, positive_centre = centres[0], centres[1]
    negative_sum = positive_sum = negative_squares = positive_squares = 0.0
    for i in range(len(one)):
        difference = one[i] - other[i]
        negative = 0.0 if is_positive[i] else difference - negative_centre
        positive = difference - positive_centre if is_positive[i] else 0.0
        negative_sum += negative
        positive_sum += positive
        negative_squares += negative * negative
        positive_squares += positive * positive
    return np.array(((negative_sum, positive_sum), (negative_squares, positive_squares)))
