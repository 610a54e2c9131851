"""What `rw.apply` did."""

from dataclasses import dataclass

from rocwise.core.results import Note, Versioned


@dataclass(frozen=True)
class Applied(Versioned):
    output: str
    column: str
    """The first of the `columns` that were added."""
    columns: tuple[str, ...]
    rows: int
    notes: tuple[Note, ...]
