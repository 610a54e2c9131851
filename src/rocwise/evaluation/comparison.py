"""Whether one model beats another, on the same rows or on separate samples."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar, Unpack

import numpy as np

from rocwise.core.design import Sampling
from rocwise.core.errors import InputError, listing, quoted
from rocwise.core.labels import folded
from rocwise.core.options import check_margin
from rocwise.core.results import NOT_EXPORTED, Census, Estimate, Note, Result, frame
from rocwise.core.sample import Sample, read_sample
from rocwise.core.types import ArrayLike, Label
from rocwise.evaluation.models import having, lacking, read_models
from rocwise.evaluation.notes import comparison_notes, estimate_notes, sample_notes
from rocwise.evaluation.roc import Roc
from rocwise.inference import differences
from rocwise.inference.auc_intervals import auc_interval
from rocwise.inference.contrasts import UNDEFINED, Contrast
from rocwise.inference.estimates import annotated, estimate, without_interval
from rocwise.inference.evidence import Evidence
from rocwise.inference.joint import JointTest, cochran_q, wald_joint
from rocwise.inference.settings import IntervalOptions, Settings
from rocwise.inference.spread import Rows
from rocwise.inference.verdicts import Pair, judge
from rocwise.metrics.kinds import AnyMetric, CutMetric
from rocwise.metrics.of_scores import AUC
from rocwise.metrics.registry import find_metric

if TYPE_CHECKING:
    import polars as pl

Value = TypeVar("Value")


@dataclass(frozen=True)
class Comparison(Result):
    """From `rw.compare` or `rw.compare_samples`."""

    metric: str
    estimates: dict[str, Estimate]
    """Each model's own value of the metric."""
    pairs: tuple[Pair, ...]
    joint: JointTest | None
    """For three or more models on the same rows."""
    positive: Label
    level: float
    n_resamples: int | None
    random_state: int | None
    """None, as is `n_resamples`, without the bootstrap."""
    margin: float | None
    notes: tuple[Note, ...]
    censuses: dict[str, Census] = field(default_factory=dict)
    """Of the rows behind each estimate."""
    inputs: tuple[Path, ...] = field(default=(), metadata=NOT_EXPORTED, repr=False)

    def to_frame(self) -> pl.DataFrame:
        def row(pair: Pair) -> dict[str, object]:
            ends = pair.difference.to_dict()
            return pair.to_dict() | {
                "difference": ends["value"],
                "low": ends["low"],
                "high": ends["high"],
            }

        return frame(map(row, self.pairs))


class Tests(NamedTuple):
    pairs: list[Pair]
    joint: JointTest | None


def compare(
    y_true: ArrayLike,
    models: Mapping[str, ArrayLike],
    pos_label: Label = None,
    sample_weight: ArrayLike = None,
    *,
    metric: str | None = None,
    margin: float | None = None,
    discrete: bool = False,
    threshold: float | None = None,
    weight_kind: str = "sampling",
    groups: ArrayLike = None,
    lower_is_positive: bool | Collection[str] = False,
    drop_missing: bool = False,
    **options: Unpack[IntervalOptions],
) -> Comparison:
    """Test every pair of models on the same rows, in the order given, with Holm's adjustment.

    Scores are compared by AUC with DeLong's test. With `discrete=True` the models hold predicted
    classes, which are compared by accuracy with McNemar's test. `metric` names any other. Verdicts
    come from a guarded test that keeps its level on small samples, unless `interval` is given.

    >>> import rocwise as rw
    >>> y = [0, 0, 0, 0, 1, 1, 1, 1]
    >>> models = {"new": [1, 2, 5, 3, 4, 6, 7, 8], "old": [1, 4, 6, 3, 2, 5, 7, 8]}
    >>> pair = rw.compare(y, models).pairs[0]
    >>> pair.difference.value, round(pair.p_value, 4), pair.verdict
    (0.1875, 0.1649, 'inconclusive')
    """
    settings = Settings(**options)
    check_margin(margin)
    chosen = find_metric(metric or ("accuracy" if discrete else "auc"))
    models = _by_name(models, "predictions")
    sample = read_sample(
        y_true,
        {} if discrete else models,
        models if discrete else {},
        pos_label=pos_label,
        lower_is_positive=lower_is_positive,
        sampling=Sampling(sample_weight, weight_kind, groups, drop_missing),
    )
    rows = Rows.of(sample)
    if chosen is AUC and not discrete and not settings.resamples:
        estimates, tests = _compare_aucs(sample, rows, settings, margin)
    else:
        evidence = having(
            read_models(sample, rows, "auto", dict.fromkeys(models, threshold)), chosen
        )
        if len(evidence) < len(models):
            raise lacking(chosen)
        estimates = {name: estimate(one, chosen, settings) for name, one in evidence.items()}
        tests = judge_pairs(
            evidence, list(combinations(evidence, 2)), rows, chosen, settings, margin
        )
    notes = sample_notes(sample)
    found = _comparison(chosen, estimates, tests, sample.positive, settings, margin, [*notes])
    return replace(found, censuses=dict.fromkeys(estimates, sample.census()))


