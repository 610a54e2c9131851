"""What a metric's name means on a data set, and the held-out rows that it is measured on."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rocwise.core.design import Design
from rocwise.core.types import Array, Label
from rocwise.inference.measured import Measured
from rocwise.learners.outputs import Output
from rocwise.metrics.at_cut import ONE_POINT_AUC
from rocwise.metrics.kinds import AnyMetric, Counts, CutMetric, Metric
from rocwise.metrics.of_scores import AUC
from rocwise.metrics.registry import BINARY
from rocwise.tasks.averages import averaged, derived, of_part
from rocwise.tasks.class_metrics import CLASS_METRICS, ECOC_AUC
from rocwise.tasks.class_scores import ClassScores
from rocwise.tasks.classes import Classes
from rocwise.tasks.numbers import Numbers
from rocwise.tasks.parts import need_of
from rocwise.tasks.predictions import Need, Predictions, TaskMetric, left_out
from rocwise.tasks.registry import DISCRETE, REFIT, base_name, task_metric

AUCS = ("auc", "ecoc_auc", REFIT, "hand_till_auc", "ovr_auc")
_SAME_FOR_EITHER_CLASS = ("auc", "gini", "ks", "brier", "log_loss")
_RANKINGS = ("scores", "a ranking", "splits")

Refits = Sequence[tuple[Array, Output]]
"""For each split of a code: its signs, and the output of the learner that was trained for it."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Fold(Classes):
    refits: Refits = ()
    is_discrete: bool = False
    """Whether the scores are only 1 for the predicted class and 0 for the others."""

    def has(self, need: Need) -> bool:
        return (self.is_discrete and need in _RANKINGS) or super().has(need)

    def discrete(self) -> "Fold":
        refits = [(signs, Output(one.called)) for signs, one in self.refits]
        output = Output(self.called)
        return _fold(self.names, self.truth, output, self.design, refits, self.with_influence)


def fold(
    classes: Sequence[Label],
    truth: Array,
    output: Output,
    design: Design,
    refits: Refits = (),
    with_influence: bool = False,
) -> Predictions:
    if classes:
        return _fold(classes, truth, output, design, refits, with_influence)
    return Numbers(design, truth, output.called, with_influence=with_influence)


def _fold(
    classes: Sequence[Label],
    truth: Array,
    output: Output,
    design: Design,
    refits: Refits,
    with_influence: bool,
) -> Fold:
    columns, values = np.arange(len(classes)), output.scores
    values = (output.called[:, None] == columns).astype(np.float64) if values is None else values
    return Fold(
        design,
        classes,
        truth,
        ClassScores(values, columns, output.is_probability),
        output.called,
        with_influence=with_influence,
        refits=refits,
        is_discrete=output.scores is None,
    )


class Gauge(NamedTuple):
    metric: TaskMetric
    """Under the name that results have for it."""
    measured_as: str
    per_class: AnyMetric | None = None

    @property
    def is_ranking(self) -> bool:
        return self.metric.needs in _RANKINGS

    def of(self, model: Predictions) -> Measured:
        return self.metric.measure(model) if model.has(self.metric.needs) else Measured(math.nan)

    def of_each_class(self, model: Predictions) -> Array:
        assert isinstance(model, Fold)
        assert self.per_class is not None
        if isinstance(self.per_class, CutMetric):
            return self.per_class.at(Counts.of(model.cells.transpose(2, 0, 1)))
        if not model.has(self.metric.needs):
            return np.full(len(model.names), np.nan)
        return np.array([of_part(model, self.per_class, c).value for c in range(len(model.names))])


def gauge(text: str, classes: Sequence[Label], positive: Label) -> Gauge:
    text = str(text).strip()
    if not classes:
        found = task_metric(text, Numbers(Design(0), np.empty(0), np.empty(0)))
        return Gauge(found, found.name)
    if text.lower().endswith(DISCRETE):
        return _discrete(gauge(text[: -len(DISCRETE)], classes, positive), classes)
    if text.lower().replace("-", "_") == REFIT:
        refit = _renamed(ECOC_AUC, REFIT, _over_refits, "a ranking")
        return Gauge(refit, REFIT) if classes[2:] else _auc_as(refit, classes, positive)
    binary, own = BINARY.get(text), CLASS_METRICS.get(text)
    if binary is None or (own is not None and (classes[2:] or isinstance(binary, CutMetric))):
        found = task_metric(text, Classes(Design(0), classes, np.empty(0)))
        if found.name in AUCS and not classes[2:]:
            return _auc_as(found, classes, positive)
        each = BINARY.get(base_name(found.name)) if found.name.endswith("_macro") else None
        return Gauge(found, found.name, each)
    if positive is None and binary.name in _SAME_FOR_EITHER_CLASS and not classes[2:]:
        return Gauge(_of_class(binary, 1), binary.name)
    if positive is not None:
        return Gauge(_of_class(binary, classes.index(positive)), f"{binary.name}[{positive}]")
    mean = CLASS_METRICS.get("ovr_auc") if binary is AUC else averaged(binary, "macro")
    assert mean is not None
    metric = _renamed(binary, binary.name, mean.measure, need_of(binary))
    return Gauge(metric, mean.name, None if binary is AUC else binary)


def _renamed(
    like: Metric, name: str, measure: Callable[[Any], Measured], needs: Need
) -> TaskMetric:
    return derived(like, name, like.title, measure, needs)


def _of_class(metric: AnyMetric, place: int) -> TaskMetric:
    return _renamed(metric, metric.name, lambda m: of_part(m, metric, place), need_of(metric))


def _auc_as(metric: TaskMetric, classes: Sequence[Label], positive: Label) -> Gauge:
    """With two classes there is only one split."""
    auc = gauge(AUC.name, classes, positive)
    return auc._replace(metric=_renamed(metric, metric.name, auc.metric.measure, "scores"))


def _discrete(inner: Gauge, classes: Sequence[Label]) -> Gauge:
    def on_calls(model: Fold) -> Measured:
        return inner.of(model.discrete())

    measure: Callable[[Any], Measured] = on_calls
    if base_name(inner.measured_as) in (AUC.name, "ovr_auc") and "micro" not in inner.measured_as:
        name = inner.measured_as.replace("ovr_", "", 1).replace(AUC.name, ONE_POINT_AUC.name, 1)
        measure = gauge(name, classes, None).metric.measure  # The same, with no sorting.
    needs: Need = "a ranking" if inner.is_ranking else "calls"
    metric = _renamed(inner.metric, inner.metric.name + DISCRETE, measure, needs)
    return Gauge(metric, inner.measured_as + DISCRETE)


def _over_refits(model: Fold) -> Measured:
    def one(signs: Array, output: Output) -> Measured:
        sides = (signs > 0).astype(np.intp)[model.truth]
        return of_part(_fold((0, 1), sides, output, model.design, (), model.with_influence), AUC, 1)

    found = [own for refit in model.refits if not math.isnan((own := one(*refit)).value)]
    if not found:
        return Measured(math.nan)
    return Measured(
        sum(own.value for own in found) / len(found),
        lambda: np.mean([own.influence() for own in found], axis=0),
        rests_on=min(own.rests_on for own in found),
        note=left_out(len(model.refits) - len(found), len(model.refits), "splits"),
    )
