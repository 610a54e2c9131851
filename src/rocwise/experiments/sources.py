"""Finding the data sets, and reading each into attributes and a target."""

import glob
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from rocwise.core.design import Source
from rocwise.core.errors import InputError, counted, listing, quoted
from rocwise.core.files import user_path
from rocwise.core.labels import find
from rocwise.core.results import Note
from rocwise.tables.attributes import names_the_rows, tidied
from rocwise.tables.dataset import pop_labels, read_named
from rocwise.tables.read import Reader
from rocwise.tables.table import ReadOptions, find_column

_TABLES = (".csv", ".tsv", ".parquet", ".xlsx", ".xls", ".ods", ".jsonl", ".arrow", ".feather")


@dataclass(frozen=True)
class Reading:
    """The roles are names of columns or, with X and y, arrays."""

    label: str | None = None
    groups: Any = None
    weights: Any = None
    time: Any = None
    ignore: Collection[str] = ()
    options: ReadOptions = field(default_factory=ReadOptions)

    @property
    def roles(self) -> dict[str, Any]:
        named = {"groups": self.groups, "weights": self.weights, "time": self.time}
        return {role: given for role, given in named.items() if given is not None}


@dataclass
class Raw:
    """A data set before any check."""

    X: Any
    y: Any
    roles: dict[str, Any]
    source: Source = field(default_factory=lambda: Source("y"))
    notes: list[Note] = field(default_factory=list)
    paths: tuple[Path, ...] = ()
    training_rows: int | None = None
    """If the rest are a fixed test set."""


def find_data(data: Any, notes: list[Note]) -> dict[str, Any]:
    """Each data set by its name, which for a file is its stem."""
    if isinstance(data, Mapping):
        found = {str(name): one for name, one in data.items()}
    elif not is_path(data) and not (isinstance(data, list | tuple) and all(map(is_path, data))):
        found = {"data": data}
    else:
        given = [data] if is_path(data) else data
        paths = [path for one in given for path in _files(user_path(one), notes)]
        if len({path.resolve() for path in paths}) < len(paths):
            raise InputError("A data set is named twice. It would count twice in the tests.")
        stems = [path.stem for path in paths]
        found = {p.stem if stems.count(p.stem) == 1 else str(p): p for p in paths}
    if not found:
        raise InputError("Give one or more data sets.")
    return found


def is_path(value: Any) -> bool:
    return isinstance(value, str | PathLike)


def read_raw(data: Any, reading: Reading, test_data: Any = None) -> Raw:
    raw = _read(data, reading)
    if is_path(data):
        _leave_out_ids(raw, reading)
    if test_data is not None:
        label = reading.label or getattr(raw.y, "name", None)  # It need not come last there too.
        raw = _followed_by(raw, _read(test_data, replace(reading, label=label)))
    if is_path(data):
        nominal = list(reading.options.nominal)
        raw.X = pl.DataFrame([tidied(c, find(c.name, nominal) is None, raw.notes) for c in raw.X])
    return raw


def _files(path: Path, notes: list[Note]) -> list[Path]:
    if not path.is_dir():
        return [path] if path.exists() else [*map(Path, sorted(glob.glob(str(path))))] or [path]
    files = [one for one in sorted(path.iterdir()) if one.is_file() and one.name[0] not in ".~"]
    arff = [one for one in files if one.suffix.lower() == ".arff"]
    others = [one for one in files if one.suffix.lower() in _TABLES]
    if arff and others:
        left_out = counted(len(others), "other table")
        notes.append(Note("arff-only", f"Read the ARFF files in {path}, and not its {left_out}."))
    if not (arff or others):
        raise InputError(f"The folder {path} holds no ARFF files or other tables.")
    return arff or others


