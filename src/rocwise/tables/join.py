"""Pair the rows of two tables by id. Position never counts, and every row must find its mate."""

from collections.abc import Callable
from typing import NamedTuple

import polars as pl

from rocwise.core.errors import InputError, counted, listing, quoted
from rocwise.core.types import ArrayLike
from rocwise.tables.frames import as_series


class Ids(NamedTuple):
    source: str
    name: str
    values: ArrayLike
    locate: Callable[[int], str]


def match_ids(left: Ids, right: Ids) -> pl.Series:
    """For each row of `left`, the row of `right` with the same id."""
    keys = [as_series(side.values) for side in (left, right)]
    if not all(key.dtype.is_integer() for key in keys):
        keys = [_as_text(key) for key in keys]
    for side, key in zip((left, right), keys, strict=True):
        _check_unique(side, key)
    frames = [key.cast(pl.Int128) if keys[0].dtype != keys[1].dtype else key for key in keys]
    ours, theirs = (key.to_frame("id") for key in frames)
    rows = ours.join(theirs.with_row_index("row"), on="id", how="left", maintain_order="left")[
        "row"
    ]
    if rows.null_count() or len(ours) != len(theirs):
        faults = [
            f"{side.source} has {counted(len(lone), 'id')} that {other.source} lacks "
            f"({listing(lone, limit=3)})"
            for side, other, own, rest in ((left, right, ours, theirs), (right, left, theirs, ours))
            if len(lone := own.join(rest, on="id", how="anti", maintain_order="left")["id"])
        ]
        raise InputError(f"The ids do not match: {'; '.join(faults)}. Both need the same rows.")
    return rows


def _as_text(ids: pl.Series) -> pl.Series:
    """7, 7.0 and "7" are one id, however each file stores it."""
    text = ids.fill_nan(None) if ids.dtype.is_float() else ids
    text = text.cast(pl.String).str.strip_chars().str.replace(r"^(-?[0-9]+)\.0$", "${1}")
    return text.set((text == "").fill_null(False), None)


def _check_unique(side: Ids, key: pl.Series) -> None:
    column = f"Column {quoted(side.name)} of {side.source}"
    if key.null_count():
        first = side.locate(key.is_null().arg_true()[0])
        raise InputError(
            f"{column} has {counted(key.null_count(), 'missing id')}, first in {first}."
        )
    if key.n_unique() < len(key):
        repeated = key.filter(key.is_duplicated()).unique(maintain_order=True)
        first = side.locate((~key.is_first_distinct()).arg_true()[0])
        raise InputError(
            f"{column} has {counted(len(repeated), 'duplicate id')} "
            f"({listing(repeated, limit=3)}), first repeated in {first}. Each row needs its own."
        )
