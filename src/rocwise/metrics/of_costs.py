"""Metrics for costs that are not known exactly, and for a prevalence other than the sample's."""

import math
from dataclasses import fields
from functools import lru_cache
from typing import Any

import numpy as np

from rocwise.core.errors import InputError
from rocwise.core.types import Array
from rocwise.metrics.at_cut import CUT_METRICS
from rocwise.metrics.kinds import Counts, CutMetric, RatesMetric, ScoreMetric, derivatives
from rocwise.ranking.detail import Detail
from rocwise.ranking.tally import Tally

_BY_NAME = {metric.name: metric for metric in CUT_METRICS}


def at_prevalence(metric: CutMetric, prevalence: float | None) -> CutMetric:
    """The metric, were this the share of positives and the recall and specificity unchanged."""
    if prevalence is None or metric.prevalence_free:
        return metric

    def fraction(c: Counts) -> tuple[Any, Any]:
        up, down = prevalence * c.negatives, (1 - prevalence) * c.positives
        return metric.fraction(Counts(c.tp * up, c.fp * down, c.fn * up, c.tn * down))

    same = {one.name: getattr(metric, one.name) for one in fields(CutMetric)}
    same.update(fraction=fraction, is_proportion=False, prevalence_free=True)
    return RatesMetric(
        **same,
        rates=(_BY_NAME["recall"], _BY_NAME["specificity"]),
        counts_at=lambda recall, specificity: Counts(
            recall, 1 - specificity, 1 - recall, specificity
        ),
    )


@lru_cache(maxsize=256)
def net_benefit(risk: float) -> CutMetric:
    if not 0 <= risk < 1:
        raise InputError(f"Net benefit needs a risk from 0 to under 1, such as 0.2, not {risk:g}.")
    return RatesMetric(
        f"net_benefit({risk:.15g})",
        f"Net benefit at {risk:g}",
        "(TP - FP risk / (1 - risk)) / n, for treating from that risk on",
        lambda c: (c.tp - c.fp * (risk / (1 - risk)), c.total),
        bounds=(-risk / (1 - risk), 1.0),
        own_cut=risk,
        rates=(
            CutMetric("", "", "", lambda c: (c.tp, c.total), is_proportion=True),
            CutMetric("", "", "", lambda c: (c.fp, c.total), is_proportion=True),
        ),
        counts_at=lambda tp, fp: Counts(tp, fp, 0, 1 - tp - fp),
    )


# At each cost ratio the cheapest cut flags the hull's blocks whose rate of positives is high
# enough. A mean over cost ratios is therefore a sum over the blocks.


def _block_losses(rates: Any, shape: Any) -> tuple[Any, Any]:
    """For a negative and for a positive, if the cost of a false positive is Beta(2, shape)."""
    rest = 1 - rates
    below = (
        2 / (shape + 2) * (1 - rest**shape * (1 + shape * rates * (1 + (shape + 1) * rates / 2)))
    )
    above = shape / (shape + 2) * rest ** (shape + 1) * (1 + (shape + 1) * rates)
    return below, above


def _least_loss(blocks: Array, shape: Any) -> Any:
    held = blocks[blocks.any(axis=1)]
    rates = held[:, 1:] / held.sum(axis=1, keepdims=True)
    of_negative, of_positive = _block_losses(rates, shape)
    return np.sum(held[:, :1] * of_negative + held[:, 1:] * of_positive, axis=0)


def _per_entry(tally: Tally, by_block: Array) -> Array:
    return np.repeat(by_block, np.diff(tally.pooled[1], prepend=-1), axis=0)


def h_measure(severity_ratio: float | None = None) -> ScoreMetric:
    if severity_ratio is not None and not 1e-6 <= severity_ratio <= 1e6:
        raise InputError(
            f"The H-measure needs a severity ratio above zero, not {severity_ratio:g}."
        )

    def shape(tally: Tally) -> float:
        return 1 + (1 / severity_ratio if severity_ratio else tally.totals[0] / tally.totals[1])

    def loss_ratio(tally: Tally, at: Any) -> Any:
        return _least_loss(tally.pooled[0], at) / _least_loss(np.array([tally.totals]), at)

    def of(tally: Tally) -> float:
        if not all(tally.totals):
            return math.nan
        return float(np.clip(1 - loss_ratio(tally, shape(tally))[0], 0, 1))

    def gradient(tally: Tally) -> Array:
        (negatives, positives), blocks, at = tally.totals, tally.pooled[0], shape(tally)
        own = np.column_stack(_block_losses(blocks[:, 1] / blocks.sum(axis=1), at))
        blind = np.array(_block_losses(positives / (negatives + positives), at))
        moves = (blind * loss_ratio(tally, at) - own) / (blind @ tally.totals)
        if severity_ratio is None:
            slope = (loss_ratio(tally, at * 0.9999) - loss_ratio(tally, at * 1.0001)) / (2e-4 * at)
            moves += slope * np.array([1, -negatives / positives]) / positives
        return _per_entry(tally, moves)

    return ScoreMetric(
        "h_measure" if severity_ratio is None else f"h_measure({severity_ratio:.15g})",
        "H-measure" if severity_ratio is None else f"H-measure, severity {severity_ratio:g}",
        "Hand's share of the cost that the best cuts save, with Beta(2, 1 + "
        f"{'1 / severity ratio' if severity_ratio else 'negatives / positives'}) costs",
        of,
        gradient,
        pools="both classes",
        excess=_hull_optimism,
        detail=Detail(),
    )


def _hull_optimism(tally: Tally, negatives: float, positives: float) -> float:
    """About half a row of each class is fitted at each corner of the hull."""
    return (len(tally.pooled[0]) - 1) * (1 / negatives + 1 / positives) / 4


def _cost_area(tally: Tally) -> float:
    if not all(tally.totals):
        return math.nan
    blocks = tally.pooled[0][tally.pooled[0].any(axis=1)] / tally.totals
    return float(np.sum(blocks.prod(axis=1) / blocks.sum(axis=1)) / 2)


def _cost_area_gradient(tally: Tally) -> Array:
    blocks = tally.pooled[0] / tally.totals
    slopes = derivatives(lambda side: side[0] * side[1] / (2 * (side[0] + side[1])), blocks.T).T
    return _per_entry(tally, (slopes - np.sum(slopes * blocks, axis=0)) / tally.totals)


COST_METRICS = (
    h_measure(),
    ScoreMetric(
        "cost_curve_area",
        "Area under the cost curve",
        "The mean, over all costs and prevalences, of the best cut's normalised cost",
        _cost_area,
        _cost_area_gradient,
        higher_is_better=False,
        bounds=(0.0, 0.25),
        prevalence_free=True,
        pools="both classes",
        excess=lambda *sample: -_hull_optimism(*sample) / 4,
        detail=Detail(),
    ),
)
