"""Curves, each of which plots one metric of a cut against another as the cut moves."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from rocwise.core.errors import InputError, check_choice, quoted
from rocwise.core.results import Result, plain
from rocwise.core.threads import parallel_map
from rocwise.core.types import Array
from rocwise.metrics.at_cut import CUT_METRICS
from rocwise.metrics.kinds import Counts, CutMetric
from rocwise.ranking.abridged import Abridged
from rocwise.ranking.tally import Tally

if TYPE_CHECKING:
    import polars as pl

CURVE_AXES = {
    "roc": ("fpr", "tpr"),
    "pr": ("recall", "precision"),
    "det": ("fpr", "fnr"),
    "gain": ("flagged", "recall"),
    "lift": ("flagged", "lift"),
}
_AXES = {name: metric for metric in CUT_METRICS for name in (metric.name, *metric.aliases)}
_FEWEST_POINTS = 10


@dataclass(frozen=True, eq=False)
class Curve(Result):
    """Points from the strictest cut to the most lenient, each with the counts of its own cut."""

    kind: str
    x: Array
    y: Array
    thresholds: Array
    tp: Array
    fp: Array
    largest_error: float = 0.0
    """In either rate, between a point that was left out and the line through the others."""

    def to_dict(self) -> dict[str, Any]:
        return {"kind": self.kind, **plain(self._columns())}

    def to_frame(self) -> pl.DataFrame:
        return _frame(self._columns())

    def _columns(self) -> dict[str, Array]:
        x, y = CURVE_AXES[self.kind]
        return {"threshold": self.thresholds, x: self.x, y: self.y, "tp": self.tp, "fp": self.fp}


def curve(tally: Tally, kind: str, max_points: int | None = None) -> Curve:
    check_choice("curve", kind, CURVE_AXES)
    fp, tp = tally.flagged()
    thresholds, negatives, positives = tally.thresholds(), fp[-1], tp[-1]
    kept: Array | slice = slice(None)
    if max_points is not None and len(tp) > _checked_points(max_points):
        kept = _thin(fp / (negatives or 1) + tp / (positives or 1), max_points)
    error = _largest_error(tally, fp, tp, kept)
    start = int(kind in ("pr", "lift"))  # Precision is undefined until a row is flagged.
    thresholds, tp, fp = (column[kept][start:] for column in (thresholds, tp, fp))
    counts = Counts(tp, fp, positives - tp, negatives - fp)
    x, y = position(counts, kind)
    return Curve(kind, x, y, thresholds, tp, fp, error)


def _largest_error(tally: Tally, fp: Array, tp: Array, kept: Array | slice) -> float:
    if isinstance(kept, slice) and not isinstance(tally, Abridged):
        return 0.0
    cuts = np.arange(len(fp))[kept]
    skips = np.diff(cuts) > 1
    if isinstance(tally, Abridged):
        skips |= tally.is_joined[cuts[:-1]]
    steps = (np.diff(side[kept])[skips].max(initial=0) / (side[-1] or 1) for side in (fp, tp))
    return float(max(steps))


def position(counts: Counts, kind: str) -> tuple[Array, Array]:
    """Where some counts lie in the plane of a curve."""
    x, y = CURVE_AXES[kind]
    return _AXES[x].at(counts), _AXES[y].at(counts)


def threshold_table(tally: Tally, metrics: list[CutMetric]) -> pl.DataFrame:
    fp, tp = tally.flagged()
    counts = Counts(tp, fp, tp[-1] - tp, fp[-1] - fp)
    columns = counts_table(counts, metrics, tally.squares is None)
    return _frame({"threshold": tally.thresholds(), **columns})


def counts_table(counts: Counts, metrics: Sequence[CutMetric], are_whole: bool) -> dict[str, Array]:
    cells = {k: v.astype(np.int64) if are_whole else v for k, v in counts._asdict().items()}
    values = parallel_map(lambda metric: metric.at(counts), metrics)
    return cells | {metric.name: column for metric, column in zip(metrics, values, strict=True)}


def _checked_points(max_points: int) -> int:
    if not isinstance(max_points, int) or max_points < _FEWEST_POINTS:
        raise InputError(f"max_points is {quoted(max_points)}. Ask for {_FEWEST_POINTS} or more.")
    return max_points


def _thin(progress: Array, max_points: int) -> Array:
    """Indices at even steps along the ROC curve, and ever closer together towards its ends."""
    last = len(progress) - 1
    crossings = np.searchsorted(progress, np.linspace(0, progress[last], max_points * 3 // 8))
    near_end = np.geomspace(1, last + 1, max(max_points // 8, 2)).round().astype(np.int64) - 1
    chosen = np.concatenate([crossings - 1, crossings, near_end, last - near_end])
    return np.unique(np.clip(chosen, 0, last))


def _frame(columns: dict[str, Array]) -> pl.DataFrame:
    import polars as pl

    thresholds = columns["threshold"]
    if thresholds.dtype == object or thresholds.itemsize > 8:  # No float column would be exact.
        columns = columns | {"threshold": thresholds.astype(str)}
    return pl.DataFrame(columns)
