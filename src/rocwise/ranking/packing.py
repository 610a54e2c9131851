"""Sorting that carries a row's class and number along inside the score's own bits.

NumPy sorts float values with vector instructions, several times faster than it finds an order.
So whatever must travel with a score goes into its low bits, and the packed floats are sorted.
They are negated, to put the highest key first, and are never NaN or subnormal, which a sort may
rewrite.
"""

from typing import Any

import numpy as np

from rocwise.core.compile import kernel
from rocwise.core.threads import chunks, is_alone, over_chunks, parallel_map, thread_count
from rocwise.core.types import Array

CLASS_BIT = 1
_SHARED_FROM_ROWS = 1 << 16

_MAGNITUDE = (1 << 63) - 1
_SIGN = -(1 << 63)
_SMALLEST_NORMAL = 1 << 52
_LARGEST_FINITE = (2047 << 52) - 1
_EXPONENT_SHIFT = 512 << 52


def sort_with_classes(keys: Array, is_positive: Array) -> Array | None:
    """The keys, whole, each with its class in the lowest bit.

    That bit comes out of the exponent, so this gives None if a key other than zero is outside
    1e-153 to 1e153 in size.
    """
    packed = np.empty(len(keys))
    fits = all(over_chunks(_pack_classes, keys, is_positive, packed))
    return _in_order(packed, keys) if fits else None


def sort_with_rows(keys: Array, is_positive: Array, packed: Array) -> int:
    """Fill `packed` with keys that end in their row and class, and give the mask of those bits.

    Keys that differ only under the mask are left in no particular order.
    """
    mask = (2 << len(keys).bit_length()) - 1
    parallel_map(
        lambda r: _pack_rows(keys[r], is_positive[r], r.start, mask, packed[r]), chunks(len(keys))
    )
    _in_order(packed, keys)
    return mask


def run_ends(packed: Array, mask: int, places: Array) -> Array:
    """For each place, where the run ends that has the same bits outside the mask."""
    bits = packed.view(np.int64)[places]
    last = np.maximum((bits & ~mask).view(np.float64), (bits | mask).view(np.float64))
    return np.searchsorted(packed, last, side="right")


def _in_order(packed: Array, keys: Array) -> Array:
    """Files are often saved by score. Then only equal keys are out of order, which does no harm."""
    direction = _direction(keys)
    if direction > 0:
        _reverse(packed)
    return packed if direction else _sort(packed)


@kernel
def _direction(keys: Array) -> int:
    """-1 if they never rise, 1 if they never fall, else 0."""
    rises = falls = False
    for start in range(0, len(keys), 64):
        some = keys[start : start + 65]
        for i in range(len(some) - 1):
            rises |= some[i] < some[i + 1]
            falls |= some[i] > some[i + 1]
        if rises and falls:
            return 0
    return 1 if rises else -1


@kernel
def _reverse(values: Array) -> None:
    last = np.uint64(len(values) - 1)
    for i in range(np.uint64(len(values) // 2)):
        values[i], values[last - i] = values[last - i], values[i]


def _sort(packed: Array, threads: int = 0) -> Array:
    if len(packed) < _SHARED_FROM_ROWS or is_alone() or (threads := threads or thread_count()) == 1:
        packed.sort()
        return packed
    cut = len(packed) * (threads // 2) // threads
    packed.partition(cut)
    halves = [(packed[:cut], threads // 2), (packed[cut:], threads - threads // 2)]
    parallel_map(lambda half: _sort(*half), halves)
    return packed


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
def count_classes(packed: Array, counts: Array) -> int:
    """Count each class at each key of `sort_with_classes`, and give the number of distinct keys.

    The distinct keys overwrite the start of `packed`.
    """
    bits = packed.view(np.int64)
    entries = rows = positives = 0
    previous = 1
    for i in range(len(bits)):
        run = bits[i] & ~CLASS_BIT
        is_new = run != previous
        previous = run
        entries += is_new
        rows = (rows & (is_new - 1)) + 1
        positives = (positives & (is_new - 1)) + (bits[i] & CLASS_BIT)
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
def _pack_rows(keys: Array, is_positive: Array, first_row: int, mask: int, packed: Array) -> None:
    out = packed.view(np.int64)
    for i in range(len(keys)):
        bits: Any = np.float64(0.0 - keys[i]).view(np.int64)
        magnitude = min(max(bits & _MAGNITUDE, _SMALLEST_NORMAL), _LARGEST_FINITE)
        out[i] = (bits & _SIGN) | (magnitude & ~mask) | (first_row + i) << 1 | is_positive[i]
