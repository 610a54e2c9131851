"""Splits of a nominal attribute: a branch for each category, or the best two sets of them."""

import numpy as np

from rocwise.core.compile import linked_kernel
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


@linked_kernel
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
    categories: Array, total: Array, least: float, slack: float, growth: Growth, logs: Array
) -> tuple[float, float, Array]:
    """The gain, the weight of one side, and each category's branch.

    With two classes or a number, the best split follows the order of the categories' means. With
    more, every subset is tried if there are few, and else the order of each common class's share.
    """
    count, is_regression = len(categories), growth.criterion == SQUARED
    side, other, trial = np.zeros(len(total)), np.empty(len(total)), np.zeros(count, np.int32)
    best, best_weight, branches = -np.inf, 0.0, np.zeros(count, np.int32)
    whole, weight = purity(total, growth.criterion, logs), weight_of(total, is_regression)

    def move(category: int) -> tuple[float, float]:
        trial[category] ^= 1
        for i in range(len(total)):
            side[i] += categories[category, i] * (2 * trial[category] - 1)
            other[i] = total[i] - side[i]
        own = weight_of(side, is_regression)
        if min(own, weight - own) < max(least * (1 - 1e-9), 1e-12 * weight):
            return -np.inf, own
        merit = purity(side, growth.criterion, logs) + purity(other, growth.criterion, logs)
        return merit - whole, own

    present, sizes = 0, np.empty(count)
    for own in total:
        present += own > 1e-12 * weight
    is_free = True  # Of the limit on size, under which the order may hide the best split.
    for category in range(count):
        sizes[category] = weight_of(categories[category], is_regression)
        is_free &= sizes[category] >= least * (1 - 1e-9)
    is_ordered = is_regression or present <= 2
    if count <= 3 or (count <= _ALL_SUBSETS_UP_TO and not (is_ordered and is_free)):
        chosen = 0
        for step in range(1, 1 << (count - 1)):  # In Gray's order, one category moves at a time.
            category = 0
            while not step >> category & 1:
                category += 1
            gain, own = move(category + 1)
            if gain > best + slack:
                best, best_weight, chosen = gain, own, step ^ step >> 1
        for category in range(1, count):
            branches[category] = chosen >> (category - 1) & 1
        return best, best_weight, branches
    labels, shares = order_of(-total), np.empty(count)
    for label in labels[: 1 if is_ordered else min(present, _MOST_ORDERINGS)]:
        for category in range(count):
            shares[category] = categories[category, 1 if is_regression else label] / sizes[category]
            trial[category] = 0
        for i in range(len(side)):
            side[i] = 0.0
        order, moved = order_of(shares), 0
        for i in range(count - 1):
            gain, own = move(order[i])
            if gain > best + slack:
                best, best_weight, moved = gain, own, i + 1
        for i in range(count if moved else 0):
            branches[order[i]] = i < moved
    if branches[0]:  # The first category takes the first branch.
        for category in range(count):
            branches[category] ^= 1
    return best, best_weight, branches
