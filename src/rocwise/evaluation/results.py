"""What `rw.evaluate` returns."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from rocwise.core.errors import InputError
from rocwise.core.results import NOT_EXPORTED, Estimate, Note, Result, Versioned, frame
from rocwise.core.types import Label
from rocwise.evaluation.confusion import Confusion
from rocwise.evaluation.operating import OperatingPoint
from rocwise.evaluation.roc import Roc
from rocwise.evaluation.subgroups import Subgroup
from rocwise.inference.bands import Band
from rocwise.inference.joint import JointTest
from rocwise.inference.reliability import Reliability
from rocwise.inference.verdicts import Pair
from rocwise.ranking.hull import Hull

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class ModelResult(Result):
    kind: Literal["probability", "score", "discrete"]
    lower_is_positive: bool | None
    """None for a discrete model, which has no direction."""
    threshold: float | None
    metrics: dict[str, Estimate]
    per_class: dict[Label, dict[str, Estimate]]
    """The metrics of the cut with each class as the positive one."""
    operating_points: tuple[OperatingPoint, ...]
    reliability: Reliability | None
    band: Band | None
    confusion: Confusion | None = field(metadata=NOT_EXPORTED)
    roc: Roc | None = field(metadata=NOT_EXPORTED)

    def to_dict(self) -> dict[str, Any]:
        cut = self.confusion
        cells = cut and {"tp": cut.tp, "fp": cut.fp, "fn": cut.fn, "tn": cut.tn}
        return super().to_dict() | {"confusion": cells}

    def to_frame(self) -> pl.DataFrame:
        return frame({"metric": name, **e.to_dict()} for name, e in self.metrics.items())


@dataclass(frozen=True)
class Evaluation(Versioned):
    task: Literal["binary"]
    rows: int
    """Those used: without rows dropped for a missing value, or of weight zero. Frequency weights
    count as rows."""
    dropped: int
    label: str
    positive: Label
    negative: Label
    positives: int
    negatives: int
    weight: str | None
    weight_kind: str | None
    group: str | None
    groups: int | None
    """How many clusters there are."""
    level: float
    n_resamples: int | None
    random_state: int | None
    margin: float | None
    models: dict[str, ModelResult]
    comparisons: tuple[Pair, ...]
    joint_tests: tuple[JointTest, ...]
    hull: Hull | None
    subgroups: dict[str, tuple[Subgroup, ...]]
    notes: tuple[Note, ...]
    extra_metrics: tuple[str, ...] = field(metadata=NOT_EXPORTED)
    """Those asked for by name, which even the short summary shows."""
    inputs: tuple[Path, ...] = field(metadata=NOT_EXPORTED)
    """The files that were read, which no output may replace."""
    other_positive: Evaluation | None = field(default=None, metadata=NOT_EXPORTED)
    """For WEKA's output with no positive class named, the same with the second class positive."""

    @property
    def in_turn(self) -> list[Evaluation]:
        return [self] if self.other_positive is None else [self, self.other_positive]

    def to_dict(self) -> dict[str, Any]:
        other = {"other_positive": self.other_positive.to_dict()} if self.other_positive else {}
        return {**super().to_dict(), "rules": [], **other}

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

    def threshold_table(self) -> pl.DataFrame:
        """Every metric of a cut at every threshold of every scoring model."""
        import polars as pl

        tables = [
            model.roc.table().select(pl.lit(name).alias("model"), pl.all())
            for name, model in self.models.items()
            if model.roc is not None
        ]
        if not tables:
            raise InputError("There are no thresholds: every model is discrete.")
        return pl.concat(tables, how="vertical_relaxed")
