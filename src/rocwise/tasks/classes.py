"""One model's predictions of one of many classes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from rocwise.core.classes import ClassFinder
from rocwise.core.design import Design
from rocwise.core.errors import InputError, listing
from rocwise.core.labels import number_values
from rocwise.core.lazy import lazy
from rocwise.core.types import Array, Label
from rocwise.inference.evidence import Evidence
from rocwise.multiclass.codes import BUDGET, Code, make_code
from rocwise.multiclass.contest import Contest
from rocwise.tasks.class_scores import ClassScores
from rocwise.tasks.parts import Parts
from rocwise.tasks.predictions import Need

_ROUNDING = 1e-12
_DENSE_UP_TO_CELLS = 1 << 20


class Splitting(NamedTuple):
    """Which splits the ECOC-AUC takes."""

    code: Any = "exhaustive"
    budget: int | None = BUDGET
    seed: int = 0


class Cells(NamedTuple):
    """The cells of the confusion matrix that hold rows."""

    true: Array
    called: Array
    weights: Array


@dataclass(frozen=True, eq=False)
class Classes(Parts):
    """`names` are in sorted order, and `truth` and the calls are places among them."""

    task: ClassVar[str] = "multiclass"
    plural: ClassVar[str] = "classes"

    truth: Array
    scores: ClassScores | None = None
    own_calls: Array | None = None
    marker: Array | None = None
    """One score that rises through the classes of `order`."""
    order: Sequence[Label] = ()
    splitting: Splitting = Splitting()  # noqa: RUF009

    def has(self, need: Need) -> bool:
        is_probability = self.scores is not None and self.scores.is_probability
        has_calls = self.scores is not None or self.own_calls is not None
        return {
            "nothing": True,
            "calls": has_calls,
            "a ranking": has_calls,
            "scores": self.scores is not None,
            "probabilities": is_probability,
            "splits": is_probability or (has_calls and self.scores is None),
            "an order": bool(self.order) and (is_probability or self.marker is not None),
        }[need]

    def take(self, rows: Array, design: Design) -> Self:
        return replace(
            self,
            design=design,
            truth=self.truth[rows],
            scores=self.scores and self.scores.take(rows),
            own_calls=None if self.own_calls is None else self.own_calls[rows],
            marker=None if self.marker is None else self.marker[rows],
        )

    @property
    def table(self) -> ClassScores:
        assert self.scores is not None
        return self.scores

    @property
    def given_order(self) -> Sequence[Label]:
        """The classes in the order of their columns of scores, or sorted if there are none."""
        places = range(len(self.names)) if self.scores is None else self.scores.columns.argsort()
        return [self.names[place] for place in places]

    @lazy
    def top(self) -> tuple[Array, int]:
        return self.table.top()

    @property
    def called(self) -> Array:
        return self.top[0] if self.own_calls is None else self.own_calls

    @lazy
    def totals(self) -> Array:
        """The weight of each class."""
        return np.bincount(self.truth, self.design.weights, len(self.names)).astype(np.float64)

    @lazy
    def code(self) -> Code:
        return make_code(self.splitting.code, self.names, *self.splitting[1:])

    @lazy
    def contest(self) -> Contest:
        weights = self.design.weights
        if self.scores is None:
            return Contest.of_calls(self.truth, self.called, len(self.names), weights)
        return Contest.of_scores(self.truth, self.scores.values, self.scores.columns, weights)

    @lazy
    def confused(self) -> Cells:
        return self._confused(self.design.weights)

    @lazy
    def top_label(self) -> Evidence:
        """Whether the predicted class is right, as scored by the model's confidence in it."""
        return self.ranking(self.truth == self.called, self.table.of(self.called), with_rows=True)

    def ordered(self) -> tuple[Array, Array]:
        """Each row's place in `order`, and its score. That of probabilities is the mean place."""
        finder = ClassFinder(self.names)
        places = [place for place in map(finder.find, self.order) if place is not None]
        if not len(set(places)) == len(self.order) == len(self.names) == 3:
            raise InputError(
                f"The volume under the ROC surface needs three classes in order. The order is "
                f"{listing(self.order)}, and the classes are {listing(self.names)}."
            )
        ranks = np.argsort(places)[self.truth]
        if self.marker is not None:
            return ranks, self.marker
        middle, high = (self.scores_of(place).astype(np.float64) for place in places[1:])
        return ranks, self.table.tied(middle + 2 * high)

    def is_positive(self, part: int) -> Array:
        return np.asarray(self.truth == part)

    def is_called(self, part: int) -> Array:
        return np.asarray(self.called == part)

    def scores_of(self, part: int) -> Array:
        return self.table.values[:, self.table.columns[part]]

    def all_scores(self) -> tuple[Array, Array]:
        is_positive = self.truth[:, None] == np.arange(len(self.names))
        return is_positive, np.take(self.table.values, self.table.columns, axis=1)

    def cell_sums(self, weights: Array | None) -> Array:
        true, called, sums = (
            self.confused if weights is self.design.weights else self._confused(weights)
        )
        count, right = len(self.names), true == called
        tp, fp, fn = (
            np.bincount(side[chosen], sums[chosen], count)
            for side, chosen in ((true, right), (called, ~right), (true, ~right))
        )
        tn = sums.sum() - tp - fp - fn
        return np.array([[fp, tp], [np.where(tn > _ROUNDING * sums.sum(), tn, 0), fn]], np.float64)

    def at_rows(self, by_cell: Array) -> Array:
        (fp, tp), (tn, fn) = by_cell
        true, called, _ = self.confused
        own = np.where(true == called, (tp - tn)[true], (fn - tn)[true] + (fp - tn)[called])
        return self.at_cells(own + tn.sum())

    def at_cells(self, values: Array) -> Array:
        """From a number for each of the `confused` cells to one for each row."""
        return np.asarray(values[self._cell_of_row])

    @lazy
    def _cell_of_row(self) -> Array:
        return number_values(self._flat_cells())[1]

    def _flat_cells(self) -> Array:
        return np.asarray(np.multiply(self.truth, len(self.names), dtype=np.intp) + self.called)

    def _confused(self, weights: Array | None) -> Cells:
        if len(self.names) ** 2 <= _DENSE_UP_TO_CELLS:
            sums = np.bincount(self._flat_cells(), weights)
            cells = np.flatnonzero(sums)
            sums = sums[cells]
        else:
            cells, sums = np.unique(self._flat_cells()), np.bincount(self._cell_of_row, weights)
        return Cells(*np.divmod(cells, len(self.names)), sums.astype(np.float64))
