"""Every attribute's best split at each node, as the growing loop weighs them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from rocwise.core.results import Result, frame
from rocwise.core.types import Array
from rocwise.trees import wording
from rocwise.trees.blocks import summarise
from rocwise.trees.candidates import CANDIDATE, assess
from rocwise.trees.criteria import GINI, Growth, total_impurity
from rocwise.trees.cuts import PLACE, midpoint
from rocwise.trees.growing import Data, root_task
from rocwise.trees.nodes import LEAF, OBLIQUE, weight_of
from rocwise.trees.routing import Table, branch_rows, divide
from rocwise.trees.tree import Tree


@dataclass(frozen=True)
class Candidate(Result):
    attribute: str
    gain: float
    """The fall in impurity on the rows with a value, times their share. NaN if it cannot split."""
    split_info: float
    gain_ratio: float
    gini_index: float
    """What is left of the Gini impurity. NaN for a cut that was chosen by another criterion."""
    threshold: float | None
    is_chosen: bool


@dataclass(frozen=True)
class NodeTable(Result):
    node: int
    conditions: tuple[str, ...]
    rows: float
    impurity: float
    candidates: tuple[Candidate, ...]


@dataclass(frozen=True)
class Explanation(Result):
    criterion: str
    nodes: tuple[NodeTable, ...]
    """Those that split, level by level."""
    left_out: int

    def to_frame(self) -> Any:
        return frame(
            {
                "node": one.node,
                "path": " AND ".join(one.conditions),
                "rows": one.rows,
                **own.to_dict(),
            }
            for one in self.nodes
            for own in one.candidates
        )


def explain(tree: Tree, data: Data, growth: Growth, most: int) -> Explanation:
    tests, table, found = tree.nodes.tests, Table.of(data.columns.T), list[NodeTable]()
    inner = np.flatnonzero(tests["kind"] != LEAF).tolist()
    everyone = np.arange(len(data.rows), dtype=np.int32), data.rows
    waiting: dict[int, tuple[tuple[Array, Array], tuple[str, ...]]] = {0: (everyone, ())}
    shown = set(inner[:most])
    for node in inner[:most]:
        (ids, rows), above = waiting.pop(node)
        if len(ids):
            found.append(_table(tree, node, above, data.take(ids)._replace(rows=rows), growth))
        divided = divide(tree.nodes, node, table, ids, rows)
        for branch, condition in enumerate(wording.conditions(tree, node)):
            if (child := int(tests[node]["first"]) + branch) in shown:
                own = branch_rows(*divided, branch, tree.shares[child]) if len(ids) else (ids, rows)
                waiting[child] = own, (*above, str(condition))
    return Explanation(tree.criterion, tuple(found), len(inner) - len(found))


def _table(tree: Tree, node: int, above: tuple[str, ...], data: Data, growth: Growth) -> NodeTable:
    task, stats, test = root_task(data), np.empty(growth.classes or 3), tree.nodes.tests[node]
    summarise(data.rows, growth.classes, stats)
    weight = weight_of(stats, not growth.classes)

    def assessed(how: Growth) -> Array:
        found, scratch = np.zeros(len(data.columns), CANDIDATE), np.empty((3, how.classes or 2))
        logs = np.empty(0)
        assess(
            data.rows,
            task.lists,
            task.attributes,
            stats,
            data.categories,
            how,
            logs,
            True,
            scratch,
            found,
        )
        return found

    def candidates() -> Iterator[Candidate]:
        own = assessed(growth)
        by_gini = assessed(growth._replace(criterion=GINI)) if growth.classes else own
        for place, (attribute, one) in enumerate(zip(tree.attributes, own, strict=True)):
            gain, info, gini, cut = np.nan, np.nan, np.nan, None
            if one["gain"] > -np.inf:
                gain, info = float(one["gain"]), float(one["split_info"])
                if growth.criterion == GINI or (growth.multiway and attribute.categories):
                    gini = max(total_impurity(stats, GINI) / weight - by_gini[place]["gain"], 0.0)
            if one["last"] >= 0:
                start = place * len(data.rows) + one["last"]
                cut = midpoint(*data.columns[place, task.lists[start : start + 2] & PLACE])
            is_chosen = bool(test["kind"] != OBLIQUE and test["attribute"] == place)
            yield Candidate(attribute.name, gain, info, gain / info, gini, cut, is_chosen)

    impurity = total_impurity(stats, growth.criterion) / weight
    return NodeTable(node, above, weight, impurity, tuple(candidates()))
