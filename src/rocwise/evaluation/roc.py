"""One model's scores, sorted once, and everything that follows from them."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from rocwise.core.errors import InputError, check_choice
from rocwise.core.labels import folded
from rocwise.core.options import check_level, check_threshold
from rocwise.core.results import Estimate, Note, Result, plain
from rocwise.core.sample import Sample, read_sample
from rocwise.core.types import Array, ArrayLike, Label
from rocwise.evaluation.confusion import Confusion
from rocwise.inference.auc_intervals import ONE_CLASS, auc_estimate, gini_estimate
from rocwise.inference.delong import Spread, auc_spread
from rocwise.metrics.at_cut import CUT_METRICS
from rocwise.metrics.curves import Curve, curve, threshold_table
from rocwise.metrics.kinds import CutMetric, LossMetric, RankingMetric
from rocwise.metrics.of_scores import AUC, GINI, RANKING_METRICS, partial_auc
from rocwise.metrics.registry import find_metric
from rocwise.ranking.hull import Hull, candidates, convex_hull
from rocwise.ranking.tally import Tally, tally

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True, eq=False)
class Roc(Result):
    """Made by `rw.roc`. A row is called positive when its score is at or beyond the threshold."""

    tally: Tally = field(repr=False)
    positive: Label
    negative: Label
    notes: tuple[Note, ...] = ()

    @property
    def fpr(self) -> Array:
        return self._roc_curve.x

    @property
    def tpr(self) -> Array:
        return self._roc_curve.y

    @property
    def thresholds(self) -> Array:
        return self._roc_curve.thresholds

    @property
    def in_unit_interval(self) -> bool:
        """Whether the scores could be probabilities."""
        return all(0 <= score <= 1 for score in self.tally.scores[[0, -1]])

    @cached_property
    def spread(self) -> Spread:
        return auc_spread(self.tally)

    def auc(self, *, interval: str | None = "score", level: float = 0.95) -> Estimate:
        """The area under the curve, with the "score" interval, the "delong" one, or None."""
        return self.estimate(AUC, interval, level)

    def gini(self, *, interval: str | None = "score", level: float = 0.95) -> Estimate:
        return self.estimate(GINI, interval, level)

    def ks(self, *, interval: str | None = "auto") -> Estimate:
        return self.metric("ks", interval=interval)

    def average_precision(self, *, interval: str | None = "auto") -> Estimate:
        return self.metric("average_precision", interval=interval)

    def partial_auc(
        self,
        *,
        fpr: tuple[float, float] | None = None,
        tpr: tuple[float, float] | None = None,
        interval: str | None = "auto",
    ) -> Estimate:
        """The raw area within a range of one axis. At best it is the width of the range."""
        return self.estimate(_partial(fpr, tpr, standardized=False), interval)

    def partial_auc_mcclish(
        self,
        *,
        fpr: tuple[float, float] | None = None,
        tpr: tuple[float, float] | None = None,
        interval: str | None = "auto",
    ) -> Estimate:
        """The partial area, standardised so that chance is 0.5 and perfection is 1."""
        return self.estimate(_partial(fpr, tpr, standardized=True), interval)

    def metric(
        self,
        name: str,
        *,
        threshold: float | None = None,
        interval: str | None = "auto",
        level: float = 0.95,
        **parameters: float,
    ) -> Estimate:
        """Any metric by name. One of a cut needs `threshold`, which for probabilities is 0.5."""
        metric = find_metric(name, **parameters)
        if not isinstance(metric, CutMetric):
            return self.estimate(metric, interval, level)
        if threshold is None and not self.in_unit_interval:
            raise InputError(
                f"{metric.name} needs a cut, as these are not probabilities. Pass threshold=."
            )
        at_cut = self.at(0.5 if threshold is None else threshold)
        return at_cut.metric(metric.name, interval=interval, level=level)

    def estimate(
        self, metric: RankingMetric | LossMetric, interval: str | None, level: float = 0.95
    ) -> Estimate:
        if metric is GINI:
            return gini_estimate(self.estimate(AUC, interval, level))
        check_level(level)
        if metric is AUC:
            return auc_estimate(self.spread, interval, level, self.tally.weighted)
        if interval is not None:
            check_choice(f"interval for {metric.name}", interval, ["auto"])
        if isinstance(metric, LossMetric) and not self.in_unit_interval:
            return Estimate(math.nan, note="It is undefined: the scores are not probabilities.")
        value = metric.of(self.tally)
        return Estimate(value, note=ONE_CLASS if math.isnan(value) else None)

    def at(self, threshold: float) -> Confusion:
        """The confusion matrix at a cut."""
        check_threshold(threshold)
        flagged = self.tally.entries_flagged(threshold)
        number = float if self.tally.weighted else int
        fp, tp = (number(side.sum()) for side in self.tally.weights[:flagged].T)
        tn, fn = (number(side.sum()) for side in self.tally.weights[flagged:].T)
        classes: dict[str, Any] = {"positive": self.positive, "negative": self.negative}
        return Confusion(tp=tp, fp=fp, fn=fn, tn=tn, weighted=self.tally.weighted, **classes)

    def curve(self, kind: str = "roc", *, max_points: int | None = None) -> Curve:
        """The "roc", "pr", "det", "gain" or "lift" curve. Thinning keeps true points only."""
        return curve(self.tally, kind, max_points)

    def table(self, metrics: Iterable[str] | None = None) -> pl.DataFrame:
        """The counts and every metric of a cut (or those named) at every threshold."""
        names = [metrics] if isinstance(metrics, str) else metrics
        chosen = CUT_METRICS if names is None else [find_metric(name) for name in names]
        for metric in chosen:
            if not isinstance(metric, CutMetric):
                raise InputError(f"The metric {metric.name} does not depend on a threshold.")
        return threshold_table(self.tally, [m for m in chosen if isinstance(m, CutMetric)])

    def hull(self) -> Hull:
        """The convex hull of this curve. `rw.roc_hull` takes several models."""
        return convex_hull({"y_score": candidates(self.tally)})

    def merge(self, *others: Roc) -> Roc:
        """The result for these samples' rows together, exactly as if it had been made from them."""
        parts = (self, *others)
        negatives = [part.negative for part in parts if part.tally.totals[0]]
        if len({folded(p.positive) for p in parts}) > 1 or len(set(map(folded, negatives))) > 1:
            raise InputError("Only results with the same two classes, the same way round, merge.")
        return replace(
            self,
            tally=self.tally.merge(*(other.tally for other in others)),
            negative=negatives[0] if negatives else self.negative,
            notes=tuple(note for part in parts for note in part.notes),
        )

    def to_dict(self) -> dict[str, Any]:
        return {
            "positive": plain(self.positive),
            "negative": plain(self.negative),
            "lower_is_positive": self.tally.lower_is_positive,
            "metrics": {m.name: self.estimate(m, "auto").to_dict() for m in RANKING_METRICS},
            "curve": self._roc_curve.to_dict(),
            "notes": plain(self.notes),
        }

    def to_frame(self) -> pl.DataFrame:
        return self._roc_curve.to_frame()

    @cached_property
    def _roc_curve(self) -> Curve:
        return self.curve()


