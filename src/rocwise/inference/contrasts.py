"""Tests of the difference between two models or two samples, each giving a `Contrast`."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from rocwise.core.results import Estimate
from rocwise.inference.distributions import chi_square_tail, upper_tail
from rocwise.inference.exact import p_at_least
from rocwise.inference.spread import Spread

_EXACT_BELOW = 25  # Discordant rows, under which McNemar's test is the exact binomial one.
_UNSEEN_ROW_VARIANCE = 1 / 3  # That of a uniform draw from -1 to 1.
_BEYOND_RESAMPLING = 1e-3  # The most that p can be where no replicate reaches zero.

UNDEFINED = "The metric is undefined for at least one of the two."


class Yardstick(NamedTuple):
    """What an interval and a verdict rest on: (difference - centre) / se follows Student's t."""

    method: str
    centre: float
    se: float
    df: float = math.inf

    def p_above(self, bound: float) -> float:
        """The one-sided p value for the difference being above `bound`."""
        return upper_tail((self.centre - bound) / self.se, self.df)

    def p_below(self, bound: float) -> float:
        return upper_tail((bound - self.centre) / self.se, self.df)

    def p_two_sided(self) -> float:
        return min(2 * upper_tail(abs(self.centre) / self.se, self.df), 1.0)


class Contrast(NamedTuple):
    """First minus second. Without a yardstick there is no test, and `note` says why."""

    value: float
    test: str | None = None
    se: float = math.nan
    statistic: float = math.nan
    p_value: float = math.nan
    yardstick: Yardstick | None = None
    p_verdict: float = math.nan
    note: str | None = None
    interval: Estimate | None = None
    """Where it does not come from the yardstick."""


class Side(NamedTuple):
    """An independent source of variance: one of two samples, or the rows that two models share."""

    spread: Spread
    reach: tuple[float, float]
    """How far one more negative, or positive, could move the estimate."""


def wald(value: float, sides: Sequence[Side], test: str, guarded: bool) -> Contrast:
    """The usual test of a difference over its standard error, and the guarded one beside it."""
    if math.isnan(value):
        return Contrast(value, note=UNDEFINED)
    variances = [side.spread.variance for side in sides]
    if math.isnan(sum(variances)):
        return Contrast(value, note="The test needs two rows of each class (in two groups).")
    guard = _guard(value, sides, variances, f"guarded-{test}")
    test += "-unpaired" * (len(sides) > 1)
    se = math.sqrt(sum(variances))
    if se <= 1e-12 * guard.se:
        # The usual statistic is 0/0 or infinite, so there is only the guarded test to go by.
        note = "The variance is zero, so the guarded test stands in." if value else None
        p_value = guard.p_two_sided()
        return Contrast(value, test, 0.0, value / guard.se, p_value, guard, p_value, note)
    df = math.inf
    if len(sides) > 1:  # As pROC has it.
        df = _satterthwaite(
            [(v, sum(side.spread.units)) for v, side in zip(variances, sides, strict=True)]
        )
    plain = Yardstick(test.partition("-")[0], value, se, df)
    used = guard if guarded else plain
    return Contrast(value, test, se, value / se, plain.p_two_sided(), used, used.p_two_sided())


def resampled(difference: Estimate, p_interval: float) -> Contrast:
    """The difference over the bootstrap's standard error. The verdict follows the interval."""
    value, se = difference.value, difference.se
    yardstick = Yardstick("bootstrap", value, se)
    p_value = yardstick.p_two_sided()
    p_verdict = p_interval or min(p_value, _BEYOND_RESAMPLING)
    return Contrast(
        value, "bootstrap", se, value / se, p_value, yardstick, p_verdict, None, difference
    )


def mcnemar(
    only_first_right: int, only_second_right: int, rows: int, exact: bool | None = None
) -> Contrast:
    """The difference in accuracy, with Bonett and Price's interval."""
    discordant = only_first_right + only_second_right
    excess = only_first_right - only_second_right
    if not discordant or (discordant < _EXACT_BELOW if exact is None else exact):
        test, fewer = "mcnemar-exact", min(only_first_right, only_second_right)
        tail = float(p_at_least(discordant - fewer, discordant, 0.5))
        statistic, p_value = float(fewer), min(2 * tail, 1.0)
    else:
        test, statistic = "mcnemar", max(abs(excess) - 1, 0) ** 2 / discordant
        p_value = chi_square_tail(statistic, 1)

    def standard_error(added: int) -> float:
        return math.sqrt(discordant + added - excess**2 / (rows + added)) / (rows + added)

    yardstick = Yardstick("bonett-price", excess / (rows + 2), standard_error(2))
    return Contrast(excess / rows, test, standard_error(0), statistic, p_value, yardstick, p_value)


def _guard(value: float, sides: Sequence[Side], variances: list[float], method: str) -> Yardstick:
    """The variance with room for one unseen row in each class, and Student's t.

    The rare rows on which a model fails badly carry most of the variance. A sample that happens to
    hold none understates it just when it overstates the model.
    """
    parts, variance = [], 0.0
    for (spread, reach), own in zip(sides, variances, strict=True):
        variance += own * spread.leverage
        for part, distance, units in zip(spread.parts, reach, spread.units, strict=True):
            if units:
                room = _UNSEEN_ROW_VARIANCE * distance**2
                variance += room
                parts.append((part + room, units))
    df = min(_satterthwaite(parts), *(spread.df for spread, _ in sides))
    return Yardstick(method, value, math.sqrt(variance), df)


def _satterthwaite(parts: Sequence[tuple[float, float]]) -> float:
    """Degrees of freedom of a sum of variances, each given with its sample's size."""
    total = sum(part for part, _ in parts)
    return 1 / sum((part / total) ** 2 / (size - 1) for part, size in parts)
