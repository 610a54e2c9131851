"""Bands around a curve: where its height lies at each point, or at all points at once."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from rocwise.core.errors import InputError, check_choice
from rocwise.core.results import Result
from rocwise.core.types import Array
from rocwise.inference.bootstrap import make_plan, replicate
from rocwise.inference.distributions import critical_value
from rocwise.inference.evidence import Evidence
from rocwise.inference.intervals import share_interval
from rocwise.inference.settings import Settings
from rocwise.metrics.curves import CURVE_AXES
from rocwise.ranking.tally import coarse_starts

if TYPE_CHECKING:
    import polars as pl

_GRID = np.linspace(0.01, 0.99, 99)
_ENTRIES = 4096
_ROWS_BEYOND = 2  # Nearer an end than this many rows, resampling cannot show the uncertainty.


@dataclass(frozen=True, eq=False)
class Band(Result):
    kind: str
    simultaneous: bool
    level: float
    x: Array
    y: Array
    low: Array
    high: Array
    undefined: int
    """The replicates that lacked a class, and were left out."""

    def to_frame(self) -> pl.DataFrame:
        import polars as pl

        x, y = CURVE_AXES[self.kind]
        return pl.DataFrame({x: self.x, y: self.y, "low": self.low, "high": self.high})


def band(evidence: Evidence, kind: str, simultaneous: bool, settings: Settings) -> Band:
    check_choice("curve", kind, CURVE_AXES)
    evidence.tally.require(None, "A band")
    sizes = evidence.auc_spread.sizes
    along = {"pr": sizes[1], "gain": sum(sizes), "lift": sum(sizes)}.get(kind, sizes[0])
    x = _GRID[np.minimum(_GRID, 1 - _GRID) * along >= _ROWS_BEYOND]
    if not len(x) or not all(sizes):
        raise InputError(f"A band needs {2 * _ROWS_BEYOND} or more rows (or groups) of each class.")
    evidence = evidence.alone().joined(coarse_starts(len(evidence.tally.scores), _ENTRIES))

    def statistic(weights: Sequence[Array]) -> Array:
        return np.array([_heights(one, kind, x) for one in weights[0]])

    y = _heights(evidence.tally.weights, kind, x)
    plan = make_plan([evidence], stratified=kind in ("roc", "det"))
    replicates = replicate(plan, statistic, settings)
    defined = replicates[~np.isnan(replicates[:, 0])]
    variance = np.mean((defined - y) ** 2, axis=0)
    # Near an end, the few rows beyond a point decide its height as much as the positives do.
    rows = np.minimum(sizes[1], 3 * along * np.minimum(x, 1 - x) if kind == "pr" else 3 * along * x)
    z = critical_value(settings.level)
    if simultaneous:
        furthest = np.max(np.abs(defined - y) / np.sqrt(variance + 1 / (4 * rows**2)), axis=1)
        z = max(z, float(np.quantile(furthest, settings.level)))
    # Half a row either way, since Wilson's interval covers poorly at heights just under 1.
    low, high = (
        np.array([share_interval(*at, z)[end] for at in zip(y + half, variance, rows, strict=True)])
        for end, half in enumerate(np.array([-0.5, 0.5]) / sizes[1])
    )
    if kind == "det":
        y, low, high = 1 - y, 1 - high, 1 - low
    elif kind == "lift":
        y, low, high = y / x, low / x, high / x
    return Band(kind, simultaneous, settings.level, x, y, low, high, len(replicates) - len(defined))


def _heights(weights: Array, kind: str, x: Array) -> Array:
    """The curve at each x. For DET and lift, the ROC and gain curves that they follow from."""
    fp, tp = np.cumsum(np.vstack([(0, 0), weights]), axis=0).T
    if not (fp[-1] and tp[-1]):
        return np.full(len(x), np.nan)
    if kind == "pr":
        reached = np.searchsorted(tp, x * tp[-1])
        return np.asarray(tp[reached] / (tp[reached] + fp[reached]))
    run = fp if kind in ("roc", "det") else fp + tp
    return np.asarray(np.interp(x * run[-1], run, tp) / tp[-1])
