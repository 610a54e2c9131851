"""Choosing a cut, out-of-sample performance included."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
from sklearn.metrics import precision_recall_curve

import rocwise as rw
from benchmarks.ranking import predictions
from benchmarks.timing import Call, Race

ROWS = 10**6


def against_roc(**options: Any) -> Mapping[str, Call]:
    y, s, _ = predictions(ROWS)
    return {
        "rocwise": partial(rw.choose_threshold, y, s, **options),
        "rw.roc": partial(rw.roc, y, s),
    }


def against_a_search(rows: int, decimals: int = 17) -> Mapping[str, Call]:
    y, s, _ = predictions(rows)
    s = s.round(decimals)

    def searched() -> float:
        precision, recall, _ = precision_recall_curve(y, s)
        return recall[precision >= 0.8].max()

    ours = partial(rw.choose_threshold, y, s, require="precision>=0.8", confidence=None)
    return {"rocwise": lambda: ours().tuned["recall"], "scikit-learn": searched}


def _is_a_score(choice: Any, roc: Any) -> None:
    np.testing.assert_allclose(
        roc.at(choice.threshold).metric("recall").value, choice.tuned["recall"]
    )


def _race(work: str, times: float, **options: Any) -> Race:
    return Race(f"{work}, 1M rows", 1 / times, partial(against_roc, **options), _is_a_score)


def remarks() -> str:
    return "Every time includes cross-fitting and the intervals."


RACES = [
    _race("Cheapest cut", 1.5, cost={"fn": 5, "fp": 1}),
    _race("Best F1", 1.5, maximize="f1"),
    _race("Empirical `precision>=0.8`", 1.5, require="precision>=0.8", confidence=None),
    _race("Promised `recall>=0.99`", 5, require="recall>=0.99"),
    _race("Promised `precision>=0.8`", 5, require="precision>=0.8"),
    _race("Promised `mcc>=0.3`", 5, require="mcc>=0.3"),
    Race("Empirical `precision>=0.8`, 1M rows", 5, partial(against_a_search, ROWS)),
    Race("The same, heavy ties", 5, partial(against_a_search, ROWS, 2)),
]
