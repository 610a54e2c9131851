"""Any learner as an estimator on coded rows.

A coded row holds the attributes as numbers, and then its weight and its group. So those two reach
the learner through any wrappers, whichever rows they take.
"""

from collections.abc import Iterator, Sequence
from copy import copy
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.utils import ClassifierTags, RegressorTags
from sklearn.utils.metaestimators import available_if

from rocwise.core.folds import dealt_folds, spread_evenly
from rocwise.core.labels import number_values
from rocwise.core.types import Array
from rocwise.learners.bayes import NaiveBayes
from rocwise.learners.foreign import fit_with
from rocwise.learners.preparing import Preparation
from rocwise.trees.attributes import Attribute, category_counts
from rocwise.trees.estimators import TreeEstimator
from rocwise.trees.pruning import top_classes

WEIGHT, GROUP = -2, -1
"""The group is NaN where there are none."""


def _groups(X: Array) -> Array | None:
    return None if np.isnan(X[0, GROUP]) else number_values(X[:, GROUP].astype(np.intp))[1]


class OnCodes(BaseEstimator):  # type: ignore[misc]
    def __init__(
        self, estimator: Any, attributes: Sequence[Attribute], is_regression: bool, scale: bool
    ) -> None:
        self.estimator, self.attributes = estimator, attributes
        self.is_regression, self.scale = is_regression, scale

    def __sklearn_clone__(self) -> Self:
        return copy(self)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.estimator_type = "regressor" if self.is_regression else "classifier"
        tags.regressor_tags, tags.classifier_tags = RegressorTags(), ClassifierTags()
        return tags


class Native(OnCodes):
    """For our trees and naive Bayes, which take categories and gaps as they are."""

    def fit(self, X: Array, y: Array, sample_weight: Array | None = None) -> Self:
        """`sample_weight` is there for wrappers to find. The rows hold it already."""
        self.classes_, targets = (y[:0], y) if self.is_regression else number_values(y)
        values, weights, categories = X[:, :WEIGHT], X[:, WEIGHT], category_counts(self.attributes)
        if isinstance(self.estimator, NaiveBayes):
            self.model_ = self.estimator.densities(values, categories, targets, weights)
            return self
        columns, given = np.ascontiguousarray(values.T), None if (weights == 1).all() else weights
        self.model_ = self.estimator.tree_of(
            self.attributes, columns, self.classes_, targets, given, _groups(X)
        )
        self.n_leaves_ = self.model_.n_leaves
        return self

    def predict_proba(self, X: Array) -> Array:
        return np.asarray(self.model_.outputs_for(X))

    def predict(self, X: Array) -> Array:
        outputs = self.predict_proba(X)
        return np.asarray(
            outputs[:, 0] if self.is_regression else self.classes_[top_classes(outputs)]
        )


class Prepared(OnCodes):
    """For a learner that takes only numbers."""

    def fit(self, X: Array, y: Array, sample_weight: Array | None = None) -> Self:
        self.preparation_ = Preparation.learn(X, category_counts(self.attributes), self.scale)
        weights = None if (X[:, WEIGHT] == 1).all() else X[:, WEIGHT].copy()
        estimator = clone(self.estimator)
        if getattr(estimator, "n_neighbors", 0) > len(X):
            estimator.set_params(n_neighbors=len(X))
        self.model_ = fit_with(estimator, self.preparation_.apply(X), y, weights, _groups(X))
        self.classes_ = getattr(self.model_, "classes_", None)
        return self

    @available_if(lambda self: hasattr(self.estimator, "predict_proba"))  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Array) -> Any:
        return self.model_.predict_proba(self.preparation_.apply(X))

    @available_if(lambda self: hasattr(self.estimator, "decision_function"))  # type: ignore[untyped-decorator]
    def decision_function(self, X: Array) -> Any:
        return self.model_.decision_function(self.preparation_.apply(X))

    def predict(self, X: Array) -> Any:
        return self.model_.predict(self.preparation_.apply(X))


def on_codes(
    estimator: Any, attributes: Sequence[Attribute], is_regression: bool, scale: bool
) -> OnCodes:
    kind = Native if isinstance(estimator, TreeEstimator | NaiveBayes) else Prepared
    return kind(estimator, attributes, is_regression, scale)


class InnerFolds:
    """A splitter of coded rows that keeps groups whole."""

    def __init__(self, folds: int, seed: int) -> None:
        self.folds, self.seed = folds, seed

    def get_n_splits(self, *_: Any, **__: Any) -> int:
        return self.folds

    def split(self, X: Array, y: Array, groups: None = None) -> Iterator[tuple[Array, Array]]:
        places = spread_evenly(number_values(np.asarray(y))[1], _groups(X), self.seed)
        yield from dealt_folds(places, self.folds)
