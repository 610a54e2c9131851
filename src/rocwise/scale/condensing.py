"""Rows that a result cannot tell apart, merged into one row with their weight."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from rocwise.core.arrays import read_only
from rocwise.core.design import Design, Merged
from rocwise.core.types import Array

_SUMS = ("count", "weight", "square")
_HIGHEST = "highest "


def condensed(
    design: Design, keys: Mapping[str, Array], highest: Mapping[str, Array] = {}
) -> pl.DataFrame:
    """Rows with the same `keys` become one, which has the `highest` of each of those columns."""
    sums = zip(_SUMS, (design.counts, design.weights, design.squares), strict=True)
    columns = {f"key {name}": values for name, values in keys.items()} | {
        "key": np.zeros(design.length, np.bool_)
    }
    columns |= {_HIGHEST + name: values for name, values in highest.items()}
    columns |= {name: values for name, values in sums if values is not None}
    count = [pl.len().cast(pl.Float64).alias("count")] * (design.counts is None)
    return _grouped(pl.DataFrame(columns), count)


def merged(parts: Sequence[pl.DataFrame]) -> pl.DataFrame:
    return _grouped(pl.concat(parts, how="vertical_relaxed"), []).sort(pl.col("^key.*$"))


def design_of(table: pl.DataFrame) -> Design:
    counts, weights, squares = (
        read_only(table[name].to_numpy()) if name in table.columns else None for name in _SUMS
    )
    if squares is None or counts is None:
        return Design(len(table), counts, weights_are_counts=True)
    return Design(len(table), weights, merged=Merged(counts, squares))


def has(table: pl.DataFrame, name: str) -> bool:
    return f"key {name}" in table.columns


def key(table: pl.DataFrame, name: str) -> Array:
    return read_only(table[f"key {name}"].to_numpy())


def highest(table: pl.DataFrame, name: str) -> Array:
    return read_only(table[_HIGHEST + name].to_numpy())


def _grouped(table: pl.DataFrame, more: list[pl.Expr]) -> pl.DataFrame:
    sums = [pl.col(name).sum() for name in _SUMS if name in table.columns]
    return table.group_by(pl.col("^key.*$")).agg(*more, *sums, pl.col(f"^{_HIGHEST}.*$").max())
