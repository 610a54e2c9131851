"""An output code kept in a table: the classes in its first column, then one for each split."""

import os
from pathlib import Path
from typing import Any

from rocwise.core.errors import InputError
from rocwise.core.files import user_path
from rocwise.tables.read import Reader
from rocwise.tables.table import ReadOptions, Role


def code_paths(code: Any) -> tuple[Path, ...]:
    is_file = isinstance(code, os.PathLike) or (isinstance(code, str) and "." in code)
    return (user_path(code),) if is_file else ()


def read_code(code: Any) -> Any:
    """The code as it is, unless it names a file."""
    if not code_paths(code):
        return code
    reader = Reader(code, ReadOptions())
    first, *splits = reader.header([])
    table = reader.read([(first, Role.TEXT), *((name, Role.NUMBER) for name in splits)])
    words = {label: word for label, *word in zip(*table.columns, strict=True)}
    if len(words) < len(table.columns[0]):
        raise InputError(f"{reader.name} has two rows for one class. Keep one for each.")
    return words
