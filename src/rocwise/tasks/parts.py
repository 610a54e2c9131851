"""Predictions made of two-class parts: each class against the rest, or each of several labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from rocwise.core.arrays import read_only
from rocwise.core.errors import InputError
from rocwise.core.lazy import lazy
from rocwise.core.sample import Sample
from rocwise.core.scores import read_scores
from rocwise.core.types import Array, Label
from rocwise.inference.evidence import CUT_SCORES, Evidence
from rocwise.inference.spread import Rows
from rocwise.metrics.kinds import AnyMetric, CutMetric
from rocwise.ranking.tally import Tally
from rocwise.tasks.predictions import Need, Predictions

_LONG_FROM_ROWS = 1 << 21


@dataclass(frozen=True, eq=False)
class Parts(Predictions):
    """Cells are laid out as a cut's tally is, with the parts along a last axis."""

    plural: ClassVar[str]

    names: Sequence[Label]

    def is_positive(self, part: int) -> Array:
        raise NotImplementedError

    def is_called(self, part: int) -> Array:
        raise NotImplementedError

    def scores_of(self, part: int) -> Array:
        raise NotImplementedError

    def all_scores(self) -> tuple[Array, Array]:
        """Which are positive, and their scores: with a column for each part."""
        raise NotImplementedError

    def cell_sums(self, weights: Array | None) -> Array:
        raise NotImplementedError

    def at_rows(self, by_cell: Array) -> Array:
        """For each row, the sum over the parts of the number for its own cell."""
        raise NotImplementedError

    @property
    def are_long(self) -> bool:
        """Whether one part keeps all the threads busy, so that only one need be held sorted."""
        return self.design.length >= _LONG_FROM_ROWS

    @lazy
    def cells(self) -> Array:
        return self.cell_sums(self.design.weights)

    @lazy
    def cell_squares(self) -> Array | None:
        squares = self.design.squares
        return None if squares is None else self.cell_sums(squares)

    def evidence(self, part: int, of_cut: bool, with_rows: bool = False) -> Evidence:
        with_rows |= self.design.groups is not None
        if not of_cut:
            return self.ranking(self.is_positive(part), self.scores_of(part), with_rows)
        if with_rows:
            sample = Sample(self.design, self.is_positive(part))
            return Evidence.of_calls(sample, self.is_called(part), Rows.of(sample))
        squares = None if self.cell_squares is None else self.cell_squares[..., part].copy()
        return Evidence(Tally(CUT_SCORES, self.cells[..., part].copy(), squares=squares))

    def ranking(self, is_positive: Array, scores: Array, with_rows: bool) -> Evidence:
        sample = Sample(self.design, read_only(is_positive))
        rows = Rows.of(sample) if with_rows else None
        return Evidence.of_scores(sample, read_scores(scores, "scores", str), rows)


def need_of(metric: AnyMetric) -> Need:
    if isinstance(metric, CutMetric):
        if metric.own_cut is not None:
            raise InputError(f"The metric {metric.name} is for two classes only.")
        return "calls"
    return "probabilities" if metric.needs_probabilities else "scores"
