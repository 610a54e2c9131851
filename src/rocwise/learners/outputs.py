"""What a fitted estimator says about some rows, with its columns bound to the classes by name."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from rocwise.core.errors import InputError, listing
from rocwise.core.types import Array


class Output(NamedTuple):
    called: Array
    """Places among the classes, or numbers."""
    scores: Array | None = None
    """A column for each class: probabilities, or else decision values."""
    is_probability: bool = False


def output_of(
    model: Any, X: Any, labels: Array, decide: Callable[[Array], Array] | None = None
) -> Output:
    """With no `labels`, it is regression. `decide` spares a second pass for the classes."""
    if not len(labels):
        return Output(_whole(np.ravel(model.predict(X)).astype(np.float64), np.isfinite))
    is_probability, scores = hasattr(model, "predict_proba"), None
    if is_probability or hasattr(model, "decision_function"):
        given = model.predict_proba(X) if is_probability else model.decision_function(X)
        given = _whole(np.asarray(given, np.float64), lambda values: ~np.isnan(values))
        given = np.column_stack([-given, given]) if given.ndim == 1 else given
        known = _places(model.classes_, labels)
        if given.shape[1] == len(known):  # An SVM may give a column for each pair instead.
            scores = np.full((len(given), len(labels)), 0.0 if is_probability else -np.inf)
            scores[:, known] = given
    if decide is not None and scores is not None:
        return Output(decide(scores), scores, is_probability)
    return Output(_places(np.ravel(model.predict(X)), labels), scores, is_probability)


def _whole(values: Array, is_good: Callable[[Array], Array]) -> Array:
    if not is_good(values).all():
        raise InputError("It predicted NaN, or an infinite number.")
    return values


def _places(found: Any, labels: Array) -> Array:
    order = labels.argsort()
    places = order.take(labels.searchsorted(found, sorter=order), mode="clip")
    if not np.array_equal(labels[places], found):
        raise InputError(f"It predicted a class other than {listing(labels.tolist())}.")
    return np.asarray(places)
