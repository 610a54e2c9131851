"""The best cut under some rules, found without looking at most of the cuts.

Between two rungs of the ladder the counts lie in a box, and a metric lies between its values at the
box's corners. Only the steps that might hold a better cut than the best rung are searched.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from rocwise.core.types import Array
from rocwise.decisions.ladder import Ladder
from rocwise.decisions.rules import Rule
from rocwise.metrics.kinds import Counts, CutMetric

_ROUNDING = 1e-12


class Limit(NamedTuple):
    rule: Rule
    metric: CutMetric


class Aim(NamedTuple):
    merit: Callable[[Counts, Counts], Array]
    """From the counts in the first and in the last layer. Higher is better."""
    is_monotone: bool = True


def best_cut(
    ladder: Ladder, aim: Aim, limits: Sequence[Limit], allowed: Array | None = None
) -> int | None:
    """Of equally good cuts, one that none of them dominates. None if no cut meets the limits.

    `allowed` alternates the first cut of a range that may be chosen and the first after it.
    """

    def counts(flagged: Sequence[Array]) -> tuple[Counts, Counts]:
        first = ladder.counts(flagged[0])
        return first, ladder.counts(flagged[-1], -1) if flagged[1:] else first

    def merits(cuts: Array, flagged: Sequence[Array]) -> Array:
        """NaN for a cut that is ruled out."""
        plain, priced = counts(flagged)
        found = aim.merit(plain, priced)
        for rule, metric in limits:
            found[~rule.is_met(metric.at(plain))] = np.nan
        if allowed is not None:
            found[allowed.searchsorted(cuts, "right") % 2 == 0] = np.nan
        return found

    cuts, flagged = ladder.rungs, ladder.reached
    found = merits(cuts, flagged)
    if len(cuts) <= len(ladder.layers[0]):
        plain, priced = counts([corners(reached) for reached in flagged])
        hopeless = np.all(aim.merit(plain, priced) < nearly_best(found), axis=0) & aim.is_monotone
        hopeless |= ruled_out(ladder, plain, limits, allowed)
        cuts, flagged = ladder.within(np.flatnonzero(~hopeless))
        found = merits(cuts, flagged)
    best = np.flatnonzero(found >= nearly_best(found))
    if not len(best):
        return None
    (negatives, positives), (fp, tp) = ladder.reached[0][-1], flagged[0][best].T
    return int(cuts[best[np.argmax(tp * negatives - fp * positives)]])


def ruled_out(
    ladder: Ladder, boxes: Counts, limits: Sequence[Limit], allowed: Array | None
) -> Array:
    """The steps in which no cut may be chosen, given the counts at their corners."""
    found = np.zeros(len(ladder.rungs) - 1, np.bool_)
    for rule, metric in limits:
        values = metric.at(boxes)
        found |= np.all(~rule.is_met(values) & ~np.isnan(values), axis=0) & metric.is_monotone
    if allowed is not None:
        places = allowed.searchsorted(ladder.rungs, "right")
        found |= (places[:-1] == places[1:]) & (places[1:] % 2 == 0)
    return found


def nearly_best(merits: Array) -> float:
    best = float(np.fmax.reduce(merits, initial=-np.inf))
    return best - _ROUNDING * abs(best)


def corners(reached: Array) -> Array:
    """Shaped (corner, step, class)."""
    before, after = reached[:-1], reached[1:]
    mixed = (np.column_stack([a[:, 0], b[:, 1]]) for a, b in ((before, after), (after, before)))
    return np.array([before, after, *mixed])
