"""Experiments against `cross_validate(n_jobs=2)`, with its workers already started."""

import tempfile
import time
from collections.abc import Mapping
from functools import cache, partial
from typing import Any

import numpy as np
from sklearn import datasets
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import RepeatedStratifiedKFold, cross_validate
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

import rocwise as rw
from benchmarks.timing import Call, Race, duration

METRICS = ["accuracy", "auc", "f1"]
_MADE = [(150, 8, 2), (300, 20, 2), (500, 10, 4), (800, 8, 2), (1000, 20, 2), (1500, 19, 7)]


@cache
def ten_sets() -> dict[str, Any]:
    loaders = (
        datasets.load_iris,
        datasets.load_wine,
        datasets.load_breast_cancer,
        datasets.load_digits,
    )
    found = {load.__name__: load(return_X_y=True) for load in loaders}
    for rows, width, classes in _MADE:
        options = {"n_informative": 5, "n_classes": classes, "flip_y": 0.05, "random_state": 0}
        found[f"made {rows}"] = datasets.make_classification(rows, width, **options)
    return found


def ours(learner: Any, repeats: int, **options: Any) -> Any:
    found = rw.experiment(ten_sets(), {"it": learner}, metrics=METRICS, repeats=repeats, **options)
    return [[one.value("it", metric) for metric in METRICS] for one in found.datasets.values()]


def theirs(learner: Any, repeats: int) -> Any:
    def one(X: Any, y: Any) -> list[float]:
        names = ["accuracy", *(("roc_auc_ovr", "f1_macro") if y.max() > 1 else ("roc_auc", "f1"))]
        folds = RepeatedStratifiedKFold(n_splits=10, n_repeats=repeats, random_state=0)
        found = cross_validate(clone(learner), X, y, cv=folds, scoring=names, n_jobs=2)
        return [found[f"test_{name}"].mean() for name in names]

    return [one(*data) for data in ten_sets().values()]


def race(own: Any, peer: Any, repeats: int) -> Mapping[str, Call]:
    return {"rocwise": partial(ours, own, repeats), "scikit-learn": partial(theirs, peer, repeats)}


def remarks() -> str:
    lines = [
        "| Learner | With an empty results folder | Again | Share (target 0.1) |",
        "|---|---|---|---|",
    ]
    for learner in ("cart", "logistic"):
        with tempfile.TemporaryDirectory() as folder:
            times = []
            for _ in range(2):
                start = time.perf_counter()
                ours(learner, 10, results=folder)
                times.append(time.perf_counter() - start)
        lines.append(
            f"| {learner} | {' | '.join(map(duration, times))} | {times[1] / times[0]:.3f} |"
        )
    return "\n".join(lines)


_TREE, _FOREST = DecisionTreeClassifier(random_state=0), RandomForestClassifier(30, random_state=0)
_near = partial(np.testing.assert_allclose, atol=0.03)

RACES = [
    Race(
        "Our CART against scikit-learn's, 10x10 folds", 5, partial(race, "cart", _TREE, 10), _near
    ),
    Race("scikit-learn's tree on both sides", 1, partial(race, _TREE, _TREE, 10)),
    Race("Its naive Bayes on both sides", 1, partial(race, GaussianNB(), GaussianNB(), 10)),
    Race("Its forest on both sides, 10 folds", 1, partial(race, _FOREST, _FOREST, 1)),
]
