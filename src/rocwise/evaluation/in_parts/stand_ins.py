"""Predictions whose rows each stand for many, with what was gathered of the true ones."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from rocwise.core.design import Design
from rocwise.core.errors import NotExactError
from rocwise.core.types import Array
from rocwise.evaluation.in_parts.evidence import GatheredEvidence
from rocwise.evaluation.in_parts.scopes import ByScope
from rocwise.inference.evidence import Evidence
from rocwise.inference.measured import Measured
from rocwise.ranking.tally import Tally
from rocwise.tasks.classes import Classes
from rocwise.tasks.numbers import Numbers
from rocwise.tasks.predictions import Need, Predictions, TaskMetric


class Known(NamedTuple):
    """Of one model in one scope."""

    measured: Mapping[str, Measured]
    tallies: Sequence[Tally] = ()
    """Of each class against the rest."""


@dataclass(frozen=True, eq=False, kw_only=True)
class StandIn(Predictions):
    known: ByScope[Known]
    hits: Mapping[str, Array]
    """For the metrics that are shares of the rows."""

    def gives(self, metric: TaskMetric) -> bool:
        return metric.name in next(iter(self.known.known.values())).measured and self.has(
            metric.needs
        )

    def measure(self, metric: TaskMetric) -> Measured:
        if not self.gives(metric):
            raise NotExactError(f"The metric {metric.name}")
        return self.known.own.measured[metric.name]._replace(hits=self.hits.get(metric.name))

    def take(self, rows: Array, design: Design) -> Self:
        hits = {name: own[rows] for name, own in self.hits.items()}
        return replace(self, design=design, known=self.known.take(rows), hits=hits)


@dataclass(frozen=True, eq=False, kw_only=True)
class NumberStandIn(StandIn, Numbers):
    """It holds no truth and no prediction."""


@dataclass(frozen=True, eq=False, kw_only=True)
class ClassStandIn(StandIn, Classes):
    """For a model with scores. Its calls are in the rows, and its scores only in the tallies."""

    is_probability: bool

    def has(self, need: Need) -> bool:
        return self.is_probability if need in ("probabilities", "splits") else need != "an order"

    def gives(self, metric: TaskMetric) -> bool:
        return self._is_in_the_rows(metric) or super().gives(metric)

    def measure(self, metric: TaskMetric) -> Measured:
        return (Classes if self._is_in_the_rows(metric) else StandIn).measure(self, metric)

    def take(self, rows: Array, design: Design) -> Self:
        return Classes.take(super().take(rows, design), rows, design)

    def evidence(self, part: int, of_cut: bool, with_rows: bool = False) -> Evidence:
        if of_cut:
            return super().evidence(part, of_cut, with_rows)
        return GatheredEvidence(self.known.own.tallies[part])

    def _is_in_the_rows(self, metric: TaskMetric) -> bool:
        return metric.needs == "calls" or (metric.name.endswith("]") and self.has(metric.needs))
