"""Tally entries for a set of rows: by hashing where scores are few, else by sorting."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rocwise.core.arrays import read_only
from rocwise.core.compile import kernel
from rocwise.core.threads import chunks, parallel_map
from rocwise.core.types import Array
from rocwise.ranking.hashing import number_few
from rocwise.ranking.sorting import count_classes, number_rows

_HASH_FROM_ROWS = 1 << 13


@dataclass(slots=True)
class Span:
    """Consecutive tally entries, from the highest key down."""

    keys: Array
    weights: Array
    """A row for each key: the weight of its negatives, then of its positives."""
    entries: Array | None = None
    """Each input row's index in `keys`, where that was asked for."""
    above: Sequence[float] = (0.0, 0.0)
    """The negative and positive weight at keys higher than these."""


def sorted_span(keys: Array, is_positive: Array, weights: Array | None, with_entries: bool) -> Span:
    if weights is None and not with_entries and (counted := count_classes(keys, is_positive)):
        return Span(*counted)
    distinct, entries = number_rows(keys)
    sums = _weigh(entries, len(distinct), is_positive, weights)
    return Span(distinct, sums, entries if with_entries else None)


def hashed_span(
    keys: Array, is_positive: Array, weights: Array | None, with_entries: bool
) -> Span | None:
    """The span of many rows with few distinct keys, or None for other rows."""
    if len(keys) < _HASH_FROM_ROWS or number_few(keys[:_HASH_FROM_ROWS]) is None:
        return None

    def count(rows: slice) -> Span | None:
        numbered = number_few(keys[rows])
        if numbered is None:
            return None
        distinct, entries = numbered
        row_weights = None if weights is None else weights[rows]
        sums = _weigh(entries, len(distinct), is_positive[rows], row_weights)
        return Span(distinct, sums, entries if with_entries else None)

    pieces = chunks(len(keys))
    parts = [part for part in parallel_map(count, pieces) if part is not None]
    if len(parts) < len(pieces):
        return None
    merged, numbers = merge(np.concatenate([p.keys for p in parts]), [p.weights for p in parts])
    if with_entries:
        renumbering = np.split(numbers, np.cumsum([len(part.keys) for part in parts[:-1]]))
        renumbered = parallel_map(
            lambda i: renumbering[i].take(np.asarray(parts[i].entries)), range(len(parts))
        )
        merged.entries = np.concatenate(renumbered)
    return merged


def merge(keys: Array, weights: Sequence[Array]) -> tuple[Span, Array]:
    """One span from several, given their keys end to end; and where each of those keys went."""
    distinct, entries = number_rows(read_only(keys))
    stacked = np.concatenate(weights)
    sums = [np.bincount(entries, stacked[:, side], len(distinct)) for side in (0, 1)]
    return Span(distinct, np.column_stack(sums)), entries


@kernel
def _weigh(entries: Array, count: int, is_positive: Array, weights: Array | None) -> Array:
    sums = np.zeros((count, 2))
    for i in range(len(entries)):
        sums[entries[i], np.uint8(is_positive[i])] += 1.0 if weights is None else weights[i]
    return sums
