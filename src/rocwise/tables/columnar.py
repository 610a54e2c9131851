"""Parquet and Arrow files, whose columns have their types already."""

import json

import polars as pl

from rocwise.tables.document import Document
from rocwise.tables.numbers import Converter
from rocwise.tables.table import ReadOptions, Request, Role, Table, select


def scan_parquet(document: Document) -> pl.LazyFrame:
    scan = pl.scan_parquet(document.content, glob=False, hive_partitioning=False)
    return scan if document.rows is None else scan.slice(document.first_row, document.rows)


def read_parquet(document: Document, request: Request, options: ReadOptions) -> Table:
    scan = scan_parquet(document)
    if document.partition:
        stored = scan.collect_schema()
        added = [pl.lit(value).alias(key) for key, value in document.partition if key not in stored]
        scan = scan.select(*added, pl.all())
    if not request:  # pandas stores its index last, where the label is expected.
        with document.open() as file:
            described = json.loads(pl.read_parquet_metadata(file).get("pandas", "{}"))
        index = [name for name in described.get("index_columns", []) if isinstance(name, str)]
        scan = scan.select(pl.selectors.by_name(index), ~pl.selectors.by_name(index))
    return _read(scan, document, request, options)


def read_arrow(document: Document, request: Request, options: ReadOptions) -> Table:
    return _read(pl.scan_ipc(document.content, glob=False), document, request, options)


def read_arrow_stream(document: Document, request: Request, options: ReadOptions) -> Table:
    return _read(pl.read_ipc_stream(document.read()).lazy(), document, request, options)


def _read(scan: pl.LazyFrame, document: Document, request: Request, options: ReadOptions) -> Table:
    columns = select(request, scan.collect_schema().names(), document.name, options)
    frame = scan.select(pl.nth(*dict.fromkeys(column.position for column in columns))).collect()

    def locate(index: int) -> str:
        return f"row {document.first_row + index + 1:,} of {document.name}"

    converter = Converter(locate, options.decimal)
    values = [
        converter.convert(frame[name], name, role) if role is Role.NUMBER else frame[name]
        for _, name, role in columns
    ]
    return Table([column.name for column in columns], values, locate)
