"""A task's metrics with the intervals and the tests that the settings ask for."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from rocwise.core.design import Design
from rocwise.core.results import Estimate
from rocwise.core.types import Array
from rocwise.inference import contrasts, differences, measured
from rocwise.inference.bootstrap import acceleration
from rocwise.inference.contrasts import Contrast
from rocwise.inference.estimates import (
    NO_VARIATION,
    annotated,
    estimate,
    with_note,
    without_interval,
)
from rocwise.inference.joint import JointTest, cochran_q, wald_joint
from rocwise.inference.resampled import Resampled, from_replicates
from rocwise.inference.settings import Settings
from rocwise.metrics.of_scores import AUC
from rocwise.tasks.predictions import Predictions, TaskMetric


def estimates(
    model: Predictions, metrics: Sequence[TaskMetric], settings: Settings
) -> dict[str, Estimate]:
    replicates = cache(lambda: _replicates(model, metrics, settings))

    def one(place: int, metric: TaskMetric) -> Estimate:
        found = model.measure(metric)
        if found.binary is not None:
            return estimate(found.binary[0].alone(), found.binary[1], settings)
        rows = None if settings.interval is None else model.rows
        result = without_interval(found.value, rows, settings)
        if result is None and settings.resamples:
            drawn = _resampled(replicates()[:, place], found, model.design, settings)
            result = drawn and drawn.estimate
        if result is None:
            result = measured.interval(found, metric, model.rows, settings)
            result = with_note(result, NO_VARIATION) if settings.resamples else result
        return annotated(with_note(result, found.note) if found.note else result, metric)

    return {metric.name: one(place, metric) for place, metric in enumerate(metrics)}


def paired(
    models: Mapping[str, Predictions],
    pairs: Sequence[tuple[str, str]],
    metric: TaskMetric,
    settings: Settings,
) -> tuple[dict[tuple[str, str], Contrast], JointTest | None]:
    found = {name: model.measure(metric) for name, model in models.items()}
    some = next(iter(models.values()))
    rows, is_family = some.rows, len(models) > 2 and len(pairs) == math.comb(len(models), 2)
    hits = {name: one.hits for name, one in found.items() if one.hits is not None}
    if hits and differences.counts_rows(rows, settings):
        tests = {(a, b): differences.mcnemar_of(hits[a], hits[b], rows) for a, b in pairs}
        joint = cochran_q(list(hits.values()), rows.weights) if is_family else None
        return tests, joint and replace(joint, metric=metric.name)
    binary = {name: one.binary for name, one in found.items() if one.binary is not None}
    if len(binary) == len(models) and not settings.resamples:
        evidence, (one, inner) = {n: e for n, (e, _) in binary.items()}, next(iter(binary.values()))
        if inner is AUC and one.rows is not None:
            tests = differences.paired(evidence, pairs, one.rows, AUC, settings)
            return tests, wald_joint(list(models), tests, metric.name) if is_family else None
    replicates = cache(lambda name: _replicates(models[name], [metric], settings)[:, 0])

    def contrast(first: str, second: str) -> Contrast:
        one, other = found[first], found[second]
        if settings.resamples and not math.isnan(value := one.value - other.value):
            both = measured.Measured(value, lambda: one.influence() - other.influence())
            drawn = replicates(first) - replicates(second)
            if resampled := _resampled(drawn, both, some.design, settings):
                return contrasts.resampled(*resampled)
        return measured.paired(one, other, metric, rows)

    tests = {pair: contrast(*pair) for pair in pairs}
    return tests, wald_joint(list(models), tests, metric.name) if is_family else None


def _units(design: Design) -> tuple[Array, Array, Array | None]:
    """Each row's unit, how often each unit is drawn on average, and the weights that remain."""
    if design.groups is not None:
        return design.groups, np.ones(design.groups.max() + 1), design.weights
    if design.weights is not None and design.weights_are_counts:
        return np.arange(design.length), design.weights, None
    return np.arange(design.length), np.ones(design.length), design.weights


def _replicates(model: Predictions, metrics: Sequence[TaskMetric], settings: Settings) -> Array:
    """Each is the metrics measured anew. The draws follow the seed, so models share them."""
    units, rates, weights = _units(model.design)
    design, bare = model.design._replace(weights=weights), replace(model, with_influence=False)

    def replicate(number: int) -> list[float]:
        rng = np.random.default_rng([settings.random_state, number])
        times = rng.multinomial(round(rates.sum()), rates / rates.sum())[units]
        rows = np.flatnonzero(times)
        drawn = bare.take(rows, design.take(rows, times[rows]))
        values = [drawn.measure(metric).value for metric in metrics]
        drawn.forget()
        return values

    return np.array([replicate(number) for number in range(settings.n_resamples)])


def _resampled(
    replicates: Array, found: measured.Measured, design: Design, settings: Settings
) -> Resampled | None:
    if found.sample is not None:  # Resampling rows cannot show the error of sampled splits.
        return None
    units, rates, weights = _units(design)

    def skewness() -> float:
        influence = found.influence() * (1 if weights is None else weights)
        return acceleration(rates, np.bincount(units, influence, len(rates)))

    return from_replicates(replicates, found.value, skewness, settings)
