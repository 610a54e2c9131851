"""The cuts at which a rule is shown to hold on new data, however many cuts are searched.

Cuts are tested in a fixed order, from the end at which the rule is easiest, until one fails. That
costs nothing for the number of tests. For recall, specificity and the share flagged it gives the
order statistic. Other metrics may dip and recover, so the error rate is shared among several
starting points, and a run that reaches the next start hands its share on (Wiens's fallback).
"""

import math
from typing import NamedTuple

import numpy as np

from rocwise.core.types import Array
from rocwise.decisions.ladder import Ladder
from rocwise.decisions.search import Limit
from rocwise.inference.distributions import critical_value
from rocwise.inference.exact import flawless_rows, p_at_least
from rocwise.metrics.kinds import Counts

_RISING = {"recall": True, "fpr": True, "flagged": True, "specificity": False, "fnr": False}
"""The metrics that can move only one way as more rows are flagged."""
_EASIEST_WHEN_LENIENT = ("npv", "negative_likelihood_ratio")
_GROWTH, _FIRST_START = 1.5, 20
_TESTED_AT_ONCE = 512


class Promise(NamedTuple):
    limit: Limit
    risk: float
    """The chance allowed for the rule to fail on new data."""
    worth: float = 1.0
    """Independent rows for each unit of weight."""

    @property
    def is_ordered(self) -> bool:
        return self.limit.metric.name in _RISING

    @property
    def from_lenient(self) -> bool:
        """Whether the walk starts at the cut that flags every row."""
        rule, metric = self.limit
        if self.is_ordered:
            return _RISING[metric.name] == rule.is_floor
        return metric.name in _EASIEST_WHEN_LENIENT

    @property
    def least_share(self) -> float:
        """Of a proportion's rows that must be on the good side."""
        rule = self.limit.rule
        return rule.limit if rule.is_floor else 1 - rule.limit

    def is_shown(self, counts: Counts, risk: float) -> Array:
        (rule, metric), scaled = self.limit, Counts(*(cell * self.worth for cell in counts))
        if metric.is_proportion:
            hits, rows = metric.fraction(scaled)
            good = hits if rule.is_floor else rows - hits
            return np.asarray((p_at_least(good, rows, self.least_share) <= risk) & (rows > 0))
        if not (is_met := rule.is_met(metric.at(scaled))).any():
            return np.asarray(is_met)
        # As Agresti and Coull's bound: a normal one, with z² / 2 rows added to each cell.
        z = critical_value(1 - 2 * risk)
        cells = np.array([[scaled.fp, scaled.tp], [scaled.tn, scaled.fn]]) + z * z / 2
        with np.errstate(invalid="ignore"):
            error = z * np.sqrt(np.sum(cells * metric.slopes(cells) ** 2, axis=(0, 1)))
        centre = metric.at(Counts.of(cells.transpose(2, 0, 1)))
        bound = centre - error if rule.is_floor else centre + error
        return np.asarray(is_met & rule.is_met(bound))


def shown_ranges(ladder: Ladder, promise: Promise) -> Array:
    """The first cut of each range and the first after it, in turn."""
    metric, last, from_lenient = promise.limit.metric, int(ladder.rungs[-1]), promise.from_lenient

    def flagged(places: range) -> Array:
        """A place is a cut's distance from the end at which the walk starts."""
        low, high = sorted(last - end if from_lenient else end for end in (places[0], places[-1]))
        first = ladder.flagged(low)
        if places.step > 1:
            return np.array([first, ladder.flagged(high)])
        running = np.cumsum(np.vstack([first, ladder.layers[0][low:high]]), axis=0)
        return running[::-1] if from_lenient else running

    def first_failure(start: int, stop: int, risk: float) -> int:
        if stop - start <= _TESTED_AT_ONCE:
            shown = promise.is_shown(ladder.counts(flagged(range(start, stop))), risk)
            return stop if shown.all() else start + int(shown.argmin())
        fp, tp = flagged(range(start, stop, stop - start - 1)).T
        corners = ladder.counts(np.column_stack([fp.repeat(2), np.tile(tp, 2)]))
        if metric.is_monotone and promise.is_shown(corners, risk).all():
            return stop
        middle = (start + stop) // 2
        failure = first_failure(start, middle, risk)
        return failure if failure < middle else first_failure(middle, stop, risk)

    starts = sorted(last - cut if from_lenient else cut for cut in starting_cuts(ladder, promise))
    edges, risk = [], 0.0
    for start, stop in zip(starts, [*starts[1:], last + 1], strict=False):
        risk += promise.risk / len(starts)
        failure = first_failure(start, stop, risk)
        edges += [start, failure]
        risk *= failure == stop
    ranges = np.array(edges, np.int64)
    return last + 1 - ranges[::-1] if from_lenient else ranges


def common_ranges(ranges: list[Array]) -> Array:
    edges = np.unique(np.concatenate(ranges))
    inside = np.all([one.searchsorted(edges, "right") % 2 for one in ranges], axis=0)
    return np.asarray(edges[np.diff(inside, prepend=False)])


def starting_cuts(ladder: Ladder, promise: Promise) -> list[int]:
    """At growing numbers of rows. They depend on the scores alone, never on the labels."""
    total, last = float(ladder.reached[0][-1].sum()), int(ladder.rungs[-1])
    if promise.is_ordered:
        return [last * promise.from_lenient]
    fewest = float(_FIRST_START)
    if promise.limit.metric.is_proportion:
        fewest = flawless_rows(promise.least_share, 1 - promise.risk / 5)
    count = math.log(max(total * promise.worth / fewest, 1), _GROWTH) if fewest < math.inf else 0
    wanted = np.minimum(fewest / promise.worth * _GROWTH ** np.arange(int(count) + 1), total)
    wanted = total - wanted if promise.from_lenient else wanted
    steps = np.maximum(ladder.reached[0][:-1].sum(axis=1).searchsorted(wanted) - 1, 0)
    cuts, (reached, *_) = ladder.within(np.unique(steps))
    found = cuts[np.minimum(reached.sum(axis=1).searchsorted(wanted), len(cuts) - 1)]
    return sorted(set(found.tolist()))
