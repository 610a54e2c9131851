"""Growing and pruning a tree by a recipe, on rows that are numbers already."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np

from rocwise.core.errors import InputError, check_choice, quoted
from rocwise.core.folds import dealt_folds, spread_evenly
from rocwise.core.threads import parallel_map
from rocwise.core.types import Array
from rocwise.trees import pessimistic, pruning
from rocwise.trees.criteria import CRITERIA, Growth
from rocwise.trees.growing import Data, grow
from rocwise.trees.nodes import NUMERIC, Nodes, compact

BY_VALIDATION = ("validation", "reduced-error")
PRUNINGS = ("none", *BY_VALIDATION, "pessimistic", "cost-complexity")


@dataclass(kw_only=True, eq=False, repr=False)
class Recipe:
    """docs/trees.md describes the options."""

    algorithm: ClassVar[str]
    is_multiway: ClassVar[bool] = False

    criterion: str
    max_depth: int | None = None
    min_samples_split: float = 0
    min_samples_leaf: float = 1
    min_weight_fraction_leaf: float = 0.0
    min_gain: float = 0.0
    pruning: str | None = None
    validation_fraction: float = 1 / 3
    prune_ties: bool = False
    confidence: float = 0.25
    subtree_raising: bool = True
    ccp_alpha: float | None = None
    folds: int = 5
    threshold: str = "midpoint"
    nominal: Sequence[str | int] | None = None
    random_state: int | None = 0

    def check(self, is_regression: bool) -> None:
        check_choice(
            "criterion",
            self.criterion,
            [c for c in CRITERIA if (c == "squared_error") == is_regression],
        )
        check_choice(
            "pruning",
            self.pruning or "none",
            [p for p in PRUNINGS if not (is_regression and p == "pessimistic")],
        )
        check_choice("threshold", self.threshold, ("midpoint", "observed"))
        limits: dict[str, tuple[Any, float, float]] = {
            "max_depth": (Integral | None, 0, math.inf),
            "random_state": (Integral | None, 0, math.inf),
            "folds": (Integral, 2, math.inf),
            "ccp_alpha": (Real | None, 0, math.inf),
            "validation_fraction": (Real, 1e-9, 1 - 1e-9),
            "confidence": (Real, 1e-9, 0.5),
            "min_weight_fraction_leaf": (Real, 0, 0.5),
            **dict.fromkeys(
                ["min_samples_split", "min_samples_leaf", "min_gain"], (Real, 0, math.inf)
            ),
        }
        for name, (kind, low, high) in limits.items():
            value = getattr(self, name)
            if not (isinstance(value, kind) and (value is None or low <= value <= high)):
                allowed = f"from {low:.0g}" + f" to {high:.2g}" * (high < math.inf)
                raise InputError(f"{name} is {quoted(value)}. It must be a number {allowed}.")

    def growth(self, data: Data, classes: int) -> Growth:
        """Where weights are under 1, the lightest row counts as one row."""
        row, is_c45 = min(float(data.rows[:, 1].min()), 1.0), self.criterion == "gain_ratio"
        min_leaf = self.min_samples_leaf * (row if self.min_samples_leaf <= 1 else 1.0)
        min_leaf = max(min_leaf, self.min_weight_fraction_leaf * data.rows[:, 1].sum())
        return Growth(
            CRITERIA[self.criterion],
            classes,
            self.is_multiway,
            by_ratio=is_c45,
            corrects_cuts=self.algorithm == "c45",
            min_leaf=float(min_leaf),
            min_split=float(max(self.min_samples_split, 2 * min_leaf, row * (1 + 1e-6))),
            max_depth=len(data.rows) if self.max_depth is None else int(self.max_depth),
            min_gain=float(self.min_gain),
        )

    def grown(self, data: Data, classes: int) -> Nodes:
        nodes = grow(data, self.growth(data, classes), self.algorithm == "oblique")
        nodes = pessimistic.collapsed(nodes) if self.algorithm == "c45" else nodes
        return _at_observed_values(nodes, data) if self.threshold == "observed" else nodes

    def fitted(
        self, data: Data, classes: int, groups: Array | None = None, validation: Data | None = None
    ) -> tuple[Nodes, float | None]:
        """The nodes, and the price of a leaf if cost-complexity pruned them."""
        if self.pruning in BY_VALIDATION and validation is None:
            is_held = self._dealt(data, classes, groups) < self.validation_fraction
            if is_held.all() or not is_held.any():
                raise InputError(
                    "There are too few rows or groups to hold some out for validation."
                )
            data, validation = (data.take(np.flatnonzero(rows)) for rows in (~is_held, is_held))
        nodes, alpha = self.grown(data, classes), self.ccp_alpha
        if validation is not None:
            losses = pruning.losses(nodes, validation, classes)
            if self.pruning == "validation":
                nodes = pruning.stopped_early(nodes, losses)
            else:
                nodes = pruning.reduced_error(nodes, losses, bool(self.prune_ties))
        elif self.pruning == "pessimistic":
            nodes = pessimistic.pruned(
                nodes, data, float(self.confidence), bool(self.subtree_raising)
            )
        if alpha or self.pruning == "cost-complexity":
            alphas = pruning.cutting_alphas(nodes, CRITERIA[self.criterion])
            if alpha is None:
                parts = dealt_folds(self._dealt(data, classes, groups), self.folds)
                again = partial(self.grown, classes=classes)
                alpha = pruning.cross_validated_alpha(
                    alphas, data, self.growth(data, classes), again, parts
                )
            nodes = compact(nodes, alphas <= alpha * (1 + 1e-12))
        return nodes, alpha

    def _dealt(self, data: Data, classes: int, groups: Array | None) -> Array:
        labels = data.rows[:, 0].astype(np.intp) if classes else np.zeros(len(data.rows), np.intp)
        return spread_evenly(labels, groups, self.random_state or 0)


def _at_observed_values(nodes: Nodes, data: Data) -> Nodes:
    """Each cut moves down to the nearest value in all the training rows, as J48's does."""
    tests = nodes.tests
    numeric = np.flatnonzero(tests["kind"] == NUMERIC)

    def move(attribute: int) -> None:
        own, values = (
            numeric[tests["attribute"][numeric] == attribute],
            np.sort(data.columns[attribute]),
        )
        tests["threshold"][own] = values[values.searchsorted(tests["threshold"][own], "right") - 1]

    used = np.unique(tests["attribute"][numeric]).tolist()
    parallel_map(move, used, len(data.rows))
    return nodes
