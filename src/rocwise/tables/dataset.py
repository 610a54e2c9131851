"""A whole data set, as attributes and labels for a learner."""

import re
import warnings
from collections.abc import Collection
from os import PathLike
from typing import Any

import numpy as np
import polars as pl

from rocwise.core.errors import InputError, ResultWarning, quoted
from rocwise.core.labels import MAX_CLASSES, read_labels
from rocwise.core.results import Note
from rocwise.core.two_classes import tidy
from rocwise.tables.read import Reader
from rocwise.tables.table import ReadOptions, Table, find_column

Paths = str | PathLike[str] | list[str] | list[PathLike[str]]

_UNNAMED = re.compile(r"|Unnamed: \d+|__index_level_\d+__")


def read_dataset(
    path: Paths,
    label: str | None = None,
    *,
    nominal: Collection[str] = (),
    sheet: str | int | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    return_weights: bool = False,
) -> tuple[Any, ...]:
    """The attributes as a Polars frame, and the label column (by default the last) as a series.

    Columns of numbers become integers or floats. The rest stay text, as do those in `nominal`.
    ARFF's nominal attributes become `pl.Enum`, and with `return_weights` its instance weights come
    third. Skipped lines are reported by a `ResultWarning`. docs/files.md lists the formats.
    """
    names = [nominal] if isinstance(nominal, str) else nominal or ()
    reader = Reader(path, ReadOptions(sheet, encoding, decimal, names))
    if not reader.paths:
        raise InputError(f"rw.read_dataset takes a path, not a {type(path).__name__}.")
    table, columns = read_named(reader)
    y = pop_labels(columns, label, reader.name, table.notes)
    if table.weights is not None and not return_weights:
        message = f"{reader.name} has instance weights. Get them with return_weights=True."
        table.notes.append(Note("unused-weights", message))
    for note in table.notes:
        warnings.warn(note.message, ResultWarning, stacklevel=2)
    attributes = pl.DataFrame(columns)
    if not return_weights:
        return attributes, y
    weights = (
        pl.ones(len(y), eager=True).alias("weight") if table.weights is None else table.weights
    )
    return attributes, y, weights


def pop_labels(
    columns: dict[str, pl.Series], label: str | None, source: str, notes: list[Note]
) -> pl.Series:
    return _as_labels(columns.pop(_label_column(columns, label, source)), notes)


def read_named(reader: Reader) -> tuple[Table, dict[str, pl.Series]]:
    """Row names and empty columns have no name, and are no attributes."""
    table, source, columns = reader.read(()), reader.name, {}
    for position, (name, column) in enumerate(zip(table.names, table.columns, strict=True), 1):
        if not _UNNAMED.fullmatch(name):
            columns[name] = column.alias(name)
        elif column.null_count() < len(column):
            message = f"Left out column {position} of {source}, which has no name (row names?)."
            table.notes.append(Note("unnamed-column", message))
    if not columns:
        raise InputError(f"{source} has no named columns.")
    return table, columns


def _label_column(columns: dict[str, pl.Series], label: str | None, source: str) -> str:
    names = list(columns)
    if label is not None:
        return names[find_column(str(label), names, source)]
    # Remarks beside a table are no label. A label that is all unknown, as in a test set, is one.
    last = columns[names[-1]]
    if last.dtype == pl.String and 0 < 2 * last.count() < len(last):
        raise InputError(
            f"The last column of {source}, {quoted(names[-1])}, is mostly empty. Name the column "
            "of labels with --label (in Python, label=)."
        )
    return names[-1]


def _as_labels(column: pl.Series, notes: list[Note]) -> pl.Series:
    if column.dtype == pl.String and column.n_unique() <= MAX_CLASSES:
        labels, merges = tidy(
            read_labels(column, column.name), f"Column {column.name!r}", None, two_expected=False
        )
        notes += merges
        classes = pl.Series([None if label is None else str(label) for label in labels.classes])
        return classes.gather(labels.codes.astype(np.int64)).alias(column.name)
    return column
