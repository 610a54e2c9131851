"""Tests of the difference between two models, each giving a `Contrast`."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from rocwise.inference.delong import Spread
from rocwise.inference.distributions import chi_square_tail, upper_tail

_EXACT_BELOW = 25  # Discordant rows, under which McNemar's test is the exact binomial one.
_UNSEEN_ROW_VARIANCE = 1 / 3  # That of a uniform draw from -1 to 1.


class Yardstick(NamedTuple):
    """What an interval and a verdict rest on: (difference - centre) / se follows Student's t."""

    method: str
    centre: float
    se: float
    df: float = math.inf

    def p_above(self, bound: float) -> float:
        """The one-sided p value for the difference being above `bound`."""
        if not self.se:
            return 0.0 if self.centre > bound else 1.0
        return upper_tail((self.centre - bound) / self.se, self.df)

    def p_below(self, bound: float) -> float:
        return self._replace(centre=-self.centre).p_above(-bound)

    def p_two_sided(self) -> float:
        return min(2 * min(self.p_above(0), self.p_below(0)), 1.0)


class Contrast(NamedTuple):
    """First model minus second. Without a yardstick there is no test, and `note` says why."""

    value: float
    test: str | None = None
    se: float = math.nan
    statistic: float = math.nan
    p_value: float = math.nan
    yardstick: Yardstick | None = None
    p_verdict: float = math.nan
    note: str | None = None


def delong_paired(difference: Spread, guarded: bool) -> Contrast:
    plain = Yardstick("delong", difference.value, math.sqrt(difference.variance))
    return _auc_contrast("delong", plain, _guard(difference.value, [difference]), guarded)


def delong_unpaired(first: Spread, second: Spread, guarded: bool) -> Contrast:
    value = first.value - second.value
    df = _satterthwaite([(auc.variance, sum(auc.sizes)) for auc in (first, second)])
    plain = Yardstick("delong", value, math.sqrt(first.variance + second.variance), df)
    return _auc_contrast("delong-unpaired", plain, _guard(value, [first, second]), guarded)


def mcnemar(only_first_right: int, only_second_right: int, rows: int) -> Contrast:
    """The difference in accuracy, with Bonett and Price's interval."""
    discordant = only_first_right + only_second_right
    excess = only_first_right - only_second_right
    if discordant < _EXACT_BELOW:
        test, fewer = "mcnemar-exact", min(only_first_right, only_second_right)
        tail = sum(math.comb(discordant, count) for count in range(fewer + 1)) / 2**discordant
        statistic, p_value = float(fewer), min(2 * tail, 1.0)
    else:
        test, statistic = "mcnemar", max(abs(excess) - 1, 0) ** 2 / discordant
        p_value = chi_square_tail(statistic, 1)

    def standard_error(added: int) -> float:
        return math.sqrt(discordant + added - excess**2 / (rows + added)) / (rows + added)

    yardstick = Yardstick("bonett-price", excess / (rows + 2), standard_error(2))
    return Contrast(excess / rows, test, standard_error(0), statistic, p_value, yardstick, p_value)


def _auc_contrast(test: str, plain: Yardstick, guard: Yardstick | None, guarded: bool) -> Contrast:
    value = plain.centre
    if math.isnan(value):
        return Contrast(value, note="The AUC is undefined, since only one class is present.")
    if guard is None:
        return Contrast(value, note="DeLong's test needs at least two rows of each class.")
    if not plain.se:
        # DeLong's statistic is 0/0 or infinite, so there is only the guarded test to go by.
        note = "DeLong's variance is zero, so the guarded test stands in." if value else None
        p_value = guard.p_two_sided()
        return Contrast(value, test, 0.0, value / guard.se, p_value, guard, p_value, note)
    used = guard if guarded else plain
    statistic = value / plain.se
    return Contrast(value, test, plain.se, statistic, plain.p_two_sided(), used, used.p_two_sided())


def _guard(value: float, spreads: Sequence[Spread]) -> Yardstick | None:
    """DeLong's variance with room for one unseen row in each class, and Student's t.

    The rare rows on which a model fails badly carry most of the variance. A sample that happens to
    hold none understates it just when it overstates the model.
    """
    if any(math.isnan(spread.variance) for spread in spreads):
        return None
    parts = [
        (part + _UNSEEN_ROW_VARIANCE / size**2, size)
        for spread in spreads
        for part, size in zip(spread.parts, spread.sizes, strict=True)
    ]
    se = math.sqrt(sum(part for part, _ in parts))
    return Yardstick("guarded-delong", value, se, _satterthwaite(parts))


def _satterthwaite(parts: Sequence[tuple[float, float]]) -> float:
    """Degrees of freedom of a sum of variances, each given with its sample's size."""
    total = sum(part for part, _ in parts)
    if not total > 0:
        return math.inf
    return total**2 / sum(part**2 / (size - 1) for part, size in parts)
