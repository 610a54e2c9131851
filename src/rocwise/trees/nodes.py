"""A tree as flat arrays. Node 0 is the root, and a node's children are next to each other."""

from typing import NamedTuple

import numpy as np

from rocwise.core.compile import linked_kernel, linked_lean_kernel
from rocwise.core.types import Array

LEAF, NUMERIC, NOMINAL, OBLIQUE = range(4)

NODE = np.dtype(
    [
        ("threshold", np.float64),  # Up to and including it, a row takes the first branch.
        ("kind", np.int32),
        ("attribute", np.int32),
        ("first", np.int32),
        ("branches", np.int32),
        ("start", np.int32),  # Of its rows in the table of terms.
        ("stop", np.int32),
        ("otherwise", np.int32),  # The branch of a category that is not listed, or -1 for all.
    ],
    align=True,
)

TERM_WIDTH = 4
"""A nominal test lists (category, branch) in rising order. An oblique one lists (attribute, centre,
coefficient, share of the importance)."""

NEGLIGIBLE = 1e-3
"""A branch with a smaller share gets its part of the missing rows in its counts, but not the rows
themselves. Otherwise an attribute with very many values would copy them for each."""


class Nodes(NamedTuple):
    tests: Array
    stats: Array
    """Each class's weight; or the weight, the mean and the sum of squared errors."""
    terms: Array


@linked_lean_kernel
def weight_of(stats: Array, is_regression: bool) -> float:
    total = stats[0]
    for label in range(1, 0 if is_regression else len(stats)):
        total += stats[label]
    return float(total)


def weights(nodes: Nodes, is_regression: bool) -> Array:
    return np.asarray(nodes.stats[:, 0] if is_regression else nodes.stats.sum(axis=1))


def parents(tests: Array) -> Array:
    """For compact nodes. The root is its own."""
    return np.concatenate([[0], np.arange(len(tests)).repeat(tests["branches"])])


def over_children(tests: Array, values: Array) -> Array:
    """For compact nodes, the sum of these values over each one's children."""
    return np.bincount(parents(tests)[1:], values[1:], len(tests))


def compact(nodes: Nodes, cut: Array | None = None) -> Nodes:
    """With the `cut` nodes as leaves, nothing unreachable, and the rest numbered level by level."""
    tests = np.zeros(len(nodes.tests), NODE)
    order, terms = _level_by_level(
        nodes.tests, np.zeros(len(tests), np.bool_) if cut is None else cut, tests, len(nodes.terms)
    )
    return Nodes(tests[: len(order)].copy(), nodes.stats.take(order, axis=0), nodes.terms[terms])


@linked_kernel
def _level_by_level(old: Array, cut: Array, new: Array, most_terms: int) -> tuple[Array, Array]:
    """Fill in the `new` tests, and give the old numbers of their nodes and of their terms."""
    order, terms = np.zeros(len(old), np.int64), np.empty(most_terms, np.int64)
    done, count, listed = 0, 1, 0
    while done < count:
        test, splits = old[order[done]], old[order[done]].kind != LEAF and not cut[order[done]]
        if splits:
            new[done] = test
        new[done].first, new[done].start = count, listed
        for child in range(test.first, test.first + test.branches * splits):
            order[count] = child
            count += 1
        for term in range(test.start, test.stop * splits):
            terms[listed] = term
            listed += 1
        new[done].stop = listed
        done += 1
    return order[:count], terms[:listed]


@linked_kernel
def inherited(parent_of: Array, has_own: Array) -> Array:
    """For each node, itself or else the nearest above it that has something of its own."""
    source = np.arange(len(parent_of))
    for node in range(1, len(source)):
        if not has_own[node]:
            source[node] = source[parent_of[node]]
    return source


@linked_kernel
def depths(parent_of: Array) -> Array:
    found = np.zeros(len(parent_of), np.int64)
    for node in range(1, len(found)):
        found[node] = found[parent_of[node]] + 1
    return found
