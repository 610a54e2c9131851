"""Whether calibrating helps, judged only on rows that a calibrator was not fitted to."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

import numpy as np

from rocwise.calibration.calibrators import Calibrator, fit
from rocwise.calibration.fitting import scored_classes
from rocwise.calibration.maps import Binning
from rocwise.core.design import Sampling
from rocwise.core.errors import check_choice
from rocwise.core.folds import make_folds, repeated_rows
from rocwise.core.results import NOT_EXPORTED, Census, Estimate, Note, Result, Versioned, frame
from rocwise.core.sample import Sample, read_sample
from rocwise.core.scores import read_scores
from rocwise.core.types import Array, ArrayLike, Label
from rocwise.evaluation.comparison import judge_pairs
from rocwise.evaluation.notes import certainty_notes, sample_notes
from rocwise.inference.auc_intervals import auc_interval
from rocwise.inference.estimates import estimate, without_interval
from rocwise.inference.evidence import Evidence
from rocwise.inference.reliability import Reliability, reliability
from rocwise.inference.settings import IntervalOptions, Settings
from rocwise.inference.spread import Rows
from rocwise.inference.verdicts import Pair
from rocwise.metrics.of_probabilities import BRIER, PROBABILITY_METRICS
from rocwise.ranking.areas import ratio_of_sums
from rocwise.ranking.spans import pair_sums
from rocwise.ranking.sweep import sweep
from rocwise.ranking.tally import tally

if TYPE_CHECKING:
    import polars as pl

    from rocwise.calibration.per_class import ClassCalibrator

_FITTED = ("sigmoid", "isotonic", "binning")  # From the simplest.


@dataclass(frozen=True)
class Candidate(Result):
    metrics: dict[str, Estimate]
    reliability: Reliability | None


@dataclass(frozen=True)
class Recalibration(Versioned):
    rows: int
    census: Census
    positive: Label
    """None for a score for each class."""
    folds: int
    random_state: int
    level: float
    before: Candidate
    after: dict[str, Candidate]
    """By method, on held-out rows."""
    comparisons: tuple[Pair, ...]
    """Each method's Brier score against the scores' own, if they are probabilities."""
    recommended: str | None
    """A method, or "none" if calibrating does not clearly help. None if the method was given."""
    calibrator: Calibrator | ClassCalibrator
    """The recommended or given method, fitted to all the rows."""
    notes: tuple[Note, ...]
    inputs: tuple[Path, ...] = field(default=(), metadata=NOT_EXPORTED, repr=False)

    def to_frame(self) -> pl.DataFrame:
        return frame(
            {"method": method, "metric": name, **found.to_dict()}
            for method, candidate in ({"none": self.before} | self.after).items()
            for name, found in candidate.metrics.items()
        )


def compare_calibrators(
    y_true: ArrayLike,
    y_score: ArrayLike,
    method: str | None = None,
    *,
    pos_label: Label = None,
    classes: Sequence[Label] | None = None,
    sample_weight: ArrayLike = None,
    weight_kind: str = "sampling",
    groups: ArrayLike = None,
    folds: int = 5,
    bins: int = 10,
    binning: str = "width",
    lower_is_positive: bool = False,
    drop_missing: bool = False,
    **options: Unpack[IntervalOptions],
) -> Recalibration:
    """Cross-fit one method or all three, and measure the probabilities before and after.

    >>> import rocwise as rw
    >>> y, overconfident = [0, 0, 0, 1, 1, 1, 1, 0] * 50, [0.01] * 4 + [0.99] * 4
    >>> rw.compare_calibrators(y, overconfident * 50).recommended
    'sigmoid'
    """
    sampling = Sampling(sample_weight, weight_kind, groups, drop_missing)
    how = method, Binning(bins, binning), folds, Settings(**options)
    if classes is not None:
        from rocwise.evaluation.class_recalibration import class_recalibration

        model = scored_classes(y_true, y_score, classes, sampling, pos_label, lower_is_positive)
        return class_recalibration(model, *how)
    sample = read_sample(
        y_true,
        {"y_score": y_score},
        pos_label=pos_label,
        lower_is_positive=bool(lower_is_positive),
        sampling=sampling,
    )
    return recalibration(sample, *how)


def methods_to_try(method: str | None) -> tuple[str, ...]:
    if method is None:
        return _FITTED
    check_choice("calibration method", method, _FITTED)
    return (method,)


def recalibration(
    sample: Sample, method: str | None, binning: Binning, folds: int, settings: Settings
) -> Recalibration:
    """For a sample with one model."""
    methods, census = methods_to_try(method), sample.census()
    if (repeated := repeated_rows(sample.weights, sample.design.weights_are_counts)) is not None:
        unweighted = sample.design.take(repeated)._replace(weights=None, notes=sample.notes)
        sample = sample.take(repeated)._replace(design=unweighted)
    (scores,) = sample.scores.values()
    rows = Rows.of(sample)
    raw = Evidence.of_scores(sample, scores, rows)
    fitted = {name: fit(raw.tally, name, binning, sample.positive) for name in (*methods, "none")}
    fold_of_row, notes = make_folds(sample.is_positive, sample.groups, folds, settings.random_state)
    held_out, auc_changes = _cross_fit(sample, fold_of_row, methods, binning)
    evidence = {
        name: Evidence.of_scores(sample, read_scores(column, name, str), rows)
        for name, column in held_out.items()
    }
    auc = raw.auc_spread.value

    def candidate(one: Evidence, change: float) -> Candidate:
        moved = one.auc_spread._replace(value=min(max(auc + change, 0.0), 1.0))
        bare = without_interval(moved.value, rows, settings)
        metrics = {"auc": bare or auc_interval(moved, settings)}
        if not one.tally.in_unit_interval:
            return Candidate(metrics, None)
        metrics |= {metric.name: estimate(one, metric, settings) for metric in PROBABILITY_METRICS}
        return Candidate(metrics, reliability(one, settings))

    def brier_tests(pairs: list[tuple[str, str]]) -> list[Pair]:
        known = evidence | ({"none": raw} if raw.tally.in_unit_interval else {})
        return judge_pairs(known, pairs, rows, BRIER, settings, None).pairs

    after = {name: candidate(one, auc_changes[name]) for name, one in evidence.items()}
    gains = brier_tests([(name, "none") for name in methods]) if raw.tally.in_unit_interval else []
    recommended = (
        None if method else recommend(after, gains, brier_tests([*combinations(methods, 2)]))
    )
    notes += dict.fromkeys(note for one in fitted.values() for note in one.notes)
    notes += certainty_notes({name: one.tally for name, one in evidence.items()})
    calibrator = fitted[method or recommended or "none"]
    return Recalibration(
        rows=len(sample.is_positive),
        census=census,
        positive=sample.positive,
        folds=int(fold_of_row.max()) + 1,
        random_state=settings.random_state,
        level=settings.level,
        before=candidate(raw, 0.0),
        after=after,
        comparisons=tuple(gains),
        recommended=recommended,
        calibrator=calibrator,
        notes=(*sample_notes(sample), *notes),
    )


def _cross_fit(
    sample: Sample, fold_of_row: Array, methods: tuple[str, ...], binning: Binning
) -> tuple[dict[str, Array], dict[str, float]]:
    """Each row's probability from the other folds, and how much each method moves the AUC.

    The AUC is compared within folds. Pooled, it would mix the rankings of different calibrators.
    """
    held_out = {name: np.empty(len(fold_of_row)) for name in methods}
    pairs: dict[str | None, list[tuple[float, float]]] = {name: [] for name in (*methods, None)}
    for fold in range(int(fold_of_row.max()) + 1):
        chosen = fold_of_row == fold
        train, test = sample.take(~chosen), sample.take(chosen)
        (known,), (unseen,) = train.scores.values(), test.scores.values()
        counted = tally(train, known)
        pairs[None] += sweep(unseen.keys, test.is_positive, test.weights, pair_sums)
        for name in methods:
            held_out[name][chosen] = found = fit(counted, name, binning, sample.positive).of(unseen)
            keys = read_scores(found, name, str).keys
            pairs[name] += sweep(keys, test.is_positive, test.weights, pair_sums)
    return held_out, {
        name: ratio_of_sums(pairs[name]) - ratio_of_sums(pairs[None]) for name in methods
    }


def recommend(after: dict[str, Candidate], gains: list[Pair], rivalries: list[Pair]) -> str:
    """The simplest method that gains a standard error, unless another such is shown to beat it."""
    helpful = [pair.first for pair in gains if pair.statistic < -1] if gains else list(after)
    beaten = {
        pair.first if pair.verdict == "worse" else pair.second
        for pair in rivalries
        if pair.verdict != "inconclusive" and {pair.first, pair.second} <= set(helpful)
    }
    return next((name for name in helpful if name not in beaten), "none")
