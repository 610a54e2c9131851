"""Cluster ids, such as a patient's, as codes from 0 up."""

from typing import NamedTuple

import numpy as np

from rocwise.core.arrays import as_vector
from rocwise.core.labels import canonical, number_values
from rocwise.core.types import Array, ArrayLike


class Groups(NamedTuple):
    codes: Array
    """-1 where the id is missing."""

    def missing(self) -> Array | None:
        return self.codes < 0

    def take(self, rows: Array) -> "Groups":
        return Groups(number_values(self.codes[rows])[1])


def read_groups(values: ArrayLike, name: str) -> Groups:
    """Codes follow the order of the ids, so they are the same whatever holds or orders the rows."""
    array = as_vector(values, name)
    if array.dtype.kind not in "biuf":
        import polars as pl

        ids = array.tolist()
        if not set(map(type, ids)) <= {str, type(None)}:
            ids = [None if one is None else str(one) for one in map(canonical, ids)]
        text = pl.Series(ids, dtype=pl.String).str.strip_chars().replace("", None)
        numbers = text.cast(pl.Int64, strict=False)
        are_numbers = numbers.cast(pl.String).equals(text)
        return Groups(
            (numbers if are_numbers else text).rank("dense").cast(pl.Int64).fill_null(0).to_numpy()
            - 1
        )
    return Groups(np.where(array == array, number_values(array)[1], -1))
