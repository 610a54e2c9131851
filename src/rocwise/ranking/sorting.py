"""Sorting that carries a row's class or number along inside the score's own bits.

NumPy sorts float values with vector instructions, several times faster than it finds an order.
So whatever must travel with a score is packed into its low bits, and the packed floats are sorted.
Packed floats are never NaN or subnormal, which a sort may rewrite.
"""

from typing import Any

import numpy as np

from rocwise.core.compile import kernel
from rocwise.core.types import Array

_MAGNITUDE = (1 << 63) - 1
_SIGN = -(1 << 63)
_SMALLEST_NORMAL = 1 << 52
_LARGEST_FINITE = (2047 << 52) - 1
_EXPONENT_SHIFT = 512 << 52


def count_classes(keys: Array, is_positive: Array) -> tuple[Array, Array] | None:
    """The distinct keys from the highest down, and the negatives and positives at each.

    The class takes one bit of the exponent, so this gives None if a key other than zero is outside
    1e-153 to 1e153 in size.
    """
    packed = np.empty(len(keys))
    if not _pack_classes(keys, is_positive, packed):
        return None
    packed.sort()
    counts = np.empty((len(keys), 2))
    entries = _count_runs(packed, counts)
    return packed[:entries], counts[:entries]


def number_rows(keys: Array) -> tuple[Array, Array]:
    """The distinct keys from the highest down, and each row's place among them."""
    packed = np.empty(len(keys))
    row_mask = (1 << len(keys).bit_length()) - 1
    _pack_rows(keys, row_mask, packed)
    packed.sort()
    order = packed.view(np.int64)
    order &= row_mask
    distinct, entries = np.empty(len(keys)), np.empty(len(keys), np.uint32)
    count = _number_runs(keys, order, distinct, entries)
    if count < 0:
        # Some keys differ only in the bits that gave way. The stable sort is quick to finish
        # what is nearly in order.
        count = _number_runs(
            keys, order[np.argsort(-keys[order], kind="stable")], distinct, entries
        )
    return distinct[:count], entries


@kernel
def _pack_classes(keys: Array, is_positive: Array, packed: Array) -> bool:
    out = packed.view(np.int64)
    misfits = 0
    for i in range(len(keys)):
        bits: Any = np.float64(0.0 - keys[i]).view(np.int64)
        magnitude = (bits & _MAGNITUDE) - _EXPONENT_SHIFT
        misfits += (bits != 0) & ((magnitude < 2 << 52) | (magnitude >= 1023 << 52))
        out[i] = (bits & _SIGN) | max(magnitude, _SMALLEST_NORMAL) << 1 | is_positive[i]
    return misfits == 0


@kernel
def _count_runs(packed: Array, counts: Array) -> int:
    """Overwrites the start of `packed` with the distinct keys."""
    bits = packed.view(np.int64)
    entries = rows = positives = 0
    previous = 1
    for i in range(len(bits)):
        run = bits[i] & ~1
        is_new = run != previous
        previous = run
        entries += is_new
        rows = (rows & (is_new - 1)) + 1
        positives = (positives & (is_new - 1)) + (bits[i] & 1)
        entry = np.uint64(entries - 1)
        bits[entry] = run
        counts[entry, 0] = rows - positives
        counts[entry, 1] = positives
    for i in range(entries):
        magnitude = (bits[i] & _MAGNITUDE) >> 1
        key = (~bits[i] & _SIGN) | (magnitude + _EXPONENT_SHIFT)
        bits[i] = 0 if magnitude == _SMALLEST_NORMAL else key
    return entries


@kernel
def _pack_rows(keys: Array, row_mask: int, packed: Array) -> None:
    out = packed.view(np.int64)
    for i in range(len(keys)):
        bits: Any = np.float64(0.0 - keys[i]).view(np.int64)
        magnitude = min(max(bits & _MAGNITUDE, _SMALLEST_NORMAL), _LARGEST_FINITE)
        out[i] = (bits & _SIGN) | (magnitude & ~row_mask) | i


@kernel
def _number_runs(keys: Array, order: Array, distinct: Array, entries: Array) -> int:
    """The number of distinct keys, or -1 if `order` is not from the highest key down."""
    count, inversions = 0, 0
    previous = np.nan
    for i in range(len(order)):
        row = np.uint64(order[i])
        key = keys[row] + 0.0
        inversions += key > previous
        count += key != previous
        previous = key
        distinct[np.uint64(count - 1)] = key
        entries[row] = count - 1
    return -1 if inversions else count
