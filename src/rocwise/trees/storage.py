"""A tree's nodes in a saved file. Compiled loops check no index, so every one is checked here."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rocwise.core.types import Array
from rocwise.trees.attributes import Attribute, category_counts
from rocwise.trees.nodes import LEAF, NODE, NOMINAL, NUMERIC, OBLIQUE, TERM_WIDTH, Nodes

_STORED = ("kind", "attribute", "threshold", "branches", "otherwise")


def nodes_to_dict(nodes: Nodes) -> dict[str, Any]:
    """Nodes come level by level, so the numbers of branches alone give the shape of the tree."""
    columns = {name: nodes.tests[name] for name in _STORED}
    columns["term_counts"] = nodes.tests["stop"] - nodes.tests["start"]
    columns |= {"stats": nodes.stats, "terms": nodes.terms}
    return {name: values.tolist() for name, values in columns.items()}


def nodes_from_dict(
    saved: dict[str, Any], attributes: Sequence[Attribute], classes: int
) -> Nodes | None:
    read = {name: np.array(saved[name]) for name in (*_STORED, "term_counts", "stats", "terms")}
    stats, terms = read.pop("stats"), read.pop("terms").reshape(-1, TERM_WIDTH)
    count, wholes = len(read["kind"]), [one for name, one in read.items() if name != "threshold"]
    if not (
        count
        and all(one.shape == (count,) for one in read.values())
        and stats.shape == (count, classes or 3)
        and all(
            one.dtype.kind in "if" and np.isfinite(one).all()
            for one in (stats, terms, read["threshold"])
        )
        and all(one.dtype.kind == "i" and -1 <= one.min() <= one.max() < 2**31 for one in wholes)
    ):
        return None
    tests, lengths = np.zeros(count, NODE), read["term_counts"]
    for name in _STORED:
        tests[name] = read[name]
    firsts = 1 + np.cumsum(read["branches"]) - read["branches"]
    # Each node is the child of one before it, so there can be no cycle.
    is_a_tree = read["branches"].sum() == count - 1 and np.all(firsts > np.arange(count))
    if not is_a_tree or lengths.min() < 0 or lengths.sum() != len(terms):
        return None
    tests["first"], tests["stop"], tests["start"] = (
        firsts,
        lengths.cumsum(),
        lengths.cumsum() - lengths,
    )
    nodes = Nodes(tests, stats.astype(np.float64), terms.astype(np.float64))
    return nodes if _are_sound(nodes, category_counts(attributes), classes) else None


def _are_sound(nodes: Nodes, categories: Array, classes: int) -> bool:
    tests, stats, terms = nodes
    kind, branches, lengths = tests["kind"], tests["branches"], tests["stop"] - tests["start"]
    amounts = stats if classes else stats[:, ::2]
    if not (
        _are_below(tests["attribute"], len(categories))
        and 0 <= amounts.min() <= amounts.max() < 1e300
    ):
        return False
    sizes, owners = categories[tests["attribute"]], np.arange(len(tests)).repeat(lengths)
    is_sound = np.select(
        [kind == LEAF, kind == NUMERIC, kind == NOMINAL, kind == OBLIQUE],
        [
            (branches == 0) & (lengths == 0),
            (branches == 2) & (lengths == 0) & (sizes == 0),
            (branches >= 2) & (lengths > 0) & (sizes > 0) & (tests["otherwise"] < branches),
            (branches == 2) & (lengths > 0),
        ],
        False,
    )
    listed, mixed = kind[owners] == NOMINAL, kind[owners] == OBLIQUE
    rises = (np.diff(terms[:, 0]) > 0) | (np.diff(owners) > 0)
    return bool(
        is_sound.all()
        and (stats[0].sum() if classes else stats[0, 0]) > 0
        and rises.all()
        and _are_below(terms[listed, 0], sizes[owners][listed])
        and _are_below(terms[listed, 1], branches[owners][listed])
        and _are_below(terms[mixed, 0], len(categories))
    )


def _are_below(indices: Array, limits: Any) -> bool:
    return bool(np.all((indices >= 0) & (indices < limits) & (indices % 1 == 0)))
