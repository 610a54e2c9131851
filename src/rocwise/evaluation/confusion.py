"""A two-class confusion matrix and its metrics."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from rocwise.core.design import Sampling
from rocwise.core.errors import InputError, listing, quoted
from rocwise.core.labels import canonical, find, read_labels
from rocwise.core.results import NOT_EXPORTED, Estimate, Note, Result, frame, plain
from rocwise.core.sample import has_two_classes, read_sample
from rocwise.core.types import ArrayLike, Label
from rocwise.inference.estimates import estimate
from rocwise.inference.evidence import CUT_SCORES, Evidence
from rocwise.inference.settings import Settings, split_settings
from rocwise.inference.spread import Rows
from rocwise.metrics.at_cut import CUT_METRICS, ONE_POINT_AUC
from rocwise.metrics.kinds import Counts, CutMetric
from rocwise.metrics.registry import find_metric
from rocwise.ranking.tally import Tally

if TYPE_CHECKING:
    import polars as pl

    from rocwise.evaluation.class_confusion import ClassConfusion


@dataclass(frozen=True)
class Confusion(Result):
    """The four counts of a discrete classifier, or of a score at a cut.

    >>> import rocwise as rw
    >>> print(rw.Confusion(tn=53892, fp=687, fn=1891, tp=3530).metric("precision"))
    0.8371 (95% wilson interval 0.8256 to 0.8479)
    """

    _: KW_ONLY
    tp: float
    fp: float
    fn: float
    tn: float
    positive: Label = 1
    negative: Label = 0
    weighted: bool = False
    """Whether the cells are sums of sampling weights. Such sums alone give no interval."""
    notes: tuple[Note, ...] = field(default=(), metadata=NOT_EXPORTED)
    evidence: Evidence | None = field(
        default=None, metadata=NOT_EXPORTED, compare=False, repr=False
    )

    def __post_init__(self) -> None:
        cells = self.tp, self.fp, self.fn, self.tn
        if not all(isinstance(c, Real) and 0 <= c < math.inf for c in cells) or not any(cells):
            raise InputError(
                f"The counts tp, fp, fn and tn are {listing(cells)}. They must be finite, zero or "
                "more, and not all zero."
            )
        if not self.weighted and any(cell % 1 for cell in cells):
            raise InputError("Counts of rows are whole numbers. For weights, pass weighted=True.")

    @classmethod
    def of(cls, cut: Evidence, positive: Label, negative: Label) -> Confusion:
        weighted = cut.tally.squares is not None
        cells = Counts.of(cut.tally.weights)._asdict()
        cells = cells if weighted else {name: int(count) for name, count in cells.items()}
        return cls(
            **cells, positive=positive, negative=negative, weighted=weighted, evidence=cut.alone()
        )

    @property
    def counts(self) -> Counts:
        return Counts(float(self.tp), float(self.fp), float(self.fn), float(self.tn))

    @property
    def totals(self) -> tuple[float, float]:
        """The weight of all negatives, and of all positives."""
        return self.counts.negatives, self.counts.positives

    def with_positive(self, pos_label: Label) -> Confusion:
        """The same predictions, with either class as the positive one."""
        side = find(canonical(pos_label), [self.negative, self.positive])
        if side is None:
            raise InputError(
                f"The class {quoted(pos_label)} is neither {quoted(self.positive)} nor "
                f"{quoted(self.negative)}."
            )
        if side == 1:
            return self
        swapped: dict[str, Any] = {"positive": self.negative, "negative": self.positive}
        swapped["evidence"] = self.evidence and self.evidence.swapped()
        return replace(self, tp=self.tn, fp=self.fn, fn=self.fp, tn=self.tp, **swapped)

    def metric(self, name: str, *, pos_label: Label = None, **options: Any) -> Estimate:
        """A metric by name or alias. The options are those of `Roc.auc`, and its parameters."""
        settings, parameters = split_settings(options)
        metric = find_metric(name, **parameters)
        if not isinstance(metric, CutMetric):
            raise InputError(
                f"The metric {metric.name} needs scores: use rw.roc. The area for predicted "
                "classes is one_point_auc."
            )
        return (self if pos_label is None else self.with_positive(pos_label)).estimate(
            metric, settings
        )

    def estimate(self, metric: CutMetric, settings: Settings) -> Estimate:
        if self.evidence is not None:
            return estimate(self.evidence, metric, settings)
        cells = np.array([[self.fp, self.tp], [self.tn, self.fn]], np.float64)
        settings = replace(settings, interval=None) if self.weighted else settings
        return estimate(Evidence(Tally(CUT_SCORES, cells)), metric, settings)

    def to_dict(self) -> dict[str, Any]:
        metrics = {m.name: self.estimate(m, Settings()) for m in (ONE_POINT_AUC, *CUT_METRICS)}
        return super().to_dict() | {"metrics": plain(metrics), "notes": plain(self.notes)}

    def to_frame(self) -> pl.DataFrame:
        return frame({"metric": name, **row} for name, row in self.to_dict()["metrics"].items())


def confusion(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    pos_label: Label = None,
    sample_weight: ArrayLike = None,
    *,
    classes: Sequence[Label] | None = None,
    weight_kind: str = "sampling",
    groups: ArrayLike = None,
    drop_missing: bool = False,
) -> Confusion | ClassConfusion:
    """Count the true and false positives and negatives of predicted classes.

    If `y_true` has more than two classes, or `classes` lists them, the result is their matrix.

    >>> import rocwise as rw
    >>> rw.confusion(["ill", "ill", "well"], ["ill", "well", "well"], "ill").metric("mcc").value
    0.5
    """
    sampling = Sampling(sample_weight, weight_kind, groups, drop_missing)
    truth = read_labels(y_true, "y_true")
    if classes is not None or (pos_label is None and not has_two_classes(truth)):
        from rocwise.evaluation.class_confusion import class_confusion

        return class_confusion(truth, y_pred, classes, pos_label, sampling)
    sample = read_sample(truth, {}, {"y_pred": y_pred}, pos_label=pos_label, sampling=sampling)
    cut = Evidence.of_calls(sample, sample.predictions["y_pred"], Rows.if_clustered(sample))
    return replace(Confusion.of(cut, sample.positive, sample.negative), notes=tuple(sample.notes))
