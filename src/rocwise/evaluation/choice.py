"""What `rw.choose_threshold` returns, or raises."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rocwise.core.errors import InputError
from rocwise.core.results import NOT_EXPORTED, Census, Estimate, Note, Result, Versioned, frame
from rocwise.core.types import Array, ArrayLike, Label
from rocwise.decisions.charges import Cost
from rocwise.decisions.cut import Cut

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class Kept(Result):
    """A rule that the cut keeps."""

    rule: str
    metric: str
    limit: float
    method: str
    """One of "order-statistic", "fixed-sequence" or "empirical"."""
    approximate: bool


@dataclass(frozen=True)
class Contender(Result):
    threshold: Any
    """None if no cut of this model is shown to meet the rules."""
    tuned: float
    """Its objective on the rows that it was chosen on."""


@dataclass(frozen=True)
class Choice(Versioned):
    """From `rw.choose_threshold`: the cut, and how it does on rows that did not choose it."""

    threshold: Any
    """Infinite if it is best to call no row positive."""
    model: str
    lower_is_positive: bool
    positive: Label
    negative: Label
    objective: str
    rules: tuple[Kept, ...]
    confidence: float | None
    prevalence: float | None
    census: Census
    rows: int
    """That it was chosen on."""
    held_out_rows: int
    folds: int | None
    """None unless it was judged by cross-fitting."""
    random_state: int
    level: float
    metrics: dict[str, Estimate]
    """On rows that took no part in the choice."""
    tuned: dict[str, float]
    """On the rows that it was chosen on, where they flatter it."""
    cost: Cost | None
    policies: dict[str, Cost]
    """What accepting and what rejecting all the held-out rows would cost."""
    bayes_threshold: float | None
    """The cheapest cut, were the scores calibrated probabilities."""
    models: dict[str, Contender]
    notes: tuple[Note, ...]
    curves: dict[str, Array] = field(metadata=NOT_EXPORTED, repr=False, compare=False)
    """The threshold and some metrics at each of up to a few thousand cuts."""
    column: str | None = field(default=None, metadata=NOT_EXPORTED)
    inputs: tuple[Path, ...] = field(default=(), metadata=NOT_EXPORTED, repr=False)

    @property
    def cut(self) -> Cut:
        sides = self.positive, self.negative
        return Cut(self.threshold, self.lower_is_positive, *sides, self.column, inputs=self.inputs)

    def predict(self, y_score: ArrayLike) -> Array:
        """Whether each score is called positive."""
        return self.cut.predict(y_score)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the cut as versioned JSON, for `rw.load`, `rocwise apply` and `--threshold`."""
        self.cut.save(path)

    def to_frame(self) -> pl.DataFrame:
        return frame(
            {"metric": name, **found.to_dict(), "tuned": self.tuned.get(name)}
            for name, found in self.metrics.items()
        )


@dataclass(frozen=True)
class Shortfall(Versioned):
    """Why no cut can be promised."""

    rules: tuple[str, ...]
    message: str
    cases_needed: int | None
    """Of the kind that the rule is a share of, with none missed."""
    rows_needed: int | None
    """About how many rows like these."""
    census: Census
    notes: tuple[Note, ...]
    threshold: None = None
    status: str = "inconclusive"
    inputs: tuple[Path, ...] = field(default=(), metadata=NOT_EXPORTED, repr=False)


class UnsupportedRuleError(InputError):
    """The rows cannot show that any cut meets the rules."""

    def __init__(self, shortfall: Shortfall) -> None:
        super().__init__(shortfall)
        self.shortfall = shortfall

    def __str__(self) -> str:
        return self.shortfall.message
