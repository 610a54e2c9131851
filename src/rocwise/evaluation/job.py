"""The main job: from a table of predictions to a verdict on each model."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np

from rocwise.core.errors import InputError, check_choice
from rocwise.core.options import check_threshold
from rocwise.core.sample import Sample
from rocwise.core.types import Label
from rocwise.evaluation.comparison import Criteria, compare_accuracies, compare_aucs, place_models
from rocwise.evaluation.confusion import count
from rocwise.evaluation.hull import roc_hull
from rocwise.evaluation.loading import Loaded, load
from rocwise.evaluation.models import SCORE_KINDS, discrete_model, scoring_model
from rocwise.evaluation.notes import comparison_notes, estimate_notes, sample_notes, score_notes
from rocwise.evaluation.results import Evaluation, ModelResult
from rocwise.evaluation.roc import Roc
from rocwise.inference.joint import JointTest
from rocwise.inference.verdicts import Pair
from rocwise.metrics.kinds import AnyMetric, CutMetric, LossMetric, RankingMetric
from rocwise.metrics.registry import find_metric
from rocwise.ranking.tally import Tally, meets, tally
from rocwise.tables.table import ReadOptions

Tests = tuple[list[Pair], JointTest | None]


def evaluate(
    data: Any,
    label: str | None = None,
    scores: str | Sequence[str] = (),
    *,
    predicted: str | Sequence[str] = (),
    pos_label: Label = None,
    sample_weight: str | None = None,
    lower_is_positive: bool | Collection[str] = False,
    drop_missing: bool = False,
    score_kind: str = "auto",
    threshold: float | None = None,
    metrics: str | Sequence[str] = (),
    margin: float | None = None,
    interval: str | None = "score",
    level: float = 0.95,
    labels: Any = None,
    id: str | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
) -> Evaluation:
    """Say how good each model is, how sure that is, and whether one beats another.

    `data` is a path, a list of paths or a data frame, and `label`, `scores`, `predicted` and
    `sample_weight` name its columns. `metrics` adds to the usual ones, as in `["f2"]`. If the true
    classes are in another table, pass it as `labels`, with the `id` column that both have.
    docs/evaluate.md describes every option, and docs/files.md the formats.

    >>> import rocwise as rw
    >>> table = {"y": [0, 1, 0, 1], "new": [1, 3, 2, 4], "old": [1, 2, 3, 4]}
    >>> result = rw.evaluate(table, label="y", scores=["new", "old"])
    >>> result.models["old"].metrics["auc"].value, result.comparisons[0].verdict
    (0.75, 'inconclusive')
    """
    criteria = Criteria(interval, level, margin)
    check_choice("score kind", score_kind, SCORE_KINDS)
    if threshold is not None:
        check_threshold(threshold)
    extra = [find_metric(name) for name in ([metrics] if isinstance(metrics, str) else metrics)]
    loaded = load(
        data,
        label,
        scores,
        predicted,
        pos_label=pos_label,
        weight=sample_weight,
        labels=labels,
        id=id,
        options=ReadOptions(sheet, encoding, decimal),
    )
    first, *others = (
        _evaluate(
            one,
            one.checked(lower_is_positive, drop_missing),
            score_kind,
            threshold,
            extra,
            criteria,
        )
        for one in loaded
    )
    return replace(first, other_positive=others[0]) if others else first


def _evaluate(
    loaded: Loaded,
    sample: Sample,
    score_kind: str,
    threshold: float | None,
    extra: Sequence[AnyMetric],
    criteria: Criteria,
) -> Evaluation:
    tallies, auc_tests = _rank(sample, criteria)
    rocs = {name: Roc(one, sample.positive, sample.negative) for name, one in tallies.items()}
    confusions = {name: count(sample, called) for name, called in sample.predictions.items()}
    models = {
        name: scoring_model(
            name, roc, score_kind, threshold, confusions.pop(name, None), extra, criteria
        )
        for name, roc in rocs.items()
    }
    models |= {name: discrete_model(cut, extra, criteria) for name, cut in confusions.items()}
    _check_computed(extra, models)

    tests = [auc_tests, _accuracy_tests(sample, threshold, criteria)]
    pairs = [pair for family, _ in tests for pair in family]
    rows, positives = len(sample.is_positive), int(np.count_nonzero(sample.is_positive))
    probabilities = [name for name, model in models.items() if model.kind == "probability"]
    return Evaluation(
        task="binary",
        rows=rows,
        dropped=sample.dropped,
        label=loaded.label,
        positive=sample.positive,
        negative=sample.negative,
        positives=positives,
        negatives=rows - positives,
        weight=loaded.weight,
        level=criteria.level,
        margin=criteria.margin,
        models=models,
        comparisons=tuple(pairs),
        joint_tests=tuple(joint for _, joint in tests if joint is not None),
        hull=roc_hull({**rocs, **confusions}) if 0 < positives < rows else None,
        notes=(
            *sample_notes(sample),
            *score_notes(tallies, probabilities, inferred=score_kind == "auto"),
            *estimate_notes({name: model.metrics for name, model in models.items()}),
            *comparison_notes(pairs, criteria.level),
        ),
        extra_metrics=tuple(dict.fromkeys(metric.name for metric in extra)),
        inputs=loaded.paths,
    )


def _rank(sample: Sample, criteria: Criteria) -> tuple[dict[str, Tally], Tests]:
    """Each score's tally and the tests between them, from one sort apiece."""
    if len(sample.scores) < 2:
        return {name: tally(sample, scores) for name, scores in sample.scores.items()}, ([], None)
    placed = place_models(sample, keep_tallies=True)
    tallies = {name: model.tally for name, model in placed.items() if model.tally is not None}
    return tallies, compare_aucs(sample, placed, criteria)


def _accuracy_tests(sample: Sample, threshold: float | None, criteria: Criteria) -> Tests:
    """Discrete models against each other, and against scores where the user chose their cut."""
    calls = dict(sample.predictions)
    if calls and threshold is not None:
        cut = {
            name: meets(scores.restore(scores.keys), threshold, scores.lower_is_positive)
            for name, scores in sample.scores.items()
        }
        calls = cut | calls
    pairs = [pair for pair in combinations(calls, 2) if pair[1] in sample.predictions]
    return compare_accuracies(sample, calls, pairs, criteria) if pairs else ([], None)


def _check_computed(metrics: Sequence[AnyMetric], models: Mapping[str, ModelResult]) -> None:
    for metric in metrics:
        if not any(metric.name in model.metrics for model in models.values()):
            needs = {
                CutMetric: "a cut: add --threshold (in Python, threshold=)",
                RankingMetric: "scores: add --score (in Python, scores=)",
                LossMetric: "scores that are probabilities",
            }
            raise InputError(f"The metric {metric.name} needs {needs[type(metric)]}.")
