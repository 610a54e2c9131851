"""The evaluation of models of two classes."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import combinations

from rocwise.core.errors import InputError
from rocwise.core.sample import Sample
from rocwise.decisions.benefit import RISKS, decision_curve
from rocwise.decisions.charges import Charges, is_cost
from rocwise.decisions.cost_curves import cost_curve
from rocwise.decisions.gains import gains
from rocwise.evaluation.asked import Asked
from rocwise.evaluation.assembly import add_costs, common_findings, cost_tests, start_hashing_rows
from rocwise.evaluation.binary_subgroups import binary_subgroups
from rocwise.evaluation.comparison import Tests, judge_pairs
from rocwise.evaluation.confusion import Confusion
from rocwise.evaluation.costing import binary_costing, costs_of
from rocwise.evaluation.hull import roc_hull
from rocwise.evaluation.loading import Loaded
from rocwise.evaluation.models import Model, evidence_for, having, read_models
from rocwise.evaluation.notes import (
    comparison_notes,
    estimate_notes,
    prevalence_notes,
    sample_notes,
    score_notes,
)
from rocwise.evaluation.operating import operating_point
from rocwise.evaluation.results import Evaluation, ModelResult
from rocwise.evaluation.roc import Roc
from rocwise.evaluation.rulings import rulings
from rocwise.evaluation.subgroups import Division, Wanted
from rocwise.evaluation.subjects import BinarySubject
from rocwise.inference.bands import band
from rocwise.inference.estimates import estimate
from rocwise.inference.reliability import reliability
from rocwise.inference.spread import Rows
from rocwise.metrics.at_cut import CUT_METRICS
from rocwise.metrics.kinds import AnyMetric, CutMetric
from rocwise.metrics.of_costs import at_prevalence
from rocwise.metrics.of_scores import AUC
from rocwise.metrics.registry import find_metric

_ACCURACY = find_metric("accuracy")


def read_binary(loaded: Loaded, asked: Asked) -> Sample:
    _, lower_is_positive = asked.cuts.for_models([*loaded.scores], asked.lower_is_positive)
    return loaded.checked(lower_is_positive, asked.drop_missing, asked.weight_kind)


def evaluate_binary(loaded: Loaded, sample: Sample, asked: Asked) -> Evaluation:
    settings, prevalence = asked.settings, asked.prevalence
    compared, by_metrics, extra = (
        [_restated(find_metric(name), prevalence) for name in names if not is_cost(name)]
        for names in (asked.compared, asked.by_metrics, [*asked.metrics, *asked.compared])
    )
    restated = [at_prevalence(metric, prevalence) for metric in CUT_METRICS if prevalence]
    thresholds, _ = asked.cuts.for_models([*loaded.scores], asked.lower_is_positive)
    several = len(sample.models) > 1
    rows = Rows.of(sample) if several or asked.costs else Rows.if_clustered(sample)
    models = read_models(sample, rows, asked.score_kind, thresholds)
    for metric in (*extra, *by_metrics, *([AUC] if asked.points or asked.band else [])):
        having(models, metric)
    rows_hash = start_hashing_rows(loaded, sample.columns, sample.design.length)
    costing, charges = None, dict[str, Charges]()
    if asked.costs:
        costs = costs_of(asked.costs, sample)
        costing, charges = binary_costing(sample, models, costs, prevalence, settings)
    shown = [*restated, *extra]
    results = {name: _model_result(model, sample, shown, asked) for name, model in models.items()}
    add_costs(results, costing)
    tests = list(_tests(models, rows, compared, asked)) if rows is not None and several else []
    tests += cost_tests(charges, asked)
    pairs = [pair for family in tests for pair in family.pairs]
    wanted = {
        name: _wanted(model, shown, compared, by_metrics, prevalence)
        for name, model in models.items()
    }
    divisions = [
        Division.by(*column, bool(by_metrics)) for column in sample.design.subgroups.items()
    ]
    by = {
        one.column: binary_subgroups(sample, one, models, wanted, settings, asked.margin)
        for one in divisions
    }
    negatives, positives = sample.class_counts()
    on_hull = {name: found for name, one in results.items() if (found := one.roc or one.confusion)}
    tallies = {name: model.scores.tally for name, model in models.items() if model.scores}
    probabilities = [name for name, model in models.items() if model.is_probability]
    hull = roc_hull(on_hull) if negatives and positives else None
    subject = BinarySubject(sample, models, prevalence)
    leading = {name: "auc" if model.scores else "accuracy" for name, model in models.items()}
    return Evaluation(
        task="binary",
        rows=negatives + positives,
        dropped=sample.design.dropped,
        label=loaded.label,
        positive=sample.positive,
        negative=sample.negative,
        positives=positives,
        negatives=negatives,
        models=results,
        prevalence=prevalence,
        hull=hull,
        cost_curve=cost_curve(hull) if hull else None,
        costs=costing,
        rules=rulings(subject, charges, sample.design, divisions, leading, asked),
        subgroups=by,
        notes=(
            *sample_notes(sample),
            *score_notes(tallies, probabilities, inferred=asked.score_kind == "auto"),
            *prevalence_notes(prevalence),
            *estimate_notes({name: result.metrics for name, result in results.items()}),
            *comparison_notes(pairs, settings.level),
            *(note for one in divisions for note in one.notes(by[one.column])),
        ),
        rows_hash=rows_hash(),
        **common_findings(loaded, asked, sample.groups, tests, extra, bool(asked.band)),
    )


def _model_result(
    model: Model, sample: Sample, extra: list[AnyMetric], asked: Asked
) -> ModelResult:
    settings, scores, classes = asked.settings, model.scores, (sample.positive, sample.negative)
    evidence = model.metrics(extra)
    metrics = {metric.name: estimate(found, metric, settings) for metric, found in evidence.items()}
    of_cut = [
        metric for metric in evidence if isinstance(metric, CutMetric) and metric.own_cut is None
    ]
    per_class = {sample.positive: {m.name: metrics[m.name] for m in of_cut}} if model.cut else {}
    if model.cut is not None and sample.negative is not None:
        swapped = model.cut.alone().swapped()
        other = asked.prevalence and 1 - asked.prevalence
        per_class[sample.negative] = {
            m.name: estimate(swapped, _restated(find_metric(m.name), other), settings)
            for m in of_cut
        }
    closed_forms = replace(settings, interval="auto") if settings.resamples else settings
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
        reliability=reliability(scores, settings) if scores and model.is_probability else None,
        band=band(scores, "roc", asked.band == "simultaneous", settings)
        if scores and asked.band
        else None,
        gains=gains(scores.tally) if scores else None,
        decision_curve=decision_curve(scores, RISKS, asked.prevalence, closed_forms)
        if scores and model.is_probability
        else None,
        confusion=None if model.cut is None else Confusion.of(model.cut, *classes),
        roc=None if scores is None else Roc(scores.alone(), *classes),
    )


def _tests(
    models: Mapping[str, Model], rows: Rows, compared: list[AnyMetric], asked: Asked
) -> Iterator[Tests]:
    """Unless told, scores by AUC and discrete models by accuracy, against scores too if cut."""
    for metric in compared if asked.compared else [AUC, _restated(_ACCURACY, asked.prevalence)]:
        evidence = evidence_for(models, metric)
        if metric is not AUC and not compared:
            discrete = {name for name, model in models.items() if model.scores is None}
            if not asked.cuts.by_model:
                evidence = {name: found for name, found in evidence.items() if name in discrete}
            pairs = [pair for pair in combinations(evidence, 2) if pair[1] in discrete]
        else:
            pairs = list(combinations(evidence, 2))
        if pairs:
            yield judge_pairs(evidence, pairs, rows, metric, asked.settings, asked.margin)
        elif compared:
            raise InputError(f"Only one of the models has the metric {metric.name} to compare.")


def _wanted(
    model: Model,
    extra: list[AnyMetric],
    compared: list[AnyMetric],
    by_metrics: list[AnyMetric],
    prevalence: float | None,
) -> Wanted[AnyMetric]:
    candidates = compared or [AUC if model.scores else _restated(_ACCURACY, prevalence)]
    tested = [metric for metric in candidates if model.evidence(metric)]
    return Wanted([*tested, *by_metrics] if by_metrics else [*model.metrics(extra)], tested)


def _restated(metric: AnyMetric, prevalence: float | None) -> AnyMetric:
    return at_prevalence(metric, prevalence) if isinstance(metric, CutMetric) else metric
