"""Small tables with a row for each class, named in the first column: codes and costs."""

import os
from pathlib import Path
from typing import Any

from rocwise.core.errors import InputError
from rocwise.core.files import user_path
from rocwise.decisions.costs import Entries, cost_entries
from rocwise.tables.read import Reader
from rocwise.tables.table import ReadOptions, Role


def read_code(code: Any) -> tuple[Any, tuple[Path, ...]]:
    """The code as it is, unless it names a file, which is then given too."""
    if not (isinstance(code, os.PathLike) or (isinstance(code, str) and "." in code)):
        return code, ()
    return {label: list(word.values()) for label, word in _rows(code).items()}, (user_path(code),)


def read_costs(cost: Any) -> tuple[Entries | None, tuple[Path, ...]]:
    """Likewise. In a file, the other columns are named after the predicted classes."""
    if not (isinstance(cost, os.PathLike) or (isinstance(cost, str) and "=" not in cost)):
        return None if cost is None else cost_entries(cost), ()
    if not user_path(cost).is_file():
        raise InputError(
            f"--cost takes amounts such as fn=5,fp=1, or a file, and {cost} is neither."
        )
    return cost_entries(_rows(cost)), (user_path(cost),)


def _rows(path: Any) -> dict[Any, dict[str, float]]:
    reader = Reader(path, ReadOptions())
    first, *others = reader.header([])
    table = reader.read([(first, Role.TEXT), *((name, Role.NUMBER) for name in others)])
    rows = {c: dict(zip(others, row, strict=True)) for c, *row in zip(*table.columns, strict=True)}
    if len(rows) < len(table.columns[0]) or any(column.has_nulls() for column in table.columns):
        raise InputError(f"{reader.name} must have one full row for each class.")
    return rows
