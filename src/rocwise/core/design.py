"""What every task shares: which rows are used, and their weights, clusters and subgroups."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from rocwise.core.arrays import read_only
from rocwise.core.errors import InputError, NoRowsError, check_choice, counted, listing
from rocwise.core.groups import Groups, read_groups
from rocwise.core.labels import Labels, read_labels
from rocwise.core.quantities import read_quantities
from rocwise.core.results import Note
from rocwise.core.two_classes import tidy
from rocwise.core.types import Array, ArrayLike
from rocwise.core.weights import check_counts, read_weights

WEIGHT_KINDS = ("sampling", "frequency")


class Column(Protocol):
    """A tuple whose first item has a value for each row."""

    def __getitem__(self, index: int, /) -> ArrayLike: ...

    def missing(self) -> Array | None: ...


class Source(NamedTuple):
    """How messages refer to the input."""

    label: str = "y_true"
    weight: str = "sample_weight"
    groups: str = "groups"
    model: Callable[[str], str] = str
    row: Callable[[int], str] = lambda index: f"row {index + 1:,} (index {index})"
    scores: Callable[[Sequence[str]], str] = lambda columns: (
        f"{'The table of' if columns[1:] else 'Column'} {listing(columns, 3)}"
    )
    is_part: bool = False
    """Whether these rows are only some of the input, which may then have more of any fault."""


class Sampling(NamedTuple):
    """As the user gave it."""

    weights: ArrayLike = None
    weight_kind: str = "sampling"
    groups: ArrayLike = None
    drop_missing: bool = False
    by: Mapping[str, ArrayLike] = {}
    source: Source = Source()
    amounts: Mapping[str, ArrayLike] = {}
    """Further columns of numbers, such as each row's cost."""


class Merged(NamedTuple):
    """Where each row stands for several, and its weight is the sum of their sampling weights."""

    counts: Array
    squares: Array

    def take(self, rows: Array) -> "Merged":
        return Merged(self.counts[rows], self.squares[rows])


class Design(NamedTuple):
    """The rows in use: none with a missing value, and none of weight zero."""

    length: int
    weights: Array | None = None
    weights_are_counts: bool = False
    groups: Array | None = None
    """Each row's cluster, as codes from 0."""
    subgroups: Mapping[str, Labels] = {}
    kept: Array | None = None
    """Where these rows are in the input, unless they are all of it."""
    dropped: int = 0
    notes: Sequence[Note] = ()
    amounts: Mapping[str, Array] = {}
    merged: Merged | None = None

    @property
    def counts(self) -> Array | None:
        """How many rows each one stands for, unless that is one."""
        if self.merged is not None:
            return self.merged.counts
        return self.weights if self.weights_are_counts else None

    @property
    def squares(self) -> Array | None:
        """Of the weights, if they are sampling weights."""
        if self.merged is not None:
            return self.merged.squares
        return None if self.weights is None or self.weights_are_counts else self.weights**2

    @property
    def rows(self) -> int:
        return self.length if self.counts is None else int(self.counts.sum())

    @property
    def total(self) -> float:
        return float(self.length if self.weights is None else self.weights.sum())

    def input_row(self, index: int) -> int:
        return index if self.kept is None else int(self.kept[index])

    def take(self, rows: Array, times: Array | None = None) -> "Design":
        """The rows with these numbers, each as if drawn so many `times`."""
        weights = None if self.weights is None else self.weights[rows]
        if times is not None:
            weights = times.astype(np.float64) if weights is None else weights * times
        return Design(
            len(rows),
            None if weights is None else read_only(weights),
            self.weights_are_counts,
            None if self.groups is None else Groups(self.groups).take(rows).codes,
            merged=self.merged and self.merged.take(rows),
        )


