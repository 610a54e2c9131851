"""One model's scores, sorted once, and everything that follows from them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass, field, replace
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from rocwise.core.design import Sampling
from rocwise.core.errors import InputError, listing
from rocwise.core.labels import folded
from rocwise.core.lazy import lazy
from rocwise.core.options import check_threshold
from rocwise.core.results import Census, Estimate, Note, Result, plain
from rocwise.core.sample import Sample, read_sample
from rocwise.core.types import Array, ArrayLike, Label
from rocwise.decisions.benefit import RISKS, DecisionCurve, decision_curve
from rocwise.decisions.cost_curves import CostCurve, cost_curve
from rocwise.decisions.costs import check_prevalence
from rocwise.decisions.gains import Gains, gains
from rocwise.evaluation.confusion import Confusion
from rocwise.evaluation.operating import OperatingPoint, operating_point
from rocwise.inference.bands import Band, band
from rocwise.inference.estimates import estimate
from rocwise.inference.evidence import Evidence
from rocwise.inference.reliability import Reliability, reliability
from rocwise.inference.settings import IntervalOptions, Settings, split_settings
from rocwise.inference.spread import Rows
from rocwise.metrics.at_cut import CUT_METRICS
from rocwise.metrics.curves import Curve, curve, threshold_table
from rocwise.metrics.kinds import CutMetric, ScoreMetric
from rocwise.metrics.of_scores import AUC, GINI, RANKING_METRICS, partial_auc
from rocwise.metrics.registry import find_metric
from rocwise.ranking.hull import Hull, candidates, convex_hull
from rocwise.ranking.tally import Tally

if TYPE_CHECKING:
    import polars as pl

Range = tuple[float, float] | None

_NOT_PROBABILITIES = Estimate(math.nan, note="It is undefined: the scores are not probabilities.")


@dataclass(frozen=True, eq=False)
class Roc(Result):
    """Made by `rw.roc`. A row is called positive when its score is at or beyond the threshold."""

    evidence: Evidence = field(repr=False)
    positive: Label
    negative: Label
    notes: tuple[Note, ...] = ()
    census: Census | None = None

    @property
    def tally(self) -> Tally:
        return self.evidence.tally

    @property
    def fpr(self) -> Array:
        return self._roc_curve.x

    @property
    def tpr(self) -> Array:
        return self._roc_curve.y

    @property
    def thresholds(self) -> Array:
        return self._roc_curve.thresholds

    def auc(self, **options: Unpack[IntervalOptions]) -> Estimate:
        """The area under the curve.

        Here and in every method that gives an estimate, `interval` is "auto" (a closed form),
        "delong", "bootstrap", "bca" or None, and `level`, `n_resamples` and `random_state` apply.
        """
        return self._estimate(AUC, Settings(**options))

    def gini(self, **options: Unpack[IntervalOptions]) -> Estimate:
        return self._estimate(GINI, Settings(**options))

    def ks(self, **options: Unpack[IntervalOptions]) -> Estimate:
        return self.metric("ks", **options)

    def average_precision(self, **options: Unpack[IntervalOptions]) -> Estimate:
        return self.metric("average_precision", **options)

    def partial_auc(
        self, *, fpr: Range = None, tpr: Range = None, **options: Unpack[IntervalOptions]
    ) -> Estimate:
        """The raw area within a range of one axis. At best it is the width of the range."""
        return self._estimate(_partial(fpr, tpr, standardized=False), Settings(**options))

    def partial_auc_mcclish(
        self, *, fpr: Range = None, tpr: Range = None, **options: Unpack[IntervalOptions]
    ) -> Estimate:
        """The partial area, standardised so that chance is 0.5 and perfection is 1."""
        return self._estimate(_partial(fpr, tpr, standardized=True), Settings(**options))

    def sensitivity_at(
        self, specificity: float, *, interpolate: bool = False, **options: Unpack[IntervalOptions]
    ) -> OperatingPoint:
        """The most sensitive cut with at least this specificity."""
        return operating_point(self.evidence, specificity, False, interpolate, Settings(**options))

    def specificity_at(
        self, sensitivity: float, *, interpolate: bool = False, **options: Unpack[IntervalOptions]
    ) -> OperatingPoint:
        """The most specific cut with at least this sensitivity."""
        return operating_point(self.evidence, sensitivity, True, interpolate, Settings(**options))

    def metric(self, name: str, *, threshold: float | None = None, **options: Any) -> Estimate:
        """Any metric by name. One of a cut needs `threshold`, which for probabilities is 0.5."""
        settings, parameters = split_settings(options)
        metric = find_metric(name, **parameters)
        if not isinstance(metric, CutMetric):
            return self._estimate(metric, settings)
        if metric.own_cut is not None:
            if not self.tally.in_unit_interval:
                return _NOT_PROBABILITIES
            return estimate(
                self.evidence.cut(self.tally.entries_from_risk(metric.own_cut)), metric, settings
            )
        if threshold is None and not self.tally.in_unit_interval:
            raise InputError(
                f"{metric.name} needs a cut, as these are not probabilities. Pass threshold=."
            )
        return self.at(0.5 if threshold is None else threshold).estimate(metric, settings)

    def at(self, threshold: float) -> Confusion:
        """The confusion matrix at a cut."""
        check_threshold(threshold)
        cut = self.evidence.cut(self.tally.entries_flagged(threshold))
        return Confusion.of(cut, self.positive, self.negative)

    def curve(self, kind: str = "roc", *, max_points: int | None = None) -> Curve:
        """The "roc", "pr", "det", "gain" or "lift" curve. Thinning keeps true points only."""
        return curve(self.tally, kind, max_points)

    def band(
        self, kind: str = "roc", *, simultaneous: bool = False, **options: Unpack[IntervalOptions]
    ) -> Band:
        """Bounds on a curve's height: at each point, or for all the points at once."""
        return band(self.evidence, kind, simultaneous, Settings(**options))

    def reliability(
        self, bins: int = 10, binning: str = "width", **options: Unpack[IntervalOptions]
    ) -> Reliability:
        """Observed against predicted rates, in bins of equal "width" or equal "count"."""
        if not self.tally.in_unit_interval:
            raise InputError(
                "A reliability diagram needs probabilities, and these scores leave [0, 1]."
            )
        return reliability(self.evidence, Settings(**options), bins, binning)

    def table(
        self,
        metrics: Iterable[str] | None = None,
        *,
        max_points: int | None = None,
        including: float | None = None,
    ) -> pl.DataFrame:
        """The counts and every metric of a cut (or those named) at every threshold.

        `max_points` thins them, but keeps the cut that the threshold `including` makes.
        """
        names = [metrics] if isinstance(metrics, str) else metrics
        chosen = CUT_METRICS if names is None else [find_metric(name) for name in names]
        for metric in chosen:
            if not isinstance(metric, CutMetric):
                raise InputError(f"The metric {metric.name} does not depend on a threshold.")
        kept = [] if including is None else [self.tally.entries_flagged(including)]
        return threshold_table(
            self.tally, [m for m in chosen if isinstance(m, CutMetric)], max_points, kept
        )

    def hull(self) -> Hull:
        """The convex hull of this curve. `rw.roc_hull` takes several models."""
        return convex_hull({"y_score": candidates(self.tally)})

    def cost_curve(self) -> CostCurve:
        """The least normalised cost for any costs and prevalence. `rw.cost_curve` takes several."""
        return cost_curve(self.hull())

    def decision_curve(
        self,
        risks: Sequence[float] = RISKS,
        *,
        prevalence: float | None = None,
        **options: Unpack[IntervalOptions],
    ) -> DecisionCurve:
        """The net benefit of treating from each risk on, with a pointwise band."""
        check_prevalence(prevalence)
        if not self.tally.in_unit_interval:
            raise InputError("Net benefit needs probabilities, and these scores leave [0, 1].")
        return decision_curve(self.evidence, list(risks), prevalence, Settings(**options))

    def gains(self, parts: int = 10) -> Gains:
        """The positives in each tenth of the rows, from the most positive scores down."""
        return gains(self.tally, parts)

    def merge(self, *others: Roc) -> Roc:
        """The result for these samples' rows together, exactly as if it had been made from them."""
        parts = (self, *others)
        if not all(isinstance(part, Roc) and not part.evidence.is_clustered for part in parts):
            raise InputError(
                "Pass results of rw.roc, each as an argument, and made without groups."
            )
        negative = shared_negative(parts)
        counts = [astuple(part.census) if part.census else () for part in parts]
        return replace(
            self,
            evidence=Evidence(self.tally.merge(*(other.tally for other in others))),
            negative=negative,
            notes=tuple(note for part in parts for note in part.notes),
            census=Census(*map(sum, zip(*counts, strict=True))) if all(counts) else None,
        )

    def to_dict(self) -> dict[str, Any]:
        return {
            "positive": plain(self.positive),
            "negative": plain(self.negative),
            "lower_is_positive": self.tally.lower_is_positive,
            "metrics": {m.name: self._estimate(m, Settings()).to_dict() for m in RANKING_METRICS},
            "curve": self._roc_curve.to_dict(),
            "notes": plain(self.notes),
        }

    def to_frame(self) -> pl.DataFrame:
        return self._roc_curve.to_frame()

    def _estimate(self, metric: ScoreMetric, settings: Settings) -> Estimate:
        if metric.needs_probabilities and not self.tally.in_unit_interval:
            return _NOT_PROBABILITIES
        return estimate(self.evidence, metric, settings)

    @lazy
    def _roc_curve(self) -> Curve:
        return self.curve()


