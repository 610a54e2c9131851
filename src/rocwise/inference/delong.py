"""DeLong's variances of an AUC and of a difference between paired AUCs.

A row's *placement* is the weight of the other class that outranks it, ties counted half. The AUC is
a mean of placements, so its variance follows from their spread within each class.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rocwise.core.compile import kernel
from rocwise.core.threads import chunks, parallel_map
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
    return _place(span.weights, *span.above)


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
    one, other = placements
    difference, sizes = first.value - second.value, np.array(first.sizes)
    # Placements are halves of whole numbers. Centred on one too, equal differences cancel exactly.
    centres = np.round(2 * difference * sizes[::-1] * (1, -1)) / 2
    parts = parallel_map(
        lambda rows: _powers(one[rows], other[rows], is_positive[rows], centres), chunks(len(one))
    )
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
def _place(weights: Array, fp: float, tp: float) -> tuple[Array, Array]:
    """The moments are, by class: weight, sum of placements, and sum of squares about their mean."""
    placements = np.empty(weights.shape)
    negatives = positives = right = wrong = 0.0
    for i in range(len(weights)):
        negative, positive = weights[i, 0], weights[i, 1]
        placements[i, 0] = of_negative = tp + positives + 0.5 * positive
        placements[i, 1] = of_positive = fp + negatives + 0.5 * negative
        right += negative * of_negative
        wrong += positive * of_positive
        negatives += negative
        positives += positive
    mean_right = right / negatives if negatives else 0.0
    mean_wrong = wrong / positives if positives else 0.0
    right_squares = wrong_squares = 0.0
    for i in range(len(weights)):
        right_squares += weights[i, 0] * (placements[i, 0] - mean_right) ** 2
        wrong_squares += weights[i, 1] * (placements[i, 1] - mean_wrong) ** 2
    return np.array(
        ((negatives, positives), (right, wrong), (right_squares, wrong_squares))
    ), placements


@kernel
def _powers(one: Array, other: Array, is_positive: Array, centres: Array) -> Array:
    """By class, the sum of the centred differences and the sum of their squares."""
    sum_negative = sum_positive = squares_negative = squares_positive = 0.0
    for i in range(len(one)):
        deviation = one[i] - other[i] - centres[np.uint8(is_positive[i])]
        of_positive = deviation * is_positive[i]
        of_negative = deviation - of_positive
        sum_negative += of_negative
        sum_positive += of_positive
        squares_negative += of_negative * of_negative
        squares_positive += of_positive * of_positive
    return np.array(((sum_negative, sum_positive), (squares_negative, squares_positive)))
