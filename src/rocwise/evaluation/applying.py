"""Run what was saved on a new file."""

import csv
import os
from pathlib import Path
from typing import Any

import polars as pl

from rocwise.core.errors import InputError, counted, listing, quoted
from rocwise.core.files import check_output, replacing, user_path
from rocwise.core.labels import find
from rocwise.core.results import Note
from rocwise.core.saved import Saved
from rocwise.evaluation.additions import addition
from rocwise.evaluation.applied import Applied
from rocwise.evaluation.saved import load
from rocwise.tables.read import Reader
from rocwise.tables.table import ReadOptions, Table

_SUFFIXES = (".csv", ".tsv", ".parquet")


def apply(
    saved: Saved | str | os.PathLike[str],
    data: Any,
    output: str | os.PathLike[str],
    *,
    score: str | None = None,
    name: str | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
) -> Applied:
    """Copy a file's table to a .csv, .tsv or .parquet file, with what is predicted added last.

    `score` is by default the column that was fitted to. The new column is named after that, with
    "_calibrated" or "_predicted" at the end, unless `name` is given.
    """
    saved, target = saved if isinstance(saved, Saved) else load(saved), user_path(output)
    reader = Reader(data, ReadOptions(sheet, encoding, decimal, with_all_as_stored=True))
    if not reader.paths:
        raise InputError("rw.apply takes a file. For a data frame, use .predict.")
    inputs = (*reader.paths, *saved.inputs)
    check_output(target, inputs)
    if target.suffix.lower() not in _SUFFIXES:
        raise InputError(
            f"Cannot tell what to write to {target}. End its name in one of {listing(_SUFFIXES)}."
        )
    request, compute = addition(saved, score, name)
    table = reader.read(request)
    used = len(request)
    added = compute(table.names[:used], table.columns[:used], table.locate)
    if taken := [new for new in added if find(new, table.names) is not None]:
        raise InputError(
            f"{reader.name} has a column {quoted(taken[0])} already. Choose another with --name."
        )
    column, first = next(iter(added.items()))
    if missing := first.null_count():
        message = f"{counted(missing, 'row')} had no score, and got no prediction."
        table.notes.append(Note("missing-scores", message))
    if table.weights is not None:
        table.names, table.columns = (
            [*table.names, "instance weights"],
            [*table.columns, table.weights],
        )
    with replacing(target, inputs) as temporary:
        names, columns = [*table.names[used:], *added], [*table.columns[used:], *added.values()]
        _write(names, columns, table, temporary)
    return Applied(str(target), column, tuple(added), len(first), tuple(table.notes))


def _write(names: list[str], columns: list[pl.Series], like: Table, path: Path) -> None:
    try:
        if path.suffix.lower() == ".parquet":
            pl.DataFrame([c.alias(n) for n, c in zip(names, columns, strict=True)]).write_parquet(
                path
            )
            return
        separator = "\t" if path.suffix.lower() == ".tsv" else like.separator
        # Polars would refuse repeated or empty names, which a text file may well have.
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, delimiter=separator, lineterminator="\n").writerow(names)
        with path.open("ab") as stream:
            numbered = pl.DataFrame({str(index): column for index, column in enumerate(columns)})
            numbered.write_csv(
                stream, include_header=False, separator=separator, decimal_comma=like.decimal_comma
            )
    except pl.exceptions.PolarsError as error:
        reason = str(error).partition("\n")[0]
        raise InputError(
            f"These columns cannot be written as {path.suffix} ({reason}). Choose the other kind."
        ) from None