def shared_negative(parts: Sequence[Roc]) -> Label:
    negatives = [part.negative for part in parts if part.tally.totals[0]]
    if len({folded(p.positive) for p in parts}) > 1 or len(set(map(folded, negatives))) > 1:
        classes = listing(dict.fromkeys([*(part.positive for part in parts), *negatives]))
        raise InputError(
            f"Only the same two classes, the same way round, merge. These have {classes}."
        )
    return negatives[0] if negatives else parts[0].negative


def roc(
    y_true: ArrayLike,
    y_score: ArrayLike,
    pos_label: Label = None,
    sample_weight: ArrayLike = None,
    *,
    weight_kind: str = "sampling",
    groups: ArrayLike = None,
    lower_is_positive: bool = False,
    drop_missing: bool = False,
) -> Roc:
    """Sort a model's scores once, for its curves, areas and metrics at any cut.

    Weights are "sampling" weights, or with `weight_kind="frequency"` counts of rows. `groups` marks
    rows that are not independent, such as those of one patient.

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
        lower_is_positive=bool(lower_is_positive),
        sampling=Sampling(sample_weight, weight_kind, groups, drop_missing),
    )
    return roc_of(sample)


def roc_of(sample: Sample) -> Roc:
    """For a sample with one model."""
    (scores,) = sample.scores.values()
    evidence = Evidence.of_scores(sample, scores, Rows.if_clustered(sample))
    return Roc(evidence, sample.positive, sample.negative, tuple(sample.notes), sample.census())


def _partial(fpr: Range, tpr: Range, standardized: bool) -> ScoreMetric:
    limits = tpr if fpr is None else fpr
    if limits is None or (fpr is not None and tpr is not None) or np.shape(limits) != (2,):
        raise InputError("Give one range for a partial AUC, as fpr=(0, 0.1) or as tpr=(0.9, 1).")
    return partial_auc(*limits, along_tpr=fpr is None, standardized=standardized)
