"""What `rw.evaluate` returns for the tasks beyond two classes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from rocwise.core.results import NOT_EXPORTED, Estimate, Result, frame
from rocwise.core.types import Array, Label
from rocwise.evaluation.class_confusion import ClassConfusion
from rocwise.evaluation.findings import Findings, ModelFindings
from rocwise.inference.reliability import Reliability
from rocwise.metrics.curves import Curve
from rocwise.multiclass.results import Pairs, Splits

if TYPE_CHECKING:
    import polars as pl

ByPart = Mapping[Any, dict[str, Estimate]]


@dataclass(frozen=True)
class Mistake(Result):
    row: int
    """Counted from 1, among the rows of data."""
    id: Label
    true: Label
    predicted: Label
    score: float
    """For the predicted class."""
    true_score: float


@dataclass(frozen=True)
class TaskModel(ModelFindings):
    kind: str
    """Of its predictions: "probability", "score", "discrete" or "number"."""
    leading: str = field(metadata=NOT_EXPORTED)
    """The metric that it is judged by first."""

    @property
    def parts(self) -> ByPart:
        """The metrics of each class, label or output."""
        return {}


@dataclass(frozen=True)
class PartsModel(TaskModel):
    curves: dict[Label, Curve] = field(metadata=NOT_EXPORTED)
    """Thinned ROC curves, if the parts are few enough to draw."""
    calibration: dict[Label, Reliability]
    """Likewise."""


@dataclass(frozen=True)
class ClassModel(PartsModel):
    per_class: ByPart
    splits: Splits | None
    pairs: Pairs | None
    reliability: Reliability | None
    """Of the confidence in the predicted class."""
    mistakes: tuple[Mistake, ...]
    """The most confident ones."""
    confusion: ClassConfusion | None = field(metadata=NOT_EXPORTED)

    @property
    def parts(self) -> ByPart:
        return self.per_class

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"confusion": self.confusion and self.confusion.counts_to_dict()}


@dataclass(frozen=True)
class LabelModel(PartsModel):
    threshold: float | None
    per_label: ByPart

    @property
    def parts(self) -> ByPart:
        return self.per_label


@dataclass(frozen=True)
class NumberModel(TaskModel):
    points: tuple[Array, Array] | None = field(metadata=NOT_EXPORTED)
    """The truth and the prediction of some rows, for figures."""


@dataclass(frozen=True)
class OutputModel(TaskModel):
    per_output: ByPart

    @property
    def parts(self) -> ByPart:
        return self.per_output


@dataclass(frozen=True, kw_only=True)
class TaskEvaluation(Findings[TaskModel]):
    """From `rw.evaluate` or `rw.check`, for every task but two classes."""

    label: str | None
    """The target, if there is only one."""
    targets: tuple[str, ...]
    classes: dict[Label, float] | None
    """The rows of each class, or the positive rows of each label."""
    positive: Label

    def part_table(self) -> pl.DataFrame:
        """A row for each model, each class, label or output, and each metric."""
        return frame(
            {"model": name, "part": str(part), "metric": metric, **found.to_dict()}
            for name, model in self.models.items()
            for part, metrics in model.parts.items()
            for metric, found in metrics.items()
        )
