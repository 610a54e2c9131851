"""A scikit-learn classifier that trains one two-class learner for each split of a code."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.utils import _safe_indexing, get_tags, indexable
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.parallel import Parallel, delayed
from sklearn.utils.validation import check_is_fitted, validate_data

from rocwise.core.classes import in_order
from rocwise.core.errors import InputError, check_choice
from rocwise.core.labels import canonical
from rocwise.core.types import Array, ArrayLike
from rocwise.multiclass.codes import by_class, least_distance, make_code

REFIT_BUDGET = 255
"""The most learners that are trained by default: one for each split of nine classes."""

_SURE = 1e-12


def fit_split(estimator: Any, X: ArrayLike, sides: Array, weights: Array | None) -> Any:
    """A clone, trained to tell the rows whose side is 1 from those whose side is -1."""
    rows = np.flatnonzero(sides)
    options = {} if weights is None else {"sample_weight": weights[rows]}
    chosen = X if len(rows) == len(sides) else _safe_indexing(X, rows)
    return clone(estimator).fit(chosen, (sides[rows] > 0).astype(int), **options)


def margins(fitted: Any, X: ArrayLike) -> Array:
    """Above zero for side 1: decision values, or else log odds, or else the predicted side."""
    if hasattr(fitted, "decision_function"):
        return np.ravel(fitted.decision_function(X)).astype(np.float64)
    if hasattr(fitted, "predict_proba"):
        logs = np.log(np.asarray(fitted.predict_proba(X), np.float64) + np.finfo(float).tiny)
        return np.asarray(logs[:, 1] - logs[:, 0])
    return np.where(fitted.predict(X), 1.0, -1.0)


class ECOCClassifier(MetaEstimatorMixin, ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Predicts the class whose code word is nearest to the learners' answers.

    `code` is as for `rw.multiclass_auc`, with the rows of a matrix in the order of `classes_`.
    `decoding` is "loss" (the logistic loss of the margins) or "hamming" (their signs alone).

    >>> import rocwise as rw
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.naive_bayes import GaussianNB
    >>> X, y = load_iris(return_X_y=True)
    >>> rw.ECOCClassifier(GaussianNB(), code="one-vs-one").fit(X, y).score(X, y)
    0.96
    """

    def __init__(
        self,
        estimator: Any,
        *,
        code: Any = "exhaustive",
        decoding: str = "loss",
        max_splits: int | None = REFIT_BUDGET,
        random_state: int = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.code = code
        self.decoding = decoding
        self.max_splits = max_splits
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike = None) -> Self:
        check_choice("decoding", self.decoding, ("loss", "hamming"))
        y = validate_data(self, y=y)
        check_classification_targets(y)
        X, y = indexable(X if hasattr(X, "shape") else np.asarray(X), y)
        self.classes_, truth = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError("y has one class only, so there is nothing to tell apart.")
        named = [canonical(label) for label in self.classes_]
        ordered = in_order(named)
        code = make_code(
            by_class(self.code, named), ordered, self.max_splits, self.random_state or 0
        )
        if not least_distance(code.signs):
            raise InputError("No split of this code parts two of the classes. Add one that does.")
        self.code_book_ = code.signs.T[np.argsort([named.index(label) for label in ordered])]
        weights = None if sample_weight is None else np.asarray(sample_weight, np.float64)
        if weights is not None and weights.shape != y.shape:
            raise InputError(f"sample_weight has shape {weights.shape}, but y has {y.shape}.")
        self.estimators_ = Parallel(n_jobs=self.n_jobs)(
            delayed(fit_split)(self.estimator, X, signs[truth], weights)
            for signs in self.code_book_.T
        )
        for name in ("n_features_in_", "feature_names_in_"):
            if hasattr(self.estimators_[0], name):
                setattr(self, name, getattr(self.estimators_[0], name))
        return self

    def distances(self, X: ArrayLike) -> Array:
        """From each row to each class. A split that leaves a class out counts as undecided."""
        check_is_fitted(self)
        total = 0.0
        for fitted, signs in zip(self.estimators_, self.code_book_.T, strict=True):
            agreement = margins(fitted, X)[:, None] * np.array([0, 1, -1])
            if self.decoding == "hamming":
                losses = (1 - np.sign(agreement)) / 2
            else:  # One sure but wrong learner must not outvote all the others.
                losses = np.minimum(np.logaddexp(0, -agreement), -np.log(_SURE))
            total = total + losses[:, signs]
        return np.asarray(total)

    def decision_function(self, X: ArrayLike) -> Array:
        """How much nearer each class is than the classes on average; for two, the second."""
        distances = self.distances(X)
        nearness = distances.mean(axis=1, keepdims=True) - distances
        return np.asarray(nearness[:, 1] if len(self.classes_) == 2 else nearness)

    def predict(self, X: ArrayLike) -> Any:
        nearest = self.distances(X).argmin(axis=1)
        return self.classes_[nearest]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags = get_tags(self.estimator).input_tags
        return tags
