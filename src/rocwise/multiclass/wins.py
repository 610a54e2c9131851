"""The compiled loops behind the AUCs of many splits. Rows are grouped by class throughout.

Only the scored side of a split is sorted. The other rows find their places among its distinct keys
through an index of buckets, which is several times cheaper than sorting them too.
"""

from typing import Any

import numpy as np

from rocwise.core.compile import kernel, summing_kernel
from rocwise.core.types import Array

_TILE_ROWS = 1024  # Few enough for the splits of a batch to find the columns still in the cache.
_SCANNED = 4  # Keys that a search compares at once, without branching.
_MOST_BUCKETS = 1 << 20
_LARGEST_SINGLE = 1e38


@kernel
def gather(scores: Array, rows: Array, wanted: Array, columns: Array, first: int) -> None:
    """`columns[:, first:] = scores[rows][:, wanted].T`, for as many places as there are rows."""
    for start in range(0, len(rows), 64):
        tile = rows[start : start + 64]
        for place, column in enumerate(wanted):
            source, out = scores[:, column], columns[place, first + start :]
            for i in range(len(tile)):
                out[i] = source[np.uint64(tile[i])]


@kernel
def sum_sides(columns: Array, signs: Array, dropped_bits: int, keys: Array) -> None:
    """For each split, the sum of the columns with the sign 1. A sum of several is rounded."""
    sides = [np.flatnonzero(split > 0) for split in signs]
    for start in range(0, columns.shape[1], _TILE_ROWS):
        stop = start + _TILE_ROWS
        for split, side in enumerate(sides):
            out, first = keys[split, start:stop], columns[side[0], start:stop]
            if len(side) % 2:
                for i in range(len(out)):
                    out[i] = first[i] + 0.0
            else:
                second = columns[side[1], start:stop]
                for i in range(len(out)):
                    out[i] = np.float64(first[i]) + second[i] + 0.0
            for place in range(2 - len(side) % 2, len(side), 2):
                one, other = columns[side[place], start:stop], columns[side[place + 1], start:stop]
                for i in range(len(out)):
                    out[i] = out[i] + one[i] + other[i]
            if len(side) > 1:
                round_off(out, dropped_bits)


@kernel
def round_off(sums: Array, dropped_bits: int) -> None:
    bits, half = sums.view(np.int64), 1 << (dropped_bits - 1)
    for i in range(len(bits)):
        bits[i] = (bits[i] + half) & -(2 * half)


@kernel
def scored_keys(keys: Array, starts: Array, signs: Array) -> Array:
    """For each split, the keys of the rows on its scored side, padded with infinity."""
    longest = 0
    for split in signs:
        longest = max(longest, np.sum(np.diff(starts) * (split > 0)))
    chosen = np.empty((len(signs), longest + _SCANNED + 1))
    for split in range(len(signs)):
        out = chosen[split]
        for label in np.flatnonzero(signs[split] > 0):
            own = keys[split, starts[label] : starts[label + 1]]
            for i in range(len(own)):
                out[i] = own[i]
            out = out[len(own) :]
        out[:] = np.inf
    return chosen


@kernel
def count_wins(
    keys: Array,
    ranked: Array,
    starts: Array,
    signs: Array,
    weights: Array | None,
    emphasis: Array,
    wins: Array,
    influence: Array,
) -> None:
    """Fill `wins[split, j]` with the AUC of the scored side against class j, if its sign is -1.

    `ranked` holds the sorted `scored_keys`. Unless `influence` is empty, the gradient of the sum of
    `emphasis * wins` is added to it, but for a term that is the same throughout each class.
    """
    slots = np.empty(keys.shape[1], np.uint32)
    for split in range(len(signs)):
        own, sides = keys[split], signs[split]
        scored, others = np.flatnonzero(sides > 0), np.flatnonzero(sides < 0)
        distinct, sums = _distinct(ranked[split], np.sum(starts[scored + 1] - starts[scored]))
        scale = _scale(distinct)
        firsts = _index(distinct, scale, slots)
        for label in np.flatnonzero(sides) if weights is not None or len(influence) else others:
            rows = slice(starts[label], starts[label + 1])
            _find(own[rows], ranked[split], firsts, scale, slots[rows])
        if weights is not None:
            sums[:] = 0.0
            for label in scored:
                _add_up(slots, weights, starts[label], starts[label + 1], 1.0, sums)
        total = _place(sums[::-1])
        beaten = np.zeros(len(sums) if len(influence) else 0)
        for label in others:
            start, stop = starts[label], starts[label + 1]
            size = stop - start if weights is None else weights[start:stop].sum()
            wins[split, label] = _look_up(sums, slots, weights, start, stop) / (total * size)
            if len(influence):
                share = emphasis[split, label] / (total * size)
                _hand_out(sums, slots[start:stop], share, influence[start:stop])
                _add_up(slots, weights, start, stop, share, beaten)
        if len(influence):
            _place(beaten)
            for label in scored:
                rows = slice(starts[label], starts[label + 1])
                _hand_out(beaten, slots[rows], 1.0, influence[rows])


