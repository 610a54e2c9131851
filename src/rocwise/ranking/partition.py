"""Deal rows into score ranges that can be sorted apart, each in one thread's cache."""

from itertools import pairwise

import numpy as np

from rocwise.core.arrays import read_only
from rocwise.core.compile import kernel
from rocwise.core.threads import chunks, parallel_map
from rocwise.core.types import Array

_RANGE_ROWS = 1 << 15
_MAX_LEVELS = 7  # 128 ranges of two classes fill a byte.
_SAMPLES_PER_RANGE = 128
_BLOCK = 512


class Partition:
    """Rows in buckets: ranges from the highest scores down, in each the negatives, then positives.

    Equal scores always share a range, and rows keep their order within a bucket.
    """

    def __init__(self, keys: Array, is_positive: Array) -> None:
        levels = min((len(keys) // _RANGE_ROWS).bit_length() - 1, _MAX_LEVELS)
        pivots = _pivot_tree(keys, levels)
        self._buckets = buckets = np.empty(len(keys), np.uint8)
        self._chunks = chunks(len(keys))
        sizes = np.array(
            parallel_map(
                lambda rows: _assign(keys[rows], is_positive[rows], pivots, levels, buckets[rows]),
                self._chunks,
            )
        )
        starts = (np.cumsum(sizes.T) - sizes.T.ravel()).reshape(sizes.T.shape).T
        self._starts = np.ascontiguousarray(starts, np.uint64)
        edges = [*starts[0].tolist(), len(keys)]
        self.buckets = [slice(start, stop) for start, stop in pairwise(edges)]

    def deal(self, column: Array) -> Array:
        """A copy of `column` in bucket order."""
        dealt = np.empty(len(column), column.dtype)

        def deal_chunk(index: int) -> None:
            rows = self._chunks[index]
            _deal(column[rows], self._buckets[rows], self._starts[index], dealt)

        parallel_map(deal_chunk, range(len(self._chunks)))
        return read_only(dealt)

    def collect(self, dealt: Array) -> Array:
        """A dealt column back in row order."""
        column = np.empty_like(dealt)

        def collect_chunk(index: int) -> None:
            rows = self._chunks[index]
            _collect(dealt, self._buckets[rows], self._starts[index], column[rows])

        parallel_map(collect_chunk, range(len(self._chunks)))
        return column


def _pivot_tree(keys: Array, levels: int) -> Array:
    """Sample quantiles as a search tree: node i has children 2i (higher scores) and 2i + 1."""
    ranges = 1 << levels
    sample = np.sort(keys[:: len(keys) // (ranges * _SAMPLES_PER_RANGE) | 1])[::-1]
    pivots = sample[np.arange(ranges) * len(sample) // ranges]
    # A score that fills whole ranges gets one to itself, which needs no sorting.
    first_of_repeats = np.append(pivots[:-1] == pivots[1:], False)
    first_of_repeats[2:] &= pivots[2:] != pivots[1:-1]
    with np.errstate(over="ignore"):
        pivots[first_of_repeats] = np.nextafter(pivots[first_of_repeats], np.inf)
    by_level = [pivots[ranges >> (level + 1) :: ranges >> level] for level in range(levels)]
    return np.concatenate([pivots[:1], *by_level])


@kernel
def _assign(keys: Array, is_positive: Array, pivots: Array, levels: int, buckets: Array) -> Array:
    sizes = np.zeros(2 << levels, np.int64)
    nodes = np.empty(_BLOCK, np.uint8)
    for start in range(0, len(keys), _BLOCK):
        block, classes, out = keys[start:], is_positive[start:], buckets[start:]
        count = min(_BLOCK, len(block))
        for i in range(count):
            nodes[i] = 2 + (block[i] < pivots[1])
        # A level at a time, so that the rows' searches overlap instead of waiting on each other.
        for _ in range(1, levels):
            for i in range(count):
                nodes[i] = 2 * nodes[i] + (block[i] < pivots[nodes[i]])
        for i in range(count):
            out[i] = 2 * (nodes[i] - (1 << levels)) + classes[i]
        for i in range(count):
            sizes[out[i]] += 1
    return sizes


@kernel
def _deal(column: Array, buckets: Array, starts: Array, dealt: Array) -> None:
    cursors = starts.copy()
    for i in range(len(column)):
        position = cursors[buckets[i]]
        cursors[buckets[i]] = position + np.uint64(1)
        dealt[position] = column[i]


@kernel
def _collect(dealt: Array, buckets: Array, starts: Array, column: Array) -> None:
    cursors = starts.copy()
    for i in range(len(column)):
        position = cursors[buckets[i]]
        cursors[buckets[i]] = position + np.uint64(1)
        column[i] = dealt[position]
