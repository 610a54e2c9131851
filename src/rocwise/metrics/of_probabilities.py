"""Metrics for scores that are probabilities: mean losses, and measures of calibration."""

import math
from collections.abc import Callable
from functools import partial
from operator import add
from statistics import NormalDist
from typing import Any

import numpy as np

from rocwise.core.threads import over_chunks
from rocwise.core.types import Array
from rocwise.metrics.bins import Bins, bin_edges, binned
from rocwise.metrics.kinds import ScoreMetric
from rocwise.metrics.logistic import fit_logistic, sigmoid
from rocwise.ranking.detail import Detail, Summand, Whole
from rocwise.ranking.spans import Span, class_sums
from rocwise.ranking.tally import Tally

SMALLEST_PROBABILITY = 2.0**-52
"""Logarithms raise smaller probabilities to this, as scikit-learn does."""

_BINS = 10
_TRUTH = np.array([0.0, 1.0])
_EDGES = Detail(cuts=tuple(edge / _BINS for edge in range(1, _BINS)))
_ANY = (-math.inf, math.inf)

_metric = partial(ScoreMetric, needs_probabilities=True, higher_is_better=False, rests_on=add)


def _both_classes(scores: Array, lower_is_positive: bool) -> tuple[Array, Array]:
    """The probabilities of the negative and of the positive class."""
    given = scores.astype(np.float64, copy=False)
    return (given, 1 - given) if lower_is_positive else (1 - given, given)


def _probabilities(tally: Tally) -> Array:
    return _both_classes(tally.scores, tally.lower_is_positive)[1]


def _of_mean(tally: Tally, values: Array) -> Array:
    """The gradient of the mean over rows of these values."""
    total = sum(tally.totals)
    return np.asarray((values - np.sum(tally.weights * values) / total) / total)


def _per_entry(tally: Tally, starts: Array, values: Array) -> Array:
    return np.repeat(values, np.diff(starts, append=len(tally.scores)))[:, None]


def _loss(
    name: str, title: str, definition: str, loss: Callable[[Array], Array], **more: Any
) -> ScoreMetric:
    """The mean over rows of a loss, given the probability that a row got for its true class."""

    def losses(scores: Array, lower_is_positive: bool) -> list[Array]:
        return [loss(side) for side in _both_classes(scores, lower_is_positive)]

    def of_span(span: Span, whole: Whole) -> float:
        sides = zip(losses(span.keys, whole.lower_is_positive), span.weights.T, strict=True)
        return float(sum(np.einsum("i,i", values, side) for values, side in sides))

    def of(tally: Tally) -> float:
        return float(sum(tally.over_spans(summand)) / sum(tally.totals))

    def gradient(tally: Tally) -> Array:
        return _of_mean(tally, np.column_stack(losses(tally.scores, tally.lower_is_positive)))

    summand = Summand(name, of_span)
    return _metric(name, title, definition, of, gradient, detail=Detail((summand,)), **more)


def safe_log(probability: Array) -> Array:
    return np.asarray(np.log(np.maximum(probability, SMALLEST_PROBABILITY)))


BRIER = _loss(
    "brier",
    "Brier score",
    "The mean squared error of the probability",
    lambda probability: np.square(1 - probability),
    aliases=("brier_score",),
)
LOG_LOSS = _loss(
    "log_loss",
    "Log loss",
    "The mean of -ln(probability of the true class), with probabilities kept above 2^-52",
    lambda probability: -safe_log(probability),
    bounds=(0.0, math.inf),
    aliases=("cross_entropy",),
)


# The Brier score's parts compare it with that of the best rising and the best constant forecast.


def _best_brier(blocks: Array) -> float:
    sizes = blocks.sum(axis=1)
    return float(np.sum(blocks.prod(axis=1)[sizes > 0] / sizes[sizes > 0]) / sizes.sum())


def _isotonic(tally: Tally) -> float:
    return _best_brier(tally.pooled[0])


def _uncertainty(tally: Tally) -> float:
    return _best_brier(np.array([tally.totals]))


def _isotonic_gradient(tally: Tally) -> Array:
    blocks, last = tally.pooled
    rates = _per_entry(tally, np.append(0, last[:-1] + 1), blocks[:, 1] / blocks.sum(axis=1))
    return _of_mean(tally, (rates - _TRUTH) ** 2)


