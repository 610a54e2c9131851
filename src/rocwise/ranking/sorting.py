"""Tally entries by sorting, in blocks that each stay in one thread's cache."""

from collections.abc import Callable
from itertools import pairwise
from typing import TypeVar

import numpy as np

from rocwise.core.compile import kernel
from rocwise.core.threads import parallel_map
from rocwise.core.types import Array
from rocwise.ranking import packing
from rocwise.ranking.packing import CLASS_BIT
from rocwise.ranking.spans import Span, ToRows, scatter

Summary = TypeVar("Summary")

_BLOCK_ROWS = 1 << 15
_MOVES_PER_ROW = 16  # What insertion may spend on a block before a real sort is the cheaper.


def visit_counted(packed: Array, summarise: Callable[[Span], Summary]) -> list[Summary]:
    """For the result of `sort_with_classes`."""

    def visit(block: Array) -> Span:
        # A block grows past this size only to finish one run.
        counts = np.empty((min(len(block), 2 * _BLOCK_ROWS), 2))
        entries = packing.count_classes(block, counts)
        return Span(block[:entries], counts[:entries])

    if len(packed) < 2 * _BLOCK_ROWS:
        return [summarise(visit(packed))]
    blocks = [packed[places] for places in _blocks(packed, CLASS_BIT)]
    above = _running(parallel_map(_class_sizes, blocks))

    def summarise_block(index: int) -> Summary:
        span = visit(blocks[index])
        span.above = above[index]
        return summarise(span)

    return parallel_map(summarise_block, range(len(blocks)))


def visit_rows(
    keys: Array,
    is_positive: Array,
    weights: Array | None,
    summarise: Callable[[Span, ToRows], Summary],
    true_keys: bool = True,
) -> list[Summary]:
    """For any keys and weights, keeping track of each row."""
    # One allocation, not two: the C library then keeps it for the next call.
    scratch = np.empty((1 if weights is None else 2, len(keys)))
    packed, in_order = scratch[0], scratch[-1]
    mask = packing.sort_with_rows(keys, is_positive, packed)
    blocks = _blocks(packed, mask)

    def weigh(places: slice) -> tuple[float, float]:
        if weights is None:
            return _class_sizes(packed[places])
        return _gather_weights(packed[places].view(np.int64), mask, weights, in_order[places])

    above = _running(parallel_map(weigh, blocks))

    def summarise_block(index: int) -> Summary:
        rows = packed[blocks[index]].view(np.int64)
        row_weights = None if weights is None else in_order[blocks[index]]
        values = np.empty(len(rows))
        if not _gather_keys(rows, mask, keys, true_keys, row_weights, values):
            values[:] = keys[(rows & mask) >> 1] + 0.0
            order = np.argsort(-values, kind="stable")
            rows, values = rows[order], values[order]
            row_weights = None if row_weights is None else row_weights[order]
        sums, cells = np.empty((len(rows), 2)), np.empty(len(rows), np.uint32)
        entries = _sum_runs(rows, mask, values, row_weights, sums, cells)
        span = Span(values[:entries], sums[:entries], above[index])
        return summarise(span, lambda table, column: scatter(table, cells, rows, column))

    return parallel_map(summarise_block, range(len(blocks)))


def _blocks(packed: Array, mask: int) -> list[slice]:
    """Near-equal slices that never part keys which might be tied."""
    rows = len(packed)
    if rows < 2 * _BLOCK_ROWS:
        return [slice(0, rows)]
    count = 2 * -(-rows // (2 * _BLOCK_ROWS))
    ends = packing.run_ends(packed, mask, np.arange(1, count + 1) * rows // count - 1)
    return [slice(start, stop) for start, stop in pairwise(dict.fromkeys([0, *ends.tolist()]))]


def _running(totals: list[tuple[float, float]]) -> list[tuple[float, float]]:
    above = [(0.0, 0.0)]
    for negatives, positives in totals:
        above.append((above[-1][0] + negatives, above[-1][1] + positives))
    return above


@kernel
def _class_sizes(packed: Array) -> tuple[float, float]:
    bits = packed.view(np.int64)
    positives = 0
    for i in range(len(bits)):
        positives += bits[i] & CLASS_BIT
    return float(len(bits) - positives), float(positives)


@kernel
def _gather_weights(bits: Array, mask: int, weights: Array, out: Array) -> tuple[float, float]:
    negatives = positives = 0.0
    for i in range(len(bits)):
        out[i] = weight = weights[np.uint64((bits[i] & mask) >> 1)]
        of_positive = weight * (bits[i] & CLASS_BIT)
        negatives += weight - of_positive
        positives += of_positive
    return negatives, positives


@kernel
def _gather_keys(
    bits: Array, mask: int, keys: Array, true_keys: bool, weights: Array | None, out: Array
) -> bool:
    """Fetch the whole keys, and finish the sort by insertion. False if that would take too long."""
    packed = bits.view(np.float64)
    if true_keys:
        for i in range(len(bits)):
            out[i] = keys[np.uint64((bits[i] & mask) >> 1)] + 0.0
    else:  # A packed key stands in for its own, unless a neighbour might tie with it.
        for i in range(len(bits)):
            out[i] = -packed[i]
    moves_left = _MOVES_PER_ROW * len(bits)
    for i in range(1, len(bits)):
        if (bits[np.uint64(i)] ^ bits[np.uint64(i - 1)]) & ~mask:
            continue
        if not true_keys:
            out[i - 1] = keys[(bits[i - 1] & mask) >> 1]
            out[i] = keys[(bits[i] & mask) >> 1]
        j = i
        while j > 0 and out[j] > out[j - 1]:
            out[j], out[j - 1] = out[j - 1], out[j]
            bits[j], bits[j - 1] = bits[j - 1], bits[j]
            if weights is not None:
                weights[j], weights[j - 1] = weights[j - 1], weights[j]
            j -= 1
            moves_left -= 1
            if moves_left < 0:
                return False
    return True


@kernel
def _sum_runs(
    bits: Array, mask: int, keys: Array, weights: Array | None, sums: Array, cells: Array
) -> int:
    """Leaves the distinct keys at the start of `keys`, and bare row numbers in `bits`."""
    entries = 0
    previous, negatives, positives = np.nan, 0.0, 0.0
    for i in range(len(bits)):
        if keys[i] != previous:
            previous, negatives, positives = keys[i], 0.0, 0.0
            entries += 1
        weight = 1.0 if weights is None else weights[i]
        of_positive = weight * (bits[i] & CLASS_BIT)
        negatives += weight - of_positive
        positives += of_positive
        entry = np.uint64(entries - 1)
        keys[entry], sums[entry, 0], sums[entry, 1] = previous, negatives, positives
        cells[i] = 2 * (entries - 1) + (bits[i] & CLASS_BIT)
        bits[i] = (bits[i] & mask) >> 1
    return entries
