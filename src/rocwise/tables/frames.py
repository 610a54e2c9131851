"""Columns of a data frame that is already in memory."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from rocwise.core.arrays import as_vector, is_missing
from rocwise.core.errors import InputError
from rocwise.core.types import ArrayLike
from rocwise.tables.table import Request, Table, find_column

_SOURCE = "The table"


def read_frame(data: Any, request: Request) -> Table:
    if isinstance(data, Mapping):
        header, values = [str(key) for key in data], list(data.values())
        positions = [find_column(name, header, _SOURCE) for name, _ in request]
        columns = [values[position] for position in positions]
    else:
        header, positions, columns = _select(data, request)
    return Table([header[i] for i in positions], columns, lambda i: f"row {i + 1:,} (index {i})")


def as_series(values: ArrayLike) -> pl.Series:
    if isinstance(values, pl.Series):
        return values
    array = as_vector(values, "A column")
    if array.dtype != object:
        return pl.Series(array)
    return pl.Series([None if is_missing(value) else value for value in array], strict=False)


def _select(data: Any, request: Request) -> tuple[list[str], list[int], list[Any]]:
    import narwhals as nw

    try:
        frame = nw.from_native(data)
    except TypeError:
        raise InputError(
            f"Cannot read a {type(data).__name__}. Pass a path, a data frame or a dict of columns."
        ) from None
    except nw.exceptions.DuplicateError:
        raise InputError("The table has columns of the same name. Rename or drop them.") from None
    keys = frame.collect_schema().names() if isinstance(frame, nw.LazyFrame) else frame.columns
    header = [str(key) for key in keys]
    positions = [find_column(name, header, _SOURCE) for name, _ in request]
    if isinstance(frame, nw.LazyFrame):
        frame = frame.select(nw.nth(*dict.fromkeys(positions))).collect()
    return header, positions, [frame.get_column(keys[i]).to_native() for i in positions]
