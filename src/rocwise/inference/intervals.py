"""Closed-form intervals for any metric. The formulas and their evidence are in docs/methods.md."""

import math
from typing import Any

import numpy as np

from rocwise.core.results import Estimate
from rocwise.core.types import Array
from rocwise.inference.distributions import critical_value
from rocwise.inference.evidence import Evidence
from rocwise.inference.exact import exact_interval, worth
from rocwise.inference.settings import Settings
from rocwise.inference.spread import Spread
from rocwise.metrics.kinds import AnyMetric, Counts, CutMetric, Metric, RatesMetric, derivatives
from rocwise.ranking.tally import Tally, effective_size

_PRIOR_WEIGHT = 10
_LARGE_LOSS = 4.0  # What one unseen row is taken to add to an unbounded sum.


def closed_form(
    evidence: Evidence, metric: AnyMetric, value: float, settings: Settings
) -> Estimate:
    (low, high), level = metric.bounds, settings.level
    if isinstance(metric, RatesMetric):
        return _from_rates(evidence, metric, value, settings)
    if isinstance(metric, CutMetric) and (low, high) == (0, math.inf):
        return _log_interval(evidence, metric, value, level)
    spread = evidence.spread(metric, value)
    variance, z = spread.sandwich, spread.critical_value(level)
    rows = rests_on(metric, evidence.tally, spread)
    method = "score"
    is_proportion = isinstance(metric, CutMetric) and metric.is_proportion
    if is_proportion and settings.interval == "exact":
        independent = worth(value, rows * spread.design_effect, spread, level)
        ends, method = exact_interval(value, independent, level), "clopper-pearson"
    elif low == -math.inf:
        # A coefficient rests on the rows near the boundary, a part of the smaller class.
        df = min(max(min(spread.sizes) / 3, 1), spread.df)
        half_width = critical_value(level, df) * math.sqrt(variance * spread.leverage)
        ends, method = (value - half_width, value + half_width), "wald"
    elif high == math.inf:
        ends = count_interval(value, variance, rows, z, unit_of(metric))
    else:
        low, high = (0.0, 1.0) if is_proportion else (low, high)
        ends = bounded_interval(value, variance, rows, z, (low, high))
        method = "wilson" if is_proportion else method
    lower, upper = min(ends[0], value), max(ends[1], value)
    if not isinstance(metric, CutMetric) and metric.excess is not None:
        excess = metric.excess(evidence.coarse.tally, *spread.sizes)
        lower, upper = max(lower - max(excess, 0), low), min(upper - min(excess, 0), high)
    return Estimate(value, lower, upper, math.sqrt(variance), level, method)


def _from_rates(
    evidence: Evidence, metric: RatesMetric, value: float, settings: Settings
) -> Estimate:
    """Zou and Donner's: each rate moves to its interval's ends, and the changes add as errors."""
    rates = [closed_form(evidence, one, one.of(evidence.tally), settings) for one in metric.rates]
    first, second = (rate.value for rate in rates)

    def ratio(at: Array) -> Any:
        return np.divide(*metric.fraction(metric.counts_at(*at)))

    def change(first: float, second: float) -> float:
        return _or_zero(metric.at_one(metric.counts_at(first, second)) - value)

    changes = [
        (change(rates[0].low, second), change(rates[0].high, second)),
        (change(first, rates[1].low), change(first, rates[1].high)),
    ]
    variance = evidence.spread(metric, value).sandwich
    with np.errstate(all="ignore"):
        slopes = map(_or_zero, derivatives(ratio, np.array([first, second])).tolist())
    if_independent = sum((slope * rate.se) ** 2 for slope, rate in zip(slopes, rates, strict=True))
    factor = math.sqrt(max(variance / if_independent, 1)) if if_independent > 1e-30 else 1.0
    down, up = (factor * math.hypot(*(side(*both, 0) for both in changes)) for side in (min, max))
    ends = max(value - down, metric.bounds[0]), min(value + up, metric.bounds[1])
    return Estimate(value, *ends, math.sqrt(variance), settings.level, "mover")


def _or_zero(value: float) -> float:
    return 0.0 if math.isnan(value) else value


def unit_of(metric: Metric) -> float:
    return _LARGE_LOSS if metric.higher_is_better is False else 1.0


def rests_on(metric: AnyMetric, tally: Tally, spread: Spread) -> float:
    """The fewest independent rows that can decide the metric."""
    if not isinstance(metric, CutMetric):
        return metric.rests_on(*spread.sizes)
    if not metric.is_proportion:
        return max(min(spread.sizes), 1.0)
    rows = metric.fraction(Counts.of(tally.weights))[1]
    if tally.squares is not None:
        rows = effective_size(rows, metric.fraction(Counts.of(tally.squares))[1])
    return float(max(rows / spread.design_effect, 1.0))


def bounded_interval(
    value: float, variance: float, rows: float, z: float, bounds: tuple[float, float]
) -> tuple[float, float]:
    low, width = bounds[0], bounds[1] - bounds[0]
    shares = share_interval((value - low) / width, variance / width**2, rows, z)
    return low + shares[0] * width, low + shares[1] * width


def share_interval(share: float, variance: float, rows: float, z: float) -> tuple[float, float]:
    """Wilson's interval on the number of rows that would give this variance.

    That number is shrunk towards `rows` where few rows fall on the rarer side, since the variance
    is then poorly known. For a plain proportion the two agree.
    """
    share = min(max(share, 0.0), 1.0)
    rows = max(rows, 1e-9)
    # A weighted mean of variance / (share (1 - share)) and 1 / rows, written so as to hold at 0.
    per_row = (4 * rows * variance + _PRIOR_WEIGHT / rows) / (
        4 * rows * share * (1 - share) + _PRIOR_WEIGHT
    )
    pull = z * z * per_row
    centre = (share + pull / 2) / (1 + pull)
    half_width = math.sqrt(pull * share * (1 - share) + pull * pull / 4) / (1 + pull)
    return centre - half_width if share else 0.0, centre + half_width if share < 1 else 1.0


def count_interval(
    value: float, variance: float, rows: float, z: float, unit: float
) -> tuple[float, float]:
    """The same for a sum with no upper bound, whose variance grows with its mean, as a count's."""
    events = value * rows / unit
    pull = (
        z
        * z
        * (4 * variance * rows / unit + _PRIOR_WEIGHT * unit / rows)
        / (4 * events + _PRIOR_WEIGHT)
    )
    half_width = math.sqrt(pull * value + pull * pull / 4)
    return max(value + pull / 2 - half_width, 0.0), value + pull / 2 + half_width


def _log_interval(evidence: Evidence, metric: CutMetric, value: float, level: float) -> Estimate:
    """For a ratio of counts: on the log scale, with half a row added to each cell."""
    own = evidence.tally
    seen = evidence.spread(metric, value)
    row = sum(own.totals) / sum(own.sizes)
    added = row * seen.design_effect / 2
    squares = None if own.squares is None else own.squares + added * row
    padded = Tally(own.scores, own.weights + added, squares=squares)
    centre = metric.of(padded)
    variance = Evidence(padded).spread(metric, centre).sandwich * seen.design_effect
    factor = math.exp(min(seen.critical_value(level) * math.sqrt(variance) / centre, 700))
    low, high = min(centre / factor, value), max(centre * factor, value)
    return Estimate(value, low, high, math.sqrt(seen.sandwich), level, "log")
