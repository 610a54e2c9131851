"""One model's predictions of a number, and their metrics."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar, Self

import numpy as np

from rocwise.core.arrays import read_only
from rocwise.core.compile import kernel
from rocwise.core.design import Design
from rocwise.core.errors import InputError
from rocwise.core.threads import chunks, over_chunks
from rocwise.core.types import Array
from rocwise.inference.measured import Measured
from rocwise.metrics.registry import Family, Registry
from rocwise.tasks.predictions import Predictions, TaskMetric

_ROUNDING = 4e-15  # Of a mean of equal numbers.
_DENSITY_REACH = 2  # In standard errors of the median's rank.


@dataclass(frozen=True, eq=False)
class Numbers(Predictions):
    task: ClassVar[str] = "regression"

    truth: Array
    predicted: Array

    def take(self, rows: Array, design: Design) -> Self:
        return replace(self, design=design, truth=self.truth[rows], predicted=self.predicted[rows])

    def errors(self) -> Array:
        return np.asarray(np.subtract(self.predicted, self.truth, dtype=np.float64))

    def true_values(self) -> Array:
        return self.truth.astype(np.float64, copy=False)

    def mean_of(self, loss: Callable[[Array, Array], Array]) -> Measured:
        """Of a function of the truth and the prediction, in chunks that stay in the cache."""

        def losses(rows: slice) -> Array:
            return loss(self.truth[rows].astype(np.float64, copy=False), self.predicted[rows])

        return self.mean_in(chunks(len(self.truth)), losses)

    def mean_truth(self) -> Measured:
        found: Measured = self.once("mean truth", lambda: self.mean_of(lambda truth, _: truth))
        return found


def _mae(model: Numbers) -> Measured:
    return model.mean_of(lambda truth, predicted: abs(predicted - truth))


def _mse(model: Numbers) -> Measured:
    return model.mean_of(lambda truth, predicted: (predicted - truth) ** 2)


def _rmse(model: Numbers) -> Measured:
    mse = model.measure(MSE)
    root = math.sqrt(mse.value)
    return Measured(root, lambda: mse.influence() / (2 * root or 1))


def _ratio(top: Measured, bottom: Measured, factor: float, offset: float = 0.0) -> Measured:
    ratio = top.value / bottom.value
    return Measured(
        offset + factor * ratio,
        lambda: (top.influence() - ratio * bottom.influence()) * (factor / bottom.value),
    )


def _r2(model: Numbers) -> Measured:
    centre = model.mean_truth().value
    variance, mse = model.mean_of(lambda truth, _: (truth - centre) ** 2), model.measure(MSE)
    if variance.value <= (_ROUNDING * centre) ** 2:
        return Measured(math.nan)
    return _ratio(mse, variance, -1, 1)


def _mae_over_mean(model: Numbers) -> Measured:
    mean, mae = model.mean_truth(), model.measure(MAE)
    if abs(mean.value) <= 1e-12 * model.mean_of(lambda truth, _: abs(truth)).value:
        return Measured(math.nan)
    return _ratio(mae, mean, math.copysign(1, mean.value))


def _median_error(model: Numbers) -> Measured:
    """The slope of the quantiles, which the influence needs, is Woodruff's."""
    reach = min(_DENSITY_REACH / (2 * math.sqrt(model.rows.sizes[0])), 0.5)
    shares = np.array([0.5 - reach, 0.5, 0.5 + reach])
    low, median, high = _quantiles(abs(model.errors()), model.design.weights, shares)
    slope = float(high - low) / (2 * reach)

    def influence() -> Array:
        sides = model.mean_of(lambda truth, predicted: np.sign(abs(predicted - truth) - median))
        return sides.influence() * (slope / 2)

    return Measured(float(median), influence)


def _quantiles(values: Array, weights: Array | None, shares: Array) -> Array:
    """As of repeated rows: halfway between two values where a share falls between them."""
    if weights is None:
        places = shares * len(values)
        ends = np.array([np.ceil(places) - 1, np.floor(places)], np.intp)
        _sort_between(values, max(ends.min(), 0), min(ends.max(), len(values) - 1))
    else:
        order = np.argsort(values)
        values, running = values[order], np.cumsum(weights[order])
        ends = np.searchsorted(running, np.outer([1 - 1e-12, 1 + 1e-12], shares * running[-1]))
    return np.asarray(values[np.clip(ends, 0, len(values) - 1)].mean(axis=0))


def _sort_between(values: Array, first: int, last: int) -> None:
    """NumPy partitions with vector instructions only at one place at a time."""
    values.partition(first)
    values[first:].partition(last - first)
    values[first : last + 1].sort()


@kernel
def _mark_within(
    low: float, high: float, rounding: float, truth: Array, predicted: Array, hits: Array
) -> None:
    for i in range(len(truth)):
        one, other, slack = low * truth[i], high * truth[i], rounding * abs(predicted[i])
        from_below = predicted[i] + slack >= min(one, other)
        hits[i] = from_below & (predicted[i] - slack <= max(one, other))


def within(low: float, high: float) -> TaskMetric:
    if not -math.inf < low <= high < math.inf:
        raise InputError(
            f"A band needs rising factors of the truth, such as 0.8, 1.2. It got {low:g}, {high:g}."
        )

    def measure(model: Numbers) -> Measured:
        sides, hits = (model.truth, model.predicted), np.empty(len(model.truth), np.bool_)
        # 0.8 times 3 is a little over 2.4 in floats.
        rounding = 2 * max(np.finfo(side.dtype).eps for side in sides)
        mark = partial(_mark_within, float(low), float(high), float(rounding))
        over_chunks(mark, *map(read_only, sides), hits)
        return model.share(hits)

    return TaskMetric(
        f"within({low:.15g},{high:.15g})",
        f"Within {low:g} to {high:g} times",
        f"The share of predictions from {low:g} to {high:g} times the truth, ends included",
        measure,
        is_of_means=True,
    )


_error = partial(TaskMetric, higher_is_better=False, bounds=(0.0, math.inf), is_of_means=True)

MAE = _error("mae", "MAE", "The mean absolute error", _mae, aliases=("mean_absolute_error",))
MSE = _error("mse", "MSE", "The mean squared error", _mse, aliases=("mean_squared_error",))

NUMBER_METRICS = Registry(
    [
        MAE,
        MSE,
        _error("rmse", "RMSE", "The root of the MSE", _rmse, aliases=("root_mean_squared_error",)),
        TaskMetric(
            "r2",
            "R²",
            "1 - MSE / the variance of the truth",
            _r2,
            bounds=(-math.inf, 1.0),
            aliases=("r_squared", "r²"),
            undefined_when="the truth is constant",
            is_of_means=True,
        ),
        _error(
            "median_error",
            "Median error",
            "The median absolute error",
            _median_error,
            aliases=("median_absolute_error", "medae"),
            is_of_means=False,
        ),
        TaskMetric(
            "bias",
            "Bias",
            "The mean of the prediction minus the truth",
            lambda model: model.mean_of(lambda truth, predicted: predicted - truth),
            higher_is_better=None,
            bounds=(-math.inf, math.inf),
            aliases=("mean_error",),
            is_of_means=True,
        ),
        _error(
            "mae_over_mean",
            "MAE over the mean",
            "The MAE over the size of the mean truth",
            _mae_over_mean,
            aliases=("mae/mean",),
            undefined_when="the mean of the truth is zero",
        ),
        replace(within(0.8, 1.2), aliases=("within",)),
    ],
    {"within": Family(within, {"low": 0.8, "high": 1.2})},
)
