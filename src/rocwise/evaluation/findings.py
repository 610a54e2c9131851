"""What the result of `rw.evaluate` holds, whatever the task."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from rocwise.core.results import NOT_EXPORTED, Estimate, Note, Result, Versioned, frame
from rocwise.decisions.gate import Ruling, Status, overall
from rocwise.evaluation.costing import Costing
from rocwise.evaluation.subgroups import Subgroup
from rocwise.inference.joint import JointTest
from rocwise.inference.verdicts import Pair

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class ModelFindings(Result):
    metrics: dict[str, Estimate]

    def to_frame(self) -> pl.DataFrame:
        return frame({"metric": name, **e.to_dict()} for name, e in self.metrics.items())


Model = TypeVar("Model", bound=ModelFindings, covariant=True)


@dataclass(frozen=True, kw_only=True)
class Findings(Versioned, Generic[Model]):
    task: str
    rows: int
    """Those used: without rows dropped for a missing value, or of weight zero. Frequency weights
    count as rows."""
    dropped: int
    weight: str | None
    weight_kind: str | None
    group: str | None
    groups: int | None
    """How many clusters there are."""
    level: float
    n_resamples: int | None
    random_state: int | None
    margin: float | None
    models: dict[str, Model]
    comparisons: tuple[Pair, ...]
    joint_tests: tuple[JointTest, ...]
    subgroups: dict[str, tuple[Subgroup, ...]]
    costs: Costing | None
    confidence: float | None
    rules: tuple[Ruling, ...]
    """Empty unless it comes from `rw.check`."""
    notes: tuple[Note, ...]
    extra_metrics: tuple[str, ...] = field(metadata=NOT_EXPORTED)
    """Those asked for by name, which even the short summary shows."""
    inputs: tuple[Path, ...] = field(metadata=NOT_EXPORTED)
    """The files that were read, which no output may replace."""
    rows_hash: str | None = field(metadata=NOT_EXPORTED, repr=False)
    """Of the checked columns, if they came from no file."""

    @property
    def status(self) -> Status | None:
        """Of all the rules together. A failure outranks an inconclusive rule."""
        return overall(self.rules) if self.rules else None

    @property
    def passed(self) -> bool:
        return self.status == "pass"

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | ({"status": self.status} if self.rules else {})

    def to_frame(self) -> pl.DataFrame:
        """A row for each model and metric."""
        return frame(
            {"model": model, "metric": name, **estimate.to_dict()}
            for model, result in self.models.items()
            for name, estimate in result.metrics.items()
        )

    def subgroup_table(self) -> pl.DataFrame:
        """A row for each group of each `by` column, model and metric."""
        return frame(
            {"by": column, "group": str(one.group), "rows": one.rows, "too_small": one.too_small}
            | {"model": model, "metric": name, **estimate.to_dict()}
            for column, groups in self.subgroups.items()
            for one in groups
            for model, result in one.models.items()
            for name, estimate in result.metrics.items()
        )
