"""The two kinds of metric: of the counts at a cut, and of all the scores.

Each has a value on a tally and a gradient: how the value moves with the weight of each entry and
class. Intervals and tests follow from those two alone, for any weights and clusters.
"""

import math
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from functools import cache
from typing import Any, Literal, NamedTuple

import numpy as np

from rocwise.core.types import Array
from rocwise.ranking.detail import Detail
from rocwise.ranking.tally import Tally

_STEP = 1e-20


class Counts(NamedTuple):
    """A two-class confusion matrix. Each cell is a number, or an array with one for each cut."""

    tp: Any
    fp: Any
    fn: Any
    tn: Any

    @classmethod
    def of(cls, weights: Array) -> "Counts":
        """From a tally's weights with two entries, those flagged and those not."""
        (fp, tp), (tn, fn) = weights.tolist() if weights.ndim == 2 else weights.transpose(1, 2, 0)
        return cls(tp, fp, fn, tn)

    @property
    def positives(self) -> Any:
        return self.tp + self.fn

    @property
    def negatives(self) -> Any:
        return self.tn + self.fp

    @property
    def flagged(self) -> Any:
        return self.tp + self.fp

    @property
    def passed(self) -> Any:
        return self.tn + self.fn

    @property
    def total(self) -> Any:
        return self.positives + self.negatives

    @property
    def determinant(self) -> Any:
        return self.tp * self.tn - self.fp * self.fn


@dataclass(frozen=True, eq=False)
class Metric:
    name: str
    title: str
    definition: str
    _: KW_ONLY
    higher_is_better: bool | None = True
    """None for a number that is not simply better for being higher or lower."""
    bounds: tuple[float, float] = (0.0, 1.0)
    aliases: tuple[str, ...] = ()
    undefined_when: str = "only one class is present"
    prevalence_free: bool = False
    """Whether it is blind to the classes' sizes, so that resampling may hold them fixed."""


@dataclass(frozen=True, eq=False)
class CutMetric(Metric):
    """A fraction of the counts, undefined where its denominator is zero."""

    fraction: Callable[[Counts], tuple[Any, Any]]
    _: KW_ONLY
    is_proportion: bool = False
    """Whether the numerator counts successes among the denominator's rows."""
    is_monotone: bool = True
    """Whether it moves one way with the true positives, and one way with the false ones."""
    own_cut: float | None = None
    """The probability at which it cuts, whatever the threshold."""

    def at(self, counts: Counts) -> Array:
        numerator, denominator = self.fraction(counts)
        return np.asarray(numerator / np.where(denominator != 0, denominator, np.nan))

    def of(self, tally: Tally) -> float:
        return self.at_one(Counts.of(tally.weights))

    def at_one(self, counts: Counts) -> float:
        numerator, denominator = self.fraction(counts)
        return float(numerator / denominator) if denominator else math.nan

    def gradient(self, tally: Tally) -> Array:
        return self.slopes(tally.weights)

    def slopes(self, weights: Array) -> Array:
        """The gradient for a tally's weights, or for a stack of them along further axes."""

        def ratio(cells: Array) -> Any:
            numerator, denominator = self.fraction(Counts(cells[1], cells[0], cells[3], cells[2]))
            return numerator / denominator

        return derivatives(ratio, weights.reshape(4, *weights.shape[2:])).reshape(weights.shape)


@cache
def _imaginary_identity(size: int) -> Array:
    return 1j * np.eye(size)


def derivatives(function: Callable[[Array], Any], at: Array) -> Array:
    """For each argument `at[i]`, by an imaginary step: exact, and with no second formula."""
    step = _STEP * np.maximum(np.abs(at).sum(axis=0), _STEP**10)
    nudges = np.multiply.outer(_imaginary_identity(len(at)), step)
    return np.asarray(function(at[:, None] + nudges).imag / step)


@dataclass(frozen=True, eq=False, kw_only=True)
class RatesMetric(CutMetric):
    """A function of two proportions, whose interval is made from theirs."""

    rates: tuple[CutMetric, CutMetric]
    counts_at: Callable[[float, float], Counts]


@dataclass(frozen=True, eq=False)
class ScoreMetric(Metric):
    of: Callable[[Tally], float]
    gradient: Callable[[Tally], Array]
    _: KW_ONLY
    needs_probabilities: bool = False
    pools: Literal["nothing", "negatives", "both classes"] = "nothing"
    """Whose neighbouring entries may be joined, with no row of the other class between them."""
    rests_on: Callable[[float, float], float] = min
    """From the numbers of negatives and positives, the fewest rows that can decide it."""
    excess: Callable[[Tally, float, float], float] | None = None
    """How far noise alone may raise it (or lower it), given the sizes of the two classes."""
    detail: Detail | None = None
    """What an abridged tally must keep to give it. None if it takes every entry."""


AnyMetric = CutMetric | ScoreMetric
