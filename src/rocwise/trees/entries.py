"""Each attribute's rows in sorted order, as the entries that `cuts` describes.

NumPy sorts values several times faster than it finds an order, so a row's number travels in the
low bits of its value.
"""

import numpy as np

from rocwise.core.compile import linked_kernel
from rocwise.core.threads import parallel_map
from rocwise.core.types import Array
from rocwise.trees.cuts import MISSING
from rocwise.trees.order import order_of

_SORTED_AT_ONCE = 1 << 16
_MAGNITUDE = (1 << 63) - 1


def sorted_entries(columns: Array, categories: Array) -> Array:
    width, length = columns.shape
    lists, step = np.empty((width, length), np.int64), max(_SORTED_AT_ONCE // length, 1)
    mask = (1 << length.bit_length()) - 1

    def sort(first: int) -> None:
        some = slice(first, first + step)
        _pack(columns[some], mask, lists[some])
        lists[some].sort()
        _unpack(columns[some], categories[some], mask, lists[some])

    parallel_map(sort, range(0, width, step))
    return lists.ravel()


@linked_kernel
def _pack(columns: Array, mask: int, lists: Array) -> None:
    for attribute in range(len(lists)):
        column, packed = columns[attribute], lists[attribute]
        for i in range(len(packed)):
            bits = int(np.float64(column[i] + 0.0).view(np.int64))
            key = bits ^ (bits >> 63 & _MAGNITUDE) if column[i] == column[i] else _MAGNITUDE
            packed[i] = key & ~mask | i


@linked_kernel
def _unpack(columns: Array, categories: Array, mask: int, lists: Array) -> None:
    """A category is its own rank."""
    values = np.empty(lists.shape[1])
    for attribute in range(len(lists)):
        column, entries = columns[attribute], lists[attribute]
        is_sorted = True
        for i in range(len(entries)):
            values[i] = column[np.uint64(entries[i] & mask)]
        for i in range(1, len(entries)):
            is_sorted &= not values[np.uint64(i)] < values[np.uint64(i - 1)]
        if not is_sorted:
            _finish(entries, mask, values)
        rank, previous = -1, np.nan
        for i in range(len(entries)):
            value = values[i]
            rank += value != previous
            previous = value
            own = (int(value) if categories[attribute] else rank) << 32
            entries[i] = entries[i] & mask | (own if value == value else MISSING)


@linked_kernel
def _finish(entries: Array, mask: int, values: Array) -> None:
    """Sort the runs whose values differ only in the bits that made room for the row."""
    start = 0
    for stop in range(1, len(entries) + 1):
        if stop < len(entries) and not (entries[stop] ^ entries[start]) & ~mask:
            continue
        if stop - start > 1:
            old_entries, old_values = entries[start:stop].copy(), values[start:stop].copy()
            for i, source in enumerate(order_of(old_values)):
                entries[start + i], values[start + i] = old_entries[source], old_values[source]
        start = stop
