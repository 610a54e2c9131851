"""Excel and OpenDocument workbooks, parsed by fastexcel."""

import re
import zipfile
from typing import NamedTuple

import fastexcel
import numpy as np
import polars as pl

from rocwise.core.errors import InputError, listing, quoted, suggestion
from rocwise.core.labels import find
from rocwise.core.results import Note
from rocwise.tables.body import Body, read_body
from rocwise.tables.document import Document
from rocwise.tables.header import Candidate, Row, filled, find_header
from rocwise.tables.limits import MAX_CELLS, check_cells, check_unpacked
from rocwise.tables.non_data import TOTAL_WORDS
from rocwise.tables.numbers import Habits
from rocwise.tables.table import Column, ReadOptions, Request, Role, Table, select

_HEAD_ROWS, _HEAD_CELLS = 1000, 100_000


class _Sheet(NamedTuple):
    name: str
    text: pl.DataFrame
    head: list[Row]
    header: Candidate


def read_workbook(document: Document, request: Request, options: ReadOptions) -> Table:
    try:
        _check_size(document)
        book = fastexcel.read_excel(document.read())
        lacks_sheet = find(str(options.sheet), book.sheet_names) is None
        asked = None if options.sheet_is_optional and lacks_sheet else options.sheet
        sheet = _choose_sheet(book, request, asked, document.name)
        source = f"{document.name}, sheet {quoted(sheet.name)}"
        start = sheet.header.row + 1
        header = [name.strip() for name in sheet.head[start - 1]]
        columns = select(request, header, source, options)
        numbers = _stored_numbers(book, sheet, columns, start)
    except (fastexcel.FastExcelError, zipfile.BadZipFile, NotImplementedError) as error:
        raise InputError(
            f"{document.name} is not a workbook that can be read. It may be truncated, protected "
            f"by a password, or another kind of archive ({str(error).splitlines()[0]})."
        ) from None
    text = sheet.text.slice(start)
    is_empty = pl.all_horizontal(pl.all().str.strip_chars().fill_null("") == "")
    names_total = pl.any_horizontal(pl.all().str.contains(f"(?i){TOTAL_WORDS}")).fill_null(False)
    body = Body(
        source=source,
        unit="row",
        above=start - 1 if any(map(filled, sheet.head[: start - 1])) else 0,
        header=header,
        sample=sheet.head[start:],
        cells=[text.to_series(column.position) for column in columns],
        empty=np.flatnonzero(text.select(is_empty).to_series().to_numpy()),
        doubtful=np.flatnonzero(text.select(names_total).to_series().to_numpy())[:_HEAD_CELLS],
        row=lambda index: [cell or "" for cell in text.row(index)],
        number=lambda index: start + index + 1,
        habits=Habits,  # Number cells come with points, whatever the text cells use.
        numbers=numbers,
    )
    table, _ = read_body(body, columns, options)
    if asked is None and len(book.sheet_names) > 1:
        table.notes.insert(0, Note("sheet", f"Read {source}; --sheet chooses another."))
    return table


def _choose_sheet(
    book: fastexcel.ExcelReader, request: Request, asked: str | int | None, source: str
) -> _Sheet:
    """The sheet asked for, or else the only one with the columns."""
    names = book.sheet_names
    if asked is not None:
        index = find(str(asked), names)
        if index is None and str(asked).isdecimal() and 1 <= int(asked) <= len(names):
            index = int(asked) - 1
        if index is None:
            raise InputError(
                f"{source} has no sheet {quoted(asked)}. {suggestion(str(asked), names)}"
            )
        names = [names[index]]
    sheets = []
    for name in names:
        text = _load(book, name, "string")
        rows = text.head(min(_HEAD_ROWS, max(_HEAD_CELLS // (text.width or 1), 40))).rows()
        head: list[Row] = [[cell or "" for cell in row] for row in rows]
        if any(map(filled, head)):
            sheets.append(_Sheet(name, text, head, find_header(head, request)))
    if not sheets:
        raise InputError(
            f"{source} is empty{'' if asked is None else f' on sheet {quoted(asked)}'}."
        )

    def fit(sheet: _Sheet) -> tuple[int, bool]:
        return sheet.header.names_found, sum(len(filled(row)) > 1 for row in sheet.head) > 1

    best = [sheet for sheet in sheets if fit(sheet) == max(map(fit, sheets))]
    if len(best) > 1 and best[0].header.names_found == len({name for name, _ in request}):
        raise InputError(
            f"The sheets {listing([sheet.name for sheet in best])} of {source} could each be the "
            "table. Choose one with --sheet (in Python, sheet=)."
        )
    return best[0]


def _load(book: fastexcel.ExcelReader, name: str, dtype: fastexcel.DType) -> pl.DataFrame:
    """Every cell as one type, from the sheet's first row and its first column in use."""
    sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes=dtype)
    return pl.DataFrame(sheet) if sheet.width else pl.DataFrame()


def _stored_numbers(
    book: fastexcel.ExcelReader, sheet: _Sheet, columns: list[Column], start: int
) -> dict[int, pl.Series]:
    """The values of number cells, since as text fastexcel rounds them to nine decimals."""
    positions = [column.position for column in columns if column.role is not Role.LABEL]
    if not positions:
        return {}
    floats = _load(book, sheet.name, "float")
    # Text such as 1.234 loads as a float too, which matters beside decimal commas. It does not
    # load as a truth value, as a number does.
    has_commas = any(
        sheet.text.to_series(p).slice(start).str.contains(r"\d,\d").any() for p in positions
    )
    is_number = _load(book, sheet.name, "boolean") if has_commas else floats
    numbers = {}
    for position in positions:
        # Dates and truth values load as floats as well, but their text is no number.
        as_text = sheet.text.to_series(position).cast(pl.Float64, strict=False)
        other = as_text.is_null() | is_number.to_series(position).is_null()
        numbers[position] = floats.to_series(position).set(other, None).slice(start)
    return numbers


def _check_size(document: Document) -> None:
    with document.open() as file:
        if not zipfile.is_zipfile(file):  # The older binary format, which is small by design.
            return
        archive = zipfile.ZipFile(file)
        check_unpacked(
            sum(part.file_size for part in archive.infolist()), document.size(), document.name
        )
        for name in archive.namelist():
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                _check_extent(archive, name, document.name)


def _check_extent(archive: zipfile.ZipFile, name: str, source: str) -> None:
    """fastexcel holds every cell up to the last one filled, and aborts if memory runs out."""

    def extent(references: list[tuple[bytes, bytes]]) -> tuple[int, int]:
        letters = max(
            (letters for letters, _ in references), key=lambda s: (len(s), s), default=b""
        )
        columns = sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))
        return max((int(row) for _, row in references), default=0), columns

    with archive.open(name) as part:
        rows, columns = extent(re.findall(rb'dimension ref="\w+:([A-Z]+)(\d+)"', part.read(4096)))
    if rows * columns > MAX_CELLS:  # The declared extent counts cells that are only formatted.
        check_cells(
            *extent(re.findall(rb'c r="([A-Z]+)(\d+)"[^>]*(?<!/)>', archive.read(name))), source
        )
