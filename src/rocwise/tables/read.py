"""The one way in for tables: a data frame, a file, several files, or a folder of Parquet files."""

import glob
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import accumulate
from os import PathLike
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import polars as pl

from rocwise.core.errors import InputError, NoRowsError, listing, quoted, suggestion
from rocwise.core.files import user_path
from rocwise.core.fingerprints import as_read
from rocwise.core.labels import folded
from rocwise.core.lazy import lazy
from rocwise.tables import weka
from rocwise.tables.document import STANDARD_INPUT, Document, Partition, Piece, open_document
from rocwise.tables.formats import recognise
from rocwise.tables.frames import Frame
from rocwise.tables.table import HeaderFound, ReadOptions, Request, Table

_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"


class Reader:
    """An opened input, from which columns can be read more than once, even if it is a pipe."""

    def __init__(self, data: Any, options: ReadOptions) -> None:
        self._data, self._options = data, options
        found = input_files(data)
        self.paths = tuple(found)
        self._files = []
        if isinstance(data, Piece):
            self.paths = (data.path,)
            with reading(Document(data.name, data.path)):
                self._files.append(recognise(data.open(), options.encoding))
        for path, partition in found.items():
            with reading(Document(str(path), path)):
                document = replace(open_document(path), partition=partition)
                self._files.append(recognise(document, options.encoding))

    @lazy
    def _frame(self) -> Frame:
        return Frame(self._data)

    @property
    def name(self) -> str:
        return self._files[0][0].name if self._files else "the table"

    def read(self, request: Request) -> Table:
        if not self._files:
            return self._frame.read(request)
        tables = {}
        for document, read in self._files:
            # Among several files, one with no rows is an empty part.
            with reading(document), suppress(*[NoRowsError] * (len(self._files) > 1)):
                table = read(document, request, self._options)
                if not len(table.columns[0]):
                    raise NoRowsError(f"{document.name} has column names but no rows of data.")
                tables[document.name] = table
        if not tables:
            raise InputError(f"Neither {self.name} nor the other files have any rows of data.")
        return _stacked([*tables.values()], [*tables])

    def header(self, likely: Request) -> list[str]:
        """The names of the columns. The `likely` ones help to find the row that holds them."""
        if not self._files:
            return self._frame.header
        document, read = self._files[0]
        try:
            with reading(document):
                return read(document, likely, replace(self._options, header_only=True)).names
        except HeaderFound as found:
            return list(found.names)

    def weka_predictions(self) -> tuple[Table, list[str]] | None:
        if not any(read is weka.read_weka for _, read in self._files):
            return None
        if self._files[1:]:
            raise InputError("WEKA's predictions have no row ids to pair. Give one file at a time.")
        with reading(self._files[0][0]):
            return weka.read_predictions(self._files[0][0])


def input_files(data: Any) -> dict[Path, Partition]:
    """The files that `data` names, if it names any."""
    names = data if isinstance(data, list | tuple) else [data]
    if not names or not all(isinstance(name, str | PathLike) for name in names):
        return {}
    if "" in names:
        raise InputError("The path is empty. Name a file.")
    files = [file for name in names for file in _expand(user_path(name)).items()]
    if len({path.resolve() for path, _ in files}) < len(files):
        raise InputError(
            f"A file is named twice among {listing([str(path) for path, _ in files])}."
        )
    return {as_read(path): partition for path, partition in files}


def _partition(part: Path) -> Partition:
    pairs = (folder.partition("=") for folder in part.parent.parts if "=" in folder)
    return tuple((key, unquote(value).replace(_NULL_PARTITION, "")) for key, _, value in pairs)


def _expand(path: Path) -> dict[Path, Partition]:
    with reading(Document(str(path), path)):
        if path.is_dir():
            # Writers keep their markers and unfinished parts under names like _SUCCESS and .crc.
            parts = [
                part
                for part in sorted(path.rglob("*"))
                if part.suffix.lower() in (".parquet", ".parq", ".pq") and part.is_file()
                if not any(name[0] in "._" for name in part.relative_to(path).parts)
            ]
            if not parts:
                raise InputError(
                    f"The folder {path} holds no Parquet files. Name the files to read."
                )
            return {part: _partition(part.relative_to(path)) for part in parts}
        if path == STANDARD_INPUT or path.exists():
            return {path: ()}
        if matches := sorted(glob.glob(str(path))):
            return {Path(match): () for match in matches}
        neighbours = [file.name for file in path.parent.glob(f"*{glob.escape(path.suffix)}")]
    hint = suggestion(path.name, neighbours) if neighbours else "Check the path."
    raise InputError(f"There is no file {path}. {hint}")


@contextmanager
def reading(document: Document) -> Iterator[None]:
    try:
        yield
    except (OSError, pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        if "utf-8" in str(error).lower().replace("utf8", "utf-8"):
            document.text()  # Raises, with the place.
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"Cannot read {document.name}: {error.strerror}.") from None
        reason = str(error).partition("\n")[0][:200]
        raise InputError(
            f"Cannot read {document.name}, which may be truncated or damaged: {reason}"
        ) from None


def _stacked(tables: Sequence[Table], paths: Sequence[str]) -> Table:
    first = tables[0]
    if not tables[1:]:
        return first
    for table, path in zip(tables, paths, strict=True):
        if list(map(folded, table.names)) != list(map(folded, first.names)):
            raise InputError(
                f"{path} has the columns {listing(table.names)}, but {paths[0]} has "
                f"{listing(first.names)}. Files that are read together must agree."
            )
    lengths = [len(table.columns[0]) for table in tables]
    starts = [0, *accumulate(lengths)]

    def locate(index: int) -> str:
        at = bisect_right(starts, index) - 1
        return tables[at].locate(index - starts[at])

    def stack(name: str, parts: Sequence[pl.Series]) -> pl.Series:
        if len({part.dtype for part in parts}) > 1:
            parts = [
                p.cast(pl.String) if p.dtype in (pl.Enum, pl.Categorical) else p for p in parts
            ]
        try:
            return pl.concat(
                [part.to_frame(name) for part in parts], how="vertical_relaxed"
            ).to_series()
        except pl.exceptions.PolarsError:
            raise InputError(
                f"The files hold different kinds of value in column {quoted(name)}."
            ) from None

    by_column = zip(*(table.columns for table in tables), strict=True)
    columns = [stack(name, parts) for name, parts in zip(first.names, by_column, strict=True)]
    weights = None
    if any(table.weights is not None for table in tables):
        ones = (pl.ones(length, eager=True) for length in lengths)
        parts = [o if t.weights is None else t.weights for t, o in zip(tables, ones, strict=True)]
        weights = stack("weight", parts)
    notes = [note for table in tables for note in table.notes]
    return Table(first.names, columns, locate, notes, weights, first.separator, first.decimal_comma)
