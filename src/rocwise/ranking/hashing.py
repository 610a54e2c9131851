"""Counting rows without sorting them, where scores take few distinct values."""

from typing import NamedTuple

import numpy as np

from rocwise.core.compile import kernel
from rocwise.core.threads import chunks, parallel_map
from rocwise.core.types import Array

WORTHWHILE_FROM_ROWS = 1 << 13

_MAX_DISTINCT = 1 << 14
_SLOT_BITS = 16
_TRIAL_ROWS, _TRIAL_DISTINCT = 1024, 1000
_GOLDEN_RATIO = 0x9E3779B97F4A7C15


class Counted(NamedTuple):
    """A chunk of rows: its distinct keys as first met, their weights, and each row's cell."""

    rows: slice
    keys: Array
    weights: Array
    cells: Array


def count_few(
    keys: Array, is_positive: Array, weights: Array | None, with_cells: bool
) -> list[Counted] | None:
    """The counts of each chunk of rows, or None if one has many distinct keys."""

    def count(rows: slice) -> Counted | None:
        distinct, sums = np.empty(_MAX_DISTINCT), np.empty((_MAX_DISTINCT, 2))
        cells = np.empty((rows.stop - rows.start) * with_cells, np.uint32)
        row_weights = None if weights is None else weights[rows]
        entries = _count(keys[rows], is_positive[rows], row_weights, distinct, sums, cells)
        if entries < 0:
            return None
        return Counted(rows, distinct[:entries].copy(), sums[:entries].copy(), cells)

    if count(slice(0, _TRIAL_ROWS)) is None:
        return None
    pieces = chunks(len(keys))
    parts = [part for part in parallel_map(count, pieces) if part is not None]
    return parts if len(parts) == len(pieces) else None


@kernel
def _count(
    keys: Array,
    is_positive: Array,
    weights: Array | None,
    distinct: Array,
    sums: Array,
    cells: Array,
) -> int:
    slots = np.zeros(1 << _SLOT_BITS, np.uint16)  # An entry's number plus one, or 0 if free.
    known, flat = distinct.view(np.uint64), sums.ravel()
    count = 0
    for i in range(len(keys)):
        bits = np.float64(keys[i] + 0.0).view(np.uint64)
        mixed = (bits ^ bits >> np.uint64(32)) * np.uint64(_GOLDEN_RATIO)
        slot = np.uint16(mixed >> np.uint64(64 - _SLOT_BITS))
        while slots[slot] and known[np.uint16(slots[slot] - 1)] != bits:
            slot = np.uint16(slot + 1)
        if not slots[slot]:
            if count == _MAX_DISTINCT or (count == _TRIAL_DISTINCT and i < _TRIAL_ROWS):
                return -1
            known[count], sums[count, 0], sums[count, 1] = bits, 0.0, 0.0
            count += 1
            slots[slot] = count
        cell = np.uint32(2 * (slots[slot] - 1) + is_positive[i])
        flat[cell] += 1.0 if weights is None else weights[i]
        if len(cells):
            cells[i] = cell
    return count
