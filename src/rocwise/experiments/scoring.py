"""Any metric as a scikit-learn scorer."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import is_regressor

from rocwise.core.classes import in_order
from rocwise.core.design import Sampling, read_design
from rocwise.core.errors import InputError, listing, quoted
from rocwise.core.labels import canonical, find, read_labels
from rocwise.core.quantities import read_quantities
from rocwise.core.types import ArrayLike, Label
from rocwise.experiments.datasets import positive_among
from rocwise.experiments.gauges import fold, gauge
from rocwise.learners.outputs import Output, output_of
from rocwise.tasks.predictions import lacking
from rocwise.tasks.registry import REFIT, any_metric


@dataclass(frozen=True)
class Scorer:
    name: str
    pos_label: Label = None

    def __call__(
        self, estimator: Any, X: ArrayLike, y_true: ArrayLike, sample_weight: ArrayLike = None
    ) -> float:
        known = np.empty(0) if is_regressor(estimator) else np.asarray(estimator.classes_)
        called, scores, is_probability = output_of(estimator, X, known)
        target: Any = read_labels(y_true, "y") if len(known) else read_quantities(y_true, "y", str)
        design, classes, truth = (
            read_design([("y", target)], Sampling(sample_weight), []),
            [],
            target[0],
        )
        if len(known):  # The rows may hold a class that the estimator has never seen.
            named = [canonical(label) for label in known]
            classes = in_order({*named, *target.classes})
            places = np.array([classes.index(label) for label in named])
            truth = np.array([classes.index(label) for label in target.classes]).take(target.codes)
            called, given = places[called], scores
            if given is not None:
                scores = np.full((len(given), len(classes)), 0.0 if is_probability else -np.inf)
                scores[:, places] = given
        if self.pos_label is not None and find(canonical(self.pos_label), classes) is None:
            raise InputError(
                f"There is no class {quoted(self.pos_label)} among {listing(classes)}."
            )
        rows = slice(None) if design.kept is None else design.kept
        output = Output(called[rows], None if scores is None else scores[rows], is_probability)
        model = fold(classes, truth[rows], output, design)
        metric = gauge(self.name, classes, positive_among(classes, self.pos_label)).metric
        if not model.has(metric.needs):
            raise lacking(metric)
        value = metric.measure(model).value
        return -value if metric.higher_is_better is False else value


def scorer(name: str, *, pos_label: Label = None) -> Scorer:
    """A metric for `scoring=`. Higher is always better, so a loss is negated.

    A metric that needs a positive class is its macro average if none is named or self-evident.

    >>> import rocwise as rw
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.model_selection import cross_val_score
    >>> from sklearn.naive_bayes import GaussianNB
    >>> X, y = load_iris(return_X_y=True)
    >>> bool(cross_val_score(GaussianNB(), X, y, scoring=rw.scorer("ecoc_auc")).mean() > 0.95)
    True
    """
    if name.startswith(REFIT):
        raise InputError(f"{REFIT} judges a learner, not a fitted model. Use rw.ecoc_refit_auc.")
    any_metric(name)
    return Scorer(name, pos_label)
