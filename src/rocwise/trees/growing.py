"""The one growing loop."""

from typing import Any, NamedTuple

import numpy as np

from rocwise.core.compile import linked_kernel, linked_lean_kernel
from rocwise.core.threads import parallel_map
from rocwise.core.types import Array
from rocwise.trees.blocks import (
    add_share,
    grouped,
    grouped_lists,
    summarise,
    two_way_lists,
    with_missing,
)
from rocwise.trees.candidates import CANDIDATE, assess, choose
from rocwise.trees.criteria import ENTROPY, SQUARED, Growth
from rocwise.trees.entries import sorted_entries
from rocwise.trees.nodes import NEGLIGIBLE, NODE, TERM_WIDTH, Nodes, compact, weight_of
from rocwise.trees.oblique import MOST_ATTRIBUTES
from rocwise.trees.splitting import nominal_split, numeric_split, oblique_or_else

_SHARED_FROM_ENTRIES = 1 << 15
_PARTS = 32  # A node with this part of the rows, or less, is left to one thread.
_MOST_TABLED_WEIGHT = 1 << 22


class Data(NamedTuple):
    columns: Array
    """A row for each attribute. Categories are numbers from 0, and NaN is missing."""
    categories: Array
    """How many each attribute has, or 0 if it is numeric."""
    rows: Array
    """Each row's target and weight."""

    def take(self, ids: Array) -> "Data":
        return Data(self.columns.take(ids, axis=1), self.categories, self.rows[ids])


class Task(NamedTuple):
    """A node that waits to be split: one group of its parent's block, and some missing rows."""

    ids: Array
    rows: Array
    lists: Array
    attributes: Array
    start: int
    stop: int
    missing: int
    share: float
    node: int
    depth: int


def root_task(data: Data) -> Task:
    (width, length), lists = data.columns.shape, sorted_entries(data.columns, data.categories)
    ids, attributes = (np.arange(count, dtype=np.int32) for count in (length, width))
    return Task(ids, data.rows, lists, attributes, 0, length, length, 0.0, 0, 0)


