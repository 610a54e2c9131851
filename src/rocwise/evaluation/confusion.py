"""A two-class confusion matrix and its metrics."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass, field, replace
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from rocwise.core.errors import InputError, check_choice, listing, quoted
from rocwise.core.labels import canonical, find
from rocwise.core.options import check_level
from rocwise.core.results import NOT_EXPORTED, Estimate, Note, Result, frame, plain
from rocwise.core.sample import Sample, read_sample
from rocwise.core.types import Array, ArrayLike, Label
from rocwise.inference.proportions import wilson
from rocwise.metrics.at_cut import CUT_METRICS, ONE_POINT_AUC
from rocwise.metrics.kinds import Counts, CutMetric
from rocwise.metrics.registry import find_metric

if TYPE_CHECKING:
    import polars as pl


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
    notes: tuple[Note, ...] = field(default=(), metadata=NOT_EXPORTED)

    def __post_init__(self) -> None:
        cells = self.tp, self.fp, self.fn, self.tn
        if not all(isinstance(c, Real) and 0 <= c < math.inf for c in cells) or not any(cells):
            raise InputError(
                f"The counts tp, fp, fn and tn are {listing(cells)}. They must be finite, zero or "
                "more, and not all zero."
            )
        if not self.weighted and any(cell % 1 for cell in cells):
            raise InputError("Counts of rows are whole numbers. For weights, pass weighted=True.")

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
        return replace(self, tp=self.tn, fp=self.fn, fn=self.fp, tn=self.tp, **swapped)

    def metric(
        self,
        name: str,
        *,
        pos_label: Label = None,
        interval: str | None = "auto",
        level: float = 0.95,
        **parameters: float,
    ) -> Estimate:
        """A metric by name or alias. Proportions have Wilson's interval."""
        metric = find_metric(name, **parameters)
        if not isinstance(metric, CutMetric):
            raise InputError(
                f"The metric {metric.name} needs scores: use rw.roc. The area for predicted "
                "classes is one_point_auc."
            )
        check_level(level)
        if interval is not None:
            methods = ("auto", "wilson") if metric.is_proportion else ("auto",)
            check_choice(f"interval for {metric.name}", interval, methods)
        oriented = self if pos_label is None else self.with_positive(pos_label)
        return oriented.estimates([metric], level if interval else None)[metric.name]

    def estimates(self, metrics: Iterable[CutMetric], level: float | None) -> dict[str, Estimate]:
        counts = self.counts

        def estimate(metric: CutMetric) -> Estimate:
            numerator, denominator = map(float, metric.fraction(counts))
            if not denominator:
                return Estimate(math.nan, note=f"It is undefined: {metric.undefined_when}.")
            if metric.is_proportion and level is not None and not self.weighted:
                return wilson(numerator, denominator, level)
            return Estimate(numerator / denominator)

        return {metric.name: estimate(metric) for metric in metrics}

    def to_dict(self) -> dict[str, Any]:
        metrics = self.estimates([ONE_POINT_AUC, *CUT_METRICS], 0.95)
        return super().to_dict() | {"metrics": plain(metrics), "notes": plain(self.notes)}

    def to_frame(self) -> pl.DataFrame:
        return frame({"metric": name, **row} for name, row in self.to_dict()["metrics"].items())


def confusion(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    pos_label: Label = None,
    sample_weight: ArrayLike = None,
    *,
    drop_missing: bool = False,
) -> Confusion:
    """Count the true and false positives and negatives of predicted classes.

    >>> import rocwise as rw
    >>> rw.confusion(["ill", "ill", "well"], ["ill", "well", "well"], "ill").metric("mcc").value
    0.5
    """
    sample = read_sample(
        y_true,
        {},
        {"y_pred": y_pred},
        pos_label=pos_label,
        sample_weight=sample_weight,
        drop_missing=drop_missing,
    )
    return replace(count(sample, sample.predictions["y_pred"]), notes=tuple(sample.notes))


def count(sample: Sample, called_positive: Array) -> Confusion:
    truth = sample.is_positive
    if sample.weights is None:
        tp = int(np.count_nonzero(truth & called_positive))
        fp = int(np.count_nonzero(called_positive)) - tp
        fn = int(np.count_nonzero(truth)) - tp
        tn = len(truth) - tp - fp - fn
    else:
        cells = truth.view(np.uint8) * 2 + called_positive
        tn, fp, fn, tp = np.bincount(cells, sample.weights, 4).tolist()
    return Confusion(
        tp=tp,
        fp=fp,
        fn=fn,
        tn=tn,
        positive=sample.positive,
        negative=sample.negative,
        weighted=sample.weights is not None,
    )
