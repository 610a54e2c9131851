"""All that is reported of one model, for each task beyond two classes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rocwise.core.arrays import as_vector
from rocwise.core.labels import canonical
from rocwise.core.threads import parallel_map
from rocwise.core.types import ArrayLike
from rocwise.evaluation.class_confusion import ClassConfusion
from rocwise.evaluation.task_results import (
    ByPart,
    ClassModel,
    LabelModel,
    Mistake,
    NumberModel,
    OutputModel,
    TaskModel,
)
from rocwise.inference.evidence import Evidence
from rocwise.inference.reliability import Reliability, reliability
from rocwise.inference.settings import Settings
from rocwise.metrics.curves import Curve, curve
from rocwise.metrics.registry import BINARY
from rocwise.tasks.class_metrics import ECOC_AUC, pairs_of, splits_of
from rocwise.tasks.classes import Classes
from rocwise.tasks.estimates import estimates
from rocwise.tasks.labels import LabelSets
from rocwise.tasks.numbers import Numbers
from rocwise.tasks.outputs import Outputs
from rocwise.tasks.parts import Parts
from rocwise.tasks.per_part import per_part
from rocwise.tasks.predictions import Predictions, TaskMetric
from rocwise.tasks.registry import base_name, task_metrics
from rocwise.tasks.usual import leading, main_metrics, part_metrics, usual_metrics

_MOST_DRAWN_PARTS = 12
_CURVE_POINTS = 300
_BINS_FOR_EACH_PART = 5
_MISTAKES = 20
_POINTS = 1500


def model_result(
    model: Predictions, extra: Sequence[TaskMetric], settings: Settings, ids: ArrayLike
) -> TaskModel:
    metrics = model.able([*usual_metrics(model), *extra])
    common: dict[str, Any] = {
        "metrics": estimates(model, metrics, settings),
        "kind": _kind(model),
        "leading": leading(model)[0].name,
    }
    if isinstance(model, Outputs):
        return OutputModel(**common, per_output=_per_output(model, extra, settings))
    if isinstance(model, Numbers):
        length = len(model.truth)
        shown = np.random.default_rng(0).choice(length, min(length, _POINTS), replace=False)
        return NumberModel(
            **common, points=(model.truth[shown], model.predicted[shown]) if length else None
        )
    assert isinstance(model, Parts)
    by_part, figures = _per_part(model, extra, settings)
    if isinstance(model, LabelSets):
        return LabelModel(**common, **figures, threshold=model.threshold, per_label=by_part)
    assert isinstance(model, Classes)
    has_table = model.scores is not None  # Not if its rows stand for more than can be held.
    return ClassModel(
        **common,
        **figures,
        per_class=by_part if model.has("calls") else {},
        splits=splits_of(model) if model.gives(ECOC_AUC) else None,
        pairs=pairs_of(model) if has_table else None,
        reliability=reliability(model.top_label, settings)
        if has_table and model.has("probabilities")
        else None,
        mistakes=_mistakes(model, ids) if has_table else (),
        confusion=ClassConfusion.of(model) if model.has("calls") else None,
    )


def _kind(model: Predictions) -> str:
    if model.has("probabilities"):
        return "probability"
    if model.has("scores") or (model.has("an order") and not model.has("calls")):
        return "score"
    return "discrete" if model.has("calls") else "number"


def _per_part(
    model: Parts, extra: Sequence[TaskMetric], settings: Settings
) -> tuple[ByPart, dict[str, Any]]:
    """A metric whose average was asked for is given for each part too."""

    def figures(scores: Evidence) -> tuple[Curve, Reliability | None]:
        diagram = None
        if model.has("probabilities"):
            diagram = reliability(scores, settings, _BINS_FOR_EACH_PART)
        return curve(scores.tally, "roc", _CURVE_POINTS), diagram

    asked = filter(None, (BINARY.get(base_name(metric.name)) for metric in extra))
    metrics = {metric.name: metric for metric in (*part_metrics(model), *asked)}
    are_few = len(model.names) <= _MOST_DRAWN_PARTS
    by_part, drawn = per_part(model, [*metrics.values()], settings, figures if are_few else None)
    return by_part, {
        "curves": {name: line for name, (line, _) in drawn.items()},
        "calibration": {name: diagram for name, (_, diagram) in drawn.items() if diagram},
    }


def _per_output(model: Outputs, extra: Sequence[TaskMetric], settings: Settings) -> ByPart:
    asked = [one.name for one in extra if "[" not in one.name and one.name != "subset_accuracy"]
    metrics = model.first.able([*main_metrics(model.first), *task_metrics(asked, model.first)])
    outputs, rows = [*model.outputs.values()], model.design.length
    found = parallel_map(lambda one: estimates(one, metrics, settings), outputs, rows)
    return dict(zip(model.outputs, found, strict=True))


def _mistakes(model: Classes, ids: ArrayLike) -> tuple[Mistake, ...]:
    """By the score of the predicted class, and among equals by how low the true one's is."""
    wrong = np.flatnonzero(model.truth != model.called)
    scores, true_scores = (model.table.of(side)[wrong] for side in (model.called, model.truth))
    least = np.sort(scores)[-_MISTAKES:].min(initial=np.inf)
    boldest = np.flatnonzero(scores >= least)
    boldest = boldest[np.lexsort((true_scores[boldest], -scores[boldest]))[:_MISTAKES]]
    names = None if ids is None else as_vector(ids, "The ids")

    def mistake(place: int) -> Mistake:
        row, index = model.design.input_row(wrong[place]), wrong[place]
        return Mistake(
            int(row) + 1,
            None if names is None else canonical(names[row]),
            model.names[model.truth[index]],
            model.names[model.called[index]],
            float(scores[place]),
            float(true_scores[place]),
        )

    return tuple(map(mistake, boldest.tolist()))
