"""What the reader is asked for, and what it gives back."""

import codecs
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

from rocwise.core.errors import InputError, check_choice, listing, quoted, suggestion
from rocwise.core.labels import folded
from rocwise.core.results import Note
from rocwise.core.types import ArrayLike
from rocwise.tables.limits import check_columns

DECIMAL_MARKS = {"point": ".", "comma": ",", ".": ".", ",": ","}


class Role(Enum):
    NUMBER = "number"
    LABEL = "label"
    TEXT = "text"
    ANY = "numbers if it holds numbers, else text"


Request = Sequence[tuple[str, Role]]
"""Columns by name. An empty request is for all the columns."""


class Column(NamedTuple):
    position: int
    name: str
    role: Role


@dataclass(frozen=True)
class ReadOptions:
    sheet: str | int | None = None
    encoding: str | None = None
    decimal: str | None = None
    nominal: Collection[str] = ()
    """In a request for all the columns, those that are text whatever they look like."""
    with_all_as_stored: bool = False
    """Whether every column, unconverted, is to follow the requested ones."""
    sheet_is_optional: bool = False
    """Whether a workbook that lacks `sheet` may still be searched for the columns."""
    header_only: bool = False
    """Whether to stop, with `HeaderFound`, as soon as the names of the columns are known."""

    def __post_init__(self) -> None:
        if self.decimal is not None:
            check_choice("decimal mark", self.decimal, DECIMAL_MARKS)
        try:
            "".encode(codecs.lookup(self.encoding or "utf-8").name)
        except LookupError:
            raise InputError(
                f"Unknown encoding {quoted(self.encoding)}. Usual ones are gb18030, cp1252, utf-16."
            ) from None


@dataclass
class Table:
    """The requested columns, in the order asked, under the names that the table has for them."""

    names: list[str]
    columns: list[ArrayLike]
    locate: Callable[[int], str]
    """Where a row is, in the user's terms."""
    notes: list[Note] = field(default_factory=list)
    weights: ArrayLike = None
    """Row weights that the file holds outside its columns."""
    separator: str = ","
    decimal_comma: bool = False
    """With `separator`, how the file writes its table, for writing another like it."""


class NoSuchColumnError(InputError):
    name = ""


@dataclass
class HeaderFound(Exception):
    names: Sequence[str]


def select(
    request: Request, header: Sequence[str], source: str, options: ReadOptions
) -> list[Column]:
    check_columns(len(header), source)
    if options.header_only:
        raise HeaderFound(header)
    if request:
        found = [(find_column(name, header, source), role) for name, role in request]
        found += [
            (position, Role.TEXT) for position in range(len(header))
        ] * options.with_all_as_stored
        return [Column(position, header[position], role) for position, role in found]
    nominal = {find_column(name, header, source) for name in options.nominal}
    for name, uses in Counter(filter(None, header)).most_common(1):
        if uses > 1:
            find_column(name, header, source)
    return [
        Column(position, name, Role.TEXT if position in nominal else Role.ANY)
        for position, name in enumerate(header)
    ]


def find_column(wanted: str, header: Sequence[str], source: str) -> int:
    """The column's position: of that very name, or else of it trimmed and in any case."""
    exact = [index for index, name in enumerate(header) if name == wanted]
    fitting = exact or [i for i, name in enumerate(header) if folded(name) == folded(wanted)]
    if len(fitting) == 1:
        return fitting[0]
    if not fitting:
        hint = suggestion(wanted, filter(None, header))
        error = NoSuchColumnError(f"{source} has no column {quoted(wanted)}. {hint}")
        error.name = wanted
        raise error
    raise InputError(
        f"{source} has the duplicate column name {quoted(wanted)}: "
        f"{listing([header[index] for index in fitting])} are columns "
        f"{listing([index + 1 for index in fitting])}. Rename all but one."
    )
