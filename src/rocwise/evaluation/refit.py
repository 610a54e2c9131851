"""The ECOC-AUC in its original form, which judges a learner: one is trained for each split."""

import math
from dataclasses import replace
from typing import Any, Unpack

import numpy as np
from sklearn.utils import _safe_indexing
from sklearn.utils.parallel import Parallel, delayed

from rocwise.core.arrays import read_only
from rocwise.core.design import Design, Sampling
from rocwise.core.errors import InputError
from rocwise.core.folds import make_folds
from rocwise.core.sample import Sample
from rocwise.core.scores import read_scores
from rocwise.core.types import Array, ArrayLike
from rocwise.evaluation.multiclass import MulticlassAuc
from rocwise.inference.differences import auc_influence
from rocwise.inference.estimates import with_note
from rocwise.inference.settings import IntervalOptions, Settings
from rocwise.inference.spread import Rows
from rocwise.multiclass.aucs import Mean
from rocwise.multiclass.classifier import REFIT_BUDGET, fit_split, margins
from rocwise.multiclass.codes import by_class
from rocwise.multiclass.results import Splits
from rocwise.tasks.class_metrics import ECOC_AUC, of_splits
from rocwise.tasks.classes import Splitting
from rocwise.tasks.estimates import estimates
from rocwise.tasks.reading import Given, read_classes

Folds = list[tuple[Array, Array]]


def ecoc_refit_auc(
    estimator: Any,
    X: ArrayLike,
    y: ArrayLike,
    *,
    code: Any = "exhaustive",
    cv: Any = 10,
    sample_weight: ArrayLike = None,
    groups: ArrayLike = None,
    max_splits: int | None = REFIT_BUDGET,
    n_jobs: int | None = None,
    **options: Unpack[IntervalOptions],
) -> MulticlassAuc:
    """Train a two-class learner for each split of a code, and average their held-out AUCs.

    `cv` is a number of stratified folds that keep `groups` whole, or a scikit-learn splitter. A
    split's AUC is the mean over the folds, never pooled. The interval has Nadeau and Bengio's
    allowance for folds that share their training rows.

    >>> import rocwise as rw
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.naive_bayes import GaussianNB
    >>> found = rw.ecoc_refit_auc(GaussianNB(), *load_iris(return_X_y=True), cv=5)
    >>> len(found.splits), found.value > 0.95
    (3, True)
    """
    settings = Settings(**options)
    if settings.resamples:
        raise InputError("The refitted ECOC-AUC has no bootstrap. Leave interval= out.")
    sampling = Sampling(sample_weight, groups=groups)
    (model,) = read_classes({"y": y}, {"": Given({}, {})}, sampling)[""]
    splitting = Splitting(by_class(code, model.names), max_splits, settings.random_state)
    model, design = replace(model, splitting=splitting), model.design
    X = X if hasattr(X, "shape") else np.asarray(X, object)
    if X.shape[0] != len(y):
        raise InputError(f"X has {X.shape[0]:,} rows but y has {len(y):,}.")
    X, notes = X if design.kept is None else _safe_indexing(X, design.kept), [*design.notes]
    if isinstance(cv, int | np.integer):
        fold_of_row, fewer = make_folds(model.truth, design.groups, int(cv), settings.random_state)
        held_out = (fold_of_row == fold for fold in range(fold_of_row.max() + 1))
        folds = [(np.flatnonzero(~rows), np.flatnonzero(rows)) for rows in held_out]
        notes += fewer
    else:
        folds = list(cv.split(X, model.truth, design.groups))
    aucs, gradient = [], np.zeros(design.length)
    for auc, influence in Parallel(n_jobs=n_jobs, return_as="generator")(
        delayed(_held_out_auc)(estimator, X, signs[model.truth], design, folds)
        for signs in model.code.signs
    ):
        aucs.append(auc)
        gradient += influence
    defined = [auc for auc in aucs if not math.isnan(auc)]
    value = sum(defined) / len(defined) if defined else math.nan
    trained, tested = zip(*folds, strict=True)
    allowance = math.sqrt(
        1 + len(np.unique(np.concatenate(tested))) / np.mean([*map(len, trained)])
    )
    mean = Mean(value, np.array(aucs), gradient * allowance / max(len(defined), 1))
    metric = replace(
        ECOC_AUC,
        measure=lambda model: of_splits(model, mean, model.code),
        undefined_when="no fold holds rows of both sides of a split",
    )
    (found,) = estimates(model, [metric], settings).values()
    for note in notes:
        found = with_note(found, note.message)
    name, signs, size = model.code
    return MulticlassAuc.of(found, splits=Splits(name, model.names, signs.T, mean.parts, size))


def _held_out_auc(
    estimator: Any, X: ArrayLike, sides: Array, design: Design, folds: Folds
) -> tuple[float, Array]:
    """The mean over the folds in which it is defined, and its gradient."""
    aucs, gradient = [], np.zeros(design.length)
    for train, test in folds:
        test = test[sides[test] != 0]
        if any(np.ptp(sides[rows]) < 2 for rows in (train, test) if len(rows)) or not len(test):
            continue
        weights = None if design.weights is None else design.weights[train]
        fitted = fit_split(estimator, _safe_indexing(X, train), sides[train], weights)
        scores = read_scores(margins(fitted, _safe_indexing(X, test)), "The learner's score", str)
        if scores.missing() is not None:
            raise InputError("The learner gave NaN as a score, so its AUC cannot be measured.")
        sample = Sample(design.take(test), read_only(sides[test] > 0))
        influence = np.empty(len(test))
        aucs.append(auc_influence(sample, scores, Rows.of(sample), influence))
        gradient[test] += influence
    return (sum(aucs) / len(aucs), gradient / len(aucs)) if aucs else (math.nan, gradient)
