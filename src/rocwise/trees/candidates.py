"""Each attribute's best split of a node, and the choice among them."""

import numpy as np

from rocwise.core.compile import linked_kernel, linked_lean_kernel
from rocwise.core.types import Array
from rocwise.trees.criteria import SQUARED, Growth, total_impurity, x_log_x
from rocwise.trees.cuts import MISSING, PLACE, best_cut
from rocwise.trees.nodes import weight_of
from rocwise.trees.subsets import best_subset, category_sums, one_branch_each

CANDIDATE = np.dtype(
    [
        ("gain", np.float64),  # On the known rows, times their share. -inf if it cannot split.
        ("split_info", np.float64),
        ("known", np.int64),  # Entries with a value, or 0 if all have the same.
        ("last", np.int64),
    ]
)

_TIED = 1e-10  # Of the node's impurity: a smaller lead is a rounding error.
_NEARLY_AVERAGE, _LEAST_RATIO = 1e-3, 1e-6
_MANY_VALUES = 0.3


@linked_lean_kernel
def slack_of(stats: Array, growth: Growth) -> float:
    return _TIED * total_impurity(stats, growth.criterion)


@linked_lean_kernel
def least_side(growth: Growth, known_share: float) -> float:
    """Of the known rows. But for C4.5, a side's part of the missing rows counts too."""
    return growth.min_leaf * (1.0 if growth.corrects_cuts else known_share)


@linked_lean_kernel
def known_sums(entries: Array, rows: Array, stats: Array, growth: Growth, sums: Array) -> int:
    """Fill `sums` for the rows that have a value, about the node's mean, and count those rows."""
    for i in range(len(sums)):
        sums[i] = stats[i] if growth.classes or not i else 0.0
    known = len(entries)
    while known and entries[known - 1] >= MISSING:
        known -= 1
        place = entries[known] & PLACE
        if growth.classes:
            sums[int(rows[place, 0])] -= rows[place, 1]
        else:
            sums[0] -= rows[place, 1]
            sums[1] -= rows[place, 1] * (rows[place, 0] - stats[1])
    return known


@linked_lean_kernel
def assess(
    rows: Array,
    lists: Array,
    attributes: Array,
    stats: Array,
    categories: Array,
    growth: Growth,
    logs: Array,
    wants_all: bool,
    scratch: Array,
    found: Array,
) -> None:
    """Fill `found`. Unless all are wanted, a cut that beats no earlier attribute is not found."""
    weight, slack = weight_of(stats, growth.criterion == SQUARED), slack_of(stats, growth)
    impurity = total_impurity(stats, growth.criterion)
    sums, floor, is_unbeatable = scratch[2], -weight - impurity, False
    for place in range(len(attributes)):
        one, entries = found[place], lists[place * len(rows) : (place + 1) * len(rows)]
        one.gain, one.known, one.last = -np.inf, 0, -1
        if is_unbeatable:
            continue
        known = known_sums(entries, rows, stats, growth, sums)
        if known < 2 or (entries[0] ^ entries[known - 1]) <= PLACE:
            continue
        entries, own = entries[:known], weight_of(sums, growth.criterion == SQUARED)
        one.known, least = known, least_side(growth, own / weight)
        left = sizes = 0.0
        if not categories[attributes[place]]:
            gain, one.last, left = best_cut(
                entries, rows, sums, stats[1], own, least, floor, slack, growth, logs, scratch
            )
            gain = gain if one.last >= 0 else -np.inf
        else:
            gain, left, sizes = _by_categories(
                entries, rows, stats[1], sums, least, floor, slack, growth, logs
            )
        one.gain = gain / weight
        if wants_all:
            sizes += x_log_x(left, logs) + x_log_x(own - left, logs) if left else 0.0
            one.split_info = (x_log_x(weight, logs) - sizes - x_log_x(weight - own, logs)) / weight
        else:
            floor = max(floor, gain)
            is_unbeatable = known == len(rows) and gain >= impurity - slack / 2


@linked_kernel
def _by_categories(
    entries: Array,
    rows: Array,
    centre: float,
    sums: Array,
    least: float,
    floor: float,
    slack: float,
    growth: Growth,
    logs: Array,
) -> tuple[float, float, float]:
    """The gain; and the first side's weight or, for many branches, their sum of w log w."""
    each = category_sums(entries, rows, centre, growth)
    if growth.multiway:
        gain, sizes = one_branch_each(each, sums, least, growth, logs)
        return gain, 0.0, sizes
    gain, left, _ = best_subset(each, sums, least, floor, slack, growth, logs)
    return gain, left, 0.0


@linked_lean_kernel
def choose(
    found: Array, attributes: Array, stats: Array, categories: Array, rows: int, growth: Growth
) -> int:
    """The place of the winner, or -1. `rows` counts those of the whole tree."""
    chosen, best = -1, -np.inf
    if not growth.by_ratio:
        slack = slack_of(stats, growth) / weight_of(stats, growth.criterion == SQUARED)
        for place in range(len(attributes)):
            if found[place].gain > best + slack:
                chosen, best = place, found[place].gain
        return chosen
    # An attribute with very many values has no say in the average, unless all are such.
    all_are_many = True
    for count in categories:
        all_are_many &= count >= _MANY_VALUES * rows
    total = counted = 0.0
    for place in range(len(attributes)):
        count = categories[attributes[place]]
        if not count and found[place].gain <= _LEAST_RATIO:
            found[place].gain = -np.inf
        if found[place].gain > -np.inf and (all_are_many or count < _MANY_VALUES * rows):
            total, counted = total + found[place].gain, counted + 1
    best = 0.0
    for place in range(len(attributes) if counted else 0):
        one = found[place]
        is_able = one.gain >= total / counted - _NEARLY_AVERAGE and one.split_info > 0
        if is_able and one.gain / one.split_info > best + _LEAST_RATIO:
            chosen, best = place, one.gain / one.split_info
    return chosen
