"""Sending rows down a tree. Attribute j of row i is `values[i * row_step + j * step]`."""

from typing import Any, NamedTuple

import numpy as np

from rocwise.core.arrays import read_only
from rocwise.core.compile import linked_kernel, linked_lean_kernel
from rocwise.core.types import Array
from rocwise.trees.blocks import add_share, grouped, summarise, with_missing
from rocwise.trees.nodes import LEAF, NEGLIGIBLE, NOMINAL, NUMERIC, OBLIQUE, Nodes, weight_of

STEP = np.dtype([("threshold", np.float64), ("attribute", np.int32), ("first", np.int32)])
"""A numeric test in few bytes. Any other node leads back to itself."""

_TOGETHER, _LEVELS_AT_ONCE = 128, 3
_WIDEST_READ_AHEAD, _VALUES_IN_A_LINE = 64, 8


class Table(NamedTuple):
    values: Array
    row_step: int
    step: int

    @classmethod
    def of(cls, matrix: Array) -> "Table":
        """From a row for each row, laid out either way."""
        if not (matrix.flags.c_contiguous or matrix.flags.f_contiguous):
            matrix = np.ascontiguousarray(matrix)
        length, width = matrix.shape
        steps = (width, 1) if matrix.flags.c_contiguous else (1, length)
        return cls(read_only(matrix.ravel("K")), *steps)


@linked_lean_kernel
def branch_of(tests: Array, terms: Array, node: int, table: Table, row: int) -> int:
    """-1 if the row goes down every branch."""
    test, base = tests[node], row * table.row_step
    value: float = np.float64(table.values[base + test.attribute * table.step])
    if test.kind == OBLIQUE:
        value = 0.0
        for i in range(test.start, test.stop):
            value += terms[i, 2] * (
                table.values[base + int(terms[i, 0]) * table.step] - terms[i, 1]
            )
    if value != value:
        return -1
    if test.kind != NOMINAL:
        return int(value > test.threshold)
    low, high = test.start, min(test.stop, test.start + int(value) + 1)
    if terms[high - 1, 0] == value:
        return int(terms[high - 1, 1])
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if terms[middle, 0] < value else (low, middle)
    return int(terms[low, 1] if low < test.stop and terms[low, 0] == value else test.otherwise)


@linked_kernel
def descend(
    steps: Array, tests: Array, terms: Array, table: Table, first: int, reached: Array
) -> int:
    """Each row's leaf, or the node at which it must be shared out.

    Many rows move down together, a few levels at a time, so their waits for memory overlap. Narrow
    rows are first read in order, which fills the cache faster. The result only keeps those reads.
    """
    values, step, read = table.values, np.uint64(table.step), 0
    moving, bases = np.empty(_TOGETHER, np.uint32), np.empty(_TOGETHER, np.uint64)
    for start in range(0, len(reached), _TOGETHER):
        at = reached[start : start + _TOGETHER]
        count: Any = len(at)
        for i in range(count):
            at[i], moving[i], bases[i] = 0, i, (first + start + i) * table.row_step
        if step == 1 and table.row_step <= _WIDEST_READ_AHEAD:
            block = values[(first + start) * table.row_step :][: count * table.row_step]
            for i in range(0, len(block), _VALUES_IN_A_LINE):
                read += block[np.uint64(i)] > 0
        while count:
            still = np.uint64(0)
            for i in range(count):
                lane = moving[i]
                node, base = np.uint32(at[lane]), bases[lane]
                for _ in range(_LEVELS_AT_ONCE):
                    own, before = steps[node], node
                    value = values[base + np.uint64(np.uint32(own.attribute)) * step]
                    following = np.uint32(own.first + (value > own.threshold))
                    node = following if value == value else node
                at[lane], moving[still] = node, lane
                still += np.uint64(node != before)
            count = np.int64(still)
        for i in range(len(at)):
            while tests[at[i]].kind != LEAF:
                branch = branch_of(tests, terms, at[i], table, first + start + i)
                if branch < 0:
                    break
                at[i] = tests[at[i]].first + branch
    return read


