"""The ROC convex hull: the best that cuts of some models, and random mixes of them, can reach."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from rocwise.core.errors import InputError, quoted
from rocwise.core.results import Result, frame
from rocwise.core.types import Array
from rocwise.ranking.pooling import pool
from rocwise.ranking.tally import Tally

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class Vertex(Result):
    fpr: float
    tpr: float
    model: str | None
    """The first of the models that reach this point. None at the ends, which need no model."""
    threshold: float | None
    """That model's cut, or None for a discrete classifier."""


@dataclass(frozen=True)
class Stretch(Result):
    """Part of the hull, owned by one model or reached by mixing two at random."""

    fpr: tuple[float, float]
    tpr: tuple[float, float]
    models: tuple[str, ...]


@dataclass(frozen=True)
class Hull(Result):
    vertices: tuple[Vertex, ...]
    stretches: tuple[Stretch, ...]
    dominated: tuple[str, ...]
    """Models with no vertex: whatever the costs and the prevalence, none is the best choice."""
    area: float

    @property
    def fpr(self) -> Array:
        return np.array([vertex.fpr for vertex in self.vertices])

    @property
    def tpr(self) -> Array:
        return np.array([vertex.tpr for vertex in self.vertices])

    def to_frame(self) -> pl.DataFrame:
        return frame(vertex.to_dict() for vertex in self.vertices)


class Candidates(NamedTuple):
    """A model's points that may be on a hull, as counts with the negatives first."""

    flagged: Array
    thresholds: list[Any]
    totals: tuple[float, float]


def candidates(tally: Tally) -> Candidates:
    """The vertices of one tally's own hull, between its ends."""
    steps, last = tally.pooled
    flagged = np.cumsum(steps, axis=0)
    totals = float(flagged[-1, 0]), float(flagged[-1, 1])
    return Candidates(flagged[:-1], tally.scores[last[:-1]].tolist(), totals)


def convex_hull(models: Mapping[str, Candidates]) -> Hull:
    for name, model in models.items():
        if not all(model.totals):
            raise InputError(f"{quoted(name)} has no ROC points: only one class is present.")
    # In the first model's counts, points on the same rows are whole numbers and compare exactly.
    totals = np.array(next(iter(models.values())).totals)
    corners = (0.0, 0.0), tuple(totals.tolist())
    owners: dict[tuple[float, ...], dict[str, Any]] = {corner: {} for corner in corners}
    for name, model in models.items():
        scaled = np.minimum(model.flagged * (totals / model.totals), totals)
        for point, threshold in zip(map(tuple, scaled.tolist()), model.thresholds, strict=True):
            if point not in corners:
                owners.setdefault(point, {})[name] = threshold
    points = sorted(owners)
    _, last = pool(np.diff(points, axis=0))
    kept = [points[0], *(points[step + 1] for step in last)]
    rates = np.array(kept) / totals
    vertices = tuple(
        Vertex(fpr, tpr, *next(iter(owners[point].items()), (None, None)))
        for point, (fpr, tpr) in zip(kept, rates.tolist(), strict=True)
    )
    return Hull(
        vertices,
        _stretches(vertices),
        dominated=tuple(name for name in models if not any(name in owners[p] for p in kept)),
        area=float(np.trapezoid(rates[:, 1], rates[:, 0])),
    )


def _stretches(vertices: tuple[Vertex, ...]) -> tuple[Stretch, ...]:
    def models(edge: tuple[Vertex, Vertex]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(end.model for end in edge if end.model is not None))

    stretches = []
    for owners, run in groupby(pairwise(vertices), key=models):
        edges = list(run)
        start, stop = edges[0][0], edges[-1][1]
        stretches.append(Stretch((start.fpr, stop.fpr), (start.tpr, stop.tpr), owners))
    return tuple(stretches)
