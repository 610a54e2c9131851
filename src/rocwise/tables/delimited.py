"""CSV and its kin. Polars parses the columns in use while `audit` checks the shape of every row."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, lru_cache, partial
from itertools import pairwise

import numpy as np
import polars as pl

from rocwise.core.arrays import LARGEST_EXACT_INTEGER
from rocwise.core.errors import InputError, counted, quoted
from rocwise.core.results import Note
from rocwise.core.types import Array
from rocwise.tables.audit import Audit, Mark, audit
from rocwise.tables.body import Body, read_body
from rocwise.tables.dialect import (
    Dialect,
    find_dialect,
    parse,
    with_line_feeds,
    with_standard_quotes,
)
from rocwise.tables.document import Document
from rocwise.tables.header import Row
from rocwise.tables.numbers import habits, largest_size, looks_numeric
from rocwise.tables.table import DECIMAL_MARKS, Column, ReadOptions, Request, Role, Table, select

_MOST_DOUBTFUL_ROWS = 10_000
_SMALL_INTEGER = re.compile(r"-?[1-9]?\d|")
_ZLIB_LOOKALIKE = b"x^"  # Polars would try to unpack a file that starts so.


def read_delimited(document: Document, request: Request, options: ReadOptions) -> Table:
    if document.read(len(_ZLIB_LOOKALIKE)) == _ZLIB_LOOKALIKE:
        document = document.rewritten("\ufeff" + document.text())
    head = document.head()
    if any(line.endswith("\r") for line in head):
        return read_delimited(with_line_feeds(document), request, options)
    dialect, start = locate_body(document, head, request)
    columns = select(request, dialect.header, document.name, options)
    usual = cache(partial(habits, dialect.sample, dialect.separator))
    if options.decimal is not None:
        decimal_comma = points_may_group = DECIMAL_MARKS[options.decimal] == ","
    elif dialect.separator == ",":
        decimal_comma = points_may_group = False
    else:
        decimal_comma, points_may_group = usual().mark == ",", usual().points_may_group
    with ThreadPoolExecutor(1) as helper:
        auditing = helper.submit(audit, document, start, dialect.separator, len(dialect.header))
        cells = _typed_cells(document, dialect, columns, decimal_comma)
        shape = auditing.result()
    if not shape.standard:
        standard = with_standard_quotes(with_line_feeds(document), dialect)
        return read_delimited(standard, request, options)

    rows = _Rows(document, dialect, shape)
    empty, short, long = shape.rows()
    rows.check_quotes()
    if len(long):
        raise rows.too_many_fields(int(long[0]))
    if cells is None or not _exact(cells, may_be_thousands=points_may_group and shape.has_points):
        cells = _cells(document, dialect, columns, {})
    body = Body(
        source=document.name,
        unit="line",
        above=dialect.lines_above,
        header=dialect.header,
        sample=dialect.sample[: rows.count],
        cells=cells,
        empty=empty,
        doubtful=short[:_MOST_DOUBTFUL_ROWS],
        row=rows.cells,
        number=rows.line,
        habits=usual,
        numbers={},
        first_row=document.first_row,
    )
    if not shape.ends_in_newline and rows.count - 1 in short[-1:] and rows.is_cut_off(short):
        raise rows.truncated()
    table, skipped = read_body(body, columns, options)
    table.separator, table.decimal_comma = dialect.separator, decimal_comma
    if dialect.has_row_names:
        message = (
            f"Rows of {document.name} have one field more than the header, read as R's row names."
        )
        table.notes.append(Note("row-names", message))
    if len(short := np.setdiff1d(short, skipped)):
        table.notes.append(rows.short_note(short))
    return table


def locate_body(document: Document, head: list[str], request: Request) -> tuple[Dialect, Mark]:
    dialect = find_dialect(head, request, document.name)
    offset = document.bom_size() + len("".join(head[: dialect.body_line]).encode())
    return dialect, Mark(0, offset, document.first_line + dialect.body_line + 1)


def _typed_cells(
    document: Document, dialect: Dialect, columns: Sequence[Column], decimal_comma: bool
) -> list[pl.Series] | None:
    """The columns, with plain numbers parsed on the way in; None if one is not plain after all."""
    types: dict[int, type[pl.DataType]] = {}
    for position, _, role in columns:
        sample = (row[position] for row in dialect.sample if len(row) > position)
        if role is Role.NUMBER:
            types[position] = pl.Float64
        elif role is Role.LABEL and all(map(_SMALL_INTEGER.fullmatch, sample)):
            types[position] = pl.Int8
    types |= {position: pl.String for position, _, role in columns if role is Role.TEXT}
    try:
        return _cells(document, dialect, columns, types, decimal_comma)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
        return None


def _exact(cells: Sequence[pl.Series], may_be_thousands: bool) -> bool:
    """Floats merge huge integers, and Polars always reads 1.234 as a decimal."""
    limit = 1 if may_be_thousands else LARGEST_EXACT_INTEGER
    return all(largest_size(column) < limit for column in cells if column.dtype == pl.Float64)


def _cells(
    document: Document,
    dialect: Dialect,
    columns: Sequence[Column],
    types: dict[int, type[pl.DataType]],
    decimal_comma: bool = False,
) -> list[pl.Series]:
    scan = pl.scan_csv(
        document.content,
        has_header=False,
        separator=dialect.separator,
        skip_lines=dialect.body_line,
        schema={str(i): types.get(i, pl.String) for i in range(len(dialect.header))},
        decimal_comma=decimal_comma,
        truncate_ragged_lines=True,
        extra_columns="ignore",
        missing_columns="insert",
        glob=False,
    )
    frame = scan.select(*dict.fromkeys(str(column.position) for column in columns)).collect()
    return [frame[str(column.position)] for column in columns]


class _Rows:
    """Single rows, whole and with their line numbers, for checks and messages."""

    def __init__(self, document: Document, dialect: Dialect, shape: Audit) -> None:
        self._document, self._dialect, self._marks = document, dialect, shape.marks
        self._piece = lru_cache(2)(self._read_piece)
        self.count = shape.marks[-1].row

    def cells(self, index: int) -> Row:
        if index < len(self._dialect.sample) - 1:  # The sample may end within its last row.
            return self._dialect.sample[index]
        return self._find(index)[1]

    def line(self, index: int) -> int:
        return self._find(index)[0]

    def check_quotes(self) -> None:
        """Two stray quotes can make one cell of the rows between them, in the standard form."""
        separator, first = self._dialect.separator, self.cells(0) if self.count else []
        numeric = [at for at, cell in enumerate(first) if looks_numeric(cell)]

        def is_row(line: bytes) -> bool:
            cells = line.decode(errors="replace").split(separator)
            return len(cells) == len(first) and all(looks_numeric(cells[at]) for at in numeric)

        for at, (start, stop) in enumerate(pairwise(self._marks)):
            if stop.line - start.line == stop.row - start.row or not (numeric or separator == "\t"):
                continue
            lines, starts = self._piece(at)
            for top, end in pairwise(starts.tolist()):
                if end - top > 1 and all(map(is_row, lines[top:end])):
                    raise InputError(
                        f"Line {start.line + top:,} of {self._document.name} opens a quote that "
                        f"runs to line {start.line + end - 1:,}, though each line looks like "
                        "a row. Remove the stray quotes, or double them within a quoted value."
                    )

    def is_cut_off(self, short: Array) -> bool:
        """Whether a short last row is neither a footer nor one of many."""
        row = self.cells(self.count - 1)
        text = row[0].strip()
        is_footer = text.count(" ") >= min(len(row), 2) or not text[:1].isalnum()
        return not is_footer and len(short) == 1

    def too_many_fields(self, index: int) -> InputError:
        return InputError(
            f"{self._describe(index)}. Put quotes around any value that holds "
            f"{quoted(self._dialect.separator)}, or save the file with another separator."
        )

    def truncated(self) -> InputError:
        return InputError(
            f"{self._describe(self.count - 1)}, and the file stops there. It seems to be "
            "truncated: export it again, or remove that line."
        )

    def short_note(self, rows: Array) -> Note:
        return Note(
            "short-rows",
            f"{self._describe(int(rows[0]))}. In {counted(len(rows), 'such row')}, the last "
            "fields are taken to be empty.",
        )

    def _describe(self, index: int) -> str:
        line, row = self._find(index)
        return (
            f"Line {line:,} of {self._document.name} ({quoted(self._dialect.separator.join(row))}) "
            f"has {counted(len(row), 'field')} where the header has {len(self._dialect.header):,}"
        )

    def _find(self, index: int) -> tuple[int, Row]:
        at = bisect_right(self._marks, index, key=lambda mark: mark.row) - 1
        lines, starts = self._piece(at)
        first, stop = starts[index - self._marks[at].row :][:2].tolist()
        text = b"\n".join(lines[first:stop]).decode(errors="replace")
        ((_, row),) = parse([text], self._dialect.separator, self._document.name)
        return self._marks[at].line + first, row

    def _read_piece(self, at: int) -> tuple[list[bytes], Array]:
        """The lines between two marks, and at which of them rows start."""
        start, stop = self._marks[at : at + 2]
        with self._document.open() as file:
            file.seek(start.offset)
            lines = file.read(stop.offset - start.offset).split(b"\n")
        quotes = np.cumsum([0, *(line.count(b'"') for line in lines)])
        return lines, np.flatnonzero(quotes % 2 == 0)
