"""From the cells under a header to columns of data, for text files and sheets alike."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import polars as pl

from rocwise.core.errors import InputError, counted, listing, quoted
from rocwise.core.labels import folded
from rocwise.core.results import Note
from rocwise.core.two_classes import MISSING_MARKERS
from rocwise.core.types import Array
from rocwise.tables.header import Row, filled, is_data
from rocwise.tables.numbers import Converter, largest_size, looks_numeric
from rocwise.tables.table import Column, ReadOptions, Role, Table

# A summary word may also be a class or a grade, so it counts only at the end and if it is new.
_SUBTOTAL = re.compile(r"((sub|grand)[ -]?totals?|zwischensumme|sous-total|小计|小計):?")
_SUMMARY = re.compile(
    r"(totals?|sum|mean|average|avg|overall)( \(.*\))?[:.]?|total .*"
    r"|(summe|gesamt(ergebnis)?|mittelwert|totale|totaal|somme|moyenne|итого|всего"
    r"|合计|总计|总和|平均值?|合計|總計|합계):?"
)
_MOST_FOOTER_ROWS = 30
_ROWS_TO_TRUST_A_SUM = 10


class Body(NamedTuple):
    """The rows under a header, which are numbered from 0."""

    source: str
    unit: str
    """What the user calls a row of the file."""
    above: int
    """How many of those lie above the header and were passed over."""
    header: Row
    sample: Sequence[Row]
    """The first rows, whole."""
    cells: list[pl.Series]
    """The selected columns: as text, or as numbers if that is all they hold."""
    empty: Array
    doubtful: Array
    """Rows beyond the sample that deserve a closer look."""
    row: Callable[[int], Row]
    number: Callable[[int], int]
    """A row's number in the user's terms."""
    file_mark: Callable[[], str | None]
    """The decimal mark that the file shows, for columns that show none of their own."""
    numbers: dict[int, pl.Series]
    """By position, the values of cells that the file stores as numbers."""


def read_body(body: Body, columns: Sequence[Column], options: ReadOptions) -> tuple[Table, Array]:
    """The table, and the rows that were left out of it."""
    height = len(body.cells[0])
    if any(column.role is Role.ANY for column in columns) and is_data(body.header, body.sample):
        raise InputError(
            f"{body.source} seems to have no header: it starts with {listing(body.header)}. "
            "Add a row of column names."
        )
    others = dict(_rows_that_are_not_data(body, columns, height))
    skipped = np.union1d(body.empty, np.array(list(others), np.int64))
    if len(skipped) == height:
        raise InputError(f"{body.source} has a header but no rows of data.")
    kept_before = skipped - np.arange(len(skipped))

    def locate(index: int) -> str:
        row = index + int(np.searchsorted(kept_before, index, side="right"))
        place = f"{body.unit} {body.number(row):,} of {body.source}"
        return place if body.unit == "row" else f"row {index + 1:,} ({place})"

    def data(cells: pl.Series) -> pl.Series:
        if not len(skipped) or skipped[0] == height - len(skipped):
            return cells.head(height - len(skipped))
        keep = np.ones(height, np.bool_)
        keep[skipped] = False
        return cells.filter(pl.Series(keep))

    converter = Converter(locate, options.decimal, body.file_mark)
    stored = {position: data(numbers) for position, numbers in body.numbers.items()}
    values = [
        converter.convert(data(cells), name, role, stored.get(position))
        for (position, name, role), cells in zip(columns, body.cells, strict=True)
    ]
    notes = [*_skip_notes(body, others, height), *_sum_notes(values, locate)]
    return Table([column.name for column in columns], values, locate, notes), skipped


def _rows_that_are_not_data(
    body: Body, columns: Sequence[Column], height: int
) -> Iterator[tuple[int, str]]:
    """Each such row, and what it is instead."""
    empty = set(
        body.empty[(body.empty < len(body.sample)) | (body.empty >= height - 1000)].tolist()
    )

    @cache
    def values(position: int) -> Counter[str]:
        return Counter(folded(row[position]) for row in body.sample if len(row) > position)

    def is_new(row: Row, position: int, index: int) -> bool:
        """Whether this cell's text is neither in the row above nor in another near the top."""
        repeats_above = index > 0 and body.row(index - 1)[position : position + 1] == [
            row[position]
        ]
        return not repeats_above and values(position)[folded(row[position])] <= (
            index < len(body.sample)
        )

    def kind(index: int, at_end: bool) -> str | None:
        row = body.row(index)
        positions = filled(row)
        if not positions:
            return None
        first = row[positions[0]].strip()
        if _SUBTOTAL.fullmatch(folded(first)):
            return "a totals row"
        if at_end and _SUMMARY.fullmatch(folded(first)) and is_new(row, positions[0], index):
            return "a totals row"
        if len(positions) == 1 < len(body.header) and not looks_numeric(first):
            if folded(first) in MISSING_MARKERS:
                return None
            if first.startswith("#"):
                return "a comment"
            set_apart = " " in first or not first[0].isalnum() or index - 1 in empty
            if at_end and set_apart:
                return "a footer" if is_new(row, positions[0], index) else None
        return None

    for index in dict.fromkeys([*range(len(body.sample)), *body.doubtful.tolist()]):
        if found := kind(index, at_end=False):
            yield index, found
    last = _last_filled(body.empty, height)
    for index in range(last, max(last - _MOST_FOOTER_ROWS, 0), -1):
        if found := kind(index, at_end=True):
            yield index, found
        elif index not in body.empty:
            break
    if len(body.sample) > 2 and _holds_units(body.sample, columns, is_new):
        yield 0, "units or a rule under the header"
    if all(cells.dtype == pl.String for cells in body.cells):
        repeats = (body.cells[-1] == columns[-1].name).arg_true()
        for column, cells in zip(columns, body.cells, strict=True):
            repeats = repeats.filter(
                cells.gather(repeats).str.strip_chars("\ufeff ") == column.name
            )
        yield from ((index, "the header again") for index in repeats)


