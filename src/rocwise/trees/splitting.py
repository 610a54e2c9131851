"""From a chosen candidate to a node's test, and the branch that each of its rows takes."""

from typing import NamedTuple

import numpy as np

from rocwise.core.compile import linked_kernel
from rocwise.core.types import Array
from rocwise.trees.candidates import known_sums, least_side, slack_of
from rocwise.trees.criteria import SQUARED, Growth, total_impurity
from rocwise.trees.cuts import PLACE, best_cut, midpoint
from rocwise.trees.nodes import NOMINAL, NUMERIC, OBLIQUE, TERM_WIDTH, weight_of
from rocwise.trees.oblique import class_sides, combination, projected, usable
from rocwise.trees.subsets import best_subset, category_sums

_MOST_EMPTY_BRANCHES = 64  # More share one leaf, which keeps the tree's size linear in the rows.


class Split(NamedTuple):
    kind: int
    attribute: int
    threshold: float
    branches: int
    otherwise: int
    terms: Array
    groups: Array
    """Each row's branch, or one past the last if its value is missing."""


@linked_kernel
def _two_groups(entries: Array, last: int, known: int) -> Array:
    groups = np.empty(len(entries), np.int32)
    for i in range(len(entries)):
        groups[np.uint64(entries[i] & PLACE)] = (i > last) + (i >= known)
    return groups


@linked_kernel
def numeric_split(
    entries: Array, last: int, known: int, ids: Array, columns: Array, attribute: int
) -> Split:
    low, high = ids[entries[last] & PLACE], ids[entries[last + 1] & PLACE]
    threshold = midpoint(columns[attribute, low], columns[attribute, high])
    groups = _two_groups(entries, last, known)
    return Split(NUMERIC, attribute, threshold, 2, -1, np.empty((0, TERM_WIDTH)), groups)


@linked_kernel
def nominal_split(
    entries: Array,
    rows: Array,
    stats: Array,
    attribute: int,
    categories: int,
    growth: Growth,
    logs: Array,
    sums: Array,
) -> Split:
    known = known_sums(entries, rows, stats, growth, sums)
    each = category_sums(entries[:known], rows, stats[1], growth)
    is_full = growth.multiway and categories - len(each) <= _MOST_EMPTY_BRANCHES
    terms = np.zeros((categories if is_full else len(each), TERM_WIDTH))
    for i in range(len(terms)):
        terms[i, 0] = terms[i, 1] = i
    branches, otherwise = len(terms), -1
    if not growth.multiway:
        is_regression = growth.criterion == SQUARED
        least = least_side(growth, weight_of(sums, is_regression) / weight_of(stats, is_regression))
        sides = best_subset(each, sums, least, -np.inf, slack_of(stats, growth), growth, logs)[2]
        branches = 2
        for i in range(len(terms)):
            terms[i, 1] = sides[i]
    elif not is_full:
        branches, otherwise = branches + 1, branches
    groups, listed = np.empty(len(entries), np.int32), 0
    for i in range(known):
        listed += i > 0 and (entries[i] ^ entries[i - 1]) > PLACE
        term = terms[entries[i] >> 32 if is_full else listed]
        term[0], groups[entries[i] & PLACE] = entries[i] >> 32, term[1]
    for entry in entries[known:]:
        groups[entry & PLACE] = branches
    return Split(NOMINAL, attribute, 0.0, branches, otherwise, terms, groups)


@linked_kernel
def oblique_or_else(
    single: Split,
    chosen: int,
    found: Array,
    ids: Array,
    rows: Array,
    lists: Array,
    attributes: Array,
    stats: Array,
    columns: Array,
    categories: Array,
    growth: Growth,
    logs: Array,
    scratch: Array,
) -> Split:
    """The split by a linear combination, if that beats the best single attribute."""
    numeric, slack = usable(found, attributes, categories, len(ids)), slack_of(stats, growth)
    weight = weight_of(stats, False)
    gain = found[chosen].gain * weight
    if len(numeric) < 2 or gain + slack >= total_impurity(stats, growth.criterion):
        return single
    sides = class_sides(lists[chosen * len(ids) :], found[chosen].last, rows, stats)
    terms = combination(columns, ids, rows, numeric, sides)
    values, entries = projected(columns, ids, terms)
    if not len(entries):
        return single
    _, last, _ = best_cut(
        entries, rows, stats, 0.0, weight, growth.min_leaf, gain, slack, growth, logs, scratch
    )
    if last < 0:
        return single
    threshold = midpoint(values[entries[last] & PLACE], values[entries[last + 1] & PLACE])
    return Split(OBLIQUE, 0, threshold, 2, -1, terms, _two_groups(entries, last, len(ids)))
