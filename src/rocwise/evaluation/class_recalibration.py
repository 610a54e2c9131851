"""Whether calibrating each class helps, judged on rows that a calibrator was not fitted to."""

from dataclasses import replace
from itertools import combinations

import numpy as np

from rocwise.calibration.maps import Binning
from rocwise.calibration.per_class import fit_per_class
from rocwise.core.folds import make_folds, repeated_rows
from rocwise.core.results import Census, Estimate
from rocwise.core.types import Array
from rocwise.evaluation.recalibration import (
    Candidate,
    Recalibration,
    methods_to_try,
    recommend,
)
from rocwise.inference.reliability import reliability
from rocwise.inference.settings import Settings
from rocwise.inference.verdicts import Pair, judge
from rocwise.tasks.class_metrics import against_rest
from rocwise.tasks.classes import Classes
from rocwise.tasks.estimates import estimates, paired
from rocwise.tasks.registry import task_metric, task_metrics

_METRICS = ("ovr_auc", "accuracy", "brier", "log_loss", "top_label_ece")


def class_recalibration(
    raw: Classes, method: str | None, binning: Binning, folds: int, settings: Settings
) -> Recalibration:
    methods, notes = methods_to_try(method), list(raw.design.notes)
    census = Census(raw.design.rows, None, raw.design.dropped)
    if (rows := repeated_rows(raw.design.weights, raw.design.weights_are_counts)) is not None:
        raw = raw.take(rows, raw.design.take(rows)._replace(weights=None))
    fitted = {one.method: one for one in fit_per_class(raw, (*methods, "none"), binning)}
    fold_of_row, fewer = make_folds(raw.truth, raw.design.groups, folds, settings.random_state)
    models, auc_changes = _cross_fit(raw, fold_of_row, methods, binning)
    brier = task_metric("brier", raw)

    def candidate(model: Classes, auc_change: float | None) -> Candidate:
        metrics = estimates(model, model.able(task_metrics(_METRICS, model)), settings)
        if auc_change is not None:
            metrics["ovr_auc"] = _moved(metrics["ovr_auc"], against_rest(raw).value + auc_change)
        if not model.has("probabilities"):
            return Candidate(metrics, None)
        return Candidate(metrics, reliability(model.top_label, settings))

    def brier_tests(pairs: list[tuple[str, str]]) -> list[Pair]:
        involved = {name: models.get(name, raw) for pair in pairs for name in pair}
        return judge(paired(involved, pairs, brier, settings)[0], brier, settings.level, None)

    after = {name: candidate(model, auc_changes[name]) for name, model in models.items()}
    gains = brier_tests([(name, "none") for name in methods]) if raw.has("probabilities") else []
    recommended = (
        None if method else recommend(after, gains, brier_tests([*combinations(methods, 2)]))
    )
    calibrator = fitted[method or recommended or "none"]
    return Recalibration(
        rows=raw.design.length,
        census=census,
        positive=None,
        folds=int(fold_of_row.max()) + 1,
        random_state=settings.random_state,
        level=settings.level,
        before=candidate(raw, None),
        after=after,
        comparisons=tuple(gains),
        recommended=recommended,
        calibrator=calibrator,
        notes=(*notes, *fewer, *calibrator.notes),
    )


def _moved(found: Estimate, value: float) -> Estimate:
    ends = np.clip(np.array([found.value, found.low, found.high]) + value - found.value, 0, 1)
    return replace(found, **dict(zip(("value", "low", "high"), ends.tolist(), strict=True)))


def _cross_fit(
    raw: Classes, fold_of_row: Array, methods: tuple[str, ...], binning: Binning
) -> tuple[dict[str, Classes], dict[str, float]]:
    """Each row's probabilities from the other folds, and the change in the AUC within folds."""
    held_out = {name: np.empty(raw.table.values.shape) for name in methods}
    changes: dict[str, list[float]] = {name: [] for name in methods}

    def calibrated(model: Classes, values: Array) -> Classes:
        return replace(model, scores=model.table._replace(values=values, is_probability=True))

    for fold in range(int(fold_of_row.max()) + 1):
        known, unseen = (np.flatnonzero((fold_of_row == fold) == side) for side in (False, True))
        train, test = (raw.take(rows, raw.design.take(rows)) for rows in (known, unseen))
        test = replace(test, with_influence=False)
        for one in fit_per_class(train, methods, binning):
            held_out[one.method][unseen] = found = one.of(list(test.table.values.T))
            after = against_rest(calibrated(test, found)).value
            changes[one.method].append(after - against_rest(test).value)
    models = {name: calibrated(raw, values) for name, values in held_out.items()}
    return models, {name: float(np.nanmean(found)) for name, found in changes.items()}
