"""Tests on learners' scores in the folds of one data set."""

import math
from dataclasses import dataclass
from numbers import Real

import numpy as np

from rocwise.core.errors import InputError, check_choice, quoted
from rocwise.core.options import check_level
from rocwise.core.results import Estimate, Result
from rocwise.core.types import Array, ArrayLike
from rocwise.inference.contrasts import Contrast, Yardstick
from rocwise.inference.distributions import critical_value, f_tail
from rocwise.stats.outcomes import ALTERNATIVES, Outcome, paired_scores, scores

_ROUNDING = 1e-12


@dataclass(frozen=True)
class Posterior(Result):
    """The chances that the difference is above, within and below the region of equivalence."""

    first_higher: float
    equivalent: float
    second_higher: float


def one_sample_t(
    values: ArrayLike,
    claimed: float,
    *,
    test_to_train: float = 0.0,
    alternative: str = "two-sided",
    level: float = 0.95,
) -> Outcome:
    """Of a claimed mean. For folds that share training rows, give `test_to_train`."""
    check_choice("alternative", alternative, ALTERNATIVES)
    found = t_contrast(scores(values, "values") - claimed, _ratio(test_to_train))
    p_value = found.p_value / 2
    if alternative != "two-sided" and found.value * (1 if alternative == "greater" else -1) <= 0:
        p_value = 1 - p_value
    p_value = found.p_value if alternative == "two-sided" else p_value
    return _outcome(found._replace(value=found.value + claimed, p_value=p_value), level)


def paired_t(first: ArrayLike, second: ArrayLike, *, level: float = 0.95) -> Outcome:
    """The plain paired test. On folds, whose training rows overlap, it finds false differences."""
    return corrected_t(first, second, 0.0, level=level)


def corrected_t(
    first: ArrayLike, second: ArrayLike, test_to_train: float, *, level: float = 0.95
) -> Outcome:
    """Nadeau and Bengio's. `test_to_train` is the ratio of the sizes: 1/9 for ten folds.

    >>> from rocwise import stats
    >>> print(stats.corrected_t([0.9, 0.8, 0.85, 0.95], [0.8, 0.75, 0.8, 0.8], 1 / 3))
    corrected-t: statistic 2.393, p = 0.09647
    """
    return _outcome(
        t_contrast(np.subtract(*paired_scores(first, second)), _ratio(test_to_train)), level
    )


def bayesian_t(
    first: ArrayLike, second: ArrayLike, test_to_train: float, *, margin: float = 0.0
) -> Posterior:
    """Corani and Benavoli's correlated t test. Differences within `margin` count as equivalent."""
    gaps = np.subtract(*paired_scores(first, second))
    return posterior(t_contrast(gaps, _ratio(test_to_train)), _ratio(margin, "margin"))


def cv5x2_t(first: ArrayLike, second: ArrayLike) -> Outcome:
    """Dietterich's, from ten scores repeat by repeat. It depends on which fold comes first."""
    return _outcome(five_by_two(_ten(first, second), False), None)


def cv5x2_f(first: ArrayLike, second: ArrayLike) -> Outcome:
    """Alpaydin's, which uses all ten differences."""
    found = five_by_two(_ten(first, second), True)
    return Outcome("5x2-f", found.statistic, found.p_value, (10, 5), Estimate(found.value))


def corrected_variance(values: Array, test_to_train: float) -> float:
    """Of the mean of scores whose training rows overlap."""
    return float((1 / len(values) + test_to_train) * values.var(ddof=1))


def t_contrast(gaps: Array, test_to_train: float) -> Contrast:
    test = "corrected-t" if test_to_train else "paired-t"
    mean, se = float(gaps.mean()), math.sqrt(corrected_variance(gaps, test_to_train))
    if se <= _ROUNDING * max(abs(mean), 1e-3):
        return _without_spread(gaps, test)
    stick = Yardstick(test, mean, se, len(gaps) - 1)
    return Contrast(mean, test, se, mean / se, stick.p_two_sided(), stick, stick.p_two_sided())


def five_by_two(gaps: Array, as_f: bool) -> Contrast:
    test, mean = "5x2-f" if as_f else "5x2-t", float(gaps.mean())
    se = math.sqrt(gaps.reshape(5, 2).var(axis=1, ddof=1).mean())
    if se <= _ROUNDING * max(abs(mean), 1e-3):
        return _without_spread(gaps, test)
    stick = Yardstick(test, mean if as_f else float(gaps[0]), se, 5)
    statistic = float(np.mean(gaps**2)) / se**2 if as_f else stick.centre / se
    p_value = f_tail(statistic, 10, 5) if as_f else stick.p_two_sided()
    return Contrast(mean, test, se, statistic, p_value, stick, p_value)


def posterior(found: Contrast, margin: float) -> Posterior:
    if (stick := found.yardstick) is None:
        above, below = float(found.value > margin), float(found.value < -margin)
    else:
        above, below = stick.p_below(margin), stick.p_above(-margin)
    return Posterior(above, max(1 - above - below, 0.0), below)


def _without_spread(gaps: Array, test: str) -> Contrast:
    """The statistic would be 0/0 or infinite. A few equal differences are weak evidence."""
    mean = float(gaps.mean())
    if abs(mean) <= _ROUNDING * 1e-3 or gaps.min() < 0 < gaps.max():
        return Contrast(0.0, test, 0.0, 0.0, 1.0, p_verdict=1.0)
    p_value = 0.5 ** (len(gaps) - 1)
    note = "The differences do not vary, so the sign test stands in."
    return Contrast(mean, "sign", 0.0, len(gaps), p_value, p_verdict=p_value, note=note)


def _outcome(found: Contrast, level: float | None) -> Outcome:
    stick, estimate = found.yardstick, Estimate(found.value, note=found.note)
    if level is not None:
        check_level(level)
    if stick is not None and level is not None:
        reach = critical_value(level, stick.df) * stick.se
        ends = found.value - reach, found.value + reach
        estimate = Estimate(found.value, *ends, found.se, level, found.test)
    df = () if stick is None else (stick.df,)
    return Outcome(str(found.test), found.statistic, found.p_value, df, estimate)


def _ratio(value: float, name: str = "test_to_train") -> float:
    if not (isinstance(value, Real) and 0 <= float(value) < math.inf):
        raise InputError(f"{name} is {quoted(value)}. Give a number from 0 up.")
    return float(value)


def _ten(first: ArrayLike, second: ArrayLike) -> Array:
    gaps = np.subtract(*paired_scores(np.ravel(first), np.ravel(second)))
    if len(gaps) != 10:
        raise InputError(f"Five repeats of two folds give ten scores, not {len(gaps):,}.")
    return np.asarray(gaps)
