"""Numbers from text, as people and programs in many countries write them."""

import re
from collections.abc import Callable, Iterable
from itertools import islice
from typing import NamedTuple

import polars as pl

from rocwise.core.arrays import LARGEST_EXACT_INTEGER
from rocwise.core.errors import InputError, counted, quoted
from rocwise.core.two_classes import MISSING_MARKERS
from rocwise.tables.table import DECIMAL_MARKS, Role

_OTHER = {".": ",", ",": "."}
_NAMES = {".": "point", ",": "comma"}
_SAMPLE = 1000
_LOOKS_NUMERIC = re.compile(r"[+\-\u2212]?[\d.,' \xa0\u202f]*\d[.,]?([eE][+-]?\d+)? ?%?")


def looks_numeric(cell: str) -> bool:
    return len(cell) < 50 and _LOOKS_NUMERIC.fullmatch(cell.strip()) is not None


class Habits(NamedTuple):
    """What a file says about a column in which every number could be read two ways."""

    mark: str | None = None
    """Its decimal mark, where the separator and the other columns agree on one."""
    points_may_group: bool = False


def habits(rows: Iterable[Iterable[str]], separator: str) -> Habits:
    cells = (cell for row in rows for cell in row if "," in cell or "." in cell)
    shown = _evident_mark(_cleaned(pl.Series(list(islice(cells, _SAMPLE)), dtype=pl.String)))
    usual = {",": ".", ";": ","}.get(separator)  # Semicolons come from decimal-comma countries.
    return Habits(shown if shown == usual else None, separator != "," and (shown or usual) == ",")


def largest_size(numbers: pl.Series) -> float:
    low, high = numbers.to_frame("x").select(low=pl.min("x"), high=pl.max("x")).row(0)
    return float(max(-(low or 0), high or 0))


class Converter:
    """Turns one table's text columns into what their roles need."""

    def __init__(
        self,
        locate: Callable[[int], str],
        decimal: str | None,
        habits: Callable[[], Habits] = Habits,
    ) -> None:
        self._locate = locate
        self._chosen_mark = decimal and DECIMAL_MARKS[decimal]
        self._habits = habits

    def convert(
        self, column: pl.Series, name: str, role: Role, stored: pl.Series | None = None
    ) -> pl.Series:
        """`stored` has the values of any cells that the file holds as numbers rather than text."""
        if role is Role.TEXT and stored is not None:  # Put back the digits that the text lacks.
            rounded = (stored != column.cast(pl.Float64, strict=False)).fill_null(False)
            return stored.cast(pl.String).zip_with(rounded, column)
        if column.dtype != pl.String or role in (Role.LABEL, Role.TEXT):
            return column
        text = column if stored is None else column.set(stored.is_not_null(), None)
        mark = self._chosen_mark or self._mark(text, name)
        numbers, bad = _parse(text, mark)
        numbers = numbers if stored is None else numbers.fill_null(stored)
        if role is Role.ANY and _is_text(column, numbers, bad):
            words = column.str.strip_chars()
            return words.set(words.is_in(["", "?"]).fill_null(False), None)
        if len(bad):
            raise self._bad_cell(column, name, role, mark, bad)
        if largest_size(numbers) >= LARGEST_EXACT_INTEGER:
            integers = _cleaned(column).cast(pl.Int128, strict=False)
            return integers if integers.null_count() == numbers.null_count() else numbers
        is_whole = role is Role.ANY and (numbers % 1 == 0).all()
        return numbers.cast(pl.Int64) if is_whole else numbers

    def _mark(self, column: pl.Series, name: str) -> str:
        """The column's own decimal mark, or else the rest of the file's."""
        mark = _evident_mark(_cleaned(column.head(_SAMPLE)))
        if mark is not None:
            return mark
        usual, points_may_group = self._habits()
        if not points_may_group and not column.str.contains(",", literal=True).any():
            return "."
        text = _cleaned(column)
        mark = _evident_mark(text)
        if mark is not None:
            return mark
        for doubtful, is_open in ((",", usual is None), (".", points_may_group)):
            rows = text.str.contains(_grouped_once(doubtful)).arg_true()
            if is_open and len(rows):
                cell = column[rows[0]]
                raise InputError(
                    f"{quoted(cell)} in column {quoted(name)}, {self._locate(rows[0])}, is "
                    f"ambiguous: the {_NAMES[doubtful]} may mark decimals or thousands. Say which "
                    "with --decimal comma or --decimal point (in Python, decimal=)."
                )
        return usual or "."

    def _bad_cell(
        self, column: pl.Series, name: str, role: Role, mark: str, bad: pl.Series
    ) -> InputError:
        cell = column[bad[0]]
        if not len(_parse(pl.Series([cell]), _OTHER[mark])[1]):
            fix = f"The column has a decimal {_NAMES[mark]} (see --decimal). Correct the cell."
        elif role is Role.ANY:
            fix = "Correct it or, if these are codes, name the column in --nominal (nominal=)."
        elif 2 * len(bad) > len(column):
            fix = "If these are predicted classes, use --predicted (in Python, predicted=)."
        else:
            fix = "Correct it, or empty the cell if the value is missing."
        others = f", nor {'is' if len(bad) == 2 else 'are'} {counted(len(bad) - 1, 'more cell')}"
        return InputError(
            f"{quoted(cell)} in column {quoted(name)}, {self._locate(bad[0])}, is not a number"
            f"{others if len(bad) > 1 else ''}. {fix}"
        )


