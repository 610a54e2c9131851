"""The best cut of a numeric attribute, in one pass over its sorted entries.

An entry holds the rank of a row's value in its high half, and the row's place in the node in its
low half. `rows[place]` is the row's target and weight. Each scan gives the gain times the weight,
the last entry of the first branch, and that branch's weight; or the entry -1 if no cut with enough
on both sides beats `floor`. Of cuts within `slack` of each other, the first wins.
"""

import math

import numpy as np

from rocwise.core.compile import linked_lean_kernel
from rocwise.core.types import Array
from rocwise.trees.criteria import GINI, SQUARED, Growth, x_log_x

PLACE = (1 << 32) - 1
MISSING = ((1 << 31) - 1) << 32
"""Entries from this on have no value, and come last."""

_MOST_SIDE = 25.0


@linked_lean_kernel
def best_cut(
    entries: Array,
    rows: Array,
    sums: Array,
    centre: float,
    weight: float,
    least: float,
    floor: float,
    slack: float,
    growth: Growth,
    logs: Array,
    scratch: Array,
) -> tuple[float, int, float]:
    if growth.corrects_cuts:
        least = max(min(0.1 * weight / growth.classes, _MOST_SIDE), least)
    least *= 1 - 1e-9
    if growth.criterion == SQUARED:
        return _by_squares(entries, rows, centre + sums[1] / weight, weight, least, floor, slack)
    if growth.criterion == GINI and growth.classes == 2:  # Gini is twice the variance of 0 and 1.
        found = _by_squares(entries, rows, sums[1] / weight, weight, least, floor / 2, slack / 2)
        return 2 * found[0], found[1], found[2]
    for label in range(growth.classes):
        scratch[0, label] = 0.0
    if growth.criterion == GINI:
        return _by_gini(entries, rows, sums, weight, least, floor, slack, scratch[0])
    gain, last, left, cuts = _by_entropy(
        entries, rows, sums, weight, least, floor, slack, logs, scratch
    )
    return gain - math.log2(cuts) if growth.corrects_cuts and cuts else gain, last, left


@linked_lean_kernel
def _by_squares(
    entries: Array,
    rows: Array,
    mean: float,
    weight: float,
    least: float,
    floor: float,
    slack: float,
) -> tuple[float, int, float]:
    best, last, best_left = floor, -1, 0.0
    bar = (floor + slack) / weight
    left = excess = 0.0
    following = entries[0]
    for i in range(1, len(entries)):
        entry, following = following, entries[np.uint64(i)]
        place = np.uint64(entry & PLACE)
        left += rows[place, 1]
        excess += rows[place, 1] * (rows[place, 0] - mean)
        sizes = left * (weight - left)
        is_better = (excess * excess > bar * sizes) & ((entry ^ following) > PLACE)
        if is_better and least <= left <= weight - least and sizes > 0:
            best, last, best_left = excess * excess * weight / sizes, i - 1, left
            bar = (best + slack) / weight
    return best, last, best_left


@linked_lean_kernel
def _by_gini(
    entries: Array,
    rows: Array,
    sums: Array,
    weight: float,
    least: float,
    floor: float,
    slack: float,
    passed: Array,
) -> tuple[float, int, float]:
    best, last, best_left = floor, -1, 0.0
    left = left_squares = right_squares = 0.0
    for own in sums:
        right_squares += own * own
    whole = right_squares / weight
    bar = whole + floor + slack
    following = entries[0]
    for i in range(1, len(entries)):
        entry, following = following, entries[np.uint64(i)]
        place = np.uint64(entry & PLACE)
        label, own = np.uint32(np.int32(rows[place, 0])), rows[place, 1]
        before = passed[label]
        passed[label] = before + own
        left += own
        left_squares += own * (2 * before + own)
        right_squares -= own * (2 * (sums[label] - before) - own)
        right = weight - left
        merit = left_squares * right + right_squares * left
        is_better = (merit > bar * left * right) & ((entry ^ following) > PLACE)
        if is_better and least <= left <= weight - least and right > 0:
            best, last, best_left = merit / (left * right) - whole, i - 1, left
            bar = whole + best + slack
    return best, last, best_left


@linked_lean_kernel
def _by_entropy(
    entries: Array,
    rows: Array,
    sums: Array,
    weight: float,
    least: float,
    floor: float,
    slack: float,
    logs: Array,
    scratch: Array,
) -> tuple[float, int, float, int]:
    """Also gives how many cuts there were to choose from."""
    passed, terms = scratch[0], scratch[1]
    best, last, best_left, cuts = floor, -1, 0.0, 0
    left, merit = 0.0, x_log_x(weight, logs)
    for i in range(len(sums)):
        terms[i] = x_log_x(sums[i], logs)
    following = entries[0]
    for i in range(1, len(entries)):
        entry, following = following, entries[np.uint64(i)]
        place = np.uint64(entry & PLACE)
        label, own = np.uint32(np.int32(rows[place, 0])), rows[place, 1]
        passed[label] = after = passed[label] + own
        left += own
        term = x_log_x(after, logs) + x_log_x(sums[label] - after, logs)
        merit += term - terms[label]
        terms[label] = term
        if (entry ^ following) > PLACE and least <= left <= weight - least:
            cuts += 1
            gain = merit - x_log_x(left, logs) - x_log_x(weight - left, logs)
            if gain > best + slack:
                best, last, best_left = gain, i - 1, left
    return best, last, best_left, cuts


@linked_lean_kernel
def midpoint(low: float, high: float) -> float:
    middle = low / 2 + high / 2
    return middle if low <= middle < high else low
