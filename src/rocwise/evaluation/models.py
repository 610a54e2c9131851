"""The models of a sample, each with the evidence that its metrics need."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rocwise.core.errors import InputError, quoted
from rocwise.core.options import check_threshold
from rocwise.core.sample import Sample
from rocwise.inference.evidence import Evidence
from rocwise.inference.spread import Rows
from rocwise.metrics.at_cut import CUT_METRICS, ONE_POINT_AUC
from rocwise.metrics.kinds import AnyMetric, CutMetric, ScoreMetric
from rocwise.metrics.of_costs import COST_METRICS
from rocwise.metrics.of_probabilities import PROBABILITY_METRICS
from rocwise.metrics.of_scores import RANKING_METRICS

Thresholds = Mapping[str, float | None]


class Model(NamedTuple):
    scores: Evidence | None
    cut: Evidence | None
    threshold: float | None
    """None where there is no cut, or where the model made its own decisions."""
    is_probability: bool

    def evidence(self, metric: AnyMetric) -> Evidence | None:
        if isinstance(metric, CutMetric):
            if metric.own_cut is None or self.scores is None:
                return self.cut
            flagged = self.scores.tally.entries_from_risk(metric.own_cut)
            return self.scores.cut(flagged) if self.is_probability else None
        return self.scores if self.is_probability or not metric.needs_probabilities else None

    def metrics(self, extra: Sequence[AnyMetric]) -> dict[AnyMetric, Evidence]:
        """The usual metrics that this model has, and those of the extra ones."""
        own = () if self.scores else (ONE_POINT_AUC,)
        wanted = {
            m.name: m
            for m in (
                *RANKING_METRICS,
                *COST_METRICS,
                *PROBABILITY_METRICS,
                *own,
                *CUT_METRICS,
                *extra,
            )
        }
        found = {metric: one for metric in wanted.values() if (one := self.evidence(metric))}
        return {m: one for m, one in found.items() if one.gives(m) or m in extra}

    def within(self, part: Sample, name: str, rows: Rows | None) -> "Model":
        """The same model on some of the rows."""
        return _model(part, name, rows, self.threshold, self.is_probability)


def read_models(
    sample: Sample, rows: Rows | None, score_kind: str, thresholds: Thresholds
) -> dict[str, Model]:
    models = {}
    for name in sample.models:
        threshold = thresholds.get(name)
        if threshold is not None:
            check_threshold(threshold)
        model = _model(sample, name, rows, threshold, False)
        if model.scores is not None:
            is_probability = _is_probability(name, model.scores, score_kind)
            if is_probability and model.cut is None:
                model = model._replace(cut=_cut(model.scores, 0.5), threshold=0.5)
            model = model._replace(is_probability=is_probability)
        models[name] = model
    return models


def evidence_for(models: Mapping[str, Model], metric: AnyMetric) -> dict[str, Evidence]:
    return {name: found for name, model in models.items() if (found := model.evidence(metric))}


def having(models: Mapping[str, Model], metric: AnyMetric) -> dict[str, Evidence]:
    found = evidence_for(models, metric)
    if not found:
        raise lacking(metric)
    return found


def lacking(metric: AnyMetric) -> InputError:
    if isinstance(metric, CutMetric) and metric.own_cut is None:
        needs = "a cut: add --threshold (in Python, threshold=)"
    else:
        is_ranking = isinstance(metric, ScoreMetric) and not metric.needs_probabilities
        needs = "scores" if is_ranking else "scores that are probabilities"
    return InputError(f"The metric {metric.name} needs {needs}.")


def _model(
    sample: Sample, name: str, rows: Rows | None, threshold: float | None, is_probability: bool
) -> Model:
    scores = (
        Evidence.of_scores(sample, sample.scores[name], rows) if name in sample.scores else None
    )
    if scores is not None and threshold is not None:
        return Model(scores, _cut(scores, threshold), threshold, is_probability)
    called = sample.predictions.get(name)
    cut = None if called is None else Evidence.of_calls(sample, called, rows)
    return Model(scores, cut, None, is_probability)


def _cut(scores: Evidence, threshold: float) -> Evidence:
    return scores.cut(scores.tally.entries_flagged(threshold))


def _is_probability(name: str, scores: Evidence, score_kind: str) -> bool:
    if score_kind == "probability" and not scores.tally.in_unit_interval:
        lowest, highest = sorted(scores.tally.scores[[0, -1]].tolist())
        raise InputError(
            f"{quoted(name)} runs from {lowest} to {highest}, so it cannot hold probabilities. "
            "Convert it, or leave --score-kind (in Python, score_kind=) out."
        )
    return score_kind != "score" and scores.tally.in_unit_interval
