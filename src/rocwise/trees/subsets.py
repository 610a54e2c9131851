"""Splits of a nominal attribute: a branch for each category, or the best two sets of them."""

import numpy as np

from rocwise.core.compile import linked_kernel, linked_lean_kernel
from rocwise.core.types import Array
from rocwise.trees.criteria import SQUARED, Growth, purity, x_log_x
from rocwise.trees.cuts import PLACE
from rocwise.trees.nodes import weight_of
from rocwise.trees.order import order_of

_ALL_SUBSETS_UP_TO = 14
_MOST_ORDERINGS = 16


@linked_kernel
def category_sums(entries: Array, rows: Array, centre: float, growth: Growth) -> Array:
    """A row for each category that is present, in order."""
    most = min(len(entries), (entries[-1] >> 32) - (entries[0] >> 32) + 1)
    sums = np.zeros((most, growth.classes if growth.classes else 2))
    category, previous = 0, entries[0]
    for entry in entries:
        category += (entry ^ previous) > PLACE
        previous, place, own = entry, np.uint64(entry & PLACE), np.uint64(category)
        if growth.classes:
            sums[own, np.uint32(np.int32(rows[place, 0]))] += rows[place, 1]
        else:
            sums[own, 0] += rows[place, 1]
            sums[own, 1] += rows[place, 1] * (rows[place, 0] - centre)
    return sums[: category + 1]


@linked_lean_kernel
def one_branch_each(
    categories: Array, total: Array, least: float, growth: Growth, logs: Array
) -> tuple[float, float]:
    """The gain, or -inf unless two branches hold enough; and the sum of their weights' x log x."""
    gain, sizes, large = -purity(total, growth.criterion, logs), 0.0, 0
    for sums in categories:
        weight = weight_of(sums, growth.criterion == SQUARED)
        gain += purity(sums, growth.criterion, logs)
        sizes += x_log_x(weight, logs)
        large += weight >= least * (1 - 1e-9)
    return gain if large >= 2 else -np.inf, sizes


@linked_kernel
def best_subset(
    categories: Array,
    total: Array,
    least: float,
    floor: float,
    slack: float,
    growth: Growth,
    logs: Array,
) -> tuple[float, float, Array]:
    """The gain, the weight of one side, and each category's branch. It is exact if above `floor`.

    With two classes or a number, the best split follows the order of the categories' means, unless
    that leaves a side too small. Otherwise every subset is tried if there are few, and else the
    order of each common class's share.
    """
    room = np.zeros((6, max(len(categories), len(total))))
    gain, weight = _search(categories, total, least, floor, slack, growth, logs, room)
    return gain, weight, room[0]


@linked_kernel
def _rank(keys: Array, order: Array) -> None:
    for place, own in enumerate(order_of(keys)):
        order[place] = own


@linked_lean_kernel
def _search(
    categories: Array,
    total: Array,
    least: float,
    floor: float,
    slack: float,
    growth: Growth,
    logs: Array,
    room: Array,
) -> tuple[float, float]:
    count, is_regression = len(categories), growth.criterion == SQUARED
    branches, shares, order = room[0], room[1][:count], room[2]
    side, other, by_size = room[3][: len(total)], room[4][: len(total)], room[5]
    whole, weight = purity(total, growth.criterion, logs), weight_of(total, is_regression)
    least = max(least * (1 - 1e-9), 1e-12 * weight)

    def move(category: int, sign: int) -> tuple[float, float, bool]:
        for i in range(len(total)):
            side[i] += categories[category, i] * sign
            other[i] = total[i] - side[i]
        size = weight_of(side, is_regression)
        merit = purity(side, growth.criterion, logs) + purity(other, growth.criterion, logs)
        return merit - whole, size, least <= size <= weight - least

    present = largest = 0
    for label in range(len(total)):
        present += total[label] > 1e-12 * weight
        largest, other[label] = label if total[label] > total[largest] else largest, -total[label]
    is_ordered, are_few = is_regression or present <= 2, count <= _ALL_SUBSETS_UP_TO
    if not (is_ordered or are_few):
        _rank(other, by_size)
    best, best_weight, bound = -np.inf, 0.0, -np.inf if is_ordered else np.inf
    for rank in range(1 if is_ordered else 0 if are_few else min(present, _MOST_ORDERINGS)):
        common = int(by_size[rank]) if rank else largest
        for category in range(count):
            size = weight_of(categories[category], is_regression)
            shares[category] = categories[category, 1 if is_regression else common] / size
        _rank(shares, order)
        side[:], moved = 0.0, 0
        for i in range(count - 1):
            gain, size, fits = move(int(order[i]), 1)
            bound = max(bound, gain)
            if fits and gain > best + slack:
                best, best_weight, moved = gain, size, i + 1
        for i in range(count if moved else 0):
            branches[int(order[i])] = i < moved
    if are_few and bound > max(best, floor) + slack:
        side[:] = 0.0
        for step in range(1, 1 << (count - 1)):  # In Gray's order, one category moves at a time.
            category, chosen = 0, step ^ step >> 1
            while not step >> category & 1:
                category += 1
            gain, size, fits = move(category + 1, 2 * (chosen >> category & 1) - 1)
            if fits and gain > best + slack:
                best, best_weight = gain, size
                for category in range(count):
                    branches[category] = 2 * chosen >> category & 1
    if branches[0]:  # The first category takes the first branch.
        for category in range(count):
            branches[category] = 1 - branches[category]
    return best, best_weight
