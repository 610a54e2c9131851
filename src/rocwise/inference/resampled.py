"""Bootstrap intervals for a metric, or for its difference between two models."""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from rocwise.core.results import Estimate
from rocwise.core.types import Array
from rocwise.inference.bootstrap import make_plan, replicate
from rocwise.inference.distributions import critical_value
from rocwise.inference.evidence import Evidence
from rocwise.inference.settings import Settings
from rocwise.metrics.kinds import AnyMetric, Counts, CutMetric
from rocwise.ranking.tally import Tally

_SIGNS = (1, -1)


def bootstrap_estimate(
    models: Sequence[Evidence], metric: AnyMetric, value: float, settings: Settings
) -> Estimate | None:
    """Of one model, or of the first minus the second. None if the replicates do not vary."""
    models = [_pooled(model, metric, len(models) > 1) for model in models]
    plan = make_plan(models, stratified=metric.prevalence_free)

    def statistic(weights: Sequence[Array]) -> Array:
        values = [_values(metric, m.tally, w) for m, w in zip(models, weights, strict=True)]
        return values[0] - values[1] if values[1:] else values[0]

    replicates = replicate(plan, statistic, settings)
    defined = replicates[~np.isnan(replicates)]
    if len(defined) < 2 or np.ptp(defined) <= 1e-14:
        return None
    z = critical_value(settings.level) * np.array([-1, 1])
    if settings.interval == "bca":
        below = (np.mean(defined < value) + np.mean(defined <= value)) / 2
        bias = NormalDist().inv_cdf(
            float(np.clip(below, 0.5 / len(defined), 1 - 0.5 / len(defined)))
        )
        gradients = [
            sign * metric.gradient(m.tally) for sign, m in zip(_SIGNS, models, strict=False)
        ]
        z = bias + (bias + z) / np.maximum(1 - plan.skewness(gradients) * (bias + z), 1e-9)
    low, high = np.quantile(defined, [NormalDist().cdf(end) for end in z]).tolist()
    note = None
    if undefined := len(replicates) - len(defined):
        note = f"It is undefined in {undefined:,} of {len(replicates):,} replicates, left out."
    return Estimate(
        value, low, high, float(defined.std(ddof=1)), settings.level, settings.interval, note
    )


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
