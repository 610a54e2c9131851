"""Row weights: finite, not negative, and of a size that sums and products can bear."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rocwise.core.arrays import read_only
from rocwise.core.errors import InputError, counted
from rocwise.core.results import Note
from rocwise.core.scores import read_scores
from rocwise.core.threads import over_chunks
from rocwise.core.types import Array, ArrayLike

_SAFE_SIZES = (1e-30, 1e30)  # MCC multiplies four sums of weights.


class Weights(NamedTuple):
    values: Array
    all_positive: bool

    def missing(self) -> Array | None:
        return None if self.all_positive else np.isnan(self.values)

    def nonzero(self) -> Array | None:
        return None if self.all_positive else self.values != 0


def read_weights(
    values: ArrayLike, name: str, locate: Callable[[int], str]
) -> tuple[Weights, list[Note]]:
    weights = read_scores(values, name, locate).floats().astype(np.float64, copy=False)
    extremes = over_chunks(lambda w: (w.min(initial=math.inf), w.max(initial=0)), weights)
    smallest, largest = extremes[0] if len(extremes) == 1 else (np.min(extremes), np.max(extremes))
    if not (smallest >= 0 and largest < math.inf):  # Or one is missing.
        _refuse_impossible(weights, name, locate)
        largest = np.nanmax(weights, initial=0)
    notes = []
    if largest and not _SAFE_SIZES[0] <= largest <= _SAFE_SIZES[1]:
        message = f"{name} was divided by {largest:g}, which changes the counts but no metric."
        notes.append(Note("rescaled-weights", message))
        weights, smallest = weights / largest, smallest / largest
    return Weights(read_only(weights), bool(smallest > 0)), notes


def check_counts(weights: Array, name: str, locate: Callable[[int], str]) -> None:
    for row in np.flatnonzero(weights % 1 > 0)[:1].tolist():
        raise InputError(
            f"{name} has {weights[row]:g} in {locate(row)}, but frequency weights are counts of "
            "rows. For other weights, leave --weight-kind (in Python, weight_kind=) out."
        )


def _refuse_impossible(weights: Array, name: str, locate: Callable[[int], str]) -> None:
    bad = np.flatnonzero((weights < 0) | (weights == math.inf))
    if len(bad):
        raise InputError(
            f"{name} has {counted(len(bad), 'negative or infinite value')}, first "
            f"{weights[bad[0]]:g} in {locate(int(bad[0]))}. Weights must be finite, and 0 or more."
        )
