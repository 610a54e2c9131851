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
_HASHED_AT_ONCE = 256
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
        distinct, sums = np.empty(_MAX_DISTINCT + 1), np.empty((_MAX_DISTINCT + 1, 2))
        cells = np.empty((rows.stop - rows.start) * with_cells, np.uint32)
        row_weights = None if weights is None else weights[rows]
        entries = _count(keys[rows], is_positive[rows], row_weights, distinct, sums, cells)
        if entries < 0:
            return None
        return Counted(rows, distinct[1 : entries + 1].copy(), sums[1 : entries + 1].copy(), cells)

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
    """Entries are numbered from 1. Entry 0 is that of a free slot, and matches no key."""
    slots, known, flat = (
        np.zeros(1 << _SLOT_BITS, np.uint16),
        distinct.view(np.uint64),
        sums.ravel(),
    )
    bits, hashes = np.empty(_HASHED_AT_ONCE, np.uint64), np.empty(_HASHED_AT_ONCE, np.uint16)
    count, distinct[0] = 0, np.nan
    for start in range(0, len(keys), _HASHED_AT_ONCE):
        some, classes = keys[start:][:_HASHED_AT_ONCE], is_positive[start:].view(np.uint8)
        for i in range(len(some)):  # On its own, this loop takes vector instructions.
            bits[i] = np.float64(some[i] + 0.0).view(np.uint64)
            mixed = (bits[i] ^ bits[i] >> np.uint64(32)) * np.uint64(_GOLDEN_RATIO)
            hashes[i] = np.uint16(mixed >> np.uint64(64 - _SLOT_BITS))
        for i in range(len(some)):
            entry = slots[hashes[i]]
            if known[entry] != bits[i]:
                slot = hashes[i]
                while slots[slot] and known[slots[slot]] != bits[i]:
                    slot = np.uint16(slot + 1)
                if not slots[slot]:
                    if count == _MAX_DISTINCT or (count == _TRIAL_DISTINCT and start < _TRIAL_ROWS):
                        return -1
                    count += 1
                    slots[slot], known[count], sums[count] = count, bits[i], 0.0
                entry = slots[slot]
            cell = np.uint32(2 * entry + classes[i])
            flat[cell] += 1.0 if weights is None else weights[np.uint64(start + i)]
            if len(cells):
                cells[np.uint64(start + i)] = cell - 2
    return count
