"""Sizes past which a file is refused at once. docs/files.md states them."""

from rocwise.core.errors import InputError

MAX_COLUMNS = 100_000
MAX_LINE_BYTES = 16 << 20
MAX_CELLS = 500_000_000
"""Of a sheet or a sparse ARFF file, whose empty cells take memory but no room in the file."""
MAX_UNPACKED_BYTES = 8 << 30
MAX_EXPANSION = 100
ANY_EXPANSION_UP_TO_BYTES = 256 << 20


def check_columns(count: int, source: str) -> None:
    if count > MAX_COLUMNS:
        raise InputError(f"{source} has {count:,} columns, over the limit of {MAX_COLUMNS:,}.")


def check_line(length: int, line: int, source: str) -> None:
    if length > MAX_LINE_BYTES:
        raise InputError(
            f"Line {line:,} of {source} is longer than the limit of {MAX_LINE_BYTES >> 20} MiB. "
            "Is this a table, with one row a line?"
        )


def check_cells(rows: int, columns: int, source: str) -> None:
    if rows * columns > MAX_CELLS:
        raise InputError(
            f"{source} spans {rows:,} rows and {columns:,} columns, over the limit of "
            f"{MAX_CELLS:,} cells. Remove what is not needed, such as a stray, distant cell."
        )


def check_unpacked(unpacked: int, packed: int, source: str) -> None:
    limit = min(max(MAX_EXPANSION * packed, ANY_EXPANSION_UP_TO_BYTES), MAX_UNPACKED_BYTES)
    if unpacked > limit:
        raise InputError(
            f"{source} unpacks to more than {limit >> 20:,} MiB, the limit for a compressed file "
            "of its size. If it is sound, unpack it first or save it as Parquet."
        )
