"""Run a saved calibrator on a new file."""

import csv
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from rocwise.calibration.calibrators import Calibrator
from rocwise.calibration.saved import load
from rocwise.core.errors import InputError, counted, listing, quoted
from rocwise.core.files import check_output, replacing, user_path
from rocwise.core.labels import find
from rocwise.core.results import Note, Versioned
from rocwise.core.scores import read_scores
from rocwise.tables.read import Reader
from rocwise.tables.table import ReadOptions, Role, Table

_SUFFIXES = (".csv", ".tsv", ".parquet")


@dataclass(frozen=True)
class Applied(Versioned):
    output: str
    column: str
    rows: int
    notes: tuple[Note, ...]


def apply(
    saved: Calibrator | str | os.PathLike[str],
    data: Any,
    output: str | os.PathLike[str],
    *,
    score: str | None = None,
    name: str | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
) -> Applied:
    """Copy a file's table to a .csv, .tsv or .parquet file, with the probabilities added last.

    `score` is by default the column that the calibrator was fitted to, and the new column's `name`
    is that with "_calibrated" after it.
    """
    calibrator = saved if isinstance(saved, Calibrator) else load(saved)
    target, score = user_path(output), score or calibrator.score
    reader = Reader(data, ReadOptions(sheet, encoding, decimal, with_all_as_stored=True))
    if not reader.paths:
        raise InputError("rw.apply takes a file. For a data frame, use the calibrator's predict.")
    inputs = (*reader.paths, *calibrator.inputs)
    check_output(target, inputs)
    if target.suffix.lower() not in _SUFFIXES:
        raise InputError(
            f"Cannot tell what to write to {target}. End its name in one of {listing(_SUFFIXES)}."
        )
    if score is None:
        raise InputError("Name the column of scores with --score (in Python, score=).")
    table = reader.read([(score, Role.NUMBER)])
    name = name or f"{table.names[0]}_calibrated"
    if find(name, table.names) is not None:
        raise InputError(
            f"{reader.name} has a column {quoted(name)} already. Choose another with --name."
        )
    scores = read_scores(table.columns[0], f"Column {quoted(table.names[0])}", table.locate)
    added = pl.Series(calibrator.of(scores), nan_to_null=True)
    if missing := added.null_count():
        table.notes.append(
            Note(
                "missing-scores", f"{counted(missing, 'row')} had no score, and got no probability."
            )
        )
    if table.weights is not None:
        table.names, table.columns = (
            [*table.names, "instance weights"],
            [*table.columns, table.weights],
        )
    with replacing(target, inputs) as temporary:
        _write([*table.names[1:], name], [*table.columns[1:], added], table, temporary)
    return Applied(str(target), name, len(added), tuple(table.notes))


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
