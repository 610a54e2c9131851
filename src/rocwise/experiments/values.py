"""From a learner's fits to each metric's value, in the way that the protocol asks."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rocwise.core.results import Estimate
from rocwise.core.types import Array
from rocwise.experiments.datasets import Dataset
from rocwise.experiments.gauges import AUCS, Gauge
from rocwise.experiments.plans import Trials
from rocwise.experiments.splits import Split
from rocwise.inference.distributions import critical_value
from rocwise.inference.intervals import bounded_interval
from rocwise.stats.folds import corrected_variance
from rocwise.tasks.registry import DISCRETE, base_name

_IN_THE_BAG = 0.632


class Values(NamedTuple):
    value: float
    units: Array
    """What the interval and the tests rest on, with NaN where it is undefined."""
    basis: str = "folds"
    incomplete: int = 0
    per_class: Array | None = None


def mean_of_defined(values: Array) -> Array:
    """Along the first axis."""
    is_defined = np.isfinite(values)
    with np.errstate(invalid="ignore"):
        return np.asarray(np.where(is_defined, values, 0).sum(axis=0) / is_defined.sum(axis=0))


def over_folds(trials: Trials, gauges: Sequence[Gauge]) -> list[Values]:
    count, classes = len(trials.main.splits), len(trials.data.classes)
    values, are_partial = np.empty((len(gauges), count)), np.zeros(len(gauges), np.intp)
    parts = {i: np.empty((count, classes)) for i, one in enumerate(gauges) if one.per_class}
    for place in range(count):
        model = trials.held_out(place)
        for i, gauge in enumerate(gauges):
            found = gauge.of(model)
            values[i, place] = found.value if math.isfinite(found.value) else np.nan
            are_partial[i] += found.note is not None and math.isfinite(found.value)
            if i in parts:
                parts[i][place] = gauge.of_each_class(model)
        model.forget()
    each = [mean_of_defined(parts[i]) if i in parts else None for i in range(len(gauges))]
    return [
        Values(float(mean_of_defined(own)), own, "folds", int(partial), per_class)
        for own, partial, per_class in zip(values, are_partial, each, strict=True)
    ]


def blended(out_of_bag: Values, gauge: Gauge, apparent: Trials, is_plus: bool) -> Values:
    """Efron's .632 estimate, or with Tibshirani the .632+, which allows for overfitting."""
    sign = 1 if gauge.metric.higher_is_better is False else -1
    held, seen = sign * out_of_bag.value, sign * gauge.of(apparent.held_out(0)).value
    loss = (1 - _IN_THE_BAG) * seen + _IN_THE_BAG * held
    if is_plus and seen < (
        capped := min(held, chance := sign * gauge.of(apparent.by_chance()).value)
    ):
        rate = (1 - _IN_THE_BAG) * (capped - seen) / (chance - seen)
        loss += (capped - seen) * _IN_THE_BAG * rate / (1 - rate)
    shifted = out_of_bag.units + sign * (loss - held)
    return Values(sign * loss, shifted, ".632+" if is_plus else ".632", out_of_bag.incomplete)


def takes_pairs(gauge: Gauge) -> bool:
    return base_name(gauge.metric.name.removesuffix(DISCRETE)) in (*AUCS, "gini")


def left_out_singly(folds: Trials, pairs: Trials | None, gauges: Sequence[Gauge]) -> list[Values]:
    """One row has no F1 or AUC. The units are pseudo-values, from each row's influence.

    Scores from different fits cannot be ranked together: a left-out positive leaves fewer positives
    to learn from, and so scores lower.
    """
    data, (rows, model) = folds.data, folds.pooled(with_influence=True)
    ranked = [gauge for gauge in gauges if takes_pairs(gauge)]
    of_pairs = iter(over_folds(pairs, ranked) if pairs and ranked else ())
    weights = np.ones(len(rows)) if data.design.weights is None else data.design.weights

    def pseudo_values(value: float, places: Array, influence: Array, basis: str) -> Values:
        sums = np.bincount(data.units[places], influence, len(folds.main.splits))
        return Values(value, value + len(sums) * sums, basis)

    def one(gauge: Gauge) -> Values:
        if pairs and takes_pairs(gauge):
            members, wins = (
                np.array([split.test for split in pairs.main.splits]),
                next(of_pairs).units,
            )
            kinds = data.truth[members] @ [len(data.classes), 1]
            own = weights[members].prod(axis=1) * np.isfinite(wins)
            own /= np.maximum(np.bincount(kinds, own), 1e-300)[kinds]
            if own.any():
                value = float(np.average(np.nan_to_num(wins), weights=own))
                influence = np.nan_to_num(wins - value) * own / own.sum()
                return pseudo_values(value, members.ravel(), influence.repeat(2), "leave-pair-out")
        elif not gauge.is_ranking and math.isfinite((found := gauge.of(model)).value):
            each = gauge.of_each_class(model) if gauge.per_class else None
            influence = found.influence() * weights[rows]
            return pseudo_values(found.value, rows, influence, "rows")._replace(per_class=each)
        return Values(math.nan, np.full(len(folds.main.splits), np.nan))

    return [one(gauge) for gauge in gauges]


class Sizes(NamedTuple):
    """The mean numbers of distinct rows in a split."""

    train: float
    test: float

    @classmethod
    def of(cls, splits: Sequence[Split], rows: int) -> "Sizes":
        trained = (
            rows - len(s.test) if s.train is None else len(np.unique(s.train)) for s in splits
        )
        return cls(sum(trained) / len(splits), sum(len(one.test) for one in splits) / len(splits))

    @property
    def ratio(self) -> float:
        return self.test / self.train


def estimate(found: Values, gauge: Gauge, data: Dataset, sizes: Sizes, level: float) -> Estimate:
    """With Nadeau and Bengio's variance. A bounded metric has width even if no fold differs."""
    value, units, (low, high) = (
        found.value,
        found.units[np.isfinite(found.units)],
        gauge.metric.bounds,
    )
    if len(units) < 2 or math.isnan(value):
        return Estimate(value)
    variance, t = corrected_variance(units, sizes.ratio), critical_value(level, len(units) - 1)
    ends = max(value - t * math.sqrt(variance), low), min(value + t * math.sqrt(variance), high)
    if math.isfinite(high - low):
        rows = sizes.test / (1 / len(units) + sizes.ratio)
        if data.classes and gauge.metric.name not in ("accuracy", "error_rate"):
            rows *= len(data.classes) * np.bincount(data.truth).min() / len(data.truth)
        ends = bounded_interval(value, variance, rows, t, (low, high))
    return Estimate(
        value, min(ends[0], value), max(ends[1], value), math.sqrt(variance), level, "corrected-t"
    )
