"""Drummond and Holte's cost curves: the least cost that a hull offers under any conditions."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np

from rocwise.core.results import Result
from rocwise.core.types import Array
from rocwise.ranking.hull import Hull

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class Win(Result):
    model: str | None
    """None where calling all rows one way is the cheapest."""
    probability_cost: tuple[float, float]


@dataclass(frozen=True, eq=False)
class CostCurve(Result):
    """The corners of the lower envelope.

    The probability cost is p·fn / (p·fn + (1 - p)·fp), for a prevalence p and those costs. The
    cost is normalised by the same sum.
    """

    probability_cost: Array
    expected_cost: Array
    area: float
    wins: tuple[Win, ...]

    def to_frame(self) -> pl.DataFrame:
        import polars as pl

        return pl.DataFrame(
            {"probability_cost": self.probability_cost, "expected_cost": self.expected_cost}
        )


def cost_curve(hull: Hull) -> CostCurve:
    fpr, tpr = hull.fpr, hull.tpr
    # Each vertex is the cheapest between the slopes of the edges on either side of it.
    x = np.concatenate([[0], np.diff(fpr) / (np.diff(fpr) + np.diff(tpr)), [1]])
    y = np.append(x[:-1] * (1 - tpr) + (1 - x[:-1]) * fpr, 0)
    ranges = [
        (vertex.model, start, stop)
        for vertex, start, stop in zip(hull.vertices, x.tolist(), x[1:].tolist(), strict=False)
        if start < stop
    ]
    runs = ((model, list(run)) for model, run in groupby(ranges, key=lambda one: one[0]))
    wins = tuple(Win(model, (run[0][1], run[-1][2])) for model, run in runs)
    distinct = np.append(True, np.diff(x) > 0)
    return CostCurve(x[distinct], y[distinct], float(np.trapezoid(y, x)), wins)
