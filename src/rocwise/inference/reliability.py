"""The reliability diagram: in each bin, how often the positive class came against its forecast."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from rocwise.core.results import Estimate, Result, frame
from rocwise.inference.estimates import estimate
from rocwise.inference.evidence import CUT_SCORES, Evidence
from rocwise.inference.settings import Settings
from rocwise.metrics.bins import bin_edges, binned
from rocwise.metrics.registry import find_metric
from rocwise.ranking.tally import Tally

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class Bin(Result):
    scores: tuple[float, float]
    """The edges. A bin holds its upper edge."""
    negatives: float
    positives: float
    predicted: float
    observed: Estimate


@dataclass(frozen=True)
class Reliability(Result):
    bins: tuple[Bin, ...]
    """Those that hold rows, from the lowest scores up."""

    def to_frame(self) -> pl.DataFrame:
        return frame(
            one.to_dict()
            | {"observed": one.observed.value, "low": one.observed.low, "high": one.observed.high}
            for one in self.bins
        )


def reliability(
    evidence: Evidence, settings: Settings, bins: int = 10, binning: str = "width"
) -> Reliability:
    inner = bin_edges(evidence.tally, bins, binning)
    counted = binned(evidence.tally, inner)
    coarse = evidence.alone().joined(counted.starts)
    edges = [0.0, *inner.tolist(), 1.0]
    order = range(len(edges) - 1)[:: 1 if evidence.tally.lower_is_positive else -1]
    filled = []
    for place, index in enumerate(order):
        negatives, positives = counted.weights[index].tolist()
        if negatives + positives:
            observed = estimate(_against_rest(coarse, index), find_metric("precision"), settings)
            predicted = float(counted.predicted[index]) / (negatives + positives)
            filled.append(
                Bin((edges[place], edges[place + 1]), negatives, positives, predicted, observed)
            )
    return Reliability(tuple(filled))


def _against_rest(bins: Evidence, index: int) -> Evidence:
    """A cut that flags one bin, whose precision is then the bin's observed rate."""

    def two_entries(cells: np.ndarray) -> np.ndarray:
        return np.array([cells[index], np.delete(cells, index, axis=0).sum(axis=0)])

    own = bins.tally
    squares = None if own.squares is None else two_entries(own.squares)
    cells = None if bins.cells is None else 2 * (bins.cells // 2 != index) + bins.cells % 2
    return Evidence(Tally(CUT_SCORES, two_entries(own.weights), squares=squares), bins.rows, cells)