def read_design(
    columns: Sequence[tuple[str, Column]], sampling: Sampling, notes: list[Note]
) -> Design:
    """For a task's own named columns, from which the caller then takes the rows that are `kept`."""
    source, columns, notes = sampling.source, list(columns), list(notes)
    weights = counts = None
    if sampling.weights is not None:
        weighting, rescalings = read_weights(sampling.weights, source.weight, source.row)
        weights, counts = weighting.values, weighting.nonzero()
        columns.append((source.weight, weighting))
        notes += rescalings
    check_choice("weight kind", sampling.weight_kind, WEIGHT_KINDS)
    are_counts = sampling.weight_kind == "frequency"
    if weights is not None and are_counts:
        check_counts(weights, source.weight, source.row)
    clusters = None if sampling.groups is None else read_groups(sampling.groups, source.groups)
    columns += [] if clusters is None else [(source.groups, clusters)]
    subgroups = {}
    for key, values in sampling.by.items():
        name = source.model(key)
        subgroups[key], merges = tidy(read_labels(values, name), name, None, two_expected=False)
        columns.append((name, subgroups[key]))
        notes += merges
    amounts = {}
    for key, values in sampling.amounts.items():
        amounts[key] = read_quantities(values, source.model(key), source.row)
        columns.append((source.model(key), amounts[key]))

    keep, dropped = _rows_to_keep(columns, counts, sampling.drop_missing, source, notes)
    kept = None if keep is None else np.flatnonzero(keep)
    if kept is not None:
        weights = None if weights is None else read_only(weights[kept])
        clusters = None if clusters is None else clusters.take(kept)
        subgroups = {name: column.take(kept) for name, column in subgroups.items()}
    length = len(columns[0][1][0] if kept is None else kept)
    groups = None if clusters is None else clusters.codes
    numbers = {
        key: (one if kept is None else one.take(kept)).values for key, one in amounts.items()
    }
    return Design(length, weights, are_counts, groups, subgroups, kept, dropped, notes, numbers)


def _rows_to_keep(
    columns: list[tuple[str, Column]],
    counts: Array | None,
    drop_missing: bool,
    source: Source,
    notes: list[Note],
) -> tuple[Array | None, int]:
    """A mask of the rows to use (None for all), and how many were dropped for missing values.

    A row outside `counts` has weight zero: it is as good as deleted, whatever else it holds.
    """
    rows = _common_length(columns)
    gaps = []
    for name, column in columns:
        missing = column.missing()
        if missing is not None and counts is not None:
            missing &= counts
        if missing is not None and missing.any():
            gaps.append((name, missing))
    keep, dropped = counts, 0
    if gaps:
        has = "has at least" if source.is_part else "has"
        found = "; ".join(
            f"{name} {has} {counted(int(missing.sum()), 'missing value')}, first in "
            f"{source.row(int(missing.argmax()))}"
            for name, missing in gaps
        )
        if not drop_missing:
            markers = "".join(f"{n.message} " for n in notes if n.code == "missing-labels")
            raise InputError(
                f"{found}. {markers}Fill them in, or leave those rows out with "
                "--drop-missing (in Python, drop_missing=True)."
            )
        incomplete = np.logical_or.reduce([missing for _, missing in gaps])
        keep = ~incomplete if counts is None else ~incomplete & counts
        dropped = int(incomplete.sum())
        message = f"Dropped {dropped:,} of {counted(rows, 'row')}, for every model: {found}."
        notes.append(Note("dropped-missing", message))
    if keep is not None and not keep.any():
        error = NoRowsError("No row is left to evaluate: each has a missing value or weight zero.")
        error.dropped = dropped
        raise error
    return keep, dropped


def _common_length(columns: list[tuple[str, Column]]) -> int:
    (first, rows), *others = [(name, len(column[0])) for name, column in columns]
    for name, length in others:
        if length != rows:
            raise InputError(
                f"{first} has {counted(rows, 'row')} but {name} has {length:,}. "
                "They must describe the same rows, in the same order."
            )
    if not rows:
        raise NoRowsError(f"{first} is empty, so there is nothing to evaluate.")
    return rows