def _uncertainty_gradient(tally: Tally) -> Array:
    rate = tally.totals[1] / sum(tally.totals)
    return _of_mean(tally, np.broadcast_to((rate - _TRUTH) ** 2, tally.weights.shape))


def _overfit(tally: Tally, negatives: float, positives: float) -> float:
    """Each block has two things fitted to its own rows: its rate, and its edge."""
    blocks = tally.pooled[0] + 0.5 * sum(tally.totals) / (negatives + positives)
    variances = blocks.prod(axis=1) / blocks.sum(axis=1) ** 2
    return 2 * float(variances.sum()) / (negatives + positives)


def _tenths(tally: Tally) -> tuple[Bins, Array, Array]:
    """The bins, each one's share of the weight, and its observed minus predicted rate."""
    bins = binned(tally, bin_edges(tally, _BINS, "width"))
    sizes = bins.weights.sum(axis=1)
    return (
        bins,
        sizes / sizes.sum(),
        (bins.weights[:, 1] - bins.predicted) / np.where(sizes, sizes, 1),
    )


def _ece(tally: Tally) -> float:
    _, shares, gaps = _tenths(tally)
    return float(shares @ np.abs(gaps))


def _ece_gradient(tally: Tally) -> Array:
    bins, _, gaps = _tenths(tally)
    signs = _per_entry(tally, bins.starts, np.where(gaps < 0, -1, 1))
    return _of_mean(tally, signs * (_TRUTH - _probabilities(tally)[:, None]))


def _mce_gradient(tally: Tally) -> Array:
    bins, shares, gaps = _tenths(tally)
    worst = int(np.argmax(np.where(shares, np.abs(gaps), -1)))
    in_worst = _per_entry(tally, bins.starts, np.arange(len(gaps)) == worst)
    residuals = _TRUTH - _probabilities(tally)[:, None] - gaps[worst]
    return np.asarray(in_worst * residuals * np.sign(gaps[worst]) / bins.weights[worst].sum())


def _gap_noise(tally: Tally, rows: float) -> tuple[Array, Array]:
    """Each filled bin's share, and the standard error of its gap were the forecast right."""
    bins, shares, _ = _tenths(tally)
    filled = shares > 0
    predicted = np.clip(bins.predicted[filled] / bins.weights[filled].sum(axis=1), 0, 1)
    return shares[filled], np.sqrt(predicted * (1 - predicted) / (shares[filled] * rows))


def _ece_excess(tally: Tally, negatives: float, positives: float) -> float:
    shares, errors = _gap_noise(tally, negatives + positives)
    return float(shares @ errors) * math.sqrt(2 / math.pi)


def _mce_excess(tally: Tally, negatives: float, positives: float) -> float:
    _, errors = _gap_noise(tally, negatives + positives)
    return float(errors.max()) * NormalDist().inv_cdf(1 - 0.5 / (len(errors) + 1))


def _logits(tally: Tally) -> Array:
    def logits(scores: Array) -> Array:
        negative, positive = _both_classes(scores, tally.lower_is_positive)
        return np.asarray(safe_log(positive) - safe_log(negative))

    return np.concatenate(over_chunks(logits, tally.scores))


def _coefficient(tally: Tally, is_slope: bool) -> float:
    x, weights = _logits(tally), _uncertain_weights(tally)
    if not all(class_sums(weights)) or (is_slope and not _classes_overlap(x, weights)):
        return math.nan
    return fit_logistic(x, weights, fixed_slope=not is_slope)[is_slope]


def _uncertain_weights(tally: Tally) -> Array:
    """Without the rows at exactly 0 or 1, whose logits are infinite."""
    ends = [end for end in (0, -1) if tally.scores[end] in (0, 1)]
    weights = tally.weights.copy() if ends else tally.weights
    weights[ends] = 0
    return weights


def _classes_overlap(x: Array, weights: Array) -> bool:
    """Whether each class has a row strictly above one of the other. Else the slope is infinite."""
    present = (weights > 0).T
    highest, lowest = x[present.argmax(axis=1)], x[::-1][present[:, ::-1].argmax(axis=1)]
    return bool(np.all(highest > lowest[::-1]))


