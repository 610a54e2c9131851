"""The bootstrap, the calibrators and subgroups."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import polars as pl
import rapidstats
from sklearn.calibration import _SigmoidCalibration
from sklearn.isotonic import IsotonicRegression

import rocwise as rw
from benchmarks.ranking import predictions
from benchmarks.timing import Call, Race, best_times, duration

GRID = np.linspace(0.01, 0.99, 50)


def bootstrap(metric: str) -> Mapping[str, Call]:
    """rapidstats cannot hold 2,000 replicates at once, so it makes ten runs of 200."""
    y, s, _ = predictions(10**5)
    as_bool, method = y.astype(bool), {"auc": "roc_auc"}.get(metric, metric)

    def ours() -> tuple[float, float]:
        found = rw.roc(y, s).metric(metric, interval="bootstrap", n_resamples=2000)
        return found.low, found.high

    def theirs() -> Any:
        # It seeds replicate i with seed + i, so runs need seeds 200 apart to differ.
        engines = (
            rapidstats.Bootstrap(200, seed=seed, sampling_method="poisson")
            for seed in range(0, 2000, 200)
        )
        return np.mean([getattr(engine, method)(as_bool, s)[::2] for engine in engines], axis=0)

    return {"rocwise": ours, "rapidstats": theirs}


def calibrator(method: str) -> Mapping[str, Call]:
    y, s, _ = predictions(10**6)
    peer = {"isotonic": IsotonicRegression, "sigmoid": _SigmoidCalibration}[method]
    return {
        "rocwise": lambda: rw.calibrate(y, s, method).predict(GRID),
        "scikit-learn": lambda: peer().fit(s, y).predict(GRID),
    }


def subgroups(score_kind: str, groups: int = 1000) -> Mapping[str, Call]:
    y, s, _ = predictions(10**6)
    table = pl.DataFrame(
        {"y": y, "s": s, "g": np.random.default_rng(1).integers(0, groups, len(y))}
    )

    def auc(by: list[str]) -> float:
        return (
            rw.evaluate(table, "y", "s", score_kind=score_kind, by=by)
            .models["s"]
            .metrics["auc"]
            .low
        )

    return {"rocwise": partial(auc, ["g"]), "no groups": partial(auc, [])}


def remarks() -> str:
    by, plain = map(duration, best_times(subgroups("auto", 200)).values())
    return f"Every metric in each of 200 groups takes {by}, against {plain} for none."


def _near(tolerance: float) -> Any:
    return partial(np.testing.assert_allclose, atol=tolerance)


RACES = [
    Race(
        "2,000 bootstrap replicates of the AUC, 100,000 rows",
        50,
        partial(bootstrap, "auc"),
        _near(5e-4),
    ),
    Race(
        "The same for average precision", 30, partial(bootstrap, "average_precision"), _near(7e-4)
    ),
    Race("Isotonic fit, 1M rows", 4, partial(calibrator, "isotonic"), _near(1e-9)),
    Race("Sigmoid fit, 1M rows", 4, partial(calibrator, "sigmoid"), _near(1e-5)),
    Race("`evaluate` by 1,000 groups, 1M probabilities", 1 / 3, partial(subgroups, "auto")),
    Race("`evaluate` by 1,000 groups, 1M other scores", 1 / 3, partial(subgroups, "score")),
]