def _holds_units(
    sample: Sequence[Row], columns: Sequence[Column], is_new: Callable[[Row, int, int], bool]
) -> bool:
    """Whether the first row has no numbers and no known class, but text where numbers follow."""
    row, below = sample[:2]
    if any(map(looks_numeric, row)):
        return False
    over_numbers = [cell for cell, under in zip(row, below, strict=False) if looks_numeric(under)]
    words = (
        {folded(cell) for cell in over_numbers} - (MISSING_MARKERS - {"-"}) - {"", "inf", "-inf"}
    )
    classes = [c.position for c in columns if c.role is Role.LABEL] or [columns[-1].position]
    known = [p for p in classes if p in filled(row) and not is_new(row, p, 0)]
    return bool(words) and not known


def _last_filled(empty: Array, height: int) -> int:
    trailing = np.count_nonzero(empty == np.arange(height - len(empty), height))
    return height - int(trailing) - 1


def _skip_notes(body: Body, others: dict[int, str], height: int) -> Iterator[Note]:
    parts = [f"{counted(body.above, body.unit)} above the header"] if body.above else []
    empty = body.empty[body.empty < _last_filled(body.empty, height)]
    if len(empty):
        first = f"{body.unit} {body.number(int(empty[0])):,}"
        parts.append(f"{counted(len(empty), f'empty {body.unit}')} (first {first})")
    for index in sorted(others)[:5]:
        row = body.row(index)
        text = quoted(row[filled(row)[0]].strip())
        parts.append(f"{body.unit} {body.number(index):,} ({others[index]}: {text})")
    if len(others) > 5:
        parts.append(f"{len(others) - 5:,} more of the kind")
    if parts:
        yield Note("skipped-lines", f"In {body.source}, skipped {'; '.join(parts)}.")


def _sum_notes(values: Sequence[pl.Series], locate: Callable[[int], str]) -> Iterator[Note]:
    """A totals row that nothing names as one still gives itself away."""
    numbers = [column for column in values if column.dtype == pl.Float64 and column[-1]]
    if len(values[0]) <= _ROWS_TO_TRUST_A_SUM or not numbers:
        return

    def ends_in_sum(column: pl.Series) -> bool:
        above = column.head(-1)
        stands_out = abs(column[-1]) >= largest_size(above.head(1000))
        return stands_out and math.isclose(column[-1], above.sum(), rel_tol=1e-4)

    if all(map(ends_in_sum, numbers)):
        yield Note(
            "maybe-totals",
            f"The numbers in {locate(len(values[0]) - 1)} are the sums of those above. "
            "If it is a totals row, remove it.",
        )