def _coefficient_gradient(tally: Tally, is_slope: bool) -> Array:
    x, weights = _logits(tally), _uncertain_weights(tally)
    intercept, slope = fit_logistic(x, weights, fixed_slope=not is_slope)
    fitted = sigmoid(intercept + slope * x)
    information = weights.sum(axis=1) * fitted * (1 - fitted)
    lever = (x - np.average(x, weights=information) if is_slope else 1) * weights.any(axis=1)
    return np.asarray(
        (lever / np.sum(information * lever**2))[:, None] * (_TRUTH - fitted[:, None])
    )


def _observed_over_expected(tally: Tally) -> float:
    expected = float(binned(tally, np.empty(0)).predicted[0])
    return tally.totals[1] / expected if expected > 1e-100 * sum(tally.totals) else math.nan


def _ratio_gradient(tally: Tally) -> Array:
    probabilities = _probabilities(tally)[:, None]
    expected = np.sum(tally.weights * probabilities)
    return np.asarray((_TRUTH - tally.totals[1] / expected * probabilities) / expected)


PROBABILITY_METRICS = (
    BRIER,
    LOG_LOSS,
    _metric(
        "ece",
        "Expected calibration error",
        "The mean gap between observed and predicted rates, over ten bins of equal width",
        _ece,
        _ece_gradient,
        excess=_ece_excess,
        detail=_EDGES,
        aliases=("calibration_error",),
    ),
    _metric(
        "mce",
        "Maximum calibration error",
        "The widest such gap",
        lambda tally: float(np.abs(_tenths(tally)[2]).max()),
        _mce_gradient,
        excess=_mce_excess,
        detail=_EDGES,
        rests_on=lambda negatives, positives: (negatives + positives) / (2 * _BINS),
    ),
    _metric(
        "calibration_slope",
        "Calibration slope",
        "The slope of a logistic regression on the logit. Under 1, the forecasts are too extreme",
        partial(_coefficient, is_slope=True),
        partial(_coefficient_gradient, is_slope=True),
        higher_is_better=None,
        bounds=_ANY,
        undefined_when="the classes' scores between 0 and 1 do not overlap",
    ),
    _metric(
        "calibration_intercept",
        "Calibration intercept",
        "Its intercept with the slope held at 1. Under 0, the forecasts are too high",
        partial(_coefficient, is_slope=False),
        partial(_coefficient_gradient, is_slope=False),
        higher_is_better=None,
        bounds=_ANY,
        undefined_when="a class has no probability between 0 and 1",
    ),
    _metric(
        "observed_over_expected",
        "Observed over expected",
        "The positives over the sum of the probabilities",
        _observed_over_expected,
        _ratio_gradient,
        higher_is_better=None,
        bounds=(0.0, math.inf),
        undefined_when="every probability is 0",
        rests_on=lambda _, positives: max(positives, 1),
        detail=Detail(),
    ),
    _metric(
        "brier_miscalibration",
        "Brier: miscalibration",
        "What isotonic recalibration would take off the Brier score",
        lambda tally: max(BRIER.of(tally) - _isotonic(tally), 0.0),
        lambda tally: BRIER.gradient(tally) - _isotonic_gradient(tally),
        excess=_overfit,
        detail=BRIER.detail,
    ),
    _metric(
        "brier_discrimination",
        "Brier: discrimination",
        "How far the recalibrated score beats a constant forecast",
        lambda tally: max(_uncertainty(tally) - _isotonic(tally), 0.0),
        lambda tally: _uncertainty_gradient(tally) - _isotonic_gradient(tally),
        higher_is_better=True,
        bounds=(0.0, 0.25),
        excess=_overfit,
        rests_on=lambda negatives, positives: max(min(negatives, positives), 1),
        detail=Detail(),
    ),
    _metric(
        "brier_uncertainty",
        "Brier: uncertainty",
        "The constant forecast's score. Brier = miscalibration - discrimination + uncertainty",
        _uncertainty,
        _uncertainty_gradient,
        higher_is_better=None,
        bounds=(0.0, 0.25),
        detail=Detail(),
    ),
)
