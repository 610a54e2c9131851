"""The confusion matrix of many classes, and its metrics."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from rocwise.core.design import Sampling
from rocwise.core.errors import InputError, listing
from rocwise.core.labels import Labels
from rocwise.core.results import Estimate, Note, Result, frame, plain
from rocwise.core.types import Array, ArrayLike, Label
from rocwise.inference.settings import IntervalOptions, Settings, split_settings
from rocwise.metrics.at_cut import CUT_METRICS
from rocwise.metrics.curves import counts_table
from rocwise.metrics.kinds import Counts
from rocwise.metrics.registry import BINARY
from rocwise.multiclass.results import MOST_EXPORTED_CLASSES
from rocwise.tasks.arrays import class_list
from rocwise.tasks.classes import Classes
from rocwise.tasks.estimates import estimates
from rocwise.tasks.per_part import per_part
from rocwise.tasks.predictions import lacking
from rocwise.tasks.reading import Given, read_classes
from rocwise.tasks.registry import task_metric, task_metrics
from rocwise.tasks.usual import OF_CALLS

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class Confused(Result):
    true: Label
    predicted: Label
    count: float
    share: float
    """Of the true class's rows."""


@dataclass(frozen=True, eq=False)
class ClassConfusion(Result):
    """Made by `rw.confusion` where there are more than two classes."""

    model: Classes = field(repr=False)
    notes: tuple[Note, ...] = ()

    @classmethod
    def of(cls, model: Classes) -> ClassConfusion:
        """Without the scores, which may be large."""
        return cls(replace(model, scores=None, own_calls=model.called, with_influence=True))

    @property
    def classes(self) -> Sequence[Label]:
        return self.model.names

    @property
    def matrix(self) -> Array:
        """A row for each true class, and a column for each predicted one."""
        true, called, weights = self.model.confused
        are_counts = self.model.cell_squares is None
        matrix = np.zeros((len(self.classes),) * 2, np.int64 if are_counts else np.float64)
        matrix[true, called] = weights
        return matrix

    def most_confused(self, count: int = 10) -> list[Confused]:
        """The cells off the diagonal that hold the most rows."""
        true, called, weights = self.model.confused
        wrong = np.flatnonzero(true != called)
        number = int if self.model.cell_squares is None else float
        return [
            Confused(
                self.classes[true[cell]],
                self.classes[called[cell]],
                number(weights[cell]),
                float(weights[cell] / self.model.totals[true[cell]]),
            )
            for cell in wrong[np.argsort(-weights[wrong], kind="stable")[:count]]
        ]

    def worst_block(self, count: int) -> tuple[Array, Array, Array]:
        """The places of the classes in the most errors, their part of the matrix, their totals."""
        (fp, _), (_, fn) = self.model.cells
        places = np.sort(np.argsort(-(fp + fn), kind="stable")[:count])
        true, called, weights = self.model.confused
        inside = np.isin(true, places) & np.isin(called, places)
        block = np.zeros((len(places),) * 2)
        block[places.searchsorted(true[inside]), places.searchsorted(called[inside])] = weights[
            inside
        ]
        return places, block, self.model.totals[places]

    def metric(self, name: str, *, pos_label: Label = None, **options: Any) -> Estimate:
        """A metric such as "mcc" or "f1_macro", or with `pos_label` any of two classes."""
        settings, parameters = split_settings(options)
        if pos_label is not None:
            binary = BINARY.get(name, **parameters)
            name = f"{binary.name if binary else name}[{pos_label}]"
        elif parameters:
            raise InputError("Write the parameters into the name, as in f2_macro.")
        metric = task_metric(name, self.model)
        if not self.model.has(metric.needs):
            raise lacking(metric)
        return estimates(self.model, [metric], settings)[metric.name]

    def per_class(self, **options: Unpack[IntervalOptions]) -> dict[Label, dict[str, Estimate]]:
        """Every metric of a cut, with each class in turn as the positive one."""
        return per_part(self.model, CUT_METRICS, Settings(**options))[0]

    def table(self) -> pl.DataFrame:
        """A row for each class, with its counts and the value of every metric of a cut."""
        import polars as pl

        counts = Counts.of(self.model.cells.transpose(2, 0, 1))
        columns = counts_table(counts, CUT_METRICS, self.model.cell_squares is None)
        return pl.DataFrame({"class": list(map(str, self.classes)), **columns})

    def counts_to_dict(self) -> dict[str, Any]:
        is_small = len(self.classes) <= MOST_EXPORTED_CLASSES
        return {
            "classes": plain(self.classes),
            "matrix": self.matrix.tolist() if is_small else None,
            "most_confused": plain(self.most_confused()),
        }

    def to_dict(self) -> dict[str, Any]:
        metrics = estimates(self.model, task_metrics(OF_CALLS, self.model), Settings())
        measured = {"metrics": metrics, "per_class": self.per_class(), "notes": self.notes}
        return self.counts_to_dict() | dict(plain(measured))

    def to_frame(self) -> pl.DataFrame:
        """A row for each class and metric, with its interval."""
        return frame(
            {"class": str(label), "metric": name, **found.to_dict()}
            for label, metrics in self.per_class().items()
            for name, found in metrics.items()
        )


def class_confusion(
    truth: Labels, y_pred: ArrayLike, classes: ArrayLike, pos_label: Label, sampling: Sampling
) -> ClassConfusion:
    if pos_label is not None:
        raise InputError("With classes=, name the positive class in .metric(name, pos_label=).")
    listed = () if classes is None else class_list(classes)
    given = {"y_pred": Given({}, {"y_pred": y_pred})}
    (model,) = read_classes({"y_true": truth}, given, sampling, also=listed)["y_pred"]
    if not listed and (odd := [label for label in model.names if isinstance(label, float)]):
        raise InputError(
            f"The labels and predictions hold {listing(odd)}, which look like scores. If they "
            "are classes, list them all with classes=."
        )
    return ClassConfusion(model, tuple(model.design.notes))
