"""The learners of an experiment, and what each is given of a data set."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from sklearn.base import is_regressor

from rocwise.core.errors import InputError, quoted
from rocwise.core.results import Note
from rocwise.experiments.datasets import Dataset
from rocwise.experiments.fits import Job
from rocwise.learners import catalogue, foreign
from rocwise.learners.coded import on_codes
from rocwise.learners.names import Named, titled
from rocwise.trees.columns import columns_of
from rocwise.trees.estimators import TreeEstimator


class Entrant(NamedTuple):
    title: str
    learner: Any
    """A `Named`, or the user's estimator."""

    def can_do(self, is_regression: bool) -> bool:
        if isinstance(self.learner, Named):
            entry = catalogue.entry_of(self.learner)
            return (entry.regressor if is_regression else entry.classifier) is not None
        is_tagged = hasattr(self.learner, "__sklearn_tags__")
        kind = is_tagged and self.learner.__sklearn_tags__().estimator_type
        return not kind or is_regressor(self.learner) == is_regression

    def job(self, data: Dataset, seed: int, prepare: bool) -> Job:
        is_regression, learner, design = not data.classes, self.learner, data.design
        labels = np.array(data.classes)
        if isinstance(learner, Named) or _takes_codes(learner):
            attributes, rows = data.coded
            if isinstance(learner, Named):
                made = catalogue.build(learner, attributes, is_regression, seed)
            else:
                learner.check(is_regression)
                made = on_codes(learner, attributes, is_regression, False)
            return Job(made, rows, data.truth, np.arange(len(labels)), design, is_coded=True)
        learner = foreign.seeded(learner, seed)
        if design.groups is not None and foreign.splits_groups(learner):
            raise InputError(
                f"{self.title} has folds within its folds, which cannot keep the groups whole. "
                "Put the step with cv= outermost, or use a learner by name."
            )
        if prepare and _needs_preparing(learner, data):
            message = f"{self.title} gets {data.name} imputed and one-hot encoded, in each fold."
            data.notes.append(Note("prepared", message))
            attributes, rows = data.coded
            made = on_codes(learner, attributes, is_regression, False)
            return Job(made, rows, data.truth, labels, design, is_coded=True)
        is_bare = len(foreign.parts(learner)) == 1 and not foreign.takes_words(learner)
        X = data.X.to_numpy() if is_bare and isinstance(data.X, pl.DataFrame) else data.X
        return Job(learner, X, data.truth, labels, design, is_coded=False)


def read_entrants(learners: Any) -> list[Entrant]:
    def one(title: str | None, learner: Any) -> Entrant:
        if isinstance(learner, str):
            own, learner = titled(learner)
            catalogue.entry_of(learner)
        elif isinstance(learner, type) or not (
            hasattr(learner, "fit") and hasattr(learner, "get_params")
        ):
            raise InputError(f"{quoted(learner)} is no learner. Give a name, or an estimator.")
        else:
            own = " ".join(repr(learner).split()).removesuffix("()")
        return Entrant(own if title is None else str(title), learner)

    if isinstance(learners, Mapping):
        found = [one(*pair) for pair in learners.items()]
    else:
        found = [
            one(None, each)
            for each in (learners if isinstance(learners, list | tuple) else [learners])
        ]
    if not found:
        raise InputError("Name one or more learners with --learner (in Python, learners=).")
    if len({entrant.title for entrant in found}) < len(found):
        raise InputError("Two learners have the same name. Tell them apart, as in other=c45.")
    return found


def _takes_codes(learner: Any) -> bool:
    """Unless the tree's own options name columns or classes."""
    weights = getattr(learner, "class_weight", None)
    is_ours = type(learner).__module__ == TreeEstimator.__module__
    return is_ours and learner.nominal is None and not isinstance(weights, Mapping)


def _needs_preparing(learner: Any, data: Dataset) -> bool:
    is_table = len(getattr(data.X, "shape", ())) == 2 and not hasattr(data.X, "toarray")
    if not is_table or foreign.takes_words(learner):
        return False
    if isinstance(data.X, np.ndarray) and data.X.dtype.kind in "biuf" and not data.nominal:
        return bool(np.isnan(data.X).any()) and not foreign.takes_gaps(learner)
    attributes, rows = data.coded
    if data.nominal or any(one.kind != "numeric" for one in columns_of(data.X)):
        return True
    gaps = np.isnan(rows[:, : len(attributes)]).any()
    return bool(gaps) and not foreign.takes_gaps(learner)
