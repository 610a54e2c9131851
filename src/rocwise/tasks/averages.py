"""Any two-class metric on one class or label, or averaged over them all."""

import math
import operator
from collections.abc import Callable
from dataclasses import fields
from functools import reduce
from typing import Any

import numpy as np

from rocwise.core.arrays import read_only
from rocwise.core.compile import kernel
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
from rocwise.ranking.areas import ratio_of_sums
from rocwise.ranking.spans import pair_sums
from rocwise.ranking.sweep import sweep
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
    step = 1 if parts.are_long else min(count, _MOST_SHARES)

    def some_sums(first: int) -> Array:
        sums = np.zeros((3, length))
        for part in range(first, count, step):
            is_positive, design = parts.is_positive(part), parts.design
            found, rows = _of_scores(design, is_positive, parts.scores_of(part), metric, length > 0)
            values[part], positives[part] = found.value, rows.totals[1]
            deciding[part], excess[part] = metric.rests_on(*rows.sizes), found.excess
            if length and not math.isnan(found.value):
                _add(sums, found.influence(), is_positive, found.value, positives[part])
        return sums

    shares = parallel_map(some_sums, range(step), parts.design.length * count // step)
    plain, scaled, held = reduce(operator.iadd, shares)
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
    found, rows = _of_scores(design, is_positive, scores, metric, parts.with_influence)
    by_row = np.einsum("ij->i", found.influence().reshape(-1, count))
    deciding = metric.rests_on(*(total * parts.rows_per_weight for total in rows.totals))
    return Measured(found.value, lambda: by_row, rests_on=deciding, unit=unit_of(metric))


def _of_scores(
    design: Design, is_positive: Array, scores: Array, metric: ScoreMetric, with_influence: bool
) -> tuple[Measured, Rows]:
    sample = Sample(design._replace(groups=None), read_only(is_positive))
    keys, rows = read_scores(scores, "scores", str), Rows.of(sample)
    if metric is AUC:  # With no tally held, which is several times the input.
        if not with_influence:
            pairs = sweep(keys.keys, sample.is_positive, sample.weights, pair_sums)
            return Measured(ratio_of_sums(pairs)), rows
        influence = np.empty(len(scores))
        return Measured(auc_influence(sample, keys, rows, influence), lambda: influence), rows
    evidence = Evidence.of_scores(sample, keys, rows if with_influence else None)
    if math.isnan(value := metric.of(evidence.tally)) or not with_influence:
        return Measured(value), rows
    excess = metric.excess(evidence.coarse.tally, *rows.sizes) if metric.excess else 0.0
    return Measured(value, lambda: evidence.influence(metric), excess=excess), rows


@kernel
def _add(sums: Array, influence: Array, is_positive: Array, value: float, weight: float) -> None:
    """One part's gradients: of its value, of its value times its weight, and of its weight."""
    for i in range(len(influence)):
        sums[0, i] += influence[i]
        sums[1, i] += influence[i] * weight + is_positive[i] * value
        sums[2, i] += is_positive[i]
