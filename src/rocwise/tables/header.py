"""Which of a table's first rows is its header."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from rocwise.core.labels import folded
from rocwise.tables.numbers import looks_numeric
from rocwise.tables.table import Request

Row = Sequence[str]

_MOST_ROWS_ABOVE = 200


class Candidate(NamedTuple):
    """Of two ways to read a file, the greater candidate is the better."""

    names_found: int
    regularity: float
    """The share of rows that lie under the header and have the usual number (over 1) of fields."""
    row: int


def find_header(rows: Sequence[Row], request: Request) -> Candidate:
    """The first row with all the requested names or, failing that, that heads every column."""
    wanted = {folded(name) for name, _ in request}

    def names_found(row: Row) -> int:
        return (
            len(wanted.intersection(folded(cell).removeprefix("# ") for cell in row))
            if wanted
            else 0
        )

    complete = (
        i
        for i, row in enumerate(rows[:_MOST_ROWS_ABOVE])
        if wanted and names_found(row) == len(wanted)
    )
    index = next(complete, None)
    if index is None:
        index = _first_full_row(rows[: 2 * _MOST_ROWS_ABOVE])
    lengths = Counter(len(row) for row in rows[index:] if len(row) > 1)
    usual = max(lengths.values(), default=0) if rows and len(rows[index]) > 1 else 0
    regularity = usual / max(sum(map(any, rows)), 1)
    return Candidate(names_found(rows[index]) if rows else 0, regularity, index)


def is_data(header: Row, sample: Sequence[Row]) -> bool:
    """Whether each name is a number or a value of its own column. pandas' 0, 1, 2 are names."""
    names = [name for name in header if name]
    if names == [str(number) for number in range(len(names))]:
        return False
    others = [row for row in sample if [cell.strip() for cell in row] != list(header)]
    like_data = [
        looks_numeric(header[at]) or any(row[at : at + 1] == [header[at]] for row in others)
        for at in filled(header)
    ]
    return all(like_data[len(like_data) > 2 :])  # The first may be an id.


def filled(row: Row) -> list[int]:
    return [position for position, cell in enumerate(row) if cell.strip()]


def _first_full_row(rows: Sequence[Row]) -> int:
    positions = {index: found for index, row in enumerate(rows) if (found := filled(row))}
    lower_half = list(positions.values())[len(positions) // 2 :]
    uses = Counter(position for found in lower_half for position in found)
    in_use = sorted(position for position, count in uses.items() if 2 * count > len(lower_half))
    for index, found in positions.items():
        row, below = rows[index], rows[index + 1] if rows[index + 1 :] else ()
        is_detail = row[found[0]].strip().endswith(":") and not row[found[-1]].strip().endswith(":")
        is_title = row[found[0]].startswith("#") or any(map(looks_numeric, row[1:]))
        words_below = len(filled(below)) >= len(found) and not any(map(looks_numeric, below))
        if is_detail or (is_title and words_below) or len(found) == 1 < len(in_use):
            continue
        # A column of row names has no name, and R leaves out its field too.
        shifted = len(found) == len(in_use) - 1 and any(map(looks_numeric, below))
        if shifted or set(in_use[1:]) <= set(found):
            return index
    return next((index for index, found in positions.items() if len(found) > 1), 0)
