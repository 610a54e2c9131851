"""A table of scores with a column for each class or label."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from rocwise.core.compile import kernel
from rocwise.core.errors import InputError
from rocwise.core.scores import KEY_TYPES, read_scores
from rocwise.core.threads import over_chunks
from rocwise.core.types import Array, ArrayLike
from rocwise.multiclass.contest import rounded

# Each probability may have been rounded to two decimals.
_SLACK_PER_COLUMN, _MOST_SLACK = 0.00501, 0.05


class Table(NamedTuple):
    """As given, with NaN for what is missing."""

    values: Array
    names: list[str]
    least: float
    most: float
    furthest_sum: float
    """From 1, of a row's sum."""
    gaps: int

    def missing(self) -> Array | None:
        return np.asarray(np.isnan(self.values).any(axis=1)) if self.gaps else None

    def take(self, rows: Array) -> Table:
        return surveyed(self.values[rows], self.names)

    @property
    def in_unit_interval(self) -> bool:
        return self.least >= 0 and self.most <= 1

    @property
    def sums_to_one(self) -> bool:
        slack = min(_SLACK_PER_COLUMN * len(self.names), _MOST_SLACK)
        return self.in_unit_interval and self.furthest_sum <= slack


class ClassScores(NamedTuple):
    values: Array
    columns: Array
    """The column of each class, in the sorted order of the classes."""
    is_probability: bool

    def take(self, rows: Array) -> ClassScores:
        return self._replace(values=self.values[rows])

    def of(self, classes: Array) -> Array:
        """Each row's score for the class given for it."""
        return np.asarray(self.values[np.arange(len(classes)), self.columns[classes]])

    def top(self) -> tuple[Array, int]:
        """The first class with each row's highest score, and in how many rows that score ties."""
        called = np.empty(len(self.values), np.int16)
        ties = over_chunks(lambda *parts: _top(self.columns, *parts), self.values, called)
        return called, sum(ties)

    def ahead_of(self, classes: Array) -> Array:
        """How many classes each row puts before the one given for it, earlier ones winning ties."""
        ahead = np.empty(len(classes), np.int16)
        over_chunks(lambda *parts: _ahead(self.columns, *parts), self.values, classes, ahead)
        return ahead

    def squared_errors(self, classes: Array) -> Array:
        errors = np.empty(len(classes))
        over_chunks(lambda *parts: _squares(self.columns, *parts), self.values, classes, errors)
        return errors

    def tied(self, sums: Array) -> Array:
        return rounded(sums, self.values.dtype)


def read_table(
    columns: Mapping[str, ArrayLike], describe: Callable[[str], str], locate: Callable[[int], str]
) -> Table:
    read = {name: read_scores(values, describe(name), locate) for name, values in columns.items()}
    if len({len(one.keys) for one in read.values()}) > 1:
        raise InputError("The columns of scores must all have the same length.")
    for name, one in read.items():
        if one.levels is not None:
            raise InputError(
                f"{describe(name)} has more digits than a float holds, so it cannot be set beside "
                "the other columns. Subtract an offset from them all."
            )
    return surveyed(np.array([one.keys for one in read.values()]).T, list(columns))


def surveyed(values: Array, names: list[str]) -> Table:
    assert values.dtype in KEY_TYPES
    least, most, furthest, gaps = np.transpose(over_chunks(_survey, values))
    return Table(values, names, least.min(), most.max(), furthest.max(), int(gaps.sum()))


@kernel
def _survey(values: Array) -> tuple[float, float, float, float]:
    least, most, furthest, gaps = np.inf, -np.inf, 0.0, 0.0
    for row in values:
        low, high, total, missing = np.inf, -np.inf, 0.0, False
        for value in row:
            low, high = value if value < low else low, value if value > high else high
            total += value
            missing |= value != value
        least, most, furthest = min(least, low), max(most, high), max(furthest, abs(total - 1))
        gaps += missing
    return least, most, furthest, gaps


@kernel
def _top(columns: Array, values: Array, called: Array) -> int:
    ties = 0
    for i in range(len(values)):
        place, highest, is_tied = 0, values[i, columns[0]], False
        for other in range(1, len(columns)):
            value = values[i, np.uint64(columns[other])]
            is_tied = value == highest or (is_tied and value < highest)
            place, highest = other if value > highest else place, max(value, highest)
        called[i] = place
        ties += is_tied
    return ties


@kernel
def _ahead(columns: Array, values: Array, classes: Array, ahead: Array) -> None:
    for i in range(len(values)):
        own, count = values[i, columns[classes[i]]], 0
        for other in range(len(columns)):
            value = values[i, np.uint64(columns[other])]
            count += (value > own) | ((value == own) & (other < classes[i]))
        ahead[i] = count


@kernel
def _squares(columns: Array, values: Array, classes: Array, errors: Array) -> None:
    for i in range(len(values)):
        total = 0.0
        for other in range(len(columns)):
            total += (np.float64(values[i, np.uint64(columns[other])]) - (other == classes[i])) ** 2
        errors[i] = total
