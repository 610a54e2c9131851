"""A fitted tree as tables of text."""

import math

from rocwise.experiments.tree_result import TreeResult
from rocwise.report.grids import Cell, Grid, number_cell
from rocwise.report.language import say
from rocwise.report.text import number
from rocwise.trees.explaining import NodeTable
from rocwise.trees.wording import amount

_ALGORITHMS = {"id3": "ID3", "c45": "C4.5", "cart": "CART", "oblique": "Oblique"}
_IMPURITIES = {"gini": "Gini impurity", "squared_error": "variance"}


def headline(result: TreeResult) -> str:
    return say(
        "{} tree for {}, from {:,} rows. Leaves: {:,}. Depth: {:,}.",
        say(_ALGORITHMS[result.algorithm]),
        result.target,
        result.rows,
        result.n_leaves,
        result.depth,
    )


def importances(result: TreeResult) -> Grid:
    rows = [[Cell(name), number_cell(share)] for name, share in result.importances.items() if share]
    return Grid([say("Attribute"), say("Importance")], rows)


def node_title(node: NodeTable, criterion: str) -> str:
    impurity = f"{say(_IMPURITIES.get(criterion, 'entropy'))} {number(node.impurity)}"
    place = say(" AND ").join(node.conditions) or say("Root")
    return say("{}: {} rows, {}", place, amount(node.rows), impurity)


def candidates(node: NodeTable, criterion: str) -> Grid:
    """Those that can split the node."""
    able = [one for one in node.candidates if not math.isnan(one.gain)]
    columns = {
        say("Gain"): "gain",
        say("Split info"): "split_info",
        say("Gain ratio"): "gain_ratio",
    }
    columns = {say("Gain"): "gain"} if criterion in _IMPURITIES else columns
    if any(not math.isnan(one.gini_index) for one in able):
        columns[say("Gini index")] = "gini_index"

    def cell(value: float | None, form: str = ".4f") -> Cell:
        return Cell("-" if value is None or math.isnan(value) else f"{value:{form}}", numeric=True)

    rows = [
        [
            Cell(one.attribute),
            *(cell(getattr(one, field)) for field in columns.values()),
            cell(one.threshold, ".12g"),
            Cell(say("yes") * one.is_chosen),
        ]
        for one in able
    ]
    return Grid([say("Attribute"), *columns, say("Cut"), say("Chosen")], rows)
