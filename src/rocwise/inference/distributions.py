"""Tail areas and quantiles. SciPy is slow to import, so only those that need it load it."""

import math
from functools import lru_cache
from statistics import NormalDist


def upper_tail(statistic: float, df: float = math.inf) -> float:
    """Of Student's t, which with infinite degrees of freedom is the normal distribution."""
    if df == math.inf:
        return math.erfc(statistic / math.sqrt(2)) / 2
    from scipy.special import stdtr

    return float(stdtr(df, -statistic))


@lru_cache(64)
def critical_value(level: float, df: float = math.inf) -> float:
    """The half-width, in standard errors, of a two-sided interval."""
    if df == math.inf:
        return -NormalDist().inv_cdf((1 - level) / 2)
    from scipy.special import stdtrit

    return -float(stdtrit(df, (1 - level) / 2))


def chi_square_tail(statistic: float, df: int) -> float:
    from scipy.special import chdtrc

    return float(chdtrc(df, statistic)) if df else 1.0


def f_tail(statistic: float, df: int, error_df: float) -> float:
    from scipy.special import fdtrc

    return float(fdtrc(df, error_df, statistic))
