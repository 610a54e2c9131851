"""The columns of an array or of any data frame, behind one interface."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

from rocwise.core.arrays import LARGEST_EXACT_INTEGER, as_array, as_vector, is_missing
from rocwise.core.errors import InputError, quoted
from rocwise.core.lazy import lazy
from rocwise.core.types import Array, ArrayLike


@dataclass(eq=False)
class Column:
    name: str
    values: Any
    """A NumPy vector, or a pandas or Polars series."""

    def __len__(self) -> int:
        return len(self.values)

    @property
    def _is_polars(self) -> bool:
        return type(self.values).__module__.startswith("polars")

    @lazy
    def kind(self) -> str:
        dtype = self.values.dtype
        if self._is_polars:
            return "numeric" if dtype.is_numeric() else "time" if _is_time(dtype) else "nominal"
        if dtype.kind == "c":
            raise InputError(f"Complex data not supported, as in {quoted(self.name)}.")
        if isinstance(dtype, np.dtypes.ObjectDType):
            present = [value for value in self.factorized[1] if not is_missing(value)]
            are_numbers = all(
                isinstance(v, Real | Decimal) and not isinstance(v, bool) for v in present
            )
            return "numeric" if are_numbers else "nominal"
        return "numeric" if dtype.kind in "fiu" else "time" if dtype.kind == "M" else "nominal"

    @property
    def declared(self) -> list[Any]:
        """The categories of an Enum or of pandas' Categorical, in their own order."""
        dtype = self.values.dtype
        return (
            list(dtype.categories) if type(dtype).__name__ in ("Enum", "CategoricalDtype") else []
        )

    @lazy
    def factorized(self) -> tuple[Array, list[Any]]:
        """Each row's place among the distinct values, where -1 is missing."""
        if self._is_polars:
            import polars as pl

            column = self.values
            if column.dtype == pl.Enum:
                return column.to_physical().cast(pl.Int32).fill_null(-1).to_numpy(), self.declared
            column = column.cast(pl.String) if column.dtype == pl.Categorical else column
            distinct = column.drop_nulls().unique()
            places = column.replace_strict(
                distinct, range(len(distinct)), default=-1, return_dtype=pl.Int64
            )
            return places.fill_null(-1).to_numpy(), distinct.to_list()
        if hasattr(self.values, "factorize"):
            codes, found = self.values.factorize()
            return codes, list(found)
        if self.values.dtype != object:
            found, codes = np.unique(self.values, return_inverse=True)
            return codes, found.tolist()
        seen: dict[Any, int] = {}
        try:
            codes = np.array([seen.setdefault(value, len(seen)) for value in self.values.tolist()])
        except TypeError as error:
            raise TypeError(f"In X, each argument must be a string or a number: {error}.") from None
        return codes, list(seen)

    def origin(self) -> int:
        """Zero, unless these are whole numbers too large for floats."""
        is_wide = str(self.values.dtype).lower().removeprefix("u").startswith(("int64", "int128"))
        if not is_wide or is_missing(least := self.values.min()):
            return 0
        is_large = max(-int(least), int(self.values.max())) > LARGEST_EXACT_INTEGER
        return int(least) if is_large else 0

    def numbers(self, origin: int) -> Array:
        if origin:
            exact = (
                self.values.to_list() if hasattr(self.values, "to_list") else self.values.tolist()
            )
            return np.array(
                [None if is_missing(one) else one - origin for one in exact], np.float64
            )
        if self._is_polars:
            return np.asarray(self.values.cast(float).to_numpy())
        if self.values.dtype == object:
            codes, values = self.factorized
            return np.asarray(
                np.array([*(None if is_missing(v) else v for v in values), None], np.float64)[codes]
            )
        if hasattr(self.values, "to_numpy"):
            return np.asarray(self.values.to_numpy(np.float64, na_value=np.nan))
        return np.asarray(self.values)

    def microseconds(self) -> Array:
        import polars as pl

        values = self.values
        if getattr(values.dtype, "tz", None) is not None:
            values = values.dt.tz_convert(None)
        try:
            times = values if self._is_polars else pl.Series(np.asarray(values))
            times = times.str.to_datetime() if times.dtype == pl.String else times
            return np.asarray(times.dt.epoch("us").cast(float).to_numpy())
        except pl.exceptions.PolarsError:
            raise InputError(f"{quoted(self.name)} must hold dates or times.") from None


def _is_time(dtype: Any) -> bool:
    return type(dtype).__name__ in ("Date", "Datetime")


def is_named(X: ArrayLike) -> bool:
    names = X if isinstance(X, Mapping) else getattr(X, "column_names", getattr(X, "columns", [0]))
    return all(isinstance(name, str) for name in names)


def columns_of(X: ArrayLike) -> list[Column]:
    library = type(X).__module__.partition(".")[0]
    if library == "scipy":
        raise TypeError("Sparse data is not supported. Convert it with X.toarray().")
    if library == "pyarrow":
        import polars as pl

        X = pl.from_arrow(X)
    if isinstance(X, Mapping):
        columns = [Column(str(name), _vector(one, str(name))) for name, one in X.items()]
    elif hasattr(X, "get_columns"):
        columns = [Column(one.name, one) for one in X.get_columns()]
    elif library == "pandas" and X.ndim == 2:
        columns = [Column(str(name), one) for name, one in X.items()]
    else:
        matrix = as_array(X, "X")
        if matrix.ndim != 2:
            raise InputError(
                f"X has shape {matrix.shape}. Reshape your data to a row for each case and a "
                "column for each attribute."
            )
        columns = [Column(f"x{place}", one) for place, one in enumerate(matrix.T)]
    if not columns or not len(columns[0]) or len(set(map(len, columns))) > 1:
        shape = getattr(X, "shape", "uneven")
        raise InputError(
            f"X has {len(columns)} feature(s) (shape={shape}) while a minimum of 1 is required. It "
            "needs one or more rows too, equally many in each column."
        )
    if len({column.name for column in columns}) < len(columns):
        raise InputError("X has columns of the same name. Rename or drop them.")
    return columns


def _vector(values: ArrayLike, name: str) -> Any:
    is_series = type(values).__module__.partition(".")[0] in ("pandas", "polars")
    return values if is_series else as_vector(values, name)
