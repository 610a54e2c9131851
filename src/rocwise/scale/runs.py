"""A run: one part's tally as records, highest keys first, which is the form that travels.

A score has at most two records in a run, so no value can crowd a range, however many rows hold it.
"""

from typing import Any, NamedTuple

import numpy as np

from rocwise.core.arrays import read_only
from rocwise.core.compile import kernel
from rocwise.core.design import Design, Merged
from rocwise.core.sample import Sample
from rocwise.core.scores import Scores
from rocwise.core.types import Array
from rocwise.ranking.sweep import sweep
from rocwise.ranking.tally import tally_with_cells

_KEY = ("key", np.float64)
RECORDS: dict[str | None, np.dtype[Any]] = {
    None: np.dtype([_KEY, ("weight", np.int32)]),
    "frequency": np.dtype([_KEY, ("weight", np.float64)]),
    "sampling": np.dtype([_KEY, ("weight", np.float64), ("square", np.float64)]),
}
"""By the kind of weights. A negative's weight has a minus sign."""


class Ranked(NamedTuple):
    """Some rows of a part, and one column of their scores."""

    sample: Sample
    scores: Scores


def run_of(rows: Ranked | None, record: np.dtype[Any]) -> Array:
    if rows is None:
        return np.empty(0, record)
    (sample, scores), run, length = rows, np.empty(len(rows.scores.keys), record), 0
    if not sample.has_sampling_weights:
        for span in sweep(scores.keys, sample.is_positive, sample.weights, lambda one: one, True):
            length += _fill(span.keys, span.weights, run["key"][length:], run["weight"][length:])
        return run[:length]
    found, _ = tally_with_cells(sample, _as_keys(scores))
    assert found.squares is not None
    run = run[: _fill(found.scores, found.weights, run["key"], run["weight"])]
    run["square"] = found.squares[found.weights > 0]
    return run


def records_of_rows(rows: Ranked) -> Array:
    """Each row's place in its run."""
    found, cells = tally_with_cells(rows.sample, _as_keys(rows.scores))
    return np.asarray((np.cumsum(found.weights.ravel() > 0) - 1)[cells])


def as_rows(records: Array, like: Scores) -> Ranked:
    """Each record as one row, whose weight is that of those it stands for."""
    keys, is_positive, weights = np.empty(len(records)), np.empty(len(records), np.bool_), None
    if not _split(records["key"], records["weight"], keys, is_positive) or "square" in str(
        records.dtype
    ):
        weights = read_only(np.abs(records["weight"], dtype=np.float64))
    design = Design(len(records), weights, weights_are_counts=weights is not None)
    if weights is not None and "square" in str(records.dtype):
        design = Design(len(records), weights, merged=Merged(weights, records["square"]))
    sample = Sample(design, read_only(is_positive))
    return Ranked(sample, like._replace(keys=read_only(keys)))


def _as_keys(scores: Scores) -> Scores:
    return Scores(scores.keys, None, False, np.dtype(np.float64))


@kernel
def _fill(keys: Array, weights: Array, out_keys: Array, out_weights: Array) -> int:
    count = 0
    for i in range(len(keys)):
        negative, positive = weights[i, 0], weights[i, 1]
        if negative * positive > 0:
            out_keys[count], out_weights[count], negative = keys[i], -negative, 0.0
            count += 1
        out_keys[count], out_weights[count] = keys[i], positive - negative
        count += 1
    return count


@kernel
def _split(keys: Array, weights: Array, out_keys: Array, is_positive: Array) -> bool:
    """Whether every weight is 1."""
    are_ones = True
    for i in range(len(keys)):
        out_keys[i], is_positive[i] = keys[i], weights[i] > 0
        are_ones &= abs(weights[i]) == 1
    return are_ones


@kernel
def cut_run(keys: Array, weights: Array, floors: Array) -> tuple[Array, Array]:
    """Where each range ends in a run, and its weight of each class. A range holds its floor."""
    stops, sums = np.empty(len(floors), np.int32), np.empty((len(floors), 2))
    i = 0
    for place in range(len(floors)):
        negatives = positives = 0.0
        while i < len(keys) and keys[i] >= floors[place]:
            negatives -= min(weights[i], 0)
            positives += max(weights[i], 0)
            i += 1
        stops[place], sums[place, 0], sums[place, 1] = i, negatives, positives
    return stops, sums
