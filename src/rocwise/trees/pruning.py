"""Pruning by validation rows, and by cost-complexity."""

from collections.abc import Callable, Sequence

import numpy as np

from rocwise.core.compile import linked_kernel
from rocwise.core.threads import parallel_map
from rocwise.core.types import Array
from rocwise.trees.criteria import SQUARED, Growth, total_impurities
from rocwise.trees.growing import Data
from rocwise.trees.nodes import LEAF, Nodes, compact, inherited, over_children, parents, weights
from rocwise.trees.routing import Table, count_down

_ROUNDING = 1e-9


def losses(nodes: Nodes, data: Data, classes: int) -> Array:
    """For each node as a leaf, the errors or the squared errors of the rows that reach it.

    The rows may have one more class than the tree, for all those that it does not know.
    """
    seen = np.zeros((len(nodes.tests), classes + 1 if classes else 3))
    ids = np.arange(len(data.rows), dtype=np.int32)
    count_down(
        nodes, classes and classes + 1, 0, Table.of(data.columns.T), ids, data.rows, False, seen
    )
    known = nodes.stats[inherited(parents(nodes.tests), weights(nodes, not classes) > 0)]
    if not classes:
        return np.asarray(seen[:, 2] + seen[:, 0] * (seen[:, 1] - known[:, 1]) ** 2)
    return np.asarray(seen.sum(axis=1) - seen[np.arange(len(seen)), top_classes(known)])


def top_classes(counts: Array) -> Array:
    """The first class with the highest count, but for rounding."""
    return np.asarray((counts >= counts.max(axis=1, keepdims=True) * (1 - 1e-12)).argmax(axis=1))


def stopped_early(nodes: Nodes, own: Array) -> Nodes:
    """As if each split had been made only where it lowers these losses by itself."""
    return compact(nodes, over_children(nodes.tests, own) >= own * (1 - _ROUNDING))


def reduced_error(nodes: Nodes, own: Array, on_ties: bool) -> Nodes:
    factor = 1 - _ROUNDING if on_ties else 1 + _ROUNDING
    return compact(nodes, _worth_cutting(nodes.tests, own * factor, own.copy(), on_ties))


@linked_kernel
def _worth_cutting(tests: Array, as_leaf: Array, best: Array, on_ties: bool) -> Array:
    cut = np.zeros(len(tests), np.bool_)
    for node in range(len(tests) - 1, -1, -1):
        below = 0.0
        for child in range(tests[node].first, tests[node].first + tests[node].branches):
            below += best[child]
        cut[node] = as_leaf[node] <= below if on_ties else as_leaf[node] < below
        if tests[node].branches and not cut[node]:
            best[node] = below
    return cut


def node_costs(nodes: Nodes, criterion: int) -> Array:
    """Each node's impurity, times its share of the weight."""
    return np.asarray(
        total_impurities(nodes.stats, criterion) / weights(nodes, criterion == SQUARED)[0]
    )


def cutting_alphas(nodes: Nodes, criterion: int) -> Array:
    """For each node, the price of a leaf from which on it is a leaf or gone."""
    costs = node_costs(nodes, criterion)
    gains = np.maximum(costs - over_children(nodes.tests, costs), 0)
    return _alphas(nodes.tests, parents(nodes.tests), gains)


def distinct_prices(alphas: Array) -> Array:
    """From zero up. Of those that differ only by rounding, the highest."""
    prices = np.unique(np.append(alphas, 0))
    return np.asarray(prices[np.append(prices[1:] > prices[:-1] * (1 + _ROUNDING), True)])


def path_sums(nodes: Nodes, alphas: Array, prices: Array, values: Array) -> Array:
    """For each of the rising prices, the sum of these values over the leaves that are then left."""
    is_leaf = nodes.tests["kind"] == LEAF
    changes = np.where(is_leaf, 0, values - over_children(nodes.tests, values))
    steps = np.bincount(prices.searchsorted(alphas), changes, len(prices) + 1)[:-1]
    return np.asarray(values[is_leaf].sum() + np.cumsum(steps))


def cross_validated_alpha(
    alphas: Array,
    data: Data,
    growth: Growth,
    grow: Callable[[Data], Nodes],
    folds: Sequence[tuple[Array, Array]],
) -> float:
    """Each subtree of the path is tried at the geometric mean of the prices that bound it."""
    prices = distinct_prices(alphas)
    typical = np.append(np.sqrt(prices[:-1] * prices[1:]), np.inf)

    def held_out(fold: tuple[Array, Array]) -> Array:
        nodes = grow(data.take(fold[0]))
        own = losses(nodes, data.take(fold[1]), growth.classes)
        return path_sums(nodes, cutting_alphas(nodes, growth.criterion), typical, own)

    total = np.sum([np.zeros(len(prices)), *parallel_map(held_out, folds)], axis=0)
    return float(prices[np.flatnonzero(total <= total.min() * (1 + _ROUNDING) + _ROUNDING)[-1]])


@linked_kernel
def _alphas(tests: Array, parent_of: Array, gains: Array) -> Array:
    """A split pays for its leaves together with those below it that pay better than it does.

    The splits below each node wait in a skew heap, with the best payer on top.
    """
    count = len(tests)
    alphas, leaves = np.zeros(count), np.zeros(count)
    heaps, sides = np.full(count, -1), np.full((count, 2), -1)
    for node in range(count - 1, -1, -1):
        if not tests[node].branches:
            continue
        heap, leaves[node] = heaps[node], tests[node].branches - 1
        while heap >= 0 and alphas[heap] * leaves[node] > gains[node]:
            gains[node], leaves[node] = gains[node] + gains[heap], leaves[node] + leaves[heap]
            heap = _merged(sides[heap, 0], sides[heap, 1], alphas, sides)
        alphas[node] = gains[node] / leaves[node]
        sides[node, 0] = heap
        if node:
            heaps[parent_of[node]] = _merged(heaps[parent_of[node]], node, alphas, sides)
    for node in range(1, count):
        alphas[node] = min(alphas[node], alphas[parent_of[node]])
    return alphas


@linked_kernel
def _merged(first: int, second: int, keys: Array, sides: Array) -> int:
    top = last = -1
    while first >= 0 or second >= 0:
        if first < 0 or (second >= 0 and keys[second] > keys[first]):
            first, second = second, first
        if last < 0:
            top = first
        else:
            sides[last, 0] = first
        if second < 0:
            break
        last, first = first, sides[first, 1]
        sides[last, 1] = sides[last, 0]
    return top
