"""A checked data set."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
import polars as pl
from sklearn.utils import _safe_indexing

from rocwise.core.arrays import as_array, as_vector
from rocwise.core.classes import in_order, tidy_classes
from rocwise.core.design import Column, Design, Sampling, read_design
from rocwise.core.errors import InputError, listing, quoted
from rocwise.core.labels import canonical, find, number_values, read_labels
from rocwise.core.lazy import lazy
from rocwise.core.quantities import Quantities, read_quantities
from rocwise.core.results import Note
from rocwise.core.two_classes import evident_pair
from rocwise.core.types import Array, Label
from rocwise.experiments.sources import Raw
from rocwise.tables.dates import as_times
from rocwise.trees import columns
from rocwise.trees.attributes import Attribute, learn_attributes

_SURELY_CLASSES_UP_TO = 20


@dataclass(eq=False)
class Dataset:
    name: str
    X: Any
    truth: Array
    """Places among the `classes`, or numbers if there are none."""
    classes: Sequence[Label]
    positive: Label
    design: Design
    times: Array | None
    """Each row's place among the distinct times."""
    training_rows: int | None
    nominal: Collection[str | int]
    target: str | None
    paths: tuple[Path, ...]
    notes: list[Note]

    @lazy
    def coded(self) -> tuple[tuple[Attribute, ...], Array]:
        """The attributes, and the rows as `learners.coded` has them."""
        attributes, values = learn_attributes(self.X, self.nominal)
        rows = np.empty((self.design.length, len(attributes) + 2))
        rows[:, :-2] = values.T
        rows[:, -2] = 1 if self.design.weights is None else self.design.weights
        rows[:, -1] = np.nan if self.design.groups is None else self.design.groups
        return tuple(attributes), rows

    @property
    def units(self) -> Array:
        """Each row's group, or its own number."""
        return np.arange(self.design.length) if self.design.groups is None else self.design.groups

    @property
    def strata(self) -> Array:
        return self.truth if self.classes else np.zeros(len(self.truth), np.intp)

    def as_given(self) -> tuple[Any, Array]:
        return self.X, np.array(self.classes)[self.truth] if self.classes else self.truth

    def parted(self) -> tuple["Dataset", "Dataset | None"]:
        """The training rows, and any others."""
        if self.training_rows is None:
            return self, None

        def part(rows: Array) -> Dataset:
            kept = rows if self.design.kept is None else self.design.kept[rows]
            design = self.design.take(rows)._replace(kept=kept)
            X, truth = _safe_indexing(self.X, rows), self.truth[rows]
            return replace(self, X=X, truth=truth, design=design, training_rows=None)

        first, rest = np.split(np.arange(len(self.truth)), [self.training_rows])
        return part(first), part(rest)


def kind_of_target(y: Any) -> Literal["classes", "numbers", "few numbers", "whole numbers"]:
    """The last two could be either."""
    column = columns.Column(
        "y", y if hasattr(y, "dtype") and np.ndim(y) == 1 else as_vector(y, "y")
    )
    if column.kind != "numeric":
        return "classes"
    values = column.numbers(0).astype(np.float64)
    values = np.unique(values[np.isfinite(values)])
    if np.any(values % 1) or len(values) > max(_SURELY_CLASSES_UP_TO, len(column) / 3):
        return "numbers"
    return "few numbers" if len(values) <= _SURELY_CLASSES_UP_TO else "whole numbers"


def checked(
    name: str,
    raw: Raw,
    is_regression: bool,
    pos_label: Label,
    nominal: Collection[str | int],
    drop_missing: bool,
) -> Dataset:
    source, notes, X = raw.source, raw.notes, _as_table(raw.X)
    target: Any = read_quantities(raw.y, source.label, source.row) if is_regression else None
    if not is_regression:
        (target,), merges = tidy_classes([(source.label, read_labels(raw.y, source.label))])
        notes += merges
    length = X.shape[0] if hasattr(X, "shape") else len(X)
    named: list[tuple[str, Column]] = [(source.label, target), ("X", Quantities(np.zeros(length)))]
    times = _times(raw.roles["time"]) if "time" in raw.roles else None
    named += [] if times is None else [("The time", Quantities(times))]
    sampling = Sampling(raw.roles.get("weights"), "sampling", raw.roles.get("groups"), drop_missing)
    design = read_design(named, sampling._replace(source=source), notes)
    training_rows = raw.training_rows
    if (kept := design.kept) is not None:
        X, target = _safe_indexing(X, kept), target.take(kept)
        times = None if times is None else times[kept]
        training_rows = training_rows and int(kept.searchsorted(training_rows))
    classes = [] if is_regression else in_order(target.classes)
    if len(classes) == 1:
        raise InputError(
            f"{source.label} holds only {listing(classes)}: there is nothing to learn."
        )
    truth = target[0].astype(np.float64)
    if classes:
        places = {label: place for place, label in enumerate(classes)}
        truth = np.array([places[label] for label in target.classes]).take(target.codes)
    return Dataset(
        name,
        X,
        truth,
        classes,
        positive_among(classes, pos_label),
        design,
        None if times is None else number_values(times)[1],
        training_rows,
        nominal,
        label if isinstance(label := getattr(raw.y, "name", None), str) and label else None,
        raw.paths,
        list(design.notes),
    )


def positive_among(classes: Sequence[Label], pos_label: Label) -> Label:
    """The class that is named or, of two, self-evident. Otherwise None."""
    if pos_label is not None and (place := find(canonical(pos_label), classes)) is not None:
        return classes[place]
    pair = evident_pair(classes) if len(classes) == 2 else None
    return pair and pair[1]


def _as_table(X: Any) -> Any:
    if isinstance(X, dict):
        return pl.DataFrame(X)
    is_texts = isinstance(X, list) and X and isinstance(X[0], str | dict)
    return X if hasattr(X, "shape") or is_texts else as_array(X, "X")


def _times(given: Any) -> Array:
    column = columns.Column("time", given if hasattr(given, "dtype") else np.asarray(given))
    if column.kind == "numeric":
        return column.numbers(column.origin()).astype(np.float64)
    if column.kind == "nominal":
        series = given if isinstance(given, pl.Series) else pl.Series("time", list(given))
        if (times := as_times(series, series.name)) is None:
            raise InputError(f"The time {quoted(series.name)} must hold numbers or dates.")
        column = columns.Column("time", times)
    return column.microseconds()
