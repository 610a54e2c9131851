"""The requested columns of a file or a data frame."""

from os import PathLike
from pathlib import Path
from typing import Any

from rocwise.core.errors import InputError
from rocwise.tables.frames import read_frame
from rocwise.tables.table import Request, Table


def read_table(data: Any, request: Request) -> Table:
    if not isinstance(data, str | PathLike):
        return read_frame(data, request)
    import polars as pl

    path = Path(data)
    try:
        if path.suffix.lower() == ".parquet":
            frame = pl.scan_parquet(path, glob=False)
        else:
            frame = pl.scan_csv(path, infer_schema_length=None, glob=False)
        table = read_frame(frame, request)
    except (OSError, pl.exceptions.PolarsError) as error:
        raise InputError(f"Cannot read {path}: {error}") from None
    table.paths = (path,)
    return table