def _read(data: Any, reading: Reading) -> Raw:
    if isinstance(data, tuple | list) and len(data) in (2, 3):
        return _of_arrays(*data, reading=reading)
    if is_path(data):
        reader = Reader(data, reading.options)
        (table, columns), name = read_named(reader), reader.name
        notes, locate, paths, weights = table.notes, table.locate, reader.paths, table.weights
    elif hasattr(data, "columns"):
        return _of_frame(data, reading)
    else:
        raise InputError("A data set is a path, a data frame, or a pair (X, y).")
    names, roles = list(columns), {} if weights is None else {"weights": weights}
    for role, given in reading.roles.items():
        roles[role] = columns[names[find_column(given, names, name)]] if is_path(given) else given
    unused = {names[find_column(one, names, name)] for one in _unused(reading)}
    columns = {key: one for key, one in columns.items() if key not in unused}
    if len(columns) < 2:
        raise InputError(f"{name} needs a column of labels, and one or more attributes.")
    y = pop_labels(columns, reading.label, name, notes)
    described = (
        f"Column {quoted(one)} of {name}" for one in (y.name, reading.weights, reading.groups)
    )
    source = Source(*described)._replace(row=locate)  # type: ignore[arg-type]
    return Raw(pl.DataFrame(columns), y, roles, source, notes, paths)


def _unused(reading: Reading) -> list[str]:
    return [*reading.ignore, *filter(is_path, reading.roles.values())]


def _of_frame(frame: Any, reading: Reading) -> Raw:
    names = list(frame.columns)
    unused = _unused(reading)
    label = reading.label or [name for name in names if name not in unused][-1]
    label = names[find_column(str(label), [*map(str, names)], "The table")]
    return _of_arrays(
        frame, frame[label], reading=replace(reading, ignore=[*reading.ignore, label])
    )


def _of_arrays(X: Any, y: Any, groups: Any = None, *, reading: Reading) -> Raw:
    roles = reading.roles | ({} if groups is None else {"groups": groups})
    if unused := _unused(reading):
        names = list(getattr(X, "columns", ()))
        found = {one: names[find_column(str(one), [*map(str, names)], "X")] for one in unused}
        roles = {role: X[found[one]] if is_path(one) else one for role, one in roles.items()}
        X = X[[name for name in names if name not in found.values()]]
    return Raw(X, y, roles)


def _leave_out_ids(raw: Raw, reading: Reading) -> None:
    kept = list(reading.options.nominal)
    ids = [one.name for one in raw.X if names_the_rows(one) and find(one.name, kept) is None]
    if ids and len(ids) < raw.X.width:
        raw.X = raw.X.drop(ids)
        message = f"Left out {listing(ids)}, which only names the rows. --nominal would keep it."
        raw.notes.append(Note("id-column", message))


def _followed_by(train: Raw, test: Raw) -> Raw:
    rows = len(train.y)

    def stacked(first: Any, second: Any) -> Any:
        if isinstance(first, pl.Series) and isinstance(second, pl.Series):
            if first.dtype != second.dtype and pl.Enum in (first.dtype, second.dtype):
                first, second = first.cast(pl.String), second.cast(pl.String)
            if first.dtype.is_numeric() != second.dtype.is_numeric() and second.count():
                raise InputError(f"Column {quoted(first.name)} holds numbers in only one set.")
            parts = [one.alias(first.name).to_frame() for one in (first, second)]
            return pl.concat(parts, how="vertical_relaxed").to_series()
        if isinstance(first, pl.DataFrame):
            places = (find_column(name, second.columns, "The test set") for name in first.columns)
            return pl.DataFrame([*map(stacked, first, map(second.to_series, places))])
        if hasattr(first, "iloc") and hasattr(second, "iloc"):
            import pandas

            return pandas.concat([first, second[first.columns] if first.ndim > 1 else second])
        return np.concatenate([first, second])

    if train.roles.keys() != test.roles.keys():
        raise InputError("The training and the test set need the same groups and weights.")
    roles = {role: stacked(one, test.roles[role]) for role, one in train.roles.items()}
    source = train.source._replace(
        row=lambda i: train.source.row(i) if i < rows else test.source.row(i - rows)
    )
    X, y = stacked(train.X, test.X), stacked(train.y, test.y)
    return Raw(X, y, roles, source, train.notes + test.notes, train.paths + test.paths, rows)
