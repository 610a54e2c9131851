"""A column of finite numbers, such as prices or costs."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rocwise.core.errors import InputError
from rocwise.core.scores import has_nan, read_scores
from rocwise.core.types import Array, ArrayLike

_LARGEST = 1e50  # The variance of a square must not overflow.


class Quantities(NamedTuple):
    values: Array

    def missing(self) -> Array | None:
        return np.isnan(self.values) if has_nan(self.values) else None

    def take(self, rows: Array) -> "Quantities":
        return Quantities(self.values[rows])


def read_quantities(values: ArrayLike, name: str, locate: Callable[[int], str]) -> Quantities:
    numbers = read_scores(values, name, locate).floats()
    for row in np.flatnonzero(np.abs(numbers, dtype=np.float64) > _LARGEST)[:1].tolist():
        raise InputError(
            f"{name} has {numbers[row]:g} in {locate(row)}. It must hold finite "
            f"numbers, up to {_LARGEST:g} in size."
        )
    return Quantities(numbers)
