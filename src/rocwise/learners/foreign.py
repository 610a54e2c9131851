"""What must be known of a user's own estimator, and fitting it without a leak."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.model_selection import BaseCrossValidator, KFold, StratifiedKFold
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from rocwise.core.errors import InputError
from rocwise.core.folds import dealt_folds, spread_evenly
from rocwise.core.labels import number_values
from rocwise.core.types import Array
from rocwise.trees.estimators import TreeEstimator

_TAKE_WORDS = ("ColumnTransformer", "FunctionTransformer", "DictVectorizer")
_INNER_FOLDS = 5


def seeded(estimator: Any, seed: int) -> Any:
    """A clone in which nothing is left to chance."""
    made = clone(estimator)
    unset = [k for k, v in made.get_params().items() if k.endswith("random_state") and v is None]
    return made.set_params(**dict.fromkeys(unset, seed))


def parts(estimator: Any) -> list[Any]:
    return [estimator, *(one for one in estimator.get_params().values() if hasattr(one, "fit"))]


def takes_words(estimator: Any) -> bool:
    def own(part: Any) -> bool:
        if isinstance(part, TreeEstimator) or type(part).__name__ in _TAKE_WORDS:
            return True
        tags = _input_tags(part)
        are_columns_named = getattr(part, "categorical_features", None) not in (None, "from_dtype")
        return bool(tags and (tags.string or tags.categorical)) or are_columns_named

    return any(own(part) for part in parts(estimator) if not _is_imputer(part))


def takes_gaps(estimator: Any) -> bool:
    tags = _input_tags(estimator)
    return bool(tags and tags.allow_nan) or any(map(_is_imputer, parts(estimator)))


def fit_with(estimator: Any, X: Any, y: Array, weights: Array | None, groups: Array | None) -> Any:
    """Inner folds, such as those of a search, keep the groups whole too."""
    options: dict[str, Any] = {}
    last, prefix = estimator, ""
    while isinstance(last, Pipeline):
        prefix, last = f"{prefix}{last.steps[-1][0]}__", last.steps[-1][1]
    if weights is not None:
        if not (has_fit_parameter(last, "sample_weight") or hasattr(last, "cv")):
            raise InputError(f"{type(last).__name__} cannot learn from weighted rows.")
        options[f"{prefix}sample_weight"] = weights
    if groups is not None:
        if isinstance(last, TreeEstimator):
            options[f"{prefix}groups"] = groups
        for part in _on_all_rows(estimator):
            if _has_folds(part):
                part.cv = _whole_groups(part.cv, y, groups, is_classifier(estimator))
    estimator.fit(X, y, **options)
    return estimator


def splits_groups(estimator: Any) -> bool:
    """Whether it has inner folds that are out of `fit_with`'s reach."""
    reached = [id(part) for part in _on_all_rows(estimator)]
    return any(_has_folds(part) and id(part) not in reached for part in parts(estimator))


def _on_all_rows(estimator: Any) -> Iterator[Any]:
    yield estimator
    for _, step in estimator.steps if isinstance(estimator, Pipeline) else ():
        yield from _on_all_rows(step)


def _has_folds(part: Any) -> bool:
    """For RidgeCV, None stands for a closed form that leaves single rows out."""
    cv = getattr(part, "cv", "none")
    return cv is None or isinstance(cv, int | BaseCrossValidator)


def _whole_groups(cv: Any, y: Array, groups: Array, has_classes: bool) -> list[Any]:
    if not isinstance(cv, int | KFold | StratifiedKFold | None):
        return list(cv.split(y, y, groups))
    folds = getattr(cv, "n_splits", cv) or _INNER_FOLDS
    labels = number_values(y)[1] if has_classes else np.zeros(len(y), np.intp)
    return dealt_folds(spread_evenly(labels, groups, 0), folds)


def _is_imputer(part: Any) -> bool:
    return type(part).__module__.startswith("sklearn.impute")


def _input_tags(part: Any) -> Any:
    return get_tags(part).input_tags if hasattr(part, "__sklearn_tags__") else None
