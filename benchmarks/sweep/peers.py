"""What a user would write with other libraries. They give values alone, with no intervals."""

from typing import Any

import numpy as np
import polars as pl
import polars_ds
import rapidstats
import scors
from sklearn import metrics

from benchmarks.sweep.inputs import Input


def with_scors(measure: Any, t: Input, weight: str | None = None) -> float:
    y, s = t.arrays("y", "a")
    return measure(y.view(np.uint8), s, weights=weight and np.asarray(t[weight], s.dtype))


def with_polars_ds(t: Input) -> float:
    y, s = t.arrays("y", "a")
    frame = pl.DataFrame({"y": y.astype(np.uint32), "s": s})
    return frame.select(polars_ds.query_roc_auc("y", "s")).item()


def least_cost(t: Input) -> float:
    """On all the rows, after judging the choice in five folds as rocwise does."""
    y, s = t.arrays("y", "a")
    for rows in (*(np.arange(len(y)) % 5 != fold for fold in range(5)), slice(None)):
        fpr, tpr, _ = metrics.roc_curve(y[rows], s[rows])
    return np.min(5 * y.mean() * (1 - tpr) + (1 - y.mean()) * fpr)


def by_group(t: Input) -> float:
    for site in range(10):
        usual_metrics(t, np.asarray(t["site"]) == site)
    return usual_metrics(t)


def ecoc_in_a_loop(t: Input) -> float:
    sides = [[0], [1], [2], [3], [0, 1], [0, 2], [0, 3]]
    kinds = t.codes("kind")
    each = ((np.isin(kinds, one).view(np.uint8), t.matrix[:, one].sum(axis=1)) for one in sides)
    return np.mean([scors.roc_auc(*one) for one in each])


def usual_metrics(t: Input, rows: Any = slice(None)) -> float:
    y, s = (one[rows] for one in t.arrays("y", "a"))
    for name in ("average_precision", "max_ks", "brier_loss"):
        getattr(rapidstats.metrics, name)(y, s)
    rapidstats.metrics.confusion_matrix(y, s >= 0.5)
    return rapidstats.metrics.roc_auc(y, s)


def usual_errors(t: Input) -> float:
    truth, fit = t.arrays("amount", "fit")
    for name in ("root_mean_squared_error", "r2_score", "median_absolute_error"):
        getattr(metrics, name)(truth, fit)
    np.mean(fit - truth), np.mean((fit >= 0.8 * truth) & (fit <= 1.2 * truth))
    return metrics.mean_absolute_error(truth, fit)


def class_report(t: Input) -> float:
    kinds, called = t.codes("kind"), t.matrix.argmax(axis=1)
    for name in ("classification_report", "cohen_kappa_score", "matthews_corrcoef"):
        getattr(metrics, name)(kinds, called)
    metrics.log_loss(kinds, t.matrix)
    metrics.roc_auc_score(kinds, t.matrix, multi_class="ovo")
    return metrics.roc_auc_score(kinds, t.matrix, multi_class="ovr")


def label_report(t: Input) -> float:
    y, s = np.column_stack(t.arrays("y", "other")), np.column_stack(t.arrays("a", "p_3"))
    metrics.classification_report(y, s >= 0.5)
    metrics.average_precision_score(y, s)
    metrics.roc_auc_score(y, s, average="micro")
    return metrics.roc_auc_score(y, s)
