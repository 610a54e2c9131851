"""One fit, and all that is kept of it."""

import time
import warnings
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.utils import _safe_indexing
from threadpoolctl import ThreadpoolController

from rocwise.core.design import Design
from rocwise.core.errors import InputError
from rocwise.core.labels import number_values
from rocwise.core.types import Array
from rocwise.experiments.splits import Split
from rocwise.learners.coded import GROUP, Native
from rocwise.learners.foreign import fit_with
from rocwise.learners.outputs import Output, output_of
from rocwise.trees.pruning import top_classes

_LONGEST_MESSAGE = 300


class Job(NamedTuple):
    """A learner and the rows that it is for."""

    estimator: Any
    X: Any
    truth: Array
    labels: Array
    """What the estimator is told for each class. Empty for regression."""
    design: Design
    is_coded: bool

    @property
    def is_native(self) -> bool:
        return isinstance(self.estimator, Native)

    def of_split(self, signs: Array) -> "Job":
        """For telling two sides of the classes apart."""
        return self._replace(truth=(signs > 0).astype(np.intp)[self.truth], labels=np.arange(2))


class Fit(NamedTuple):
    output: Output
    fit_seconds: float = 0.0
    predict_seconds: float = 0.0
    leaves: float = np.nan
    warning: str | None = None


class Failure(NamedTuple):
    message: str


def attempt(job: Job, split: Split) -> Fit | Failure:
    """Other libraries get one thread, so that no result depends on the number of workers."""
    try:
        if job.is_native:
            return _fit(job, split)
        with _thread_pools().limit(limits=1), warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            found = _fit(job, split)
        said = [one for one in caught if not issubclass(one.category, DeprecationWarning)]
        return found._replace(warning=_first_line(said[0].message)) if said else found
    except Exception as error:
        own = isinstance(error, InputError)
        return Failure(f"{type(error).__name__}: " * (not own) + _first_line(error))


def _fit(job: Job, split: Split) -> Fit:
    design, count = job.design, len(job.labels)
    train = split.training_rows(
        np.arange(design.length) if design.groups is None else design.groups
    )
    truth, groups = job.truth[train], None if design.groups is None else design.groups[train]
    if count and truth.min() == truth.max():  # Most learners refuse, but the answer is plain.
        called = np.full(len(split.test), truth[0])
        return Fit(Output(called, np.eye(count)[called], True))
    if groups is None and split.train is not None and len(np.unique(train)) < len(train):
        groups = train  # A row and its copies must stay together in inner folds.
    y = job.labels[truth] if count else truth
    model, start = clone(job.estimator), time.perf_counter()
    weights = None if design.weights is None else design.weights[train]
    if job.is_coded:
        X, new = job.X[train], job.X[split.test]
        X[:, GROUP] = np.nan if groups is None else groups
        is_calibrated = weights is not None and hasattr(model, "cv")
        model.fit(X, y, **{"sample_weight": weights} if is_calibrated else {})
    else:
        X, new = (_safe_indexing(job.X, rows) for rows in (train, split.test))
        fit_with(model, X, y, weights, None if groups is None else number_values(groups)[1])
    fitted = time.perf_counter()
    output = output_of(model, new, job.labels, top_classes if job.is_native else None)
    if len(output.called) != len(split.test):
        raise InputError("It did not give one prediction for each row.")
    return Fit(output, fitted - start, time.perf_counter() - fitted, _leaves(model))


def _leaves(model: Any) -> float:
    model = model.steps[-1][1] if hasattr(model, "steps") else model
    if hasattr(model, "get_n_leaves"):
        return float(model.get_n_leaves())
    inner = getattr(model, "model_", None)
    return float(getattr(model, "n_leaves_", np.nan if inner is None else _leaves(inner)))


def _first_line(message: object) -> str:
    return str(message).strip().partition("\n")[0][:_LONGEST_MESSAGE]


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()
