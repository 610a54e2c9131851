"""What the reader is asked for, and what it gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path

from rocwise.core.errors import InputError, listing, quoted, suggestion
from rocwise.core.labels import folded
from rocwise.core.results import Note
from rocwise.core.types import ArrayLike


class Role(Enum):
    NUMBER = "number"
    LABEL = "label"


Request = Sequence[tuple[str, Role]]


@dataclass
class Table:
    """The requested columns, in the order asked, under the names that the table has for them."""

    names: list[str]
    columns: list[ArrayLike]
    locate: Callable[[int], str]
    """Where a row is, in the user's terms."""
    notes: list[Note] = field(default_factory=list)
    paths: tuple[Path, ...] = ()


def find_column(wanted: str, header: Sequence[str], source: str) -> int:
    """The column's position: of that very name, or else of it trimmed and in any case."""
    exact = [index for index, name in enumerate(header) if name == wanted]
    fitting = exact or [i for i, name in enumerate(header) if folded(name) == folded(wanted)]
    if len(fitting) == 1:
        return fitting[0]
    if not fitting:
        hint = suggestion(wanted, filter(None, header))
        raise InputError(f"{source} has no column {quoted(wanted)}. {hint}")
    raise InputError(
        f"{source} has {len(fitting)} columns that could be {quoted(wanted)}: "
        f"{listing([header[index] for index in fitting])}, in positions "
        f"{listing([index + 1 for index in fitting])}. Give its exact name, or rename one."
    )
