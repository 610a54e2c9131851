"""One model's predictions for some rows, and the kind of metric that measures them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, field, fields
from typing import Any, ClassVar, Literal, Self

import numpy as np

from rocwise.core.design import Design
from rocwise.core.errors import InputError
from rocwise.core.lazy import lazy
from rocwise.core.threads import parallel_map
from rocwise.core.types import Array
from rocwise.inference.measured import Measured
from rocwise.inference.spread import Rows
from rocwise.metrics.kinds import Metric

Need = Literal["nothing", "calls", "scores", "probabilities", "a ranking", "splits", "an order"]

_NEEDS: dict[Need, str] = {
    "calls": "predicted classes, or scores and a cut",
    "scores": "a score for each class",
    "probabilities": "probabilities",
    "a ranking": "a score for each class, or predicted classes",
    "splits": "predicted classes, or probabilities that sum to 1",
    "an order": "scores and three ordered classes: add --order (in Python, order=)",
}


@dataclass(frozen=True, eq=False)
class TaskMetric(Metric):
    measure: Callable[[Any], Measured]
    _: KW_ONLY
    needs: Need = "nothing"
    is_of_means: bool = False
    """Whether it sees the rows only through their means, and asks for each whatever it gets."""


@dataclass
class Pool:
    """Lets one part of the rows answer with the means of them all, once those are known."""

    known: Sequence[float] = ()
    own: list[float] = field(default_factory=list)

    def in_place_of(self, mean: float) -> float:
        self.own.append(mean)
        return self.known[len(self.own) - 1] if self.known else mean


@dataclass(frozen=True, eq=False)
class Predictions:
    task: ClassVar[str]

    design: Design
    _: KW_ONLY
    with_influence: bool = True
    """Without it, the metrics for which it is costly give values alone."""
    pool: Pool | None = None
    _kept: dict[str, Any] = field(default_factory=dict, init=False, repr=False)

    def has(self, need: Need) -> bool:
        return need == "nothing"

    def take(self, rows: Array, design: Design) -> Self:
        """The same model on the rows with these numbers, whose design is given."""
        raise NotImplementedError

    @property
    def columns(self) -> list[Array]:
        """The truth and the predictions, whatever their task calls them."""
        found = []
        for one in (getattr(self, own.name) for own in fields(self) if own.init):
            if isinstance(one, dict):
                found += [c for part in one.values() for c in getattr(part, "columns", ())]
            found.append(getattr(one, "values", one))
        return [one for one in found if isinstance(one, np.ndarray)]

    def measure(self, metric: TaskMetric) -> Measured:
        found: Measured = self.once(metric.name, lambda: metric.measure(self))
        return found

    def once(self, name: str, compute: Callable[[], Any]) -> Any:
        if name not in self._kept:
            self._kept[name] = compute()
        return self._kept[name]

    def forget(self) -> None:
        """What is kept refers back to this object, and would wait for the garbage collector."""
        self._kept.clear()

    def gives(self, metric: TaskMetric) -> bool:
        return self.has(metric.needs)

    def able(self, metrics: Iterable[TaskMetric]) -> list[TaskMetric]:
        return list({one.name: one for one in metrics if self.gives(one)}.values())

    @lazy
    def rows(self) -> Rows:
        return Rows.as_one_class(self.design)

    @property
    def rows_per_weight(self) -> float:
        return self.rows.sizes[0] / self.rows.totals[0]

    def average(self, values: Array) -> float:
        return self.mean(lambda: values).value

    def mean(self, values: Callable[[], Array]) -> Measured:
        """The mean of a number for each row, which is computed again rather than kept."""
        return self.mean_in([slice(None)], lambda _: values())

    def mean_in(self, parts: Sequence[slice], values: Callable[[slice], Array]) -> Measured:
        """The same from the numbers of some rows at a time, which threads may share."""
        weights, total = self.design.weights, self.design.total

        def summed(rows: slice) -> float:
            return float((values(rows) if weights is None else values(rows) * weights[rows]).sum())

        own = sum(parallel_map(summed, parts)) / total
        value = own if self.pool is None else self.pool.in_place_of(own)

        def influence() -> Array:
            found = np.empty(self.design.length)

            def fill(rows: slice) -> None:
                np.subtract(values(rows), value, out=found[rows])
                found[rows] *= 1 / total

            parallel_map(fill, parts)
            return found

        return Measured(value, influence)

    def share(self, hits: Array) -> Measured:
        return self.mean(lambda: hits)._replace(hits=hits)


def lacking(metric: TaskMetric) -> InputError:
    return InputError(f"The metric {metric.name} needs {_NEEDS[metric.needs]}.")


def left_out(count: int, total: int, parts: str) -> str | None:
    if not count:
        return None
    return f"It is undefined for {count:,} of {total:,} {parts}, which the average leaves out."


def mean_of_defined(predictions: Predictions, values: Array) -> Measured:
    defined = ~np.isnan(values)
    share = predictions.average(defined)
    if not share:
        return Measured(np.nan)
    value = predictions.average(np.where(defined, values, 0)) / share
    return Measured(
        value,
        lambda: np.where(defined, values - value, 0) / (share * predictions.design.total),
        rests_on=share * predictions.rows.sizes[0],
        note=left_out(int(np.count_nonzero(~defined)), len(values), "rows"),
    )
