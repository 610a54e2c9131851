"""Metrics that are functions of means. Each part runs the metric's own code, told the true means.

A mean may need an earlier one, as a variance does, so the parts are asked until none changes.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rocwise.core.types import Array
from rocwise.evaluation.in_parts.gathering import Table, moments_of
from rocwise.inference.measured import Measured
from rocwise.tasks.predictions import Pool, Predictions, TaskMetric

Key = tuple[int, str, str]
"""A scope's number, a metric and a model."""
Means = dict[Key, Sequence[float]]


class Answers(NamedTuple):
    """Of one part."""

    sums: dict[Key, Array]
    """Its weight, then that times each of its means."""
    measured: dict[Key, Measured]
    """True, if the means that it was told are."""
    tables: dict[tuple[int, str], Table]


def answer(
    scope: int,
    models: Mapping[str, Predictions],
    metrics: Sequence[TaskMetric],
    known: Means,
    total: float | None,
    into: Answers,
) -> dict[tuple[str, str], Array]:
    """Gives the rows that hit, for each model and share. With the scope's `total`, moments too."""
    hits, some = {}, next(iter(models.values()))
    weight = some.design.total
    for metric in metrics:
        influence = {}
        for name, model in models.items():
            key = scope, metric.name, name
            if not model.has(metric.needs) or (known and key not in known):
                continue
            pool = Pool(known.get(key, ()))
            found = metric.measure(replace(model, pool=pool))
            into.sums[key] = np.array([1, *pool.own]) * weight
            into.measured[key] = Measured(found.value, note=found.note, unit=found.unit)
            if found.hits is not None:
                hits[name, metric.name] = found.hits
            if total and not np.isnan(found.value):
                influence[name] = found.influence() * (weight / total)
        into.tables[scope, metric.name] = moments_of(influence, some.rows)
    return hits


def pooled(parts: Iterable[Answers]) -> Means:
    sums: dict[Key, Array] = {}
    for part in parts:
        sums |= {key: sums.get(key, 0) + own for key, own in part.sums.items()}
    return {key: (own[1:] / own[0]).tolist() for key, own in sums.items()}


def are_settled(before: Means, after: Means) -> bool:
    return all(np.array_equal(before[key], after[key], equal_nan=True) for key in after)
