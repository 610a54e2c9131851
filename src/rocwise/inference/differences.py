"""The test that fits a metric and a design: for models on the same rows, or separate samples."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from rocwise.core.sample import Sample
from rocwise.core.scores import Scores
from rocwise.core.threads import over_chunks
from rocwise.core.types import Array
from rocwise.inference import contrasts
from rocwise.inference.contrasts import Contrast, Side
from rocwise.inference.evidence import Evidence
from rocwise.inference.intervals import rests_on
from rocwise.inference.resampled import bootstrap_estimate
from rocwise.inference.settings import Settings
from rocwise.inference.spread import Rows, Spread
from rocwise.metrics.kinds import AnyMetric, CutMetric
from rocwise.metrics.of_scores import AUC, GINI
from rocwise.ranking import gradients
from rocwise.ranking.areas import ratio_of_sums
from rocwise.ranking.spans import Span, ToRows, added, pair_sums
from rocwise.ranking.sweep import sweep_with_rows
from rocwise.ranking.tally import Tally

Contrasts = dict[tuple[str, str], Contrast]


def paired(
    models: Mapping[str, Evidence],
    pairs: Sequence[tuple[str, str]],
    rows: Rows,
    metric: AnyMetric,
    settings: Settings,
) -> Contrasts:
    values = {name: metric.of(model.tally) for name, model in models.items()}
    if uses_mcnemar(metric, rows, settings):
        right = {name: is_right(model) for name, model in models.items()}
        return {(a, b): mcnemar_of(right[a], right[b], rows) for a, b in pairs}
    influence = {n: m.influence(metric) for n, m in models.items() if not math.isnan(values[n])}

    def contrast(first: str, second: str) -> Contrast:
        value = values[first] - values[second]
        if math.isnan(value):
            return Contrast(value, note=contrasts.UNDEFINED)
        both = models[first], models[second]
        if settings.resamples and (found := bootstrap_estimate(both, metric, value, settings)):
            return contrasts.resampled(*found)
        spread = rows.spread(value, influence[first] - influence[second])
        return from_spreads(value, [(spread, both[0].tally)], metric, settings)

    return {pair: contrast(*pair) for pair in pairs}


def unpaired(first: Evidence, second: Evidence, metric: AnyMetric, settings: Settings) -> Contrast:
    values = metric.of(first.tally), metric.of(second.tally)
    if math.isnan(value := values[0] - values[1]):
        return Contrast(value, note=contrasts.UNDEFINED)
    sides = [(e.spread(metric, v), e.tally) for e, v in zip((first, second), values, strict=True)]
    return from_spreads(value, sides, metric, settings)


def from_spreads(
    value: float,
    sides: Sequence[tuple[Spread, Tally | None]],
    metric: AnyMetric,
    settings: Settings,
) -> Contrast:
    scale = metric.bounds[1] - metric.bounds[0]
    scale = 1.0 if scale == math.inf else scale
    is_auc = metric in (AUC, GINI)

    def reach(spread: Spread, tally: Tally | None) -> tuple[float, float]:
        if tally is None or is_auc:
            return scale / spread.sizes[0], scale / spread.sizes[1]
        return (scale / rests_on(metric, tally, spread),) * 2

    measured = [Side(spread, reach(spread, tally)) for spread, tally in sides]
    return contrasts.wald(
        value, measured, "delong" if is_auc else "wald", settings.guarded or not is_auc
    )


def uses_mcnemar(metric: AnyMetric, rows: Rows, settings: Settings) -> bool:
    is_accuracy = (
        isinstance(metric, CutMetric) and metric.name == "accuracy" and metric.is_proportion
    )
    return is_accuracy and counts_rows(rows, settings)


def counts_rows(rows: Rows, settings: Settings) -> bool:
    """Whether the tests for counts of independent rows apply."""
    is_unweighted = rows.weights is None or rows.are_counts
    return is_unweighted and rows.groups is None and not settings.resamples


def is_right(cut: Evidence) -> Array:
    cells = np.asarray(cut.cells)
    return np.asarray((cells == 1) | (cells == 2))


def auc_influence(sample: Sample, scores: Scores, rows: Rows, out: Array) -> float:
    """The AUC, with its gradient at each row in `out`. No tally is ever held whole."""

    def visit(span: Span, to_rows: ToRows) -> tuple[float, float]:
        to_rows(gradients.placements(span), out)
        return pair_sums(span)

    parts = sweep_with_rows(scores.keys, sample.is_positive, sample.weights, visit)
    right, wrong = added(parts)
    if right + wrong:
        centres, scale = gradients.auc_centring(right, wrong, rows.totals)
        over_chunks(
            lambda x, y: gradients.centre(x, y, centres[0], centres[1], scale),
            out,
            sample.is_positive,
        )
    return ratio_of_sums(parts)


def mcnemar_of(first: Array, second: Array, rows: Rows) -> Contrast:
    def count(chosen: Array) -> int:
        return int(np.count_nonzero(chosen) if rows.weights is None else rows.weights[chosen].sum())

    return contrasts.mcnemar(count(first > second), count(second > first), round(sum(rows.totals)))
