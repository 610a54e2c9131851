"""What some decisions cost, row by row, and the mean of that with its interval."""

import math
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from rocwise.core.design import Design
from rocwise.core.results import Estimate, Result
from rocwise.core.types import Array
from rocwise.decisions.costs import Costs
from rocwise.inference.measured import Measured
from rocwise.inference.settings import Settings
from rocwise.tasks.estimates import estimates
from rocwise.tasks.predictions import Predictions, TaskMetric


@dataclass(frozen=True)
class Cost(Result):
    total: float
    """For the rows at hand, by their weights."""
    expected: Estimate
    """For one row."""


@dataclass(frozen=True, eq=False)
class Charges(Predictions):
    task: ClassVar[str] = "cost"

    amounts: Array
    bounds: tuple[float, float]
    """The least and the most that a row could add to the mean."""
    is_positive: Array | None = None
    prevalence: float | None = None

    @classmethod
    def of(
        cls,
        design: Design,
        is_positive: Array,
        called: Array | bool,
        costs: Costs,
        prevalence: float | None,
    ) -> "Charges":
        right, wrong = (costs.charged(is_positive, is_positive == side) for side in (True, False))
        bounds = float(right.min()), float(max(wrong.max(), right.min() + 1e-100))
        return cls(design, costs.charged(is_positive, called), bounds, is_positive, prevalence)

    def take(self, rows: Array, design: Design) -> Self:
        is_positive = None if self.is_positive is None else self.is_positive[rows]
        return replace(self, design=design, amounts=self.amounts[rows], is_positive=is_positive)

    @property
    def metric(self) -> TaskMetric:
        return replace(COST, bounds=self.bounds)

    def cost(self, settings: Settings) -> Cost:
        (expected,) = estimates(self, [self.metric], settings).values()
        return Cost(expected.value * self.design.total, expected)


def _mean_cost(charges: Charges) -> Measured:
    if charges.prevalence is None or charges.is_positive is None:
        return charges.mean(lambda: charges.amounts)
    sides, weights = charges.is_positive.view(np.uint8), charges.design.weights
    totals = np.bincount(sides, weights, 2)
    if not totals.all():
        return Measured(math.nan)
    means = np.bincount(sides, charges.amounts * (1 if weights is None else weights), 2) / totals
    shares = np.array([1 - charges.prevalence, charges.prevalence])
    return Measured(
        float(shares @ means),
        lambda: (charges.amounts - means[sides]) * (shares / totals)[sides],
        rests_on=charges.rows_per_weight / float(np.sum(shares**2 / totals)),
    )


COST = TaskMetric(
    "cost",
    "Expected cost",
    "The mean cost of a row",
    _mean_cost,
    higher_is_better=False,
    bounds=(-math.inf, math.inf),
    aliases=("expected_cost",),
)


def is_cost(name: str) -> bool:
    return name.strip().lower() in (COST.name, *COST.aliases)
