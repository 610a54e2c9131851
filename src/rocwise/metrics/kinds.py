"""The three kinds of metric: of the counts at a cut, of the ranking, and a mean loss per row."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any, NamedTuple

import numpy as np

from rocwise.core.threads import parallel_map
from rocwise.core.types import Array
from rocwise.ranking.spans import Span
from rocwise.ranking.tally import Tally


class Counts(NamedTuple):
    """A two-class confusion matrix. Each cell is a number, or an array with one for each cut."""

    tp: Any
    fp: Any
    fn: Any
    tn: Any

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


@dataclass(frozen=True)
class Metric:
    name: str
    title: str
    definition: str
    _: KW_ONLY
    higher_is_better: bool | None = True
    """None for a number that describes the data or the cut rather than its quality."""
    bounds: tuple[float, float] = (0.0, 1.0)
    aliases: tuple[str, ...] = ()


@dataclass(frozen=True)
class CutMetric(Metric):
    """A fraction of the counts, undefined where its denominator is zero."""

    fraction: Callable[[Counts], tuple[Any, Any]]
    undefined_when: str = ""
    is_proportion: bool = False
    """Whether the numerator counts successes among the denominator's rows."""

    def of(self, counts: Counts) -> Array:
        numerator, denominator = self.fraction(counts)
        values = np.full(np.shape(denominator), np.nan)
        np.divide(numerator, denominator, out=values, where=denominator != 0)
        return values


@dataclass(frozen=True)
class RankingMetric(Metric):
    """A function of the order of the scores alone, undefined unless both classes are present."""

    of: Callable[[Tally], float]


@dataclass(frozen=True)
class LossMetric(Metric):
    """The mean over rows of a loss, given the probability that a row got for its true class."""

    loss: Callable[[Array], Array]

    def of(self, tally: Tally) -> float:
        favoured = 0 if tally.lower_is_positive else 1  # The class that the score speaks of.

        def total(span: Span) -> float:
            probability = span.keys.astype(np.float64, copy=False)
            losses = span.weights[:, favoured] * self.loss(probability)
            losses += span.weights[:, 1 - favoured] * self.loss(1 - probability)
            return float(losses.sum())

        return sum(parallel_map(total, tally.spans)) / sum(tally.totals)


AnyMetric = CutMetric | RankingMetric | LossMetric
