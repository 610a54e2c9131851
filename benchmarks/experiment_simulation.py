"""Experiments on random labels. Usage: python -m benchmarks.experiment_simulation [RUNS]

Each learner selects features, which is how a leak would show, and both are at chance. Exits with 1
if an estimate is three standard errors above chance, or a default test rejects in over 7% of runs.
"""

import sys
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

import rocwise as rw

ROWS, FEATURES = 60, 200
METRICS = ["accuracy", "auc"]
DESIGNS: dict[str, dict[str, Any]] = {
    "10 folds": {},
    "10 x 10 folds": {"repeats": 10},
    "Hold-out": {"protocol": "holdout"},
    "Subsampling": {"protocol": "subsampling"},
    "5x2": {"protocol": "5x2"},
    "Leave-one-out": {"protocol": "loo"},
    "Out-of-bag": {"protocol": "bootstrap"},
    "Groups of 3 like rows": {"groups": np.arange(ROWS) // 3},
    "Time order": {"protocol": "time"},
}
FOR_CONTRAST: dict[str, dict[str, Any]] = {
    ".632+": {"protocol": "632+"},
    "10 folds, `--test corrected-t`": {"test": "corrected-t"},
    "10 x 10, `--test corrected-t`": {"repeats": 10, "test": "corrected-t"},
    "10 x 10, `--test paired-t`": {"repeats": 10, "test": "paired-t"},
    "10 folds, a real signal": {"signal": 1.5},
    "10 x 10, a real signal": {"repeats": 10, "signal": 1.5},
}


class Selecting(ClassifierMixin, BaseEstimator):
    """The nearest centroid, on the five of its half of the features that part the classes best."""

    def __init__(self, half: int) -> None:
        self.half = half

    def fit(self, X: Any, y: Any) -> "Selecting":
        self.classes_ = np.unique(y)
        first, second = (X[y == label].mean(axis=0) for label in self.classes_[[0, -1]])
        gaps = (second - first) * (np.arange(FEATURES) % 2 == self.half)
        self.weights_ = gaps * (np.abs(gaps) >= np.sort(np.abs(gaps))[-5])
        self.middle_ = (first + second) / 2
        return self

    def decision_function(self, X: Any) -> Any:
        return (X - self.middle_) @ self.weights_

    def predict(self, X: Any) -> Any:
        return self.classes_[(self.decision_function(X) > 0).astype(int) % len(self.classes_)]


def run(design: str, seed: int) -> list[float]:
    rng, options = np.random.default_rng(seed), dict((DESIGNS | FOR_CONTRAST)[design])
    units = options.get("groups", np.arange(ROWS))
    X, y = rng.normal(size=(ROWS, FEATURES))[units], rng.permutation(units.max() + 1)[units] % 2
    X[:, :2] += options.pop("signal", 0) * y[:, None]  # One feature for each learner.
    learners = {"even": Selecting(0), "odd": Selecting(1)}
    with warnings.catch_warnings(action="ignore"):
        result = rw.experiment((X, y), learners, metrics=METRICS, n_jobs=1, **options)
    (found,) = result.datasets.values()
    return [
        *(np.mean([found.value(name, metric) for name in learners]) for metric in METRICS),
        *(found.verdict("even", "odd", metric) in ("better", "worse") for metric in METRICS),
    ]


if __name__ == "__main__":
    runs, is_sound = int(sys.argv[1]) if sys.argv[1:] else 1000, True
    print("| Protocol | Accuracy | AUC | Rejected by accuracy | by AUC |\n|---|---|---|---|---|")
    with ProcessPoolExecutor() as pool:
        for design in sys.argv[2:] or DESIGNS | FOR_CONTRAST:
            found = np.array(list(pool.map(partial(run, design), range(runs), chunksize=20)))
            means, errors = np.nanmean(found, axis=0), np.nanstd(found, axis=0) / runs**0.5
            cells = [f"{means[i]:.3f} ± {errors[i]:.3f}" for i in (0, 1)]
            print(
                f"| {design} | {' | '.join(cells)} | {means[2]:.1%} | {means[3]:.1%} |", flush=True
            )
            if design in DESIGNS:
                is_sound &= all(means[:2] <= 0.5 + 3 * errors[:2]) and all(means[2:] <= 0.07)
    sys.exit(not is_sound)
