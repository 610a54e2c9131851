"""Bootstrap intervals for a metric, or for its difference between two models."""

from collections.abc import Callable, Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from rocwise.core.results import Estimate
from rocwise.core.types import Array
from rocwise.inference.bootstrap import make_plan, replicate
from rocwise.inference.distributions import critical_value, upper_tail
from rocwise.inference.evidence import Evidence
from rocwise.inference.settings import Settings
from rocwise.metrics.kinds import AnyMetric, Counts, CutMetric
from rocwise.ranking.tally import Tally

_SIGNS = (1, -1)


class Resampled(NamedTuple):
    estimate: Estimate
    p_zero: float
    """One minus the level at which the interval would just reach zero."""


def bootstrap_estimate(
    models: Sequence[Evidence], metric: AnyMetric, value: float, settings: Settings
) -> Resampled | None:
    """Of one model, or of the first minus the second. None if resampling cannot show its spread."""
    if models[0].has_lone_unit:
        return None
    models = [_pooled(model, metric, len(models) > 1) for model in models]
    plan = make_plan(models, stratified=metric.prevalence_free)

    def statistic(weights: Sequence[Array]) -> Array:
        values = [_values(metric, m.tally, w) for m, w in zip(models, weights, strict=True)]
        return values[0] - values[1] if values[1:] else values[0]

    def skewness() -> float:
        signed = zip(_SIGNS, models, strict=False)
        return plan.skewness([sign * metric.gradient(model.tally) for sign, model in signed])

    return from_replicates(replicate(plan, statistic, settings), value, skewness, settings)


def from_replicates(
    replicates: Array, value: float, skewness: Callable[[], float], settings: Settings
) -> Resampled | None:
    defined = replicates[~np.isnan(replicates)]
    if len(defined) < 2 or np.ptp(defined) <= 1e-14:
        return None
    bias, skew = (_deviate(defined, value), skewness()) if settings.interval == "bca" else (0, 0)
    if abs(bias) > critical_value(max(settings.level, 0.95)):
        return None  # Both ends would fall among the few replicates on one side of the value.
    z = bias + critical_value(settings.level) * np.array([-1, 1])
    z = bias + z / np.maximum(1 - skew * z, 1e-9)
    low, high = np.quantile(defined, [NormalDist().cdf(end) for end in z]).tolist()
    zero = _deviate(defined, 0.0) - bias
    p_zero = 2 * upper_tail(abs(zero / max(1 + skew * zero, 1e-9) - bias))
    note = None
    if undefined := len(replicates) - len(defined):
        note = f"It is undefined in {undefined:,} of {len(replicates):,} replicates, left out."
    se = float(defined.std(ddof=1))
    found = Estimate(value, low, high, se, settings.level, settings.interval, note)
    return Resampled(found, p_zero if defined.min() <= 0 <= defined.max() else 0.0)


def _deviate(replicates: Array, value: float) -> float:
    """The normal deviate of the share of replicates below a value."""
    below, least = (
        (np.mean(replicates < value) + np.mean(replicates <= value)) / 2,
        0.5 / len(replicates),
    )
    return NormalDist().inv_cdf(float(np.clip(below, least, 1 - least)))


def _values(metric: AnyMetric, tally: Tally, weights: Array) -> Array:
    if isinstance(metric, CutMetric):
        return metric.at(Counts.of(weights))
    tallies = (Tally(tally.scores, one, tally.lower_is_positive) for one in weights)
    return np.array([metric.of(one) for one in tallies])


def _pooled(model: Evidence, metric: AnyMetric, paired: bool) -> Evidence:
    """The same model with runs of one class as single entries, where the metric cannot tell."""
    model = model if paired else model.alone()
    # Cells of unequal sampling weights would no longer be drawn row by row.
    drawn_by_cell = model.rows is None and model.tally.squares is not None
    if isinstance(metric, CutMetric) or metric.pools == "nothing" or drawn_by_cell:
        return model
    only = model.tally.weights[:, ::-1] == 0
    continues = only[1:] & only[:-1]
    joins = continues.any(axis=1) if metric.pools == "both classes" else continues[:, 0]
    return model.joined(np.flatnonzero(np.append(True, ~joins)))
