"""Intervals and tests from a value and each row's influence on it, for tasks beyond two classes."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from rocwise.core.results import Estimate
from rocwise.core.types import Array
from rocwise.inference import contrasts
from rocwise.inference.contrasts import Contrast, Side
from rocwise.inference.distributions import critical_value
from rocwise.inference.evidence import Evidence
from rocwise.inference.exact import exact_interval, worth
from rocwise.inference.intervals import bounded_interval, count_interval
from rocwise.inference.settings import Settings
from rocwise.inference.spread import Rows, Spread
from rocwise.metrics.kinds import AnyMetric, Metric

NO_WIDTH = "There is no interval, since these rows show no variation."
_FEWEST_DF = 2
_LEAST_REACH = 1e-100


class Measured(NamedTuple):
    value: float
    influence: Callable[[], Array] = lambda: np.empty(0)
    """The value's gradient at each row's weight."""
    rests_on: float = math.inf
    """The fewest rows that can decide it, if not all of them."""
    note: str | None = None
    hits: Array | None = None
    """Where it is the share of the rows for which this holds."""
    excess: float = 0.0
    """How far noise alone may raise it."""
    sample: Array | None = None
    """Where it is the mean of a sample of parts: theirs, scaled so that their squares sum to the
    variance that the sampling adds."""
    binary: tuple[Evidence, AnyMetric] | None = None
    """Where it is a two-class metric, which has an interval of its own."""
    unit: float | None = None
    """For a sum with no upper bound that is no quantity, as log loss: what one row may add."""


def interval(measured: Measured, metric: Metric, rows: Rows, settings: Settings) -> Estimate:
    value, influence, level = measured.value, measured.influence(), settings.level
    spread = rows.spread(value, influence)
    variance = spread.sandwich if measured.hits is not None else spread.variance
    variance += _sampling_variance(measured.sample)
    known = 0.0 if math.isnan(variance) else variance
    z, least, (low, high) = spread.critical_value(level), _rests_on(measured, spread), metric.bounds
    method = "score"
    if measured.hits is not None and settings.interval == "exact":
        independent = worth(value, rows.sizes[0], spread, level)
        ends, method = exact_interval(value, independent, level), "clopper-pearson"
    elif high - low < math.inf:
        method = method if measured.hits is None else "wilson"
        bounds = metric.bounds if measured.hits is None else (0.0, 1.0)
        ends = bounded_interval(value, known, least, z, bounds)
    elif measured.unit is not None and low == 0:
        ends = count_interval(value, known, least, z, measured.unit)
    elif known:
        df = min(spread.df, _df(rows, influence, known))
        half_width = critical_value(level, df) * math.sqrt(known * spread.leverage)
        method, ends = _unbounded(value, half_width, low, high)
    else:
        return Estimate(value, note=NO_WIDTH)
    lower = max(min(ends[0], value) - max(measured.excess, 0), low)
    upper = min(max(ends[1], value) - min(measured.excess, 0), high)
    return Estimate(value, lower, upper, math.sqrt(variance), level, method)


def paired(first: Measured, second: Measured, metric: Metric, rows: Rows) -> Contrast:
    if math.isnan(value := first.value - second.value):
        return Contrast(value, note=contrasts.UNDEFINED)
    influence = first.influence() - second.influence()
    samples = [one.sample for one in (first, second) if one.sample is not None]
    if len(samples) == 2 and len(samples[0]) == len(samples[1]):  # The very same splits.
        samples = [samples[0] - samples[1]]
    both = Measured(value, lambda: influence, min(first.rests_on, second.rests_on))
    added = sum(map(_sampling_variance, samples))
    return unpaired(value, [side(both, metric, rows, added)])


def unpaired(value: float, sides: Sequence[Side]) -> Contrast:
    return contrasts.wald(value, sides, "wald", guarded=True)


def side(measured: Measured, metric: Metric, rows: Rows, added_variance: float = 0.0) -> Side:
    influence = measured.influence()
    spread = rows.spread(measured.value, influence)
    spread = spread._replace(squares=(spread.squares[0] + added_variance, 0.0))
    reach = (metric.bounds[1] - metric.bounds[0]) / _rests_on(measured, spread)
    if reach == math.inf:  # An unseen row is taken to be like the most extreme one seen.
        reach = max(rows.largest(influence) * rows.totals[0] / rows.sizes[0], _LEAST_REACH)
    return Side(spread, (reach, 0.0))


def _rests_on(measured: Measured, spread: Spread) -> float:
    return max(min(measured.rests_on / spread.design_effect, spread.sizes[0]), 1.0)


def _sampling_variance(sample: Array | None) -> float:
    return 0.0 if sample is None else float(np.nansum(sample**2))


def _df(rows: Rows, influence: Array, variance: float) -> float:
    """Few where a few large errors carry the variance."""
    return min(max(rows.carriers(influence, variance), _FEWEST_DF), max(rows.sizes[0] - 1, 1))


def _unbounded(
    value: float, half_width: float, low: float, high: float
) -> tuple[str, tuple[float, float]]:
    """Where there is one bound, on the logarithm of the distance from it."""
    if low == -math.inf and high == math.inf:
        return "wald", (value - half_width, value + half_width)
    bound = low if high == math.inf else high
    if not (distance := value - bound):
        return "wald", (max(value - half_width, low), min(value + half_width, high))
    factor = math.exp(min(half_width / abs(distance), 300))
    near, far = bound + distance / factor, bound + distance * factor
    return "log", (min(near, far), max(near, far))
