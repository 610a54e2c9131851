"""What `rw.evaluate` returns for two classes."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from rocwise.core.errors import InputError
from rocwise.core.results import NOT_EXPORTED, Estimate
from rocwise.core.types import Label
from rocwise.decisions.benefit import DecisionCurve
from rocwise.decisions.cost_curves import CostCurve
from rocwise.decisions.gains import Gains
from rocwise.evaluation.confusion import Confusion
from rocwise.evaluation.findings import Findings, ModelFindings
from rocwise.evaluation.operating import OperatingPoint
from rocwise.evaluation.roc import Roc
from rocwise.inference.bands import Band
from rocwise.inference.reliability import Reliability
from rocwise.ranking.hull import Hull

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class ModelResult(ModelFindings):
    kind: Literal["probability", "score", "discrete"]
    lower_is_positive: bool | None
    """None for a discrete model, which has no direction."""
    threshold: float | None
    per_class: dict[Label, dict[str, Estimate]]
    """The metrics of the cut with each class as the positive one."""
    operating_points: tuple[OperatingPoint, ...]
    reliability: Reliability | None
    band: Band | None
    gains: Gains | None
    decision_curve: DecisionCurve | None
    confusion: Confusion | None = field(metadata=NOT_EXPORTED)
    roc: Roc | None = field(metadata=NOT_EXPORTED)

    def to_dict(self) -> dict[str, Any]:
        cut = self.confusion
        cells = cut and {"tp": cut.tp, "fp": cut.fp, "fn": cut.fn, "tn": cut.tn}
        return super().to_dict() | {"confusion": cells}


@dataclass(frozen=True, kw_only=True)
class Evaluation(Findings[ModelResult]):
    """From `rw.evaluate` or `rw.check`, for two classes."""

    label: str
    positive: Label
    negative: Label
    positives: int
    negatives: int
    prevalence: float | None
    """At which the metrics of a cut are restated."""
    hull: Hull | None
    cost_curve: CostCurve | None
    other_positive: Evaluation | None = field(default=None, metadata=NOT_EXPORTED)
    """For WEKA's output with no positive class named, the same with the second class positive."""

    @property
    def in_turn(self) -> list[Evaluation]:
        return [self] if self.other_positive is None else [self, self.other_positive]

    def to_dict(self) -> dict[str, Any]:
        other = {"other_positive": self.other_positive.to_dict()} if self.other_positive else {}
        return super().to_dict() | other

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
