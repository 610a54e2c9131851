"""Multiclass AUCs and the confusion matrix."""

import tracemalloc
import warnings
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import scors
from scipy.special import softmax
from sklearn.metrics import classification_report, roc_auc_score
from threadpoolctl import ThreadpoolController

import rocwise as rw
from benchmarks.timing import Call, Race, best_times, duration


def probabilities(rows: int, count: int, tied: bool = False) -> tuple[Any, Any]:
    """Tied ones are the votes of twenty neighbours."""
    rng = np.random.default_rng(0)
    y = rng.permutation(rows) % count
    logits = rng.normal(size=(rows, count))
    logits[np.arange(rows), y] += 1.5
    scores = softmax(logits, axis=1)
    return y, rng.multinomial(20, scores) / 20 if tied else scores


def value(y: Any, scores: Any, method: str) -> float:
    return rw.multiclass_auc(y, scores, method=method, interval=None).value


def averaged(method: str, *shape: Any) -> Mapping[str, Call]:
    y, scores = probabilities(*shape)
    how = {"hand_till": "ovo", "ovr": "ovr"}[method]
    return {
        "rocwise": partial(value, y, scores, method),
        "scikit-learn": partial(roc_auc_score, y, scores, multi_class=how),
    }


def ecoc(*shape: Any) -> Mapping[str, Call]:
    y, scores = probabilities(*shape)
    sides = rw.multiclass_auc(y, scores, interval=None).splits.matrix.T > 0
    sides = [side if 2 * side.sum() <= len(side) else ~side for side in sides]

    blas = ThreadpoolController()

    def looped() -> Any:
        # On few columns, the sums' idle threads would slow scors down.
        with blas.limit(limits=1 if len(sides[0]) < 100 else None):
            return np.mean([scors.roc_auc(side[y], scores @ (side * 1.0)) for side in sides])

    return {"rocwise": partial(value, y, scores, "ecoc"), "scors in a loop": looped}


def per_class(rows: int, count: int) -> Mapping[str, Call]:
    rng = np.random.default_rng(0)
    y = rng.integers(0, count, rows)
    called = np.where(rng.random(rows) < 0.8, y, rng.integers(0, count, rows))

    def ours() -> Any:
        return (
            rw.confusion(y, called).table().select("recall", "precision", "f1").to_numpy().ravel()
        )

    def theirs() -> list[float]:
        with warnings.catch_warnings(action="ignore"):
            found = classification_report(y, called, output_dict=True)
        return [found[str(c)][n] for c in range(count) for n in ("recall", "precision", "f1-score")]

    return {"rocwise": ours, "scikit-learn": theirs}


def remarks() -> str:
    lines = [
        "| Method | Value alone | With its interval | Times as long (target 4) |",
        "|---|---|---|---|",
    ]
    for rows, count in ((100_000, 10), (200, 10), (50_000, 1000)):
        y, scores = probabilities(rows, count)
        for method in ("ecoc", "hand_till", "ovr"):
            calls = {
                "alone": partial(value, y, scores, method),
                "both": partial(rw.multiclass_auc, y, scores, method=method),
            }
            alone, both = best_times(calls).values()
            cells = [f"`{method}`, {rows:,} x {count:,}", *map(duration, (alone, both))]
            lines.append(f"| {' | '.join(cells)} | {both / alone:.1f} |")
    peaks = []
    for count in (6, 12):
        y, scores = probabilities(100_000, count)
        tracemalloc.start()
        rw.multiclass_auc(y, scores)
        peaks.append(f"{tracemalloc.get_traced_memory()[1] / 2**20:.0f} MiB")
        tracemalloc.stop()
    memory = (
        f"On 100,000 rows, the ECOC-AUC peaks at {peaks[0]} for 31 splits, {peaks[1]} for 2,047."
    )
    return "\n".join([*lines, "", memory])


_TIED = partial(np.testing.assert_allclose, atol=3e-3)  # The peer's sums have rounding errors.

RACES = [
    Race("Hand-Till, 100,000 rows x 10 classes", 40, partial(averaged, "hand_till", 10**5, 10)),
    Race("The same, heavy ties", 20, partial(averaged, "hand_till", 10**5, 10, True)),
    Race("One-vs-rest, 100,000 x 10", 20, partial(averaged, "ovr", 10**5, 10)),
    Race("The same, heavy ties", 10, partial(averaged, "ovr", 10**5, 10, True)),
    Race("ECOC-AUC, 100,000 x 10", 8, partial(ecoc, 10**5, 10)),
    Race("The same, heavy ties", 4, partial(ecoc, 10**5, 10, True), _TIED),
    Race("Every per-class metric, 1M rows x 10", 10, partial(per_class, 10**6, 10)),
    Race("Hand-Till, 200 x 10", 2, partial(averaged, "hand_till", 200, 10)),
    Race("One-vs-rest, 200 x 10", 2, partial(averaged, "ovr", 200, 10)),
    Race("ECOC-AUC, 200 x 10", 2, partial(ecoc, 200, 10)),
    Race("Every per-class metric, 200 x 10", 2, partial(per_class, 200, 10)),
    Race("One-vs-rest, 50,000 x 1,000", 2, partial(averaged, "ovr", 50_000, 1000)),
    Race("ECOC-AUC, 50,000 x 1,000, 2,048 sampled splits", 2, partial(ecoc, 50_000, 1000)),
    Race("Every per-class metric, 50,000 x 1,000", 2, partial(per_class, 50_000, 1000)),
]
