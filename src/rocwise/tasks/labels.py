"""One model's predictions of several labels at once, and their metrics."""

import math
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from rocwise.core.compile import kernel
from rocwise.core.design import Design
from rocwise.core.errors import InputError
from rocwise.core.lazy import lazy
from rocwise.core.threads import over_chunks
from rocwise.core.types import Array
from rocwise.inference.measured import Measured
from rocwise.metrics.kinds import AnyMetric, Counts, CutMetric
from rocwise.metrics.registry import Registry, find_metric
from rocwise.tasks.averages import averaged, derived
from rocwise.tasks.parts import Parts, need_of
from rocwise.tasks.predictions import Need, TaskMetric, mean_of_defined

_OF_ROW_RANKINGS = ("auc", "average_precision")


@dataclass(frozen=True, eq=False)
class LabelSets(Parts):
    """Each table has a row for each label."""

    task: ClassVar[str] = "multilabel"
    plural: ClassVar[str] = "labels"

    truth: Array
    scores: Array | None
    called: Array | None
    is_probability: bool = False
    threshold: float | None = None

    def has(self, need: Need) -> bool:
        known = {"calls": self.called is not None, "scores": self.scores is not None}
        return (known | {"nothing": True, "probabilities": self.is_probability}).get(need, False)

    def take(self, rows: Array, design: Design) -> Self:
        truth, scores, called = (
            None if table is None else table.take(rows, axis=1)
            for table in (self.truth, self.scores, self.called)
        )
        return replace(self, design=design, truth=np.asarray(truth), scores=scores, called=called)

    def is_positive(self, part: int) -> Array:
        return np.asarray(self.truth[part])

    def is_called(self, part: int) -> Array:
        return np.asarray(np.asarray(self.called)[part])

    def scores_of(self, part: int) -> Array:
        return np.asarray(np.asarray(self.scores)[part])

    def all_scores(self) -> tuple[Array, Array]:
        return self.truth.T, np.asarray(self.scores).T

    @lazy
    def cell_codes(self) -> Array:
        return np.asarray((~np.asarray(self.called)).view(np.uint8) * 2 + self.truth)

    def cell_sums(self, weights: Array | None) -> Array:
        sums = [np.bincount(codes, weights, 4) for codes in self.cell_codes]
        return np.array(sums, np.float64).T.reshape(2, 2, -1)

    def at_rows(self, by_cell: Array) -> Array:
        sums = np.zeros(self.design.length)
        _look_up(np.ascontiguousarray(by_cell.reshape(4, -1).T), self.cell_codes, sums)
        return sums

    @lazy
    def row_counts(self) -> Counts:
        """Of each row's labels."""
        fp, tp, tn, fn = (np.sum(self.cell_codes == cell, axis=0, dtype=float) for cell in range(4))
        return Counts(tp, fp, fn, tn)

    @lazy
    def row_rankings(self) -> Array:
        """The AUC and the average precision of each row's labels."""
        found = np.empty((self.design.length, 2))
        over_chunks(_rank_rows, *self.all_scores(), found)
        return found


def per_row(metric: AnyMetric) -> TaskMetric:
    if not isinstance(metric, CutMetric) and metric.name not in _OF_ROW_RANKINGS:
        raise InputError(f"The metric {metric.name} has no average over rows.")

    def measure(model: LabelSets) -> Measured:
        if isinstance(metric, CutMetric):
            return mean_of_defined(model, metric.at(model.row_counts))
        return mean_of_defined(model, model.row_rankings[:, _OF_ROW_RANKINGS.index(metric.name)])

    name, title = f"{metric.name}_samples", f"{metric.title}, per row"
    return derived(metric, name, title, measure, need_of(metric))


@kernel
def _look_up(tables: Array, codes: Array, sums: Array) -> None:
    for label in range(len(codes)):
        for i in range(len(sums)):
            sums[i] += tables[label, codes[label, i]]


@kernel
def _rank_rows(truth: Array, scores: Array, found: Array) -> None:
    is_positive, own = np.empty(truth.shape[1], np.bool_), np.empty(truth.shape[1], scores.dtype)
    for i in range(len(truth)):
        positives, beaten, precisions = 0, 0.0, 0.0
        for label in range(len(own)):
            is_positive[label], own[label] = truth[i, label], scores[i, label]
            positives += truth[i, label]
        for label in range(len(own)):
            if not is_positive[label]:
                continue
            flagged = right = halves = 0
            for other in range(len(own)):
                reaches = own[other] >= own[label]
                flagged += reaches
                right += reaches & is_positive[other]
                halves += (not is_positive[other]) * (2 - reaches - (own[other] > own[label]))
            beaten += halves / 2
            precisions += right / flagged
        found[i, 0] = beaten / (positives * (len(own) - positives))
        found[i, 1] = precisions / positives if 0 < positives < len(own) else math.nan


LABEL_METRICS = Registry(
    [
        replace(
            averaged(find_metric("error_rate"), "micro"),
            name="hamming_loss",
            title="Hamming loss",
            definition="The share of all the labels of all the rows that are wrong",
        ),
        TaskMetric(
            "subset_accuracy",
            "Subset accuracy",
            "The share of rows with every label or output right",
            lambda model: model.share((model.truth == model.called).all(axis=0)),
            needs="calls",
            aliases=("exact_match",),
        ),
    ],
    {},
)
