"""From the cells under a header to columns of data, for text files and sheets alike."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from rocwise.core.errors import InputError, NoRowsError, counted, listing, quoted
from rocwise.core.results import Note
from rocwise.core.types import Array
from rocwise.tables.header import Row, filled, is_data
from rocwise.tables.non_data import MAYBE_TOTALS, RowJudge
from rocwise.tables.numbers import Converter, Habits, largest_size
from rocwise.tables.table import Column, ReadOptions, Role, Table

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
    habits: Callable[[], Habits]
    numbers: dict[int, pl.Series]
    """By position, the values of cells that the file stores as numbers."""
    first_row: int = 0
    """How many rows lie in earlier pieces of the file."""


def read_body(body: Body, columns: Sequence[Column], options: ReadOptions) -> tuple[Table, Array]:
    """The table, and the rows that were left out of it."""
    height = len(body.cells[0])
    if any(column.role is Role.ANY for column in columns) and is_data(body.header, body.sample):
        raise InputError(
            f"{body.source} seems to have no header: it starts with {listing(body.header)}. "
            "Add a row of column names."
        )
    others = dict(_rows_that_are_not_data(body, columns, height))
    doubts = [index for index, kind in others.items() if kind == MAYBE_TOTALS]
    others = {index: kind for index, kind in others.items() if kind != MAYBE_TOTALS}
    skipped = np.union1d(body.empty, np.array(list(others), np.int64))
    if len(skipped) == height:
        raise NoRowsError(f"{body.source} has a header but no rows of data.")
    kept_before = skipped - np.arange(len(skipped))

    def locate(index: int) -> str:
        row = index + int(np.searchsorted(kept_before, index, side="right"))
        place = f"{body.unit} {body.number(row):,} of {body.source}"
        return place if body.unit == "row" else f"row {body.first_row + index + 1:,} ({place})"

    def data(cells: pl.Series) -> pl.Series:
        if not len(skipped) or skipped[0] == height - len(skipped):
            return cells.head(height - len(skipped))
        keep = np.ones(height, np.bool_)
        keep[skipped] = False
        return cells.filter(pl.Series(keep))

    converter = Converter(locate, options.decimal, body.habits)
    stored = {position: data(numbers) for position, numbers in body.numbers.items()}
    values = [
        converter.convert(data(cells), name, role, stored.get(position))
        for (position, name, role), cells in zip(columns, body.cells, strict=True)
    ]
    notes = [
        *_skip_notes(body, others, height),
        *_doubt_notes(body, doubts),
        *_sum_notes(values, locate),
    ]
    return Table([column.name for column in columns], values, locate, notes), skipped


def _rows_that_are_not_data(
    body: Body, columns: Sequence[Column], height: int
) -> Iterator[tuple[int, str]]:
    """Each such row, and what it is instead."""
    classes = [c.position for c in columns if c.role is Role.LABEL] or [columns[-1].position]
    judge = RowJudge(body.sample, len(body.header), classes, body.row)
    for index in dict.fromkeys([*range(len(body.sample)), *body.doubtful.tolist()]):
        if found := judge.kind(index, at_end=False):
            yield index, found
    last = _last_filled(body.empty, height)
    for index in range(last, max(last - _MOST_FOOTER_ROWS, 0), -1):
        if found := judge.kind(index, at_end=True):
            yield index, found
        elif filled(body.row(index)):
            break
    if judge.starts_with_units():
        yield 0, "units or a rule under the header"
    if all(cells.dtype == pl.String for cells in body.cells):
        repeats = (body.cells[-1] == columns[-1].name).arg_true()
        for column, cells in zip(columns, body.cells, strict=True):
            repeats = repeats.filter(
                cells.gather(repeats).str.strip_chars("\ufeff ") == column.name
            )
        yield from ((index, "the header again") for index in repeats)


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


def _doubt_notes(body: Body, doubts: Sequence[int]) -> Iterator[Note]:
    if doubts:
        row = body.row(doubts[0])
        yield Note(
            "maybe-totals",
            f"In {body.source}, {counted(len(doubts), body.unit)} could be totals but passed for "
            f"data, such as {body.unit} {body.number(doubts[0]):,} "
            f"({quoted(row[filled(row)[0]])}). Remove any that are totals.",
        )


def _sum_notes(values: Sequence[pl.Series], locate: Callable[[int], str]) -> Iterator[Note]:
    """A totals row that nothing names as one still gives itself away."""
    numbers = [column for column in values if column.dtype in (pl.Float64, pl.Int64) and column[-1]]
    if len(values[0]) <= _ROWS_TO_TRUST_A_SUM or not numbers:
        return

    def ends_in_sum(column: pl.Series) -> bool:
        above = column.head(-1)
        stands_out = abs(column[-1]) >= largest_size(above.head(1000))
        return stands_out and math.isclose(column[-1], above.sum(), rel_tol=1e-4)

    if 2 * sum(map(ends_in_sum, numbers)) >= len(numbers):
        yield Note(
            "maybe-totals",
            f"The numbers in {locate(len(values[0]) - 1)} are the sums of those above. "
            "If it is a totals row, remove it.",
        )
