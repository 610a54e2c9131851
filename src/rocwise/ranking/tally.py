"""The tally: the distinct scores in order, with the weight of each class at each."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from rocwise.core.errors import InputError
from rocwise.core.sample import Sample
from rocwise.core.scores import Scores, read_scores
from rocwise.core.threads import chunks, parallel_map
from rocwise.core.types import Array
from rocwise.ranking.spans import Span
from rocwise.ranking.sweep import concatenate, merge, sweep


@dataclass(frozen=True, eq=False)
class Tally:
    """All that a model's scores say about its ranking, whatever the number of rows."""

    scores: Array
    """Distinct, from the most positive end."""
    weights: Array
    """A row for each score: the weight of its negatives, then of its positives."""
    lower_is_positive: bool = False
    weighted: bool = False

    @cached_property
    def spans(self) -> list[Span]:
        """The tally in pieces for threads to share, with the scores as their keys."""
        spans = [Span(self.scores[rows], self.weights[rows]) for rows in chunks(len(self.scores))]
        for before, span in pairwise(spans):
            span.above = _through(before)
        return spans

    @cached_property
    def totals(self) -> tuple[float, float]:
        """The weight of all negatives, and of all positives."""
        return _through(self.spans[-1])

    def flagged(self) -> tuple[Array, Array]:
        """False and true positives as the cut moves past each score, starting from none."""
        running = np.zeros((2, len(self.scores) + 1))
        parallel_map(lambda side: np.cumsum(self.weights[:, side], out=running[side, 1:]), (0, 1))
        return running[0], running[1]

    def thresholds(self) -> Array:
        """The cut for each point of `flagged`. The first is one that no score meets."""
        beyond = -np.inf if self.lower_is_positive else np.inf
        dtype = self.scores.dtype if self.scores.dtype.kind == "f" else np.dtype(object)
        first = np.array([np.nan if self.scores[0] == beyond else beyond], dtype)
        return np.concatenate([first, self.scores.astype(dtype, copy=False)])

    def entries_flagged(self, threshold: float) -> int:
        return int(np.count_nonzero(meets(self.scores, threshold, self.lower_is_positive)))

    def merge(self, *others: Tally) -> Tally:
        """The tally of these tallies' rows together."""
        parts = (self, *others)
        if any(part.lower_is_positive != self.lower_is_positive for part in others):
            raise InputError("Scores that run in opposite directions cannot be merged.")
        kinds = {part.scores.dtype.kind for part in parts}
        values = np.concatenate([p.scores for p in parts], dtype=object if len(kinds) > 1 else None)
        scores = read_scores(values, "scores", str, self.lower_is_positive)
        span = merge(scores.keys, [part.weights for part in parts])
        return join([span], scores, any(part.weighted for part in parts))


def meets(scores: Array, threshold: float, lower_is_positive: bool) -> Array:
    """Which scores a cut calls positive, compared in the scores' own precision as NumPy would."""
    if scores.dtype.kind in "iu":  # Too large for floats; Python compares them exactly.
        scores = scores.astype(object)
    with np.errstate(over="ignore"):
        return np.asarray(scores <= threshold if lower_is_positive else scores >= threshold, bool)


def tally(sample: Sample, scores: Scores) -> Tally:
    spans = sweep(
        scores.keys, sample.is_positive, sample.weights, lambda span: span, true_keys=True
    )
    return join(spans, scores, sample.weights is not None)


def join(spans: list[Span], scores: Scores, weighted: bool) -> Tally:
    """The tally made of all the spans of these scores."""
    whole = concatenate(spans)
    return Tally(scores.restore(whole.keys), whole.weights, scores.lower_is_positive, weighted)


def _through(span: Span) -> tuple[float, float]:
    negatives, positives = span.weights.T
    return span.above[0] + float(negatives.sum()), span.above[1] + float(positives.sum())
