"""A node's rows, with each attribute's entries in sorted order, and their division among branches.

A block holds the rows' ids, their targets and weights, and one list of entries after another. The
lists stay sorted when they are divided, so each attribute is sorted only once.
"""

from typing import Any

import numpy as np

from rocwise.core.compile import linked_kernel, linked_lean_kernel
from rocwise.core.types import Array
from rocwise.trees.cuts import PLACE


@linked_lean_kernel
def summarise(rows: Array, classes: int, stats: Array) -> None:
    for i in range(len(stats)):
        stats[i] = 0.0
    if classes == 2:  # In registers, no sum waits for the one before it to be stored.
        zeros = ones = 0.0
        for i in range(len(rows)):
            zeros, ones = zeros + rows[i, 1] * (1 - rows[i, 0]), ones + rows[i, 1] * rows[i, 0]
        stats[0], stats[1] = zeros, ones
    elif classes:
        for i in range(len(rows)):
            stats[np.uint32(np.int32(rows[i, 0]))] += rows[i, 1]
    elif len(rows):
        weight = total = squares = 0.0
        for i in range(len(rows)):  # About the first, so that equal targets have no error at all.
            weight += rows[i, 1]
            total += rows[i, 1] * (rows[i, 0] - rows[0, 0])
        mean = rows[0, 0] + total / weight
        for i in range(len(rows)):
            squares += rows[i, 1] * (rows[i, 0] - mean) ** 2
        stats[0], stats[1], stats[2] = weight, mean, squares


@linked_lean_kernel
def add_share(stats: Array, other: Array, share: float, classes: int) -> None:
    if classes:
        for label in range(classes):
            stats[label] += share * other[label]
    elif share * other[0] > 0:
        added, gap = share * other[0], other[1] - stats[1]
        part = added / (stats[0] + added)
        stats[2] += share * other[2] + gap * gap * stats[0] * part
        stats[0], stats[1] = stats[0] + added, stats[1] + gap * part


@linked_kernel
def grouped(ids: Array, rows: Array, groups: Array, count: int) -> tuple[Array, ...]:
    """The ids and rows group by group, where each group starts, and each row's new place."""
    starts, places = np.zeros(count + 2, np.int64), np.empty(len(ids), np.int32)
    for group in groups:
        starts[np.uint32(group + 2)] += 1
    for group in range(count):
        starts[group + 2] += starts[group + 1]
    new_ids, new_rows = np.empty(len(ids), np.int32), np.empty((len(ids), 2))
    for i in range(len(ids)):
        group = np.uint32(groups[i] + 1)
        place = np.uint64(starts[group])
        starts[group] += 1
        places[i], new_ids[place] = place, ids[i]
        new_rows[place, 0], new_rows[place, 1] = rows[i, 0], rows[i, 1]
    return new_ids, new_rows, starts[: count + 1], places


@linked_kernel
def grouped_lists(lists: Array, kept: Array, groups: Array, starts: Array, places: Array) -> Array:
    """For each group in turn, its part of each list that is `kept`."""
    length, width = len(places), len(kept)
    out, cursors = np.empty(width * length, np.int64), np.empty(len(starts) - 1, np.int64)
    for j in range(width):
        for group in range(len(cursors)):
            cursors[group] = width * starts[group] + j * (starts[group + 1] - starts[group])
        for entry in lists[kept[j] * length : (kept[j] + 1) * length]:
            old = np.uint64(entry & PLACE)
            own = np.uint32(groups[old])
            out[np.uint64(cursors[own])] = entry & ~PLACE | (places[old] - starts[own])
            cursors[own] += 1
    return out


@linked_kernel
def two_way_lists(
    lists: Array, kept: Array, starts: Array, places: Array, shares: Array
) -> tuple[Array, Array]:
    """Each branch's lists with the missing rows already in them, which spares merging them in.

    Every entry is written to both, and only those that take it move on.
    """
    length, middle, missing = len(places), starts[1], starts[2]
    if missing == length:
        return _parted(lists, kept, middle, places)
    homes, first_size, second_size = np.empty((length, 2), np.int32), 0, 0
    for old, place in enumerate(places):
        is_missing = place >= missing
        first = (place < middle) | is_missing & (shares[0] > 0)
        second = (place >= middle) & ((shares[1] > 0) | (not is_missing))
        homes[old, 0] = (place - is_missing * (missing - middle)) | (first - 1)
        homes[old, 1] = (place - middle) | (second - 1)
        first_size, second_size = first_size + first, second_size + second
    one = np.empty(len(kept) * first_size + 1, np.int64)
    other = np.empty(len(kept) * second_size + 1, np.int64)
    a = b = 0
    for attribute in kept:
        for entry in lists[attribute * length : (attribute + 1) * length]:
            own = np.uint64(entry & PLACE)
            left, right, rank = homes[own, 0], homes[own, 1], entry & ~PLACE
            one[np.uint64(a)], other[np.uint64(b)] = rank | left, rank | right
            a, b = a + (left >= 0), b + (right >= 0)
    return one[:a], other[:b]


@linked_kernel
def _parted(lists: Array, kept: Array, middle: int, places: Array) -> tuple[Array, Array]:
    """With no row missing, one write is enough. `places` become each row's move and side."""
    length, out = len(places), np.empty(len(kept) * len(places), np.int64)
    for i in range(length):
        is_second = places[i] >= middle
        places[i] = (places[i] - is_second * middle - i) * 2 + is_second
    left, right = np.uint64(0), np.uint64(len(kept) * middle)
    for attribute in kept:
        first = np.uint64(attribute * length)
        for i in range(length):
            entry = lists[first + np.uint64(i)]
            move = np.int64(places[np.uint64(entry & PLACE)])
            side: Any = np.uint64(move & 1)
            out[left ^ ((left ^ right) & (np.uint64(0) - side))] = entry + (move >> 1)
            left, right = left + (np.uint64(1) - side), right + side
    return out[:left], out[left:]


@linked_kernel
def with_missing(
    ids: Array, rows: Array, lists: Array, start: int, stop: int, missing: int, share: float
) -> tuple[Array, Array, Array]:
    """One group of a grouped block, with a share of the rows from `missing` on."""
    width, own, more = len(lists) // len(ids), stop - start, len(ids) - missing
    if not (share and more):
        return ids[start:stop], rows[start:stop], lists[width * start : width * stop]
    new_ids, new_rows = np.empty(own + more, np.int32), np.empty((own + more, 2))
    for i in range(own + more):
        source, part = (start + i, 1.0) if i < own else (missing + i - own, share)
        new_ids[i], new_rows[i, 0], new_rows[i, 1] = (
            ids[source],
            rows[source, 0],
            rows[source, 1] * part,
        )
    merged = np.empty(width * (own + more), np.int64)
    for j in range(width):
        first, second = lists[width * start + j * own :], lists[width * missing + j * more :]
        out, a, b = merged[j * (own + more) :], 0, 0
        while a < own and b < more:
            one, other = first[np.uint64(a)], second[np.uint64(b)] + own
            is_other = other >> 32 < one >> 32
            out[np.uint64(a + b)] = other if is_other else one
            a, b = a + 1 - is_other, b + is_other
        for i in range(a, own):
            out[i + b] = first[i]
        for i in range(b, more):
            out[own + i] = second[i] + own
    return new_ids, new_rows, merged
