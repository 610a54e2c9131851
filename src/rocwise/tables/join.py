"""Pair the rows of two tables by id. Position never counts, and every row must find its mate."""

from collections.abc import Callable
from typing import NamedTuple

import polars as pl

from rocwise.core.errors import InputError, counted, listing, quoted
from rocwise.tables.frames import as_series
from rocwise.tables.read import Reader
from rocwise.tables.table import NoSuchColumnError, Request, Role, Table


class _Ids(NamedTuple):
    source: str
    name: str
    values: pl.Series
    locate: Callable[[int], str]


def read_joined(
    reader: Reader, other: Reader, id: str, truth: Request, models: Request, rest: Request
) -> Table:
    """`truth` from the other table, `models` from the first, and `rest` from either."""
    key = (id, Role.TEXT)
    ours, held = _read_with_some(reader, [key, *models], rest)
    own, lent = [key, *models, *held], [key, *truth, *(c for c in rest if c not in held)]
    theirs = other.read(lent)
    rows = _match(
        _ids(ours, reader.name), _ids(theirs, other.name if other.paths else "the labels")
    )
    mine = dict(zip(own, zip(ours.names, ours.columns, strict=True), strict=True))
    matched = (as_series(column).gather(rows) for column in theirs.columns)
    borrowed = dict(zip(lent, zip(theirs.names, matched, strict=True), strict=True))
    found = [*(borrowed[c] for c in truth), *(mine.get(c) or borrowed[c] for c in (*models, *rest))]
    return Table(
        [name for name, _ in found],
        [column for _, column in found],
        lambda index: f"{ours.locate(index)}, which is {theirs.locate(rows[index])}",
        ours.notes + theirs.notes,
        ours.weights if theirs.weights is None else theirs.weights.gather(rows),
    )


def _read_with_some(reader: Reader, required: Request, optional: Request) -> tuple[Table, Request]:
    """The required columns and those of the optional ones that the table has, which are listed."""
    try:
        return reader.read([*required, *optional]), optional
    except NoSuchColumnError as error:
        fewer = [column for column in optional if column[0] != error.name]
        if len(fewer) == len(optional):
            raise
    return _read_with_some(reader, required, fewer)


def _ids(table: Table, source: str) -> _Ids:
    if len({len(column) for column in table.columns}) > 1:
        raise InputError(f"The columns of {source} must all have the same length.")
    return _Ids(source, table.names[0], as_series(table.columns[0]), table.locate)


def _match(left: _Ids, right: _Ids) -> pl.Series:
    """For each row of `left`, the row of `right` with the same id."""
    keys = [left.values, right.values]
    if keys[0].dtype != keys[1].dtype or not keys[0].dtype.is_integer():
        keys = [_as_text(key) for key in keys]
    for side, key in zip((left, right), keys, strict=True):
        _check_unique(side, key)
    ours, theirs = (key.to_frame("id") for key in keys)
    joined = ours.join(theirs.with_row_index("row"), on="id", how="left", maintain_order="left")
    rows = joined["row"]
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
    """7, 7.0 and "7" are one id, however each file stores it. So are a day and its midnight."""
    if ids.dtype.is_nested() or ids.dtype in (pl.Object, pl.Duration, pl.Binary):
        return pl.Series(
            [None if one is None else str(one) for one in ids.to_list()], dtype=pl.String
        )
    text = (ids.fill_nan(None) if ids.dtype.is_float() else ids).cast(pl.String).str.strip_chars()
    text = text.str.replace(r"^(-?[0-9]+)\.0+$|^([0-9-]{10})[ T]00:00:00(\.0+)?$", "${1}${2}")
    as_r_writes = text.str.contains(r"^[1-9](\.[0-9]+)?e\+[01][0-9]$").fill_null(False)
    if as_r_writes.any():
        whole = text.cast(pl.Float64, strict=False).cast(pl.Int128, strict=False).cast(pl.String)
        text = whole.zip_with(as_r_writes, text)
    return text.set((text == "").fill_null(False), None)


def _check_unique(side: _Ids, key: pl.Series) -> None:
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
