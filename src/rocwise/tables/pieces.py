"""Files cut into pieces, each of which any thread or machine can read alone."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from rocwise.core.errors import NotExactError
from rocwise.tables.audit import Mark, audit
from rocwise.tables.columnar import read_parquet, scan_parquet
from rocwise.tables.delimited import locate_body, read_delimited
from rocwise.tables.document import Document, Partition, Piece, is_packed
from rocwise.tables.formats import recognise
from rocwise.tables.read import reading
from rocwise.tables.table import Request

_SAMPLE_BYTES = 1 << 16
_PACKED_ROW_BYTES = 8


def rough_rows(path: Path) -> int:
    """Exact for Parquet. For text, from the length of the first lines."""
    with reading(document := Document(str(path), path)):
        start = document.read(_SAMPLE_BYTES)
        if start.startswith(b"PAR1"):
            return int(scan_parquet(document).select(pl.len()).collect().item())
        lines = 0 if b"\0" in start or is_packed(start) else start.count(b"\n")
        return int(document.size() / (len(start) / lines if lines else _PACKED_ROW_BYTES))


def pieces(
    path: Path, partition: Partition, request: Request, encoding: str | None, rows: int
) -> Iterator[Piece]:
    """Of about so many rows. Only Parquet and plain delimited UTF-8 can be entered midway."""
    whole, document = Piece(str(path), path.absolute(), partition), Document(str(path), path)
    with reading(document):
        is_sealed = encoding is not None or is_packed(document.read(8)) or not document.size()
        read = None if is_sealed else recognise(document, None)[1]
        if read is None or (total := rough_rows(path)) <= rows:
            yield whole
        elif read is read_parquet:
            yield from (replace(whole, first_row=at, rows=rows) for at in range(0, total, rows))
        elif read is read_delimited:
            marks = _row_starts(document, request)
            for start, stop in _spaced(marks, rows):
                extent = marks[0].offset, start.offset, stop.offset
                lines = start.line - marks[0].line
                yield replace(whole, first_row=start.row, first_line=lines, extent=extent)
        else:
            yield whole


def _row_starts(document: Document, request: Request) -> list[Mark]:
    dialect, start = locate_body(document, document.head(), request)
    shape = audit(document, start, dialect.separator, len(dialect.header))
    if not shape.standard:
        raise NotExactError(f"{document.name}, with its stray quotes or bare carriage returns,")
    return shape.marks


def _spaced(marks: Sequence[Mark], rows: int) -> Iterator[tuple[Mark, Mark]]:
    """The last piece is never a sliver, in which a footer could not be told from the data."""
    start = marks[0]
    for mark in marks:
        if mark.row - start.row >= rows and 4 * (marks[-1].row - mark.row) >= rows:
            yield start, mark
            start = mark
    yield start, marks[-1]
