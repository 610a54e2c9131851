"""Sorting inside compiled loops. Numba's own takes seconds to compile, and is slower."""

import numpy as np

from rocwise.core.compile import linked_kernel
from rocwise.core.types import Array


@linked_kernel
def order_of(keys: Array) -> Array:
    """A stable `argsort`, by merging runs without branches."""
    count = len(keys)
    order, merged = np.empty(count, np.uint32), np.empty(count, np.uint32)
    for i in range(count):
        order[i] = i
    width = 1
    while width < count:
        for start in range(0, count, 2 * width):
            middle, stop = min(start + width, count), min(start + 2 * width, count)
            left, right, out = start, middle, start
            while left < middle and right < stop:
                one, other = order[np.uint64(left)], order[np.uint64(right)]
                is_right = keys[other] < keys[one]
                merged[np.uint64(out)] = other if is_right else one
                left, right, out = left + 1 - is_right, right + is_right, out + 1
            rest = left if left < middle else right
            for i in range(stop - out):
                merged[out + i] = order[rest + i]
        order, merged, width = merged, order, 2 * width
    return order