def compare_samples(
    samples: Mapping[str, Roc],
    *,
    metric: str = "auc",
    margin: float | None = None,
    **options: Unpack[IntervalOptions],
) -> Comparison:
    """Test a metric of the scores between separate rows, such as two hospitals' patients.

    >>> import rocwise as rw
    >>> y = [0, 0, 0, 1, 1, 1]
    >>> sites = {"north": rw.roc(y, [1, 2, 4, 3, 5, 6]), "south": rw.roc(y, [1, 5, 4, 3, 2, 6])}
    >>> rw.compare_samples(sites).pairs[0].verdict
    'inconclusive'
    """
    settings, chosen = Settings(**options), find_metric(metric)
    check_margin(margin)
    samples = _by_name(samples, "results of rw.roc")
    for name, sample in samples.items():
        if not isinstance(sample, Roc):
            raise InputError(f"{quoted(name)} is not a result of rw.roc(y_true, y_score).")
        if isinstance(chosen, CutMetric):
            raise InputError(f"{chosen.name} needs a cut. Compare it with --by (in Python, by=).")
        if chosen.needs_probabilities and not sample.tally.in_unit_interval:
            raise lacking(chosen)
    first = next(iter(samples.values()))
    if any(folded(roc.positive) == folded(first.negative) for roc in samples.values()):
        positives = listing([roc.positive for roc in samples.values()])
        raise InputError(
            f"The samples have opposite positive classes ({positives}). Use one for all."
        )
    contrasts = {
        (a, b): differences.unpaired(samples[a].evidence, samples[b].evidence, chosen, settings)
        for a, b in combinations(samples, 2)
    }
    tests = Tests(judge(contrasts, chosen, settings.level, margin), None)
    estimates = {name: estimate(roc.evidence, chosen, settings) for name, roc in samples.items()}
    notes = [
        Note(n.code, f"{name}: {n.message}") for name, roc in samples.items() for n in roc.notes
    ]
    found = _comparison(chosen, estimates, tests, first.positive, settings, margin, notes)
    return replace(found, censuses={n: roc.census for n, roc in samples.items() if roc.census})


def judge_pairs(
    models: Mapping[str, Evidence],
    pairs: Sequence[tuple[str, str]],
    rows: Rows,
    metric: AnyMetric,
    settings: Settings,
    margin: float | None,
) -> Tests:
    contrasts = differences.paired(models, pairs, rows, metric, settings)
    joint = None
    if len(models) > 2 and differences.uses_mcnemar(metric, rows, settings):
        joint = cochran_q([differences.is_right(cut) for cut in models.values()], rows.weights)
    elif len(models) > 2 and len(pairs) == math.comb(len(models), 2):
        joint = wald_joint(list(models), contrasts, metric.name)
    return Tests(judge(contrasts, metric, settings.level, margin), joint)


def _compare_aucs(
    sample: Sample, rows: Rows, settings: Settings, margin: float | None
) -> tuple[dict[str, Estimate], Tests]:
    """The AUC needs only each row's influence, which one sweep gives with no tally kept."""
    scratch, *columns = np.empty((len(sample.scores) + 1, len(sample.is_positive)))
    influence = dict(zip(sample.scores, columns, strict=True))
    values = {
        name: differences.auc_influence(sample, scores, rows, influence[name])
        for name, scores in sample.scores.items()
    }

    def own(name: str) -> Estimate:
        if bare := without_interval(values[name], rows, settings):
            return bare
        return auc_interval(rows.spread(values[name], influence[name]), settings)

    def contrast(first: str, second: str) -> Contrast:
        if math.isnan(value := values[first] - values[second]):
            return Contrast(value, note=UNDEFINED)
        spread = rows.spread(value, np.subtract(influence[first], influence[second], out=scratch))
        return differences.from_spreads(value, [(spread, None)], AUC, settings)

    contrasts = {pair: contrast(*pair) for pair in combinations(values, 2)}
    joint = wald_joint(list(values), contrasts, AUC.name) if len(values) > 2 else None
    estimates = {name: annotated(own(name), AUC) for name in values}
    return estimates, Tests(judge(contrasts, AUC, settings.level, margin), joint)


def _by_name(models: Mapping[str, Value], what: str) -> dict[str, Value]:
    if not isinstance(models, Mapping) or len(models) < 2:
        raise InputError(f"A comparison needs a dict from two or more names to {what}.")
    return {str(name): values for name, values in models.items()}


def _comparison(
    metric: AnyMetric,
    estimates: dict[str, Estimate],
    tests: Tests,
    positive: Label,
    settings: Settings,
    margin: float | None,
    notes: list[Note],
) -> Comparison:
    notes += estimate_notes({name: {metric.name: found} for name, found in estimates.items()})
    notes += comparison_notes(tests.pairs, settings.level)
    return Comparison(
        metric.name,
        estimates,
        (*tests.pairs,),
        tests.joint,
        positive,
        settings.level,
        settings.n_resamples if settings.resamples else None,
        settings.random_state if settings.resamples else None,
        margin,
        (*notes,),
    )