@kernel
def _distinct(ranked: Array, length: int) -> tuple[Array, Array]:
    """The distinct keys, moved to the front, and the rows in each slot.

    Slot 2i + 1 is key i, and slot 2i the gap below it.
    """
    counts = np.zeros(2 * length + 2)
    count = run = 0
    previous = np.nan
    for i in range(length):
        is_new = ranked[i] != previous
        previous = ranked[i]
        count += is_new
        run = (run & (is_new - 1)) + 1
        ranked[np.uint64(count - 1)], counts[np.uint64(2 * count - 1)] = previous, run
    ranked[count : count + _SCANNED + 1] = np.inf
    return ranked[:count], counts[: 2 * count + 2]


@kernel
def _logarithm(key: Any) -> Any:
    """A rising stand-in for one, read off the bits of a float32."""
    bits: Any = np.float32(key).view(np.int32)
    return np.float32(np.int32(bits if bits >= 0 else bits ^ 0x7FFFFFFF))


@kernel
def _held(key: Any, low: Any, high: Any) -> Any:
    key = key if key > low else low
    return key if key < high else high


@kernel
def _scale(distinct: Array) -> tuple[Any, ...]:
    """Some buckets are even over the bulk of the keys, and some logarithmic over them all."""
    outliers, buckets = len(distinct) // 128, min(len(distinct) * 2 // 3 + 1, _MOST_BUCKETS)
    low = np.float32(_held(distinct[outliers], -_LARGEST_SINGLE, _LARGEST_SINGLE))
    high = np.float32(_held(distinct[-1 - outliers], -_LARGEST_SINGLE, _LARGEST_SINGLE))
    even = np.float32(min(buckets / np.float64(high - low), _LARGEST_SINGLE))
    least, most = _logarithm(distinct[0]), _logarithm(distinct[-1])
    return low, high, even, least, most, np.float32(buckets / (2 * (most - least) + 1))


@kernel
def _bucket(keys: Array, scale: tuple[Any, ...], out: Array) -> None:
    """A higher key never has a lower bucket."""
    low, high, even, least, most, logarithmic = scale
    for i in range(len(keys)):
        key = np.float32(keys[i])
        place = (_held(key, low, high) - low) * even
        out[i] = np.int32(place + (_held(_logarithm(key), least, most) - least) * logarithmic)


@kernel
def _index(distinct: Array, scale: tuple[Any, ...], scratch: Array) -> Array:
    """For each bucket, how many distinct keys lie in lower ones."""
    _bucket(np.array([np.inf]), scale, scratch)
    firsts = np.zeros(scratch[0] + 2, np.uint32)
    _bucket(distinct, scale, scratch)
    for i in range(len(distinct)):
        firsts[np.uint64(scratch[i]) + np.uint64(1)] = i + 1
    highest = np.uint32(0)
    for i in range(len(firsts)):
        firsts[i] = highest = max(highest, firsts[i])
    return firsts


@kernel
def _find(keys: Array, distinct: Array, firsts: Array, scale: tuple[Any, ...], out: Array) -> None:
    """The slot of each key."""
    _bucket(keys, scale, out)
    one = np.uint64(1)
    for i in range(len(keys)):
        key, bucket = keys[i], np.uint64(out[i])
        first = np.uint64(firsts[bucket])
        length = np.uint64(firsts[bucket + one]) - first
        while length > np.uint64(_SCANNED):
            half = length >> one
            first += half * np.uint64(distinct[first + half] < key)
            length -= half
        below = first
        for step in range(_SCANNED):
            below += np.uint64(distinct[first + np.uint64(step)] < key)
        out[i] = below + below + np.uint64(distinct[below] == key)


@kernel
def _place(sums: Array) -> float:
    """Turn each slot's weight into that of the slots before it and half of its own."""
    total = 0.0
    for pair in range(len(sums) // 2):  # Two at a time halves the chain of additions.
        first, second = sums[2 * pair], sums[2 * pair + 1]
        sums[2 * pair], sums[2 * pair + 1] = total + 0.5 * first, total + (first + 0.5 * second)
        total += first + second
    return total


@kernel
def _add_up(
    slots: Array, weights: Array | None, start: int, stop: int, factor: float, sums: Array
) -> None:
    for i in range(np.uint64(start), np.uint64(stop)):
        sums[slots[i]] += factor if weights is None else factor * weights[i]


@summing_kernel
def _look_up(table: Array, slots: Array, weights: Array | None, start: int, stop: int) -> float:
    total = 0.0
    for i in range(np.uint64(start), np.uint64(stop)):
        total += table[slots[i]] if weights is None else table[slots[i]] * weights[i]
    return total


@kernel
def _hand_out(table: Array, slots: Array, factor: float, influence: Array) -> None:
    for i in range(len(slots)):
        influence[i] += factor * table[slots[i]]
