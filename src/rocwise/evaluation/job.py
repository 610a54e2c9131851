"""The main job: from a table of predictions to a verdict on each model."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any, NamedTuple, Unpack

from rocwise.core.errors import InputError, check_choice
from rocwise.core.options import check_margin
from rocwise.core.sample import Sample
from rocwise.core.types import Label
from rocwise.evaluation.comparison import Tests, judge_pairs
from rocwise.evaluation.confusion import Confusion
from rocwise.evaluation.hull import roc_hull
from rocwise.evaluation.loading import Columns, Loaded, Names, load, names
from rocwise.evaluation.models import Model, having, read_models
from rocwise.evaluation.notes import comparison_notes, estimate_notes, sample_notes, score_notes
from rocwise.evaluation.operating import operating_point
from rocwise.evaluation.results import Evaluation, ModelResult
from rocwise.evaluation.roc import Roc
from rocwise.evaluation.subgroups import Wanted, subgroups
from rocwise.inference.bands import band
from rocwise.inference.estimates import estimate
from rocwise.inference.reliability import reliability
from rocwise.inference.settings import IntervalOptions, Settings
from rocwise.inference.spread import Rows
from rocwise.metrics.kinds import AnyMetric, CutMetric
from rocwise.metrics.of_scores import AUC
from rocwise.metrics.registry import find_metric
from rocwise.tables.table import ReadOptions

BANDS = ("pointwise", "simultaneous")
_ACCURACY = find_metric("accuracy")
_RELIABILITY_BINS = 10


class _Asked(NamedTuple):
    """All that shapes an evaluation once the rows are known."""

    settings: Settings
    score_kind: str
    threshold: float | None
    margin: float | None
    extra: list[AnyMetric]
    compared: list[AnyMetric]
    by_metrics: list[AnyMetric]
    points: list[tuple[float, bool]]
    """Each a least rate, and whether that is the sensitivity."""
    interpolate: bool
    band: str | None


def evaluate(
    data: Any,
    label: str | None = None,
    scores: Names = (),
    *,
    predicted: Names = (),
    pos_label: Label = None,
    sample_weight: str | None = None,
    weight_kind: str = "sampling",
    groups: str | None = None,
    by: Names = (),
    by_metrics: Names = (),
    lower_is_positive: bool | Collection[str] = False,
    drop_missing: bool = False,
    score_kind: str = "auto",
    threshold: float | None = None,
    metrics: Names = (),
    compare: Names = (),
    margin: float | None = None,
    at_specificity: float | None = None,
    at_sensitivity: float | None = None,
    interpolate: bool = False,
    band: str | None = None,
    labels: Any = None,
    id: str | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    **options: Unpack[IntervalOptions],
) -> Evaluation:
    """Say how good each model is, how sure that is, and whether one beats another.

    `data` is a path, a list of paths or a data frame, and `label`, `scores`, `predicted`,
    `sample_weight`, `groups` and `by` name its columns. docs/evaluate.md describes every option,
    and docs/files.md the formats.

    >>> import rocwise as rw
    >>> table = {"y": [0, 1, 0, 1], "new": [1, 3, 2, 4], "old": [1, 2, 3, 4]}
    >>> result = rw.evaluate(table, label="y", scores=["new", "old"])
    >>> result.models["old"].metrics["auc"].value, result.comparisons[0].verdict
    (0.75, 'inconclusive')
    """
    check_margin(margin)
    if band is not None:
        check_choice("band", band, BANDS)
    extra, compared, by_group = (
        [*map(find_metric, names(n))] for n in (metrics, compare, by_metrics)
    )
    rates = [(at_specificity, False), (at_sensitivity, True)]
    points = [(least, keep_sensitivity) for least, keep_sensitivity in rates if least is not None]
    asked = _Asked(
        Settings(**options),
        score_kind,
        threshold,
        margin,
        extra + compared,
        compared,
        by_group,
        points,
        interpolate,
        band,
    )
    columns = Columns(label, scores, predicted, sample_weight, groups, by)
    first, *others = (
        _evaluate(one, one.checked(lower_is_positive, drop_missing, weight_kind), asked)
        for one in load(data, columns, pos_label, ReadOptions(sheet, encoding, decimal), labels, id)
    )
    return replace(first, other_positive=others[0]) if others else first


def _evaluate(loaded: Loaded, sample: Sample, asked: _Asked) -> Evaluation:
    settings, several = asked.settings, len(sample.scores | sample.predictions) > 1
    rows = Rows.of(sample) if several else Rows.if_clustered(sample)
    models = read_models(sample, rows, asked.score_kind, asked.threshold)
    for metric in (*asked.extra, *asked.by_metrics, *([AUC] if asked.points or asked.band else [])):
        having(models, metric)
    results = {name: _model_result(model, sample, asked) for name, model in models.items()}
    tests = list(_tests(models, rows, asked)) if rows is not None and several else []
    pairs = [pair for family in tests for pair in family.pairs]
    wanted = {name: _wanted(model, asked) for name, model in models.items()}
    by = {
        column: subgroups(
            sample, column, models, wanted, bool(asked.by_metrics), settings, asked.margin
        )
        for column in sample.subgroups
    }
    negatives, positives = sample.class_counts()
    on_hull = {name: found for name, one in results.items() if (found := one.roc or one.confusion)}
    tallies = {name: model.scores.tally for name, model in models.items() if model.scores}
    probabilities = [name for name, model in models.items() if model.is_probability]
    resampled = settings.resamples or asked.band is not None
    return Evaluation(
        task="binary",
        rows=negatives + positives,
        dropped=sample.dropped,
        label=loaded.label,
        positive=sample.positive,
        negative=sample.negative,
        positives=positives,
        negatives=negatives,
        weight=next(iter(loaded.weight), None),
        weight_kind=None
        if sample.weights is None
        else "sampling"
        if sample.has_sampling_weights
        else "frequency",
        group=next(iter(loaded.group), None),
        groups=None if sample.groups is None else int(sample.groups.max()) + 1,
        level=settings.level,
        n_resamples=settings.n_resamples if resampled else None,
        random_state=settings.random_state if resampled else None,
        margin=asked.margin,
        models=results,
        comparisons=tuple(pairs),
        joint_tests=tuple(family.joint for family in tests if family.joint is not None),
        hull=roc_hull(on_hull) if negatives and positives else None,
        subgroups={column: groups for column, (groups, _) in by.items()},
        notes=(
            *sample_notes(sample),
            *score_notes(tallies, probabilities, inferred=asked.score_kind == "auto"),
            *estimate_notes({name: result.metrics for name, result in results.items()}),
            *comparison_notes(pairs, settings.level),
            *(note for _, notes in by.values() for note in notes),
        ),
        extra_metrics=tuple(dict.fromkeys(metric.name for metric in asked.extra)),
        inputs=loaded.paths,
    )


def _model_result(model: Model, sample: Sample, asked: _Asked) -> ModelResult:
    settings, scores, classes = asked.settings, model.scores, (sample.positive, sample.negative)
    evidence = model.metrics(asked.extra)
    metrics = {metric.name: estimate(found, metric, settings) for metric, found in evidence.items()}
    of_cut = [metric for metric in evidence if isinstance(metric, CutMetric)]
    per_class = {sample.positive: {m.name: metrics[m.name] for m in of_cut}} if model.cut else {}
    if model.cut is not None and sample.negative is not None:
        swapped = model.cut.alone().swapped()
        per_class[sample.negative] = {m.name: estimate(swapped, m, settings) for m in of_cut}
    return ModelResult(
        kind="discrete" if scores is None else "probability" if model.is_probability else "score",
        lower_is_positive=None if scores is None else scores.tally.lower_is_positive,
        threshold=model.threshold,
        metrics=metrics,
        per_class=per_class,
        operating_points=tuple(
            operating_point(scores, *point, asked.interpolate, settings)
            for point in asked.points
            if scores
        ),
        reliability=reliability(scores, _RELIABILITY_BINS, "width", settings)
        if scores and model.is_probability
        else None,
        band=band(scores, "roc", asked.band == "simultaneous", settings)
        if scores and asked.band
        else None,
        confusion=None if model.cut is None else Confusion.of(model.cut, *classes),
        roc=None if scores is None else Roc(scores.alone(), *classes),
    )


def _tests(models: Mapping[str, Model], rows: Rows, asked: _Asked) -> Iterator[Tests]:
    """Unless told, scores by AUC and discrete models by accuracy, against scores too if cut."""
    for metric in asked.compared or [AUC, _ACCURACY]:
        evidence = {name: found for name, one in models.items() if (found := one.evidence(metric))}
        if metric is _ACCURACY and not asked.compared:
            discrete = {name for name, model in models.items() if model.scores is None}
            if asked.threshold is None:
                evidence = {name: found for name, found in evidence.items() if name in discrete}
            pairs = [pair for pair in combinations(evidence, 2) if pair[1] in discrete]
        else:
            pairs = list(combinations(evidence, 2))
        if pairs:
            yield judge_pairs(evidence, pairs, rows, metric, asked.settings, asked.margin)
        elif asked.compared:
            raise InputError(f"Only one of the models has the metric {metric.name} to compare.")


def _wanted(model: Model, asked: _Asked) -> Wanted:
    compared: Sequence[AnyMetric] = asked.compared or [AUC if model.scores else _ACCURACY]
    tested = [metric for metric in compared if model.evidence(metric)]
    return Wanted(
        [*tested, *asked.by_metrics] if asked.by_metrics else [*model.metrics(asked.extra)], tested
    )