def _parse(column: pl.Series, mark: str) -> tuple[pl.Series, pl.Series]:
    """The numbers, and the rows that are neither numbers nor missing."""
    cell = pl.first()
    if mark == ",":
        plain = ~cell.str.contains(".", literal=True)
        cell = pl.when(plain).then(cell.str.replace(",", ".", literal=True))
    numbers = (
        column.to_frame().lazy().select(cell.cast(pl.Float64, strict=False)).collect().to_series()
    )
    if numbers.null_count() == column.null_count():
        return numbers, pl.Series(dtype=pl.UInt32)
    rest = (numbers.is_null() & column.is_not_null()).arg_true()
    text = _cleaned(column.gather(rest))
    ungrouped = text.str.replace_all(_OTHER[mark], "", literal=True)
    text = ungrouped.zip_with(text.str.contains(_grouped(_OTHER[mark])).fill_null(False), text)
    if mark == ",":  # Swapped, a point that is left over spoils the number.
        text = text.str.replace_many([",", "."], [".", ","])
    # An exponent moves the point exactly, where dividing by 100 would round twice.
    values = text.str.replace("%$", "e-2").cast(pl.Float64, strict=False)
    return numbers.scatter(rest, values), rest.filter(values.is_null() & text.is_not_null())


def _cleaned(column: pl.Series) -> pl.Series:
    """Without padding, currency, full-width forms or spaces in thousands; null where missing."""
    text = column.str.normalize("NFKC").str.strip_chars()
    text = text.str.replace(r"^(-?)\p{Sc} ?([0-9])|([0-9]) ?\p{Sc}$", "${1}${2}${3}")
    text = text.str.replace("\u2212", "-", literal=True).str.replace(" %", "%", literal=True)
    spaced = text.str.contains(_grouped("[ '\u2019]")).fill_null(False)
    text = text.str.replace_all("[ '\u2019]", "").zip_with(spaced, text)
    return text.set(text.str.to_lowercase().is_in([*MISSING_MARKERS, ""]).fill_null(False), None)


def _evident_mark(text: pl.Series) -> str | None:
    def is_evident(mark: str) -> bool:
        decimals = rf"^[+-]?[0-9{_OTHER[mark]}]*[{mark}][0-9]+([eE][+-]?[0-9]+)?%?$"
        as_decimals = text.str.contains(decimals) & ~text.str.contains(_grouped_once(mark))
        millions = text.str.contains(rf"^[+-]?[1-9][0-9]{{0,2}}([{_OTHER[mark]}][0-9]{{3}}){{2,}}$")
        return bool((as_decimals | millions).any())

    evident = [mark for mark in _OTHER if is_evident(mark)]
    return evident[0] if len(evident) == 1 else None


def _grouped(separator: str) -> str:
    separator = re.escape(separator) if len(separator) == 1 else separator
    return rf"^[+-]?[1-9][0-9]{{0,2}}({separator}[0-9]{{3}})+([.,][0-9]*)?%?$"


def _grouped_once(mark: str) -> str:
    return rf"^[+-]?[1-9][0-9]{{0,2}}[{mark}][0-9]{{3}}%?$"


def _is_text(column: pl.Series, numbers: pl.Series, bad: pl.Series) -> bool:
    """Whether a column holds codes or words, rather than numbers with a few typing errors."""
    if numbers.is_null().all() or column.str.contains(r"^\s*0[0-9]+\s*$").any():
        return True
    few_bad = len(bad) <= max(1, len(column) // 20)
    return len(bad) > 0 and not (few_bad and numbers.drop_nulls().n_unique() > 5)
