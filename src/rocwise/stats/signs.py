"""Tests of two learners over many data sets."""

import math

import numpy as np

from rocwise.core.errors import check_choice
from rocwise.core.types import Array, ArrayLike
from rocwise.inference.distributions import upper_tail
from rocwise.inference.exact import p_at_least
from rocwise.stats.outcomes import Outcome, differences, paired_scores

_EXACT_UP_TO = 50


def sign(first: ArrayLike, second: ArrayLike, *, ties: str = "drop") -> Outcome:
    """The sign test of the first's wins. `ties` are dropped, or "split" as Demšar does."""
    check_choice("rule for ties", ties, ("drop", "split"))
    gaps = differences(*paired_scores(first, second))
    shared = int(np.sum(gaps == 0)) // 2 * (ties == "split")
    wins, losses = int(np.sum(gaps > 0)) + shared, int(np.sum(gaps < 0)) + shared
    tail = p_at_least(max(wins, losses), wins + losses, 0.5)
    return Outcome("sign", wins, min(2 * float(tail), 1.0))


def wilcoxon(
    first: ArrayLike, second: ArrayLike, *, ties: str = "drop", method: str = "auto"
) -> Outcome:
    """The signed-ranks test. The statistic is the smaller sum of ranks.

    Equal pairs are dropped, ranked and then dropped ("pratt"), or "split" as Demšar does. `method`
    is "exact", "normal" or "corrected" for continuity: by default exact up to 50 pairs.

    >>> from rocwise import stats
    >>> print(stats.wilcoxon([3, 5, 8, 4, 9, 7], [1, 2, 3, 3, 2, 1]))
    wilcoxon-exact: statistic 0, p = 0.03125
    """
    check_choice("rule for ties", ties, ("drop", "split", "pratt"))
    check_choice("method", method, ("auto", "exact", "normal", "corrected"))
    gaps = differences(*paired_scores(first, second))
    gaps = gaps[gaps != 0] if ties == "drop" else gaps
    ranks = mid_ranks(np.abs(gaps))
    signed = ranks[gaps != 0]
    smaller = float(min(ranks[gaps > 0].sum(), ranks[gaps < 0].sum()))
    statistic = smaller + float(ranks[gaps == 0].sum()) / 2 * (ties == "split")
    if method == "exact" or not len(signed) or (method == "auto" and len(signed) <= _EXACT_UP_TO):
        return Outcome("wilcoxon-exact", statistic, min(2 * _chance_up_to(signed, smaller), 1.0))
    distance = max(signed.sum() / 2 - smaller - 0.5 * (method == "corrected"), 0)
    se = math.sqrt(np.sum((ranks if ties == "split" else signed) ** 2)) / 2
    return Outcome("wilcoxon", statistic, 2 * upper_tail(distance / se))


def mid_ranks(values: Array) -> Array:
    """From 1 for the least. Equal values share their mean."""
    ordered = np.sort(values)
    return np.asarray(
        (ordered.searchsorted(values) + ordered.searchsorted(values, "right") + 1) / 2
    )


def _chance_up_to(ranks: Array, total: float) -> float:
    """That the ranks which a coin picks add up to no more. Doubled, they are whole."""
    chances = np.zeros(round(2 * total) + 1)
    chances[0] = 1
    for rank in (2 * ranks).round().astype(int):
        chances[rank:] += chances[:-rank].copy()
        chances /= 2
    return float(chances.sum())