@linked_kernel
def blend(
    nodes: Nodes,
    shares: Array,
    outputs: Array,
    inner: tuple[Array, Array],
    table: Table,
    rows: Array,
    starts: Array,
) -> Array:
    """The outputs of rows that are shared out from these nodes on.

    An inner node's output is the part that its leaves give. `inner` lists the other children: the
    nodes, and where each parent's begin.
    """
    children, firsts = inner
    found = np.zeros((len(rows), outputs.shape[1]))
    stack, parts = np.empty(len(children) + 2, np.int64), np.empty(len(children) + 2)
    for i in range(len(rows)):
        stack[0], parts[0], size = starts[i], 1.0, 1
        while size:
            size -= 1
            node, part, branch = stack[size], parts[size], 0
            while branch >= 0 and nodes.tests[node].kind != LEAF:
                branch = branch_of(nodes.tests, nodes.terms, node, table, rows[i])
                node = node if branch < 0 else nodes.tests[node].first + branch
            for label in range(outputs.shape[1]):
                found[i, label] += part * outputs[node, label]
            for place in range(firsts[node], firsts[node + 1]):
                stack[size], parts[size] = children[place], part * shares[children[place]]
                size += 1
    return found


@linked_kernel
def divide(
    nodes: Nodes, node: int, table: Table, ids: Array, rows: Array
) -> tuple[Array, Array, Array]:
    """The rows branch by branch, and then those that are shared out; and where each part starts."""
    (tests, _, terms), groups = nodes, np.empty(len(ids), np.int32)
    test, branches = tests[node], tests[node].branches
    if test.kind == NUMERIC:  # With no branch in the loop, many reads are under way at once.
        column, threshold = table.values[test.attribute * table.step :], test.threshold
        for i in range(len(ids)):
            value = column[np.uint64(ids[i] * table.row_step)]
            groups[i] = (value > threshold) + 2 * (value != value)
    else:
        for i in range(len(ids)):
            branch = branch_of(tests, terms, node, table, ids[i])
            groups[i] = branch if branch >= 0 else branches
    ids, rows, starts, _ = grouped(ids, rows, groups, branches + 1)
    return ids, rows, starts


@linked_kernel
def branch_rows(
    ids: Array, rows: Array, starts: Array, branch: int, share: float
) -> tuple[Array, Array]:
    share = share if share >= NEGLIGIBLE else 0.0
    none = np.empty(0, np.int64)
    return with_missing(ids, rows, none, starts[branch], starts[branch + 1], starts[-2], share)[:2]


@linked_kernel
def count_down(
    nodes: Nodes,
    classes: int,
    root: int,
    table: Table,
    ids: Array,
    rows: Array,
    by_these_rows: bool,
    stats: Array,
) -> list[int]:
    """Fill in `stats` at each node under `root` that these rows reach, and list the leaves.

    Missing rows are shared out as the training rows were, or else as these rows themselves are.
    """
    tests, leaves, of_missing = nodes.tests, [0][:0], np.empty(stats.shape[1])
    summarise(rows, classes, stats[root])
    stack: list[tuple[Any, Array, Array]] = [(root, ids, rows)]
    while stack:
        node, ids, rows = stack.pop()
        first, branches = tests[node].first, tests[node].branches
        if not branches:
            leaves.append(node)
            continue
        ids, rows, starts = divide(nodes, node, table, ids, rows)
        summarise(rows[starts[-2] :], classes, of_missing)
        sizes, total = stats if by_these_rows and starts[-2] else nodes.stats, 0.0
        for branch in range(branches):
            summarise(rows[starts[branch] : starts[branch + 1]], classes, stats[first + branch])
            total += weight_of(sizes[first + branch], not classes)
        for branch in range(branches):
            child = first + branch
            share = weight_of(sizes[child], not classes) / total if total else 1 / branches
            add_share(stats[child], of_missing, share, classes)
            if not weight_of(stats[child], not classes):
                continue
            if tests[child].branches:
                own_ids, own_rows = branch_rows(ids, rows, starts, branch, share)
                if len(own_ids):
                    stack.append((np.int64(child), own_ids, own_rows))
            else:
                leaves.append(child)
    return leaves
