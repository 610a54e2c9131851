"""The AUC, average precision and the paired test against their peers.

Each peer gets its inputs in the form it likes best, made before the clock starts. rocwise gets
64-bit integer labels, and checks them on the clock.
"""

import tracemalloc
from collections.abc import Mapping
from functools import partial
from typing import Any

import MLstatkit
import numpy as np
import polars as pl
import polars_ds
import rapidstats
import scors
from scipy.special import expit
from sklearn import metrics

import rocwise as rw
from benchmarks.timing import Call, Race


def predictions(
    rows: int, prevalence: float = 0.5, decimals: int | None = None, dtype: type = np.float64
) -> tuple[Any, Any, Any]:
    """Labels, and the probabilities of two models that share some of their noise."""
    rng = np.random.default_rng(rows)
    y = (rng.random(rows) < prevalence).astype(np.int64)
    logits = y + rng.normal(size=rows) + 0.5 * rng.normal(size=(2, rows))
    first, second = (expit(logits) if decimals is None else expit(logits).round(decimals)).astype(
        dtype
    )
    return y, first, second


def auc(rows: int, weighted: bool = False, **shape: Any) -> Mapping[str, Call]:
    y, s, w = predictions(rows, **shape)
    w = np.random.default_rng(0).random(rows) if weighted else None
    as_bytes, as_bool = y.astype(np.uint8), y.astype(bool)
    frame = pl.DataFrame({"y": y.astype(np.uint32), "s": s})
    calls: dict[str, Call] = {
        "rocwise": lambda: rw.auc(y, s, sample_weight=w),
        "scikit-learn": lambda: metrics.roc_auc_score(y, s, sample_weight=w),
        "rapidstats": lambda: rapidstats.metrics.roc_auc(as_bool, s, w),
        "scors": lambda: scors.roc_auc(as_bytes, s, weights=w),
    }
    if not weighted:
        calls["polars-ds"] = lambda: frame.select(polars_ds.query_roc_auc("y", "s")).item()
    return calls


def average_precision(rows: int, **shape: Any) -> Mapping[str, Call]:
    y, s, _ = predictions(rows, **shape)
    as_bytes, as_bool = y.astype(np.uint8), y.astype(bool)
    frame = pl.DataFrame({"y": y.astype(np.uint32), "s": s})
    query = polars_ds.query_binary_metrics("y", "s")
    return {
        "rocwise": lambda: rw.average_precision(y, s),
        "scikit-learn": lambda: metrics.average_precision_score(y, s),
        "rapidstats": lambda: rapidstats.metrics.average_precision(as_bool, s),
        "scors": lambda: scors.average_precision(as_bytes, s),
        "polars-ds": lambda: frame.select(query).item()["avg_precision"],
    }


def paired_test(rows: int, **shape: Any) -> Mapping[str, Call]:
    y, a, b = predictions(rows, **shape)
    return {
        "rocwise": lambda: rw.compare(y, {"a": a, "b": b}).pairs[0].statistic,
        "MLstatkit": lambda: -MLstatkit.Delong_test(y, a, b)[0],
    }


def remarks() -> str:
    """Every large array is NumPy's, so tracemalloc sees it."""
    y, s, _ = predictions(10**7)
    rw.auc(y, s)
    tracemalloc.start()
    rw.auc(y, s)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return (
        f"`rw.auc` on 10M rows takes {peak / len(y):.1f} bytes a row beyond its input (target 12)."
    )


RACES = [
    Race("AUC, 10M rows, balanced", 6, partial(auc, 10**7)),
    Race("AUC, 10M rows, 1% positive", 6, partial(auc, 10**7, prevalence=0.01)),
    Race("AUC, 10M rows, float32", 6, partial(auc, 10**7, dtype=np.float32)),
    Race("AUC, 10M rows, heavy ties", 3, partial(auc, 10**7, decimals=2)),
    Race("AUC, 100,000 rows", 3, partial(auc, 10**5)),
    Race("AUC, 1,000 rows", 1.5, partial(auc, 1000)),
    Race("Weighted AUC, 1M rows", 4, partial(auc, 10**6, weighted=True)),
    Race("Weighted AUC, 1M rows, heavy ties", 2, partial(auc, 10**6, weighted=True, decimals=2)),
    Race("Average precision, 1M rows", 3, partial(average_precision, 10**6)),
    Race(
        "Average precision, 1M rows, heavy ties", 3, partial(average_precision, 10**6, decimals=2)
    ),
    Race("Paired DeLong, 1M rows", 100, partial(paired_test, 10**6)),
    Race("Paired DeLong, 1M rows, heavy ties", 30, partial(paired_test, 10**6, decimals=2)),
]
