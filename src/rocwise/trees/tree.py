"""A fitted tree, which predicts, explains itself and can be saved. It needs no scikit-learn."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from rocwise.core.lazy import lazy
from rocwise.core.results import NOT_EXPORTED
from rocwise.core.saved import Saved
from rocwise.core.threads import parallel_map
from rocwise.core.types import Array, ArrayLike, Label
from rocwise.trees import drawing, wording
from rocwise.trees import nodes as flat
from rocwise.trees.attributes import Attribute, category_counts, encoded
from rocwise.trees.criteria import CRITERIA, total_impurities
from rocwise.trees.nodes import LEAF, NOMINAL, NUMERIC, OBLIQUE, Nodes
from rocwise.trees.pruning import top_classes
from rocwise.trees.routing import STEP, Table, blend, descend
from rocwise.trees.storage import nodes_from_dict, nodes_to_dict

if TYPE_CHECKING:
    import polars as pl

_ROWS_AT_ONCE = 1 << 14


@dataclass(frozen=True, eq=False, repr=False)
class Tree(Saved):
    """An estimator's `tree_`, or from `rw.load`."""

    kind: ClassVar[str] = "tree"
    format: ClassVar[int] = 1

    algorithm: str
    criterion: str
    attributes: tuple[Attribute, ...]
    has_names: bool
    """Whether columns are matched by name."""
    target: str | None
    classes: tuple[Label, ...]
    """Empty for regression."""
    laplace: bool
    nodes: Nodes = field(metadata=NOT_EXPORTED)

    def predict(self, X: ArrayLike) -> Array:
        found = self.decide(self.encoded(X))
        return np.asarray(np.array(self.classes)[found] if self.classes else found)

    def predict_proba(self, X: ArrayLike) -> Array:
        """A column for each of `classes`."""
        return self.outputs_for(self.encoded(X))

    def encoded(self, X: ArrayLike) -> Array:
        return encoded(X, self.attributes, self.has_names)

    def decide(self, matrix: Array) -> Array:
        """For encoded rows, the place of the predicted class, or the predicted number."""
        if not self.classes:
            return self.outputs_for(matrix)[:, 0]
        return self._answers(matrix, self.labels, top_classes)

    def outputs_for(self, matrix: Array) -> Array:
        return self._answers(matrix, self.outputs, lambda blended: blended)

    @property
    def n_leaves(self) -> int:
        """An empty branch counts as a leaf, as in J48, even where many are stored as one."""
        tests = self.nodes.tests
        pooled = tests[(tests["kind"] == NOMINAL) & (tests["otherwise"] >= 0)]
        sizes = category_counts(self.attributes)[pooled["attribute"]]
        return int(np.sum(tests["kind"] == LEAF) + np.sum(sizes - pooled["branches"]))

    @property
    def depth(self) -> int:
        return int(flat.depths(self.parents)[-1])

    @lazy
    def importances(self) -> dict[str, float]:
        """Each attribute's share of the fall in impurity, the largest first."""
        tests, terms = self.nodes.tests, self.nodes.terms
        impurity = total_impurities(self.nodes.stats, CRITERIA[self.criterion])
        gains = np.maximum(impurity - flat.over_children(tests, impurity), 0)
        single, count = np.isin(tests["kind"], (NUMERIC, NOMINAL)), len(self.attributes)
        owners = np.arange(len(tests)).repeat(tests["stop"] - tests["start"])
        mixed = tests["kind"][owners] == OBLIQUE
        total = np.bincount(tests["attribute"][single], gains[single], count) + np.bincount(
            terms[mixed, 0].astype(np.intp), (gains[owners] * terms[:, 3])[mixed], count
        )
        shares = total / (total.sum() or 1)
        return {
            self.attributes[i].name: float(shares[i]) for i in np.argsort(-shares, kind="stable")
        }

    @lazy
    def tested(self) -> set[str]:
        """The names of the attributes that any node asks about."""
        tests, terms = self.nodes.tests, self.nodes.terms
        is_mixed = (tests["kind"] == OBLIQUE).repeat(tests["stop"] - tests["start"])
        single = tests["attribute"][np.isin(tests["kind"], (NUMERIC, NOMINAL))]
        return {
            self.attributes[int(place)].name for place in np.union1d(single, terms[is_mixed, 0])
        }

    def to_text(self, max_depth: int | None = None) -> str:
        return "\n".join(wording.lines(self, max_depth))

    def rules(self) -> list[wording.TreeRule]:
        """One for each leaf that training rows reach."""
        return list(wording.rules(self))

    def path(self, X: ArrayLike, row: int = 0) -> wording.Path:
        """The tests that one of these rows meets on its way to a prediction."""
        return wording.path(self, self.encoded(X)[[row]])

    def to_dot(self, max_depth: int | None = None) -> str:
        return drawing.dot(self, max_depth)

    def to_svg(self, max_depth: int | None = None) -> str:
        """Without `max_depth`, as many levels as fit in a few hundred nodes."""
        return drawing.svg(self, max_depth)

    def __repr__(self) -> str:
        return f"Tree({self.algorithm}, {self.n_leaves:,} leaves, depth {self.depth:,})"

    def _repr_html_(self) -> None:
        return None

    def _repr_svg_(self) -> str:
        return self.to_svg()

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"nodes": nodes_to_dict(self.nodes)}

    def to_frame(self) -> pl.DataFrame:
        from rocwise.core.results import frame

        return frame(rule.to_dict() for rule in self.rules())

    def _as_text(self) -> str:
        return json.dumps(self.to_dict(), allow_nan=False, separators=(",", ":"))

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> Self | None:
        attributes = tuple(
            Attribute(
                str(one["name"]),
                one["kind"],
                tuple(map(str, one["categories"])),
                int(one["origin"]),
            )
            for one in saved["attributes"]
        )
        classes, criterion = tuple(saved["classes"]), saved["criterion"]
        is_sound = (
            criterion in CRITERIA
            and (criterion == "squared_error") != bool(classes)
            and len(set(classes)) == len(classes)
            and len({one.name for one in attributes}) == len(attributes) > 0
            and all(one.kind in ("numeric", "nominal", "time") for one in attributes)
            and all((one.kind == "nominal") == bool(one.categories) for one in attributes)
        )
        nodes = nodes_from_dict(saved["nodes"], attributes, len(classes)) if is_sound else None
        if nodes is None:
            return None
        named, target = bool(saved["has_names"]), saved["target"] and str(saved["target"])
        return cls(
            str(saved["algorithm"]),
            criterion,
            attributes,
            named,
            target,
            classes,
            bool(saved["laplace"]),
            nodes,
        )

    @lazy
    def parents(self) -> Array:
        return flat.parents(self.nodes.tests)

    @lazy
    def weights(self) -> Array:
        """Of the training rows at each node."""
        return flat.weights(self.nodes, not self.classes)

    @lazy
    def outputs(self) -> Array:
        """Each node's probabilities, or its mean. An empty one has its parent's."""
        stats = self.nodes.stats[flat.inherited(self.parents, self.weights > 0)]
        if not self.classes:
            return stats[:, 1:2].copy()
        counts = stats + self.laplace
        return np.asarray(counts / counts.sum(axis=1, keepdims=True))

    @lazy
    def labels(self) -> Array:
        return top_classes(self.outputs)

    @lazy
    def shares(self) -> Array:
        """Of a row that is shared out at the parent."""
        totals = flat.over_children(self.nodes.tests, self.weights)[self.parents]
        even = 1 / np.maximum(self.nodes.tests["branches"][self.parents], 1)
        return np.asarray(np.divide(self.weights, totals, out=even, where=totals > 0))

    @lazy
    def _steps(self) -> Array:
        tests, steps = self.nodes.tests, np.zeros(len(self.nodes.tests), STEP)
        is_numeric = tests["kind"] == NUMERIC
        for name, stay in (("threshold", np.inf), ("attribute", 0), ("first", range(len(tests)))):
            steps[name] = np.where(is_numeric, tests[name], stay)
        return steps

    @lazy
    def _blending(self) -> tuple[Array, tuple[Array, Array]]:
        is_leaf = self.nodes.tests["kind"] == LEAF
        outputs = self.outputs * is_leaf[:, None]
        np.add.at(outputs, self.parents[1:], (outputs * self.shares[:, None])[1:])
        inner = np.flatnonzero(~is_leaf & (self.shares > 0))
        inner = inner[inner > 0]
        return outputs, (inner, self.parents[inner].searchsorted(np.arange(len(is_leaf) + 1)))

    def _answers(self, matrix: Array, at_nodes: Array, of_blend: Any) -> Array:
        table, (tests, _, terms) = Table.of(matrix), self.nodes
        found = np.empty((len(matrix), *at_nodes.shape[1:]), at_nodes.dtype)
        steps, is_inner = self._steps, tests["kind"] != LEAF

        def answer(first: int) -> None:
            out = found[first : first + _ROWS_AT_ONCE]
            reached = np.empty(len(out), np.int32)
            descend(steps, tests, terms, table, first, reached)
            at_nodes.take(reached, axis=0, out=out, mode="clip")
            if len(shared := np.flatnonzero(is_inner.take(reached))):
                how = self.nodes, self.shares, *self._blending, table
                out[shared] = of_blend(blend(*how, first + shared, reached[shared]))

        parallel_map(answer, range(0, len(matrix), _ROWS_AT_ONCE))
        return found
