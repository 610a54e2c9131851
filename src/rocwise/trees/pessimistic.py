"""C4.5's pruning, by an upper bound on each leaf's errors, with subtree raising."""

import math
from statistics import NormalDist

import numpy as np

from rocwise.core.compile import linked_kernel
from rocwise.core.types import Array
from rocwise.trees.blocks import with_missing
from rocwise.trees.growing import Data
from rocwise.trees.nodes import LEAF, Nodes, compact, weight_of
from rocwise.trees.routing import Table, branch_rows, count_down, divide

_ALLOWANCE = 0.1  # In errors: the simpler tree wins unless it is worse by more.
_NO_BETTER = 1e-3


def collapsed(nodes: Nodes) -> Nodes:
    """Without the subtrees that get no more training rows right than a leaf would."""
    errors = nodes.stats.sum(axis=1) - nodes.stats.max(axis=1)
    return compact(nodes, _leaf_sums(nodes.tests, errors) >= errors - _NO_BETTER)


def pruned(nodes: Nodes, data: Data, confidence: float, raising: bool) -> Nodes:
    nodes = Nodes(nodes.tests.copy(), nodes.stats.copy(), nodes.terms)
    bound = confidence, NormalDist().inv_cdf(1 - confidence)
    has_gaps = bool(np.isnan(data.columns).any())
    _prune(nodes, Table.of(data.columns.T), data.rows, bound, raising, has_gaps)
    return compact(nodes)


@linked_kernel
def _leaf_sums(tests: Array, values: Array) -> Array:
    sums = values.copy()
    for node in range(len(tests) - 1, -1, -1):
        sums[node] *= not tests[node].branches
        for child in range(tests[node].first, tests[node].first + tests[node].branches):
            sums[node] += sums[child]
    return sums


@linked_kernel
def _upper(rows: float, errors: float, z: float) -> float:
    """The score bound, with a correction for continuity."""
    if errors + 0.5 >= rows:
        return max(rows, errors)
    rate = (errors + 0.5) / rows
    root = math.sqrt(rate * (1 - rate) / rows + z * z / (4 * rows * rows))
    return (rate + z * z / (2 * rows) + z * root) / (1 + z * z / rows) * rows


@linked_kernel
def _expected_errors(counts: Array, bound: tuple[float, float]) -> float:
    rows = right = 0.0
    for count in counts:
        rows += count
        right = max(right, count)
    if rows < 1e-6:
        return 0.0
    errors = rows - right
    if errors >= 1:
        return _upper(rows, errors, bound[1])
    if_none = rows * (1 - bound[0] ** (1 / rows))  # Exact, and joined by a line to one error.
    return float(if_none + errors * (_upper(rows, 1.0, bound[1]) - if_none))


@linked_kernel
def _prune(
    nodes: Nodes,
    table: Table,
    all_rows: Array,
    bound: tuple[float, float],
    raising: bool,
    has_gaps: bool,
) -> None:
    tests, stats, classes = nodes.tests, nodes.stats, nodes.stats.shape[1]
    expected, trial = np.empty(len(tests)), np.empty(stats.shape)
    everyone, unknown = np.arange(len(all_rows)).astype(np.int32), np.empty(0, np.int64)
    stack = [(0, everyone, all_rows, unknown)]
    while stack:
        node, ids, rows, starts = stack.pop()
        first, branches = tests[node].first, tests[node].branches
        expected[node] = as_leaf = _expected_errors(stats[node], bound)
        if not branches:
            continue
        if not len(starts):  # On the way down. The node comes back after its children.
            ids, rows, starts = divide(nodes, node, table, ids, rows)
            stack.append((node, ids, rows, starts))
            for branch in range(branches):
                share = weight_of(stats[first + branch], False) / weight_of(stats[node], False)
                share = share if tests[first + branch].branches and len(ids) else 0.0
                own_ids, own_rows = ids[:0], rows[:0]
                if share > 0:
                    own_ids, own_rows = branch_rows(ids, rows, starts, branch, share)
                stack.append((first + branch, own_ids, own_rows, unknown))
            continue

        as_tree, largest = 0.0, first
        for child in range(first, first + branches):
            as_tree += expected[child]
            if weight_of(stats[child], False) >= weight_of(stats[largest], False) - 1e-6:
                largest = child
        if_raised = np.inf
        if raising and tests[largest].branches and len(ids):
            # Without gaps the branch's own rows stay where they are, and only the others move.
            skip = (0, 0) if has_gaps else (starts[largest - first], starts[largest - first + 1])
            moved_ids, moved_rows = _without(ids, rows, skip[0], skip[1])
            if_raised = 0.0 if has_gaps else expected[largest]
            for leaf in count_down(
                nodes, classes, largest, table, moved_ids, moved_rows, True, trial
            ):
                for label in range(0 if has_gaps else classes):
                    trial[leaf, label] += stats[leaf, label]
                if_raised += _expected_errors(trial[leaf], bound) - expected[leaf] * (not has_gaps)
        if as_leaf <= min(as_tree, if_raised) + _ALLOWANCE + 1e-6:
            tests[node].kind, tests[node].branches = LEAF, 0
        elif if_raised <= as_tree + _ALLOWANCE + 1e-6:
            tests[node] = tests[largest]
            _clear(tests, node, stats)
            count_down(nodes, classes, node, table, ids, rows, True, stats)
            stack.append((node, ids, rows, unknown))
        else:
            expected[node] = as_tree


@linked_kernel
def _without(ids: Array, rows: Array, start: int, stop: int) -> tuple[Array, Array]:
    return with_missing(ids, rows, np.empty(0, np.int64), 0, start, stop, 1.0)[:2]


@linked_kernel
def _clear(tests: Array, root: int, stats: Array) -> None:
    stack = [root]
    while stack:
        node = stack.pop()
        for label in range(stats.shape[1]):
            stats[node, label] = 0.0
        for child in range(tests[node].first, tests[node].first + tests[node].branches):
            stack.append(child)
