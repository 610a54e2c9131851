"""How each area moves with the weight of each tally entry and class, negatives first."""

import numpy as np

from rocwise.core.compile import kernel, summing_kernel
from rocwise.core.types import Array
from rocwise.ranking.detail import Summand, Whole
from rocwise.ranking.spans import Span
from rocwise.ranking.tally import Tally


def placements(span: Span) -> Array:
    """For each entry and class, the weight of the other class above it, ties counted half."""
    placed, (fp, tp) = np.empty(span.weights.shape), span.above
    _place(span.weights, fp, tp, placed)
    return placed


def _placement_moments(span: Span, _: Whole) -> Array:
    """For each class: the weight, the mean placement, and the squared distances from that mean."""
    multipliers = span.weights if span.squares is None else span.squares
    return _moments(multipliers, placements(span))


PLACEMENTS = Summand("placements", _placement_moments)


def auc_squares(tally: Tally) -> tuple[float, float]:
    """By class, the rows' squared influence on the AUC. The gradient is never held whole."""
    centres, scale = auc_centring(*tally.pairs, tally.totals)
    by_class = zip(*(one.T.tolist() for one in tally.over_spans(PLACEMENTS)), strict=True)
    negatives, positives = (
        sum(squares + weight * (mean - centre) ** 2 for weight, mean, squares in spans)
        for spans, centre in zip(by_class, centres, strict=True)
    )
    return negatives * scale**2, positives * scale**2


def auc_centring(
    right: float, wrong: float, totals: tuple[float, float]
) -> tuple[tuple[float, float], float]:
    """Each class's mean placement, and the scale from placements to the AUC's gradient."""
    negatives, positives = totals
    return (right / negatives, wrong / positives), 1 / (negatives * positives)


def auc(tally: Tally) -> Array:
    centres, scale = auc_centring(*tally.pairs, tally.totals)
    return np.asarray((placements(Span(tally.scores, tally.weights)) - centres) * (scale, -scale))


def average_precision(tally: Tally) -> Array:
    fp, tp = (running[1:] for running in tally.flagged())
    precision, positives = tp / (tp + fp), tally.weights[:, 1]
    # A row is flagged at its own cut and at every lower one.
    share = positives / (tp + fp)
    of_negative = -np.cumsum((share * precision)[::-1])[::-1]
    of_positive = precision + np.cumsum(share[::-1])[::-1] + of_negative
    value = np.sum(positives * precision) / tp[-1]
    return np.asarray(np.column_stack([of_negative, of_positive - value]) / tp[-1])


def ks(tally: Tally) -> Array:
    fpr, tpr = rates(tally)
    widest = int(np.abs(tpr - fpr).argmax())
    is_flagged = np.arange(len(tally.scores))[:, None] < widest
    return _centred(tally, is_flagged * np.array([-1, 1]) * np.sign(tpr[widest] - fpr[widest]))


def partial_auc(tally: Tally, low: float, high: float, along_tpr: bool) -> Array:
    fpr, tpr = rates(tally)
    run, rise = (tpr, fpr) if along_tpr else (fpr, tpr)
    # The rising class adds the part of the range that lies beyond it. The running class moves the
    # curve sideways, which changes the area by the height of the curve within the range.
    of_rising = high - _mean_clipped(run, low, high)
    of_running = _mean_clipped(rise, *np.interp([low, high], run, rise))
    if along_tpr:
        return -_centred(tally, np.column_stack([of_rising, of_running]))
    return _centred(tally, np.column_stack([of_running, of_rising]))


def rate_at(tally: Tally, point: int, along_tpr: bool) -> Array:
    """Of the TPR at a point's FPR, or the specificity at its TPR, given that the cut must move."""
    fpr, tpr = rates(tally)
    run, rise = (tpr, fpr) if along_tpr else (fpr, tpr)
    rows = tally.sizes[along_tpr]
    reach = 2 * np.sqrt(run[point] * (1 - run[point]) / rows) + 1 / rows
    ends = np.clip(run[point] + np.array([-reach, reach]), 0, 1)
    lowest, highest = np.interp(ends, run, rise)
    slope = (highest - lowest * (ends[0] > 0)) / (ends[1] - ends[0])
    is_flagged = np.arange(len(tally.scores))[:, None] < point
    return _centred(tally, is_flagged * np.array([-1, slope] if along_tpr else [-slope, 1]))


def rates(tally: Tally) -> tuple[Array, Array]:
    fp, tp = tally.flagged()
    return fp / fp[-1], tp / tp[-1]


def _mean_clipped(rate: Array, low: float, high: float) -> Array:
    """For each entry, the mean over its step of the rate held within a range."""
    start, stop = rate[:-1], rate[1:]
    left, right = np.clip(start, low, high), np.clip(stop, low, high)
    width = np.where(stop > start, stop - start, 1)
    below, inside = np.clip(low - start, 0, stop - start) / width, (right - left) / width
    return np.asarray(below * low + inside * (left + right) / 2 + (1 - below - inside) * right)


def _centred(tally: Tally, values: Array) -> Array:
    """The gradient of a sum of the two classes' means of these values."""
    totals = np.array(tally.totals)
    return np.asarray((values - (tally.weights * values).sum(axis=0) / totals) / totals)


@kernel
def centre(
    values: Array, is_positive: Array, negative: float, positive: float, scale: float
) -> None:
    """From rows' placements to their influence on the AUC, in place."""
    for i in range(len(values)):
        values[i] = (positive - values[i] if is_positive[i] else values[i] - negative) * scale


@kernel
def _place(weights: Array, fp: float, tp: float, placed: Array) -> None:
    for i in range(len(weights)):
        negative, positive = weights[i, 0], weights[i, 1]
        placed[i, 0] = tp + 0.5 * positive
        placed[i, 1] = fp + 0.5 * negative
        fp += negative
        tp += positive


@summing_kernel
def _moments(weights: Array, values: Array) -> Array:
    w, x = weights.ravel(), values.ravel()
    negatives = positives = negative = positive = 0.0
    for i in range(len(weights)):
        negatives, positives = negatives + w[2 * i], positives + w[2 * i + 1]
        negative += w[2 * i] * x[2 * i]
        positive += w[2 * i + 1] * x[2 * i + 1]
    negative, positive = negative / (negatives or 1.0), positive / (positives or 1.0)
    return np.array(
        (
            (negatives, positives),
            (negative, positive),
            weighted_squares(weights, values, negative, positive),
        )
    )


@summing_kernel
def weighted_squares(
    weights: Array, values: Array, negative: float, positive: float
) -> tuple[float, float]:
    """By class, the sum over a tally's entries of weight times squared distance from a centre."""
    w, x = weights.ravel(), values.ravel()
    negatives = positives = 0.0
    for i in range(len(weights)):
        negatives += w[2 * i] * (x[2 * i] - negative) ** 2
        positives += w[2 * i + 1] * (x[2 * i + 1] - positive) ** 2
    return negatives, positives
