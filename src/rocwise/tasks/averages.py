"""Any two-class metric on one class or label, or averaged over them all."""

import math
from collections.abc import Callable
from dataclasses import fields
from functools import reduce
from typing import Any

import numpy as np

from rocwise.core.arrays import read_only
from rocwise.core.design import Design
from rocwise.core.sample import Sample
from rocwise.core.scores import read_scores
from rocwise.core.threads import parallel_map
from rocwise.core.types import Array
from rocwise.inference.differences import auc_influence
from rocwise.inference.evidence import Evidence
from rocwise.inference.intervals import unit_of
from rocwise.inference.measured import Measured
from rocwise.inference.spread import Rows
from rocwise.metrics.kinds import AnyMetric, Counts, CutMetric, Metric, ScoreMetric
from rocwise.metrics.of_scores import AUC
from rocwise.tasks.parts import Parts, need_of
from rocwise.tasks.predictions import Need, TaskMetric, left_out

AVERAGES = {
    "macro": "the plain mean over the classes or labels",
    "weighted": "the mean weighted by each one's positives",
    "micro": "on all of them pooled",
}
_MOST_SHARES = 16  # Of the parts among threads. Each holds one influence for every row.


def derived(
    metric: Metric, name: str, title: str, measure: Callable[[Any], Measured], needs: Need
) -> TaskMetric:
    """A metric with the direction and the range of another."""
    same = {one.name: getattr(metric, one.name) for one in fields(Metric)}
    same |= {"name": name, "title": title, "aliases": ()}
    return TaskMetric(measure=measure, needs=needs, **same)


def averaged(metric: AnyMetric, how: str) -> TaskMetric:
    def measure(parts: Parts) -> Measured:
        if isinstance(metric, CutMetric):
            return _of_cuts(parts, metric, how)
        if how == "micro":
            return _pooled(parts, metric)
        found: Measured = parts.once(f"means of {metric.name}", lambda: _means(parts, metric))[how]
        return found

    name, title = f"{metric.name}_{how}", f"{metric.title}, {how}"
    return derived(metric, name, title, measure, need_of(metric))


def of_part(parts: Parts, metric: AnyMetric, part: int) -> Measured:
    evidence = parts.evidence(part, isinstance(metric, CutMetric), parts.with_influence)
    return of_binary(evidence, metric)


def of_binary(evidence: Evidence, metric: AnyMetric) -> Measured:
    return Measured(
        metric.of(evidence.tally),
        lambda: evidence.influence(metric),
        rests_on=max(min(evidence.tally.sizes), 1),
        binary=(evidence, metric),
    )


def _of_cuts(parts: Parts, metric: CutMetric, how: str) -> Measured:
    cells = parts.cells.sum(axis=2, keepdims=True) if how == "micro" else parts.cells
    counts = Counts.of(cells.transpose(2, 0, 1))
    values = metric.at(counts)
    sizes = counts.positives if how == "weighted" else np.ones(len(values))
    defined = ~np.isnan(values)
    if not (total := sizes[defined].sum()):
        return Measured(math.nan)
    shares = sizes[defined] / total
    value = float(np.sum(sizes[defined] * values[defined]) / total)

    def influence() -> Array:
        slopes = np.zeros(cells.shape)
        with np.errstate(invalid="ignore"):
            slopes[..., defined] = np.nan_to_num(metric.slopes(cells[..., defined])) * shares
        if how == "weighted":
            slopes[:, 1, defined] += (values[defined] - value) / total
        return parts.at_rows(np.broadcast_to(slopes, parts.cells.shape))

    smaller_side = np.minimum(counts.positives, counts.negatives)
    deciding = metric.fraction(counts)[1] if metric.is_proportion else smaller_side
    return Measured(
        value,
        influence,
        rests_on=combined(shares, deciding[defined] * parts.rows_per_weight),
        note=left_out(int(np.count_nonzero(sizes[~defined])), len(values), parts.plural),
    )


def combined(shares: Array, rows: Array) -> float:
    """How many rows a mean is worth, whose parts have these shares and rest on so many rows."""
    return float(1 / np.sum(shares**2 / np.maximum(rows, 1)))


def _means(parts: Parts, metric: ScoreMetric) -> dict[str, Measured]:
    """The macro and the weighted mean, from one sort of each part."""
    count, length = len(parts.names), parts.design.length * parts.with_influence
    values, positives, deciding, excess = np.zeros((4, count))

    def some_sums(first: int) -> Array:
        sums = np.zeros((3, length))
        for part in range(first, count, _MOST_SHARES):
            evidence = parts.evidence(part, of_cut=False, with_rows=parts.with_influence)
            tally, value = evidence.tally, metric.of(evidence.tally)
            values[part], positives[part] = value, tally.totals[1]
            if parts.with_influence and not math.isnan(value):
                deciding[part] = metric.rests_on(*tally.sizes)
                if metric.excess is not None:
                    excess[part] = metric.excess(evidence.coarse.tally, *tally.sizes)
                influence, is_positive = evidence.influence(metric), parts.is_positive(part)
                sums[0] += influence
                sums[1] += influence * positives[part] + is_positive * value
                sums[2] += is_positive
        return sums

    plain, scaled, held = reduce(np.add, parallel_map(some_sums, range(min(count, _MOST_SHARES))))
    defined = ~np.isnan(values)

    def mean(sizes: Array, sums: Array, sizes_gradient: Array | float) -> Measured:
        if not (total := sizes[defined].sum()):
            return Measured(math.nan)
        shares = sizes[defined] / total
        value = float(np.sum(sizes[defined] * values[defined]) / total)
        return Measured(
            value,
            lambda: (sums - sizes_gradient * value) / total,
            rests_on=combined(shares, deciding[defined]),
            note=left_out(int(np.count_nonzero(sizes[~defined])), count, parts.plural),
            excess=float(np.sum(shares * excess[defined])),
            unit=unit_of(metric),
        )

    return {"macro": mean(np.ones(count), plain, 0.0), "weighted": mean(positives, scaled, held)}


def _pooled(parts: Parts, metric: ScoreMetric) -> Measured:
    """Each pair of a row and a part counts as a row."""
    is_positive, scores = (table.ravel() for table in parts.all_scores())
    count, weights = len(parts.names), parts.design.weights
    design = Design(
        len(scores), None if weights is None else read_only(weights.repeat(count)), True
    )
    sample = Sample.of(design, read_only(is_positive), {}, {})
    keys, rows = read_scores(scores, "scores", str), Rows.of(sample)
    if metric is AUC:  # With no tally held, which here would be several times the input.
        influence = np.empty(len(scores))
        value = auc_influence(sample, keys, rows, influence)
    else:
        evidence = Evidence.of_scores(sample, keys, rows if parts.with_influence else None)
        value = metric.of(evidence.tally)
        is_needed = parts.with_influence and not math.isnan(value)
        influence = evidence.influence(metric) if is_needed else np.empty(0)
    by_row = influence.reshape(-1, count).sum(axis=1)
    deciding = metric.rests_on(*(total * parts.rows_per_weight for total in rows.totals))
    return Measured(value, lambda: by_row, rests_on=deciding, unit=unit_of(metric))
