"""Columns of a data frame that is already in memory."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from rocwise.core.arrays import as_array, as_vector, is_missing
from rocwise.core.design import Source
from rocwise.core.errors import InputError
from rocwise.core.types import ArrayLike
from rocwise.tables.table import Request, Table, find_column

_SOURCE = "The table"


class Frame:
    """A dict of columns, or any data frame that Narwhals knows."""

    def __init__(self, data: Any) -> None:
        self._data = data if isinstance(data, Mapping) else _wrapped(data)
        self._keys = list(data if isinstance(data, Mapping) else _keys(self._data))
        self.header = [str(key) for key in self._keys]

    def read(self, request: Request) -> Table:
        positions = [find_column(name, self.header, _SOURCE) for name, _ in request]
        return Table([self.header[i] for i in positions], self._columns(positions), Source().row)

    def _columns(self, positions: list[int]) -> list[Any]:
        frame = self._data
        if isinstance(frame, Mapping):
            return [frame[self._keys[i]] for i in positions]
        import narwhals as nw

        if isinstance(frame, nw.LazyFrame):
            frame = frame.select(nw.nth(*dict.fromkeys(positions))).collect()
        return [frame.get_column(self._keys[i]).to_native() for i in positions]


def with_matrices_spread(data: Any) -> Any:
    """A dict in which each column of a matrix `p` has a name too: `p[0]`, `p[1]` and so on."""
    if not isinstance(data, Mapping):
        return data
    return dict(data) | {
        f"{name}[{place}]": column
        for name, values in data.items()
        if len(getattr(values, "shape", ())) == 2 and values.shape[1] > 1
        for place, column in enumerate(as_array(values, str(name)).T)
    }


def as_series(values: ArrayLike) -> pl.Series:
    if isinstance(values, pl.Series):
        return values
    array = as_vector(values, "A column")
    if array.dtype != object:
        return pl.Series(array)
    return pl.Series([None if is_missing(value) else value for value in array], strict=False)


def _wrapped(data: Any) -> Any:
    import narwhals as nw

    try:
        return nw.from_native(data)
    except TypeError:
        raise InputError(
            f"Cannot read a {type(data).__name__}. Pass a path, a data frame or a dict of columns."
        ) from None
    except nw.exceptions.DuplicateError:
        raise InputError("The table has columns of the same name. Rename or drop them.") from None


def _keys(frame: Any) -> list[Any]:
    return list(frame.collect_schema().names() if hasattr(frame, "collect") else frame.columns)
