"""A span: some consecutive entries of a tally."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from rocwise.core.compile import kernel
from rocwise.core.types import Array

ToRows = Callable[[Array, Array], None]
"""Given a number for each entry and class of a span, writes each row's own to a column."""


@dataclass(slots=True)
class Span:
    keys: Array
    """Distinct, from the highest down."""
    weights: Array
    """A row for each key: the weight of its negatives, then of its positives."""
    above: Sequence[float] = (0.0, 0.0)
    """The negative and positive weight at keys higher than these."""


@kernel
def spread(table: Array, cells: Array, rows: Array | None, column: Array) -> None:
    """`column[rows] = table.flat[cells]`, where a row's cell is twice its entry plus its class."""
    flat = table.ravel()
    for i in range(len(cells)):
        column[np.uint64(i if rows is None else rows[i])] = flat[cells[i]]
