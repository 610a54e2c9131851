"""Single numbers that sum up a ranking. Each is NaN unless both classes are present.

The AUC and average precision are ratios of sums over tally entries. A span knows the weight
above it, so the sums of separate spans add up to those of the whole.
"""

import math
from collections.abc import Iterable

import numpy as np

from rocwise.core.compile import kernel
from rocwise.core.threads import parallel_map
from rocwise.core.types import Array
from rocwise.ranking.detail import Summand, Whole
from rocwise.ranking.spans import Span, added
from rocwise.ranking.tally import Tally

_TINY = 1e-300  # Spares a test for 0/0 on the empty entries that resampling leaves.


def precision_sums(span: Span) -> tuple[float, float]:
    """Over the positives, the precision at each one's own score and its shortfall from 1."""
    return _precision_sums(span.weights, *span.above)


PRECISIONS = Summand("precisions", lambda span, _: precision_sums(span))


def ratio_of_sums(parts: Iterable[tuple[float, float]]) -> float:
    """The first sum's share of both, which is exactly 0 or 1 where the other is empty."""
    hits, misses = added(parts)
    return hits / (hits + misses) if hits or misses else math.nan


def auc(tally: Tally) -> float:
    return ratio_of_sums([tally.pairs])


def average_precision(tally: Tally) -> float:
    if not all(tally.totals):
        return math.nan
    return ratio_of_sums(tally.over_spans(PRECISIONS))


def ks(tally: Tally) -> float:
    negatives, positives = tally.totals
    if not (negatives and positives):
        return math.nan
    gap, _ = max(parallel_map(lambda span: widest_gap(span, tally), tally.spans))
    return min(gap / (negatives * positives), 1.0)


def widest_gap(span: Span, whole: Whole) -> tuple[float, int]:
    """Between the two rates, times both totals; and the entry after which it is reached."""
    fp, tp = span.above
    return _widest_gap(span.weights, fp, tp, *whole.totals)


def area_within(low: float, high: float, along_tpr: bool) -> Summand:
    run, rise = (1, 0) if along_tpr else (0, 1)

    def of(span: Span, whole: Whole) -> float:
        start, stop = low * whole.totals[run], high * whole.totals[run]
        return _area_between(span.weights, run, span.above[run], span.above[rise], start, stop)

    return Summand(f"area({low!r}, {high!r}, {along_tpr})", of)


def partial_auc(tally: Tally, low: float, high: float, *, along_tpr: bool = False) -> float:
    """The area under the ROC curve between two FPRs, or to its right between two TPRs."""
    negatives, positives = tally.totals
    if not (negatives and positives):
        return math.nan
    area = float(sum(tally.over_spans(area_within(low, high, along_tpr)))) / negatives / positives
    return min(max(high - low - area if along_tpr else area, 0.0), high - low)


def mcclish(area: float, low: float, high: float, *, along_tpr: bool = False) -> float:
    """Rescale a partial area so that chance is 0.5 and perfection is 1."""
    under_diagonal = (high * high - low * low) / 2
    chance = high - low - under_diagonal if along_tpr else under_diagonal
    return (1 + (area - chance) / (high - low - chance)) / 2


@kernel
def _precision_sums(weights: Array, fp: float, tp: float) -> tuple[float, float]:
    precision = shortfall = 0.0
    for i in range(len(weights)):
        fp += weights[i, 0]
        tp += weights[i, 1]
        share = weights[i, 1] / (tp + fp + _TINY)
        precision += share * tp
        shortfall += share * fp
    return precision, shortfall


@kernel
def _widest_gap(
    weights: Array, fp: float, tp: float, negatives: float, positives: float
) -> tuple[float, int]:
    widest, entry = 0.0, 0
    for i in range(len(weights)):
        fp += weights[i, 0]
        tp += weights[i, 1]
        gap = abs(tp * negatives - fp * positives)
        if gap > widest:
            widest, entry = gap, i
    return widest, entry


@kernel
def _area_between(weights: Array, run: int, x: float, y: float, start: float, stop: float) -> float:
    area = 0.0
    for i in range(len(weights)):
        width, height = weights[i, run], weights[i, 1 - run]
        left, right = np.maximum(x, start), np.minimum(x + width, stop)
        if left < right:
            area += (right - left) * (y + height * ((left + right) / 2 - x) / width)
        x += width
        y += height
        if x >= stop:
            break
    return area
