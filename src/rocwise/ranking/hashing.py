"""Numbering rows without sorting them, where scores take few distinct values."""

import numpy as np

from rocwise.core.compile import kernel
from rocwise.core.types import Array

_MAX_DISTINCT = 1 << 14
_SLOT_BITS = 16
_TRIAL_ROWS, _TRIAL_DISTINCT = 1024, 1000
_GOLDEN_RATIO = 0x9E3779B97F4A7C15


def number_few(keys: Array) -> tuple[Array, Array] | None:
    """The distinct keys as first met, and each row's place among them; None if they are many."""
    distinct, entries = np.empty(_MAX_DISTINCT), np.empty(len(keys), np.uint32)
    count = _number(keys, distinct, entries)
    return None if count < 0 else (distinct[:count].copy(), entries)


@kernel
def _number(keys: Array, distinct: Array, entries: Array) -> int:
    slots = np.zeros(1 << _SLOT_BITS, np.uint16)  # An entry's number plus one, or 0 if free.
    known = distinct.view(np.uint64)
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
            known[count] = bits
            count += 1
            slots[slot] = count
        entries[i] = slots[slot] - 1
    return count
