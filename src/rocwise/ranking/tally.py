"""The tally: the distinct scores in order, with the weight of each class at each."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from rocwise.core.arrays import read_only
from rocwise.core.compile import kernel
from rocwise.core.errors import InputError, NotExactError
from rocwise.core.lazy import lazy
from rocwise.core.sample import Sample
from rocwise.core.scores import Scores, read_scores
from rocwise.core.threads import chunks, parallel_map
from rocwise.core.types import Array
from rocwise.ranking.detail import Detail, Summand
from rocwise.ranking.pooling import pool_spans
from rocwise.ranking.spans import Span, added, class_sums, pair_sums, weighted_sum
from rocwise.ranking.sweep import concatenate, merge, sweep, sweep_with_rows

_PROBES = 256

PAIRS = Summand("pairs", lambda span, _: pair_sums(span))


@dataclass(frozen=True, eq=False)
class Tally:
    """All that a model's scores say about its ranking, whatever the number of rows."""

    scores: Array
    """Distinct, from the most positive end."""
    weights: Array
    """A row for each score: the weight of its negatives, then of its positives."""
    lower_is_positive: bool = False
    squares: Array | None = None
    """The same for the squares of sampling weights. Without it, `weights` are counts."""

    @lazy
    def spans(self) -> list[Span]:
        """The tally in pieces for threads to share, with the scores as their keys."""
        spans = [self.span(entries) for entries in chunks(len(self.scores))]
        for before, span in pairwise(spans):
            span.above = _through(before)
        return spans

    def span(self, entries: slice, above: Sequence[float] = (0.0, 0.0)) -> Span:
        squares = None if self.squares is None else self.squares[entries]
        return Span(self.scores[entries], self.weights[entries], above, squares)

    def over_spans(self, summand: Summand) -> list[Any]:
        return parallel_map(lambda span: summand.of(span, self), self.spans)

    def score_sum(self, entries: slice) -> float:
        """Of score times weight."""
        scores = self.scores[entries].astype(np.float64, copy=False)
        return weighted_sum(read_only(scores), read_only(self.weights[entries]))

    def holds(self, detail: Detail | None) -> bool:
        """Whether it has this detail or, for None, every entry. Only an abridged one may not."""
        return True

    def require(self, detail: Detail | None, purpose: str) -> None:
        if not self.holds(detail):
            raise NotExactError(purpose)

    @lazy
    def totals(self) -> tuple[float, float]:
        """The weight of all negatives, and of all positives."""
        return _through(self.spans[-1])

    @property
    def in_unit_interval(self) -> bool:
        """Whether the scores could be probabilities."""
        return bool(0 <= self.scores[0] <= 1 and 0 <= self.scores[-1] <= 1)

    @lazy
    def sizes(self) -> tuple[float, float]:
        """How many unweighted rows each class is worth."""
        if self.squares is None:
            return self.totals
        negatives, positives = map(effective_size, self.totals, class_sums(self.squares))
        return negatives, positives

    @lazy
    def pairs(self) -> tuple[float, float]:
        """Positive-negative pairs in the right order, and in the wrong order."""
        return added(self.over_spans(PAIRS))

    @lazy
    def pooled(self) -> tuple[Array, Array]:
        """Blocks whose share of positives falls: their weights, and the last entry in each."""
        return pool_spans(self.spans)

    def flagged(self) -> tuple[Array, Array]:
        """False and true positives as the cut moves past each score, starting from none."""
        running = np.zeros((2, len(self.scores) + 1))
        np.cumsum(self.weights.T, axis=1, out=running[:, 1:])
        return running[0], running[1]

    def joined(self, starts: Array) -> Tally:
        """A coarser tally, in which each entry runs from one of these starts to the next.

        Its score is that of the middle one. Equal starts give an empty entry.
        """
        edges = np.concatenate([starts, [len(self.scores)]])
        middles = np.minimum((edges[:-1] + edges[1:]) // 2, len(self.scores) - 1)
        squares = None if self.squares is None else _sum_between(self.squares, edges)
        weights = _sum_between(self.weights, edges)
        return Tally(self.scores[middles], weights, self.lower_is_positive, squares)

    def thresholds(self, cuts: Array | None = None) -> Array:
        """For each point of `flagged`, or some from the first: that is one that no score meets."""
        beyond = -np.inf if self.lower_is_positive else np.inf
        dtype = self.scores.dtype if self.scores.dtype.kind == "f" else np.dtype(object)
        first = np.array([np.nan if self.scores[0] == beyond else beyond], dtype)
        scores = self.scores if cuts is None else self.scores[cuts[1:] - 1]
        return np.concatenate([first, scores.astype(dtype, copy=False)])

    def entries_flagged(self, threshold: float) -> int:
        low, high = 0, len(self.scores)
        while low < high:  # As bisection, with many probes to a call.
            step = math.ceil((high - low) / _PROBES)
            probes = meets(self.scores[low:high:step], threshold, self.lower_is_positive)
            met = int(np.count_nonzero(probes))
            low, high = max(low + (met - 1) * step + 1, low), min(low + met * step, high)
        return low

    def entries_from_risk(self, risk: float) -> int:
        """Of probabilities: those that give the positive class this much or more."""
        return self.entries_flagged(round(1 - risk, 15) if self.lower_is_positive else risk)

    def merge(self, *others: Tally) -> Tally:
        """The tally of these tallies' rows together."""
        parts = (self, *others)
        for part in parts:
            part.require(None, "A merged result")
        if any(part.lower_is_positive != self.lower_is_positive for part in others):
            raise InputError("Scores that run in opposite directions cannot be merged.")
        kinds = {part.scores.dtype.kind for part in parts}
        values = np.concatenate([p.scores for p in parts], dtype=object if len(kinds) > 1 else None)
        scores = read_scores(values, "scores", str, self.lower_is_positive)
        merged = join([merge(scores.keys, [part.weights for part in parts])], scores)
        if all(part.squares is None for part in parts):
            return merged
        squares = [part.weights if part.squares is None else part.squares for part in parts]
        return replace(merged, squares=merge(scores.keys, squares).weights)


def effective_size(total: float, squares: float) -> float:
    """Kish's: how many equal weights would be as precise."""
    return total / squares * total if squares else 0.0


def coarse_starts(entries: int, most: int) -> Array:
    """Starts for `Tally.joined` that are evenly spaced, but keep the detail at both ends."""
    if entries <= most:
        return np.arange(entries)
    near_end = np.geomspace(1, entries, most // 4).astype(np.int64)
    even = np.arange(most // 2) * entries // (most // 2)
    # By hand, since np.unique hashes whole numbers, which is slower than sorting them.
    starts = np.sort(np.concatenate([even, near_end - 1, entries - near_end]))
    return np.asarray(starts[np.diff(starts, prepend=-1) > 0])


def meets(scores: Array, threshold: float, lower_is_positive: bool) -> Array:
    """Which scores a cut calls positive, compared in the scores' own precision as NumPy would."""
    if scores.dtype.kind in "iu":  # Too large for floats; Python compares them exactly.
        scores = scores.astype(object)
    with np.errstate(over="ignore"):
        return np.asarray(scores <= threshold if lower_is_positive else scores >= threshold, bool)


def tally(sample: Sample, scores: Scores) -> Tally:
    if sample.has_sampling_weights:
        return tally_with_cells(sample, scores)[0]
    spans = sweep(scores.keys, sample.is_positive, sample.weights, lambda span: span, True)
    return join(spans, scores)


def tally_with_cells(sample: Sample, scores: Scores) -> tuple[Tally, Array]:
    """The tally, and each row's cell in it: twice its entry, plus 1 if it is positive."""
    parts = sweep_with_rows(
        scores.keys, sample.is_positive, sample.weights, lambda *both: both, True
    )
    starts = [0, *accumulate(span.weights.size for span, _ in parts)]
    cells = np.empty(len(scores.keys), np.int64)
    parallel_map(
        lambda i: parts[i][1](np.arange(starts[i], starts[i + 1]).reshape(-1, 2), cells),
        range(len(parts)),
    )
    whole = join([span for span, _ in parts], scores)
    return replace(whole, squares=squares_by_cell(sample, cells, starts[-1])), cells


def squares_by_cell(sample: Sample, cells: Array, count: int) -> Array | None:
    squares = sample.design.squares
    return None if squares is None else np.bincount(cells, squares, count).reshape(-1, 2)


def join(spans: list[Span], scores: Scores) -> Tally:
    """The tally made of all the spans of these scores."""
    whole = concatenate(spans)
    found = Tally(scores.restore(whole.keys), whole.weights, scores.lower_is_positive)
    if spans[1:]:  # The sweep has done the sums that the tally's own spans would need.
        firsts = list(accumulate((len(span.keys) for span in spans), initial=0))
        step = -(-len(spans) // len(chunks(firsts[-1])))
        edges = pairwise([*firsts[:-1:step], firsts[-1]])
        vars(found)["spans"] = [
            found.span(slice(start, stop), span.above)
            for (start, stop), span in zip(edges, spans[::step], strict=True)
        ]
        vars(found)["totals"] = _through(spans[-1])
    return found


def _through(span: Span) -> tuple[float, float]:
    negatives, positives = class_sums(span.weights)
    return span.above[0] + negatives, span.above[1] + positives


@kernel
def _sum_between(weights: Array, edges: Array) -> Array:
    sums = np.empty((len(edges) - 1, 2))
    for block in range(len(sums)):
        negatives = positives = 0.0
        for i in range(edges[block], edges[block + 1]):
            negatives += weights[i, 0]
            positives += weights[i, 1]
        sums[block, 0], sums[block, 1] = negatives, positives
    return sums
