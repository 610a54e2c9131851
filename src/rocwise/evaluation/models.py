"""All the metrics of one model."""

from collections.abc import Sequence

from rocwise.core.errors import InputError, quoted
from rocwise.core.results import Estimate
from rocwise.core.types import Label
from rocwise.evaluation.comparison import Criteria
from rocwise.evaluation.confusion import Confusion
from rocwise.evaluation.results import ModelResult
from rocwise.evaluation.roc import Roc
from rocwise.metrics.at_cut import CUT_METRICS, ONE_POINT_AUC
from rocwise.metrics.kinds import AnyMetric, CutMetric, LossMetric, RankingMetric
from rocwise.metrics.of_scores import AUC, GINI, LOSS_METRICS, RANKING_METRICS

SCORE_KINDS = ("auto", "probability", "score")


def scoring_model(
    name: str,
    roc: Roc,
    score_kind: str,
    threshold: float | None,
    own_decisions: Confusion | None,
    extra: Sequence[AnyMetric],
    criteria: Criteria,
) -> ModelResult:
    if score_kind == "probability" and not roc.in_unit_interval:
        lowest, highest = sorted(roc.tally.scores[[0, -1]].tolist())
        raise InputError(
            f"{quoted(name)} runs from {lowest} to {highest}, so it cannot hold probabilities. "
            "Convert it, or leave --score-kind (in Python, score_kind=) out."
        )
    is_probability = score_kind != "score" and roc.in_unit_interval
    if threshold is None and own_decisions is None and is_probability:
        threshold = 0.5
    uncut: list[RankingMetric | LossMetric] = [*RANKING_METRICS]
    uncut += [metric for metric in extra if isinstance(metric, RankingMetric)]
    uncut += LOSS_METRICS if is_probability else ()
    metrics = {}
    for metric in uncut:
        interval = criteria.interval if metric in (AUC, GINI) else criteria.interval and "auto"
        metrics[metric.name] = roc.estimate(metric, interval, criteria.level)
    confusion = own_decisions if threshold is None else roc.at(threshold)
    per_class = {} if confusion is None else _per_class(confusion, extra, criteria)
    return ModelResult(
        kind="probability" if is_probability else "score",
        lower_is_positive=roc.tally.lower_is_positive,
        threshold=threshold,
        metrics=metrics | per_class.get(roc.positive, {}),
        per_class=per_class,
        confusion=confusion,
        roc=roc,
    )


def discrete_model(
    confusion: Confusion, extra: Sequence[AnyMetric], criteria: Criteria
) -> ModelResult:
    per_class = _per_class(confusion, extra, criteria)
    metrics = confusion.estimates([ONE_POINT_AUC], None) | per_class[confusion.positive]
    return ModelResult("discrete", None, None, metrics, per_class, confusion, None)


def _per_class(
    confusion: Confusion, extra: Sequence[AnyMetric], criteria: Criteria
) -> dict[Label, dict[str, Estimate]]:
    metrics = [*CUT_METRICS, *(metric for metric in extra if isinstance(metric, CutMetric))]
    level = criteria.level if criteria.interval else None
    classes = [label for label in (confusion.positive, confusion.negative) if label is not None]
    return {label: confusion.with_positive(label).estimates(metrics, level) for label in classes}
