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
from rocwise.ranking.spans import reaching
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
    cuts, fp, tp = _some_cuts(tally, max_points)
    thresholds, negatives, positives = tally.thresholds(cuts), fp[-1], tp[-1]
    error = _largest_error(tally, cuts, fp, tp)
    start = int(kind in ("pr", "lift"))  # Precision is undefined until a row is flagged.
    thresholds, tp, fp = (column[start:] for column in (thresholds, tp, fp))
    counts = Counts(tp, fp, positives - tp, negatives - fp)
    x, y = position(counts, kind)
    return Curve(kind, x, y, thresholds, tp, fp, error)


def _some_cuts(
    tally: Tally, max_points: int | None, including: Sequence[int] = ()
) -> tuple[Array | None, Array, Array]:
    """None for every cut; and the false and true positives at each."""
    if max_points is None or len(tally.scores) < _checked_points(max_points):
        return None, *tally.flagged()
    last, totals = len(tally.scores), np.array(tally.totals)
    axis = 1 / np.where(totals, totals, 1)
    # Even steps along the ROC curve, and ever closer together towards its ends.
    crossed = reaching(tally.weights, axis, np.linspace(0, totals @ axis, max_points * 3 // 8))
    near_end = np.geomspace(1, last + 1, max(max_points // 8, 2)).round().astype(np.int64) - 1
    cuts = np.unique(
        np.concatenate([crossed, crossed + 1, near_end, last - near_end, including]).astype(
            np.int64
        )
    )
    return cuts, *tally.joined(cuts[:-1]).flagged()


def _largest_error(tally: Tally, cuts: Array | None, fp: Array, tp: Array) -> float:
    skips = False if cuts is None else np.diff(cuts) > 1
    if isinstance(tally, Abridged):
        skips = skips | tally.is_joined[slice(None) if cuts is None else cuts[:-1]]
    if not np.any(skips):
        return 0.0
    return float(max(np.diff(side)[skips].max() / (side[-1] or 1) for side in (fp, tp)))


def position(counts: Counts, kind: str) -> tuple[Array, Array]:
    """Where some counts lie in the plane of a curve."""
    x, y = CURVE_AXES[kind]
    return _AXES[x].at(counts), _AXES[y].at(counts)


def threshold_table(
    tally: Tally,
    metrics: list[CutMetric],
    max_points: int | None = None,
    including: Sequence[int] = (),
) -> pl.DataFrame:
    cuts, fp, tp = _some_cuts(tally, max_points, including)
    counts = Counts(tp, fp, tp[-1] - tp, fp[-1] - fp)
    columns = counts_table(counts, metrics, tally.squares is None)
    return _frame({"threshold": tally.thresholds(cuts), **columns})


def counts_table(counts: Counts, metrics: Sequence[CutMetric], are_whole: bool) -> dict[str, Array]:
    cells = {k: v.astype(np.int64) if are_whole else v for k, v in counts._asdict().items()}
    values = parallel_map(lambda metric: metric.at(counts), metrics)
    return cells | {metric.name: column for metric, column in zip(metrics, values, strict=True)}


def _checked_points(max_points: int) -> int:
    if not isinstance(max_points, int) or max_points < _FEWEST_POINTS:
        raise InputError(f"max_points is {quoted(max_points)}. Ask for {_FEWEST_POINTS} or more.")
    return max_points


def _frame(columns: dict[str, Array]) -> pl.DataFrame:
    import polars as pl

    thresholds = columns["threshold"]
    if thresholds.dtype == object or thresholds.itemsize > 8:  # No float column would be exact.
        columns = columns | {"threshold": thresholds.astype(str)}
    return pl.DataFrame(columns)