def roc(
    y_true: ArrayLike,
    y_score: ArrayLike,
    pos_label: Label = None,
    sample_weight: ArrayLike = None,
    *,
    lower_is_positive: bool = False,
    drop_missing: bool = False,
) -> Roc:
    """Sort a model's scores once, for its curves, areas and metrics at any cut.

    >>> import rocwise as rw
    >>> curve = rw.roc([0, 1, 0, 1, 1], [0.1, 0.2, 0.3, 0.4, 0.5])
    >>> print(curve.auc())
    0.8333 (95% score interval 0.269 to 0.9842)
    >>> curve.at(0.3).tp
    2
    """
    sample = read_sample(
        y_true,
        {"y_score": y_score},
        pos_label=pos_label,
        sample_weight=sample_weight,
        lower_is_positive=bool(lower_is_positive),
        drop_missing=drop_missing,
    )
    return roc_of(sample)


def roc_of(sample: Sample) -> Roc:
    """For a sample with one model."""
    (scores,) = sample.scores.values()
    return Roc(tally(sample, scores), sample.positive, sample.negative, tuple(sample.notes))


def _partial(
    fpr: tuple[float, float] | None, tpr: tuple[float, float] | None, standardized: bool
) -> RankingMetric:
    limits = tpr if fpr is None else fpr
    if limits is None or (fpr is not None and tpr is not None) or np.shape(limits) != (2,):
        raise InputError("Give one range for a partial AUC, as fpr=(0, 0.1) or as tpr=(0.9, 1).")
    return partial_auc(*limits, along_tpr=fpr is None, standardized=standardized)
