"""A column of finite numbers, such as prices or costs."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rocwise.core.errors import InputError
from rocwise.core.scores import has_nan, read_scores
from rocwise.core.threads import over_chunks
from rocwise.core.types import Array, ArrayLike

_LARGEST = np.float64(1e50)  # The variance of a square must not overflow.


class Quantities(NamedTuple):
    values: Array

    def missing(self) -> Array | None:
        return np.isnan(self.values) if has_nan(self.values) else None

    def take(self, rows: Array) -> "Quantities":
        return Quantities(self.values[rows])


def read_quantities(values: ArrayLike, name: str, locate: Callable[[int], str]) -> Quantities:
    numbers = read_scores(values, name, locate).floats()
    too_large = over_chunks(lambda part: np.abs(part) > _LARGEST, numbers)
    for row in np.flatnonzero(np.concatenate(too_large))[:1].tolist():
        raise InputError(
            f"{name} has {numbers[row]:g} in {locate(row)}. It must hold finite "
            f"numbers, up to {_LARGEST:g} in size."
        )
    return Quantities(numbers)
