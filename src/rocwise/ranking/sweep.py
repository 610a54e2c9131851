"""Visit the tally of some rows a span at a time, highest keys first.

A caller that needs only sums over the entries never holds the whole tally, so it needs little more
memory than one copy of the scores.
"""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from rocwise.core.arrays import read_only
from rocwise.core.compile import kernel
from rocwise.core.threads import parallel_map
from rocwise.core.types import Array
from rocwise.ranking.partition import Partition
from rocwise.ranking.spans import Span, hashed_span, sorted_span

Summary = TypeVar("Summary")

_PARTITION_FROM_ROWS = 1 << 17


def sweep(
    keys: Array, is_positive: Array, weights: Array | None, summarise: Callable[[Span], Summary]
) -> list[Summary]:
    whole = _single_span(keys, is_positive, weights, False)
    if whole is not None:
        return [summarise(whole)]
    ranges = _Ranges(keys, is_positive, weights)
    return parallel_map(lambda index: summarise(ranges.span(index, False)[0]), ranges.indices)


def sweep_to_rows(
    keys: Array,
    is_positive: Array,
    weights: Array | None,
    summarise: Callable[[Span], tuple[Summary, Array]],
) -> tuple[list[Summary], Array]:
    """As `sweep`, where `summarise` also gives a number for each entry and class.

    Each row gets the number of its own entry and class, which is what pairing two models takes.
    """
    numbers = np.empty(len(keys))

    def visit(span: Span, classes: Array, rows: slice) -> Summary:
        summary, table = summarise(span)
        _look_up(table, np.asarray(span.entries), classes, numbers[rows])
        return summary

    whole = _single_span(keys, is_positive, weights, True)
    if whole is not None:
        return [visit(whole, is_positive, slice(None))], numbers
    ranges = _Ranges(keys, is_positive, weights)
    summaries = parallel_map(lambda index: visit(*ranges.span(index, True)), ranges.indices)
    return summaries, ranges.partition.collect(numbers)


def _single_span(
    keys: Array, is_positive: Array, weights: Array | None, with_entries: bool
) -> Span | None:
    span = hashed_span(keys, is_positive, weights, with_entries)
    if span is None and len(keys) < _PARTITION_FROM_ROWS:
        return sorted_span(keys, is_positive, weights, with_entries)
    return span


class _Ranges:
    def __init__(self, keys: Array, is_positive: Array, weights: Array | None) -> None:
        self.partition = partition = Partition(keys, is_positive)
        self.indices = range(len(partition.buckets) // 2)
        self._keys = partition.deal(keys)
        self._weights = dealt = None if weights is None else partition.deal(weights)
        totals = [b.stop - b.start if dealt is None else dealt[b].sum() for b in partition.buckets]
        self._above = np.cumsum(np.reshape([0.0, 0.0, *totals], (-1, 2)), axis=0).tolist()

    def span(self, index: int, with_entries: bool) -> tuple[Span, Array, slice]:
        """A range's span, the classes of its rows, and their place in a dealt column."""
        negatives, positives = self.partition.buckets[2 * index : 2 * index + 2]
        rows = slice(negatives.start, positives.stop)
        sizes = [negatives.stop - negatives.start, positives.stop - positives.start]
        classes = read_only(np.repeat([False, True], sizes))
        weights = None if self._weights is None else self._weights[rows]
        columns = self._keys[rows], classes, weights, with_entries
        span = hashed_span(*columns) or sorted_span(*columns)
        span.above = self._above[index]
        return span, classes, rows


@kernel
def _look_up(table: Array, entries: Array, is_positive: Array, numbers: Array) -> None:
    for i in range(len(entries)):
        numbers[i] = table[entries[i], np.uint8(is_positive[i])]
