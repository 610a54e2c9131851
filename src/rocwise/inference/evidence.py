"""A tally together with what is known of the rows behind it."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from rocwise.core.lazy import lazy
from rocwise.core.sample import Sample
from rocwise.core.scores import Scores
from rocwise.core.types import Array
from rocwise.inference.spread import Rows, Spread, tally_spread
from rocwise.metrics.kinds import AnyMetric, CutMetric
from rocwise.metrics.of_scores import AUC, GINI
from rocwise.ranking import gradients
from rocwise.ranking.tally import Tally, coarse_starts, squares_by_cell, tally, tally_with_cells

_COARSE_ENTRIES = 1 << 14
CUT_SCORES = np.array([1.0, 0.0])


@dataclass(frozen=True, eq=False)
class Evidence:
    tally: Tally
    rows: Rows | None = None
    """Kept for clusters and for pairing models, with each row's cell in the tally."""
    cells: Array | None = None

    @classmethod
    def of_scores(cls, sample: Sample, scores: Scores, rows: Rows | None) -> Evidence:
        if scores.stands_for is not None:
            return cast(Evidence, scores.stands_for.evidence(rows, scores.restore(scores.keys)))
        if rows is None:
            return cls(tally(sample, scores))
        counted, cells = tally_with_cells(sample, scores)
        return cls(counted, rows, cells)

    @classmethod
    def of_calls(cls, sample: Sample, called_positive: Array, rows: Rows | None) -> Evidence:
        """A discrete classifier is a tally of two entries."""
        cells = (~called_positive).view(np.uint8) * 2 + sample.is_positive
        if sample.weights is None:
            weights = np.array([np.count_nonzero(cells == cell) for cell in range(4)], np.float64)
        else:
            weights = np.bincount(cells, sample.weights, 4).astype(np.float64)
        counted = Tally(CUT_SCORES, weights.reshape(2, 2), False, squares_by_cell(sample, cells, 4))
        return cls(counted, rows, None if rows is None else cells)

    @property
    def is_clustered(self) -> bool:
        return self.rows is not None and self.rows.groups is not None

    @property
    def has_lone_unit(self) -> bool:
        """Whether a class is all in one row or one cluster."""
        if self.rows is not None and self.is_clustered:
            return 1 in self.rows.clusters_by_class
        return any(0 < size < 1 + 1e-9 for size in self.tally.sizes)

    def joined(self, starts: Array) -> Evidence:
        cells = self.cells
        if cells is not None:
            lengths = np.diff(starts, append=len(self.tally.scores))
            new_cells = np.arange(2 * len(starts), dtype=np.uint32).reshape(-1, 2)
            cells = np.repeat(new_cells, lengths, axis=0).ravel()[cells]
        return Evidence(self.tally.joined(starts), self.rows, cells)

    def cut(self, entries_flagged: int) -> Evidence:
        return self.joined(np.array([0, entries_flagged]))

    def swapped(self) -> Evidence:
        """Of a cut: the same with the other class as the positive one."""

        def turned(cells: Array) -> Array:
            return cells[::-1, ::-1].copy()

        squares = None if self.tally.squares is None else turned(self.tally.squares)
        counted = replace(self.tally, weights=turned(self.tally.weights), squares=squares)
        if self.rows is None or self.cells is None:
            return Evidence(counted)
        rows = Rows(~self.rows.is_positive, self.rows.design)
        return Evidence(counted, rows, 3 - self.cells)

    def alone(self) -> Evidence:
        """Without the rows, unless its own variances need them."""
        return self if self.is_clustered or self.rows is None else Evidence(self.tally)

    @lazy
    def coarse(self) -> Evidence:
        """Detail enough for a standard error. Values always come from the whole tally."""
        entries = len(self.tally.scores)
        return (
            self
            if entries <= _COARSE_ENTRIES
            else self.joined(coarse_starts(entries, _COARSE_ENTRIES))
        )

    def gives(self, metric: AnyMetric) -> bool:
        return isinstance(metric, CutMetric) or self.tally.holds(metric.detail)

    def for_gradient(self, metric: AnyMetric) -> Evidence:
        return self if metric in (AUC, GINI) else self.coarse

    def influence(self, metric: AnyMetric) -> Array:
        """The metric's gradient at each row."""
        basis = self.for_gradient(metric)
        return np.asarray(metric.gradient(basis.tally).ravel()[basis.cells])

    def spread(self, metric: AnyMetric, value: float) -> Spread:
        if metric is AUC:
            return self.auc_spread
        basis = self.for_gradient(metric)
        return basis.spread_of(value, metric.gradient(basis.tally))

    def spread_of(self, value: float, gradient: Array) -> Spread:
        if self.rows is not None and self.is_clustered:
            return self.rows.spread(value, gradient.ravel()[self.cells])
        own = self.tally
        multipliers = own.weights if own.squares is None else own.squares
        return tally_spread(value, own, gradients.weighted_squares(multipliers, gradient, 0.0, 0.0))

    @lazy
    def auc_spread(self) -> Spread:
        own, value = self.tally, AUC.of(self.tally)
        if math.isnan(value):
            return tally_spread(value, own, (math.nan, math.nan))
        if self.is_clustered:
            return self.spread_of(value, gradients.auc(own))
        return tally_spread(value, own, gradients.auc_squares(own))