def grow(data: Data, growth: Growth, is_oblique: bool) -> Nodes:
    """Large nodes are split in waves, each of which halves them and hands on their children."""
    root, logs = np.empty(growth.classes or 3), _log_table(data, growth)
    summarise(data.rows, growth.classes, root)
    stats, terms, tests, count, listed = [root[None]], [np.empty((0, TERM_WIDTH))], [], 1, 0
    small = max(len(data.rows) // _PARTS, _SHARED_FROM_ENTRIES // len(data.columns))

    def run(task: Task) -> Any:
        size = task.stop - task.start
        until = size * 2 // 3 if size > small else 0
        return _grow(
            task, data.columns, data.categories, growth, logs, until, small // 8, is_oblique or None
        )

    tasks = [root_task(data)] if _may_split(root, 0, growth) else []
    while tasks:
        wave, tasks = sorted(tasks, key=lambda task: task.start - task.stop), []
        for task, (own, new_stats, new_terms, waiting) in zip(
            wave, parallel_map(run, wave), strict=True
        ):
            # The task's own node is 0 among those that it made.
            own[:, 0] = np.where(own[:, 0], own[:, 0] + count - 1, task.node)
            own[:, (4, 6, 7)] += count - 1, listed, listed
            tasks += [one._replace(node=one.node + count - 1) for one in waiting]
            tests.append(own)
            stats.append(new_stats)
            terms.append(new_terms)
            count, listed = count + len(new_stats), listed + len(new_terms)
    nodes = np.zeros(count, NODE)
    if tests:
        ids, *fields = np.concatenate(tests).T
        for name, values in zip(NODE.names or (), fields, strict=True):
            nodes[name][ids.astype(np.intp)] = values
    return compact(Nodes(nodes, np.concatenate(stats), np.concatenate(terms)))


def _log_table(data: Data, growth: Growth) -> Array:
    weights = data.rows[:, 1]
    if growth.criterion != ENTROPY or weights.sum() > _MOST_TABLED_WEIGHT or np.any(weights % 1):
        return np.empty(0)
    counts = np.arange(weights.sum() + 1)
    return np.asarray(counts * np.log2(np.maximum(counts, 1)))


@linked_lean_kernel
def _may_split(stats: Array, depth: int, growth: Growth) -> bool:
    present = 0
    for weight in stats:
        present += weight > 0
    is_mixed = stats[2] > 0 if growth.criterion == SQUARED else present > 1
    is_large = weight_of(stats, growth.criterion == SQUARED) >= growth.min_split * (1 - 1e-9)
    return bool(is_mixed and is_large and depth < growth.max_depth)


@linked_kernel
def _as_table(values: list[float], width: int) -> Array:
    table = np.empty((len(values) // width, width))
    for i, value in enumerate(values):
        table[i // width, i % width] = value
    return table


@linked_kernel
def _grow(
    first: Task,
    columns: Array,
    categories: Array,
    growth: Growth,
    log_table: Array,
    until: int,
    tiny: int,
    is_oblique: bool | None,
) -> tuple[Array, Array, Array, list[Task]]:
    """Split a node and its descendants, but leave waiting those from `tiny` to `until` rows.

    Gives the tests, each a node and then the fields of NODE; and the new nodes' stats and terms.
    """
    width, is_regression = growth.classes if growth.classes else 3, not growth.classes
    stats, child, of_missing = np.empty(width), np.empty(width), np.empty(width)
    scratch = np.empty((3, growth.classes if growth.classes else 2))
    found, kept = np.empty(len(columns), CANDIDATE), np.empty(len(columns), np.int32)
    tests, new_stats, terms, stack, waiting = [0.0][:0], [0.0][:0], [0.0][:0], [first], [first][:0]
    growing = [0]
    while stack:
        task = stack.pop()
        node = task.node if task.depth > first.depth else 0
        if node and tiny < task.stop - task.start <= until:
            waiting.append(task)
            continue
        attributes = task.attributes
        ids, rows, lists = with_missing(
            task.ids, task.rows, task.lists, task.start, task.stop, task.missing, task.share
        )
        summarise(rows, growth.classes, stats)
        if not _may_split(stats, task.depth, growth):
            continue
        logs = log_table
        for i in range(len(rows) if len(logs) else 0):
            if rows[i, 1] != int(rows[i, 1]):
                logs = log_table[:0]
                break
        wants_all = growth.by_ratio or (
            is_oblique is not None and len(attributes) > MOST_ATTRIBUTES
        )
        assess(rows, lists, attributes, stats, categories, growth, logs, wants_all, scratch, found)
        chosen = choose(found, attributes, stats, categories, columns.shape[1], growth)
        if chosen < 0 or (growth.min_gain and found[chosen].gain < growth.min_gain):
            continue

        attribute: Any = np.int64(attributes[chosen])
        best = found[chosen]
        entries = lists[chosen * len(ids) : (chosen + 1) * len(ids)]
        values = categories[attribute]
        if values > 0:
            split = nominal_split(entries, rows, stats, attribute, values, growth, logs, scratch[2])
        else:
            split = numeric_split(entries, best.last, best.known, ids, columns, attribute)
        if is_oblique is not None:
            split = oblique_or_else(
                split, chosen, found, ids, rows, lists, attributes, stats, columns, categories,
                growth, logs, scratch,
            )  # fmt: skip
        next_node, start = 1 + len(new_stats) // width, len(terms) // TERM_WIDTH
        stop = start + len(split.terms)
        tests.append(node)
        tests.append(split.threshold)
        for field in (
            split.kind,
            split.attribute,
            next_node,
            split.branches,
            start,
            stop,
            split.otherwise,
        ):
            tests.append(field)
        for value in split.terms.ravel():
            terms.append(value)

        ids, rows, starts, places = grouped(ids, rows, split.groups, split.branches + 1)
        missing, shares = starts[split.branches], np.zeros(split.branches)
        summarise(rows[missing:], growth.classes, of_missing)
        known = weight_of(stats, is_regression) - weight_of(of_missing, is_regression)
        growing.clear()
        largest = 0
        for branch in range(split.branches):
            summarise(rows[starts[branch] : starts[branch + 1]], growth.classes, child)
            shares[branch] = weight_of(child, is_regression) / known
            add_share(child, of_missing, shares[branch], growth.classes)
            for value in child:
                new_stats.append(value)
            if _may_split(child, task.depth + 1, growth):
                growing.append(branch)
                largest = len(growing) - 1 if shares[branch] > shares[growing[largest]] else largest
        if not growing:
            continue

        count = 0
        for place in range(len(attributes)):  # What is constant here stays so below.
            kept[count] = place
            count += found[place].known > 0
        live = np.empty(count, np.int32)
        for place in range(count):
            live[place] = attributes[kept[place]]
        shares *= shares >= NEGLIGIBLE
        if split.branches == 2:
            halves = two_way_lists(lists, kept[:count], starts, places, shares)
        else:
            lists = grouped_lists(lists, kept[:count], split.groups, starts, places)
            halves = lists, lists
        # The largest child comes last, so that few blocks are ever held at once.
        growing[0], growing[largest] = growing[largest], growing[0]
        for branch in growing:
            start, stop, share = starts[branch], starts[branch + 1], shares[branch]
            node, depth = next_node + branch, task.depth + 1
            if split.branches == 2:
                own, its, _ = with_missing(ids, rows, lists[:0], start, stop, missing, share)
                size = len(own)
                stack.append(Task(own, its, halves[branch], live, 0, size, size, 0.0, node, depth))
            else:
                stack.append(Task(ids, rows, lists, live, start, stop, missing, share, node, depth))
    made = _as_table(tests, 9), _as_table(new_stats, width), _as_table(terms, TERM_WIDTH)
    return made[0], made[1], made[2], waiting
