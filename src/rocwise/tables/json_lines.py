"""JSON Lines, and the forms near it: one array of objects, or objects that span lines."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

import polars as pl

from rocwise.core.errors import InputError
from rocwise.tables.document import Document
from rocwise.tables.numbers import Converter
from rocwise.tables.table import NoSuchColumnError, ReadOptions, Request, Table, select

_SAMPLE_RECORDS = 100
_BETWEEN_RECORDS = re.compile(r"(?:[\s,\[\]]+|^(?://|```).*)*+", re.MULTILINE)


def read_json_lines(document: Document, request: Request, options: ReadOptions) -> Table:
    def line_of(index: int) -> int:
        return next(
            islice((n for n, line in enumerate(document.lines(), 1) if line.strip()), index, None)
        )

    try:
        sample = islice(filter(str.strip, document.lines()), _SAMPLE_RECORDS if request else None)
        records = [json.loads(line) for line in sample]
        if not _holds_columns(records):
            return _read(document, _keys(records), line_of, request, options)
    except (
        json.JSONDecodeError,
        RecursionError,
        TypeError,
        NoSuchColumnError,
        pl.exceptions.PolarsError,
    ):
        pass
    # Python's parser takes what Polars' does not, such as the NaN that Python itself writes, and
    # says where a fault is. Its records go back to Polars as plain lines.
    found = list(_records(document))
    records = [record for _, record in found]
    if _holds_columns(records):
        records = _as_rows(records[0], document.name)
        found *= len(records)
    plain = document.rewritten("\n".join(json.dumps(one, ensure_ascii=False) for one in records))
    return _read(plain, _keys(records), lambda index: found[index][0], request, options)


def _read(
    document: Document,
    keys: list[str],
    line_of: Callable[[int], int],
    request: Request,
    options: ReadOptions,
) -> Table:
    if not keys:
        raise InputError(f"{document.name} is empty: it holds no record with a field.")
    columns = select(request, keys, document.name, options)
    with document.open() as file:
        frame = pl.read_ndjson(file, schema={column.name: pl.String for column in columns})

    def locate(index: int) -> str:
        return f"row {index + 1:,} (line {line_of(index):,} of {document.name})"

    converter = Converter(locate, options.decimal)
    values = [converter.convert(frame[name], name, role) for _, name, role in columns]
    return Table([column.name for column in columns], values, locate)


def _holds_columns(records: list[Any]) -> bool:
    """Whether this is one object with a whole column under each key, as pandas writes."""
    values = dict.values(records[0]) if len(records) == 1 else ()
    return bool(values) and all(isinstance(value, dict | list) for value in values)


def _as_rows(table: dict[str, Any], source: str) -> list[dict[str, Any]]:
    columns = {k: v if isinstance(v, dict) else dict(enumerate(v)) for k, v in table.items()}
    index = next(iter(columns.values())).keys()
    if any(column.keys() != index for column in columns.values()):
        raise InputError(
            f"{source} is one JSON object, but not of equal columns. Save one record a line."
        )
    return [{name: column[row] for name, column in columns.items()} for row in index]


def _keys(records: Iterable[Any]) -> list[str]:
    keys = dict.fromkeys(key for record in records for key in dict.keys(record))
    return [key.encode(errors="replace").decode() for key in keys]  # JSON allows half a character.


def _records(document: Document) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object, with the line that it starts on."""
    text = document.text().replace("\r\n", "\n").replace("\r", "\n")
    decoder = json.JSONDecoder(parse_constant=str, parse_int=str)
    end, line, counted_to = 0, 1, 0
    while (between := _BETWEEN_RECORDS.match(text, end)) and (start := between.end()) < len(text):
        line, counted_to = line + text.count("\n", counted_to, start), start
        try:
            record, end = decoder.raw_decode(text, start)
        except (json.JSONDecodeError, RecursionError) as error:
            raise InputError(
                f"The record on line {line:,} of {document.name} is not valid JSON "
                f"({getattr(error, 'msg', 'too deeply nested')}). Correct it; if it is the last, "
                "the file may be truncated."
            ) from None
        if not isinstance(record, dict):
            raise InputError(
                f"Line {line:,} of {document.name} is not a JSON object with named fields."
            )
        yield line, record
    if text.lstrip().startswith("[") and not text.rstrip().endswith("]"):
        raise InputError(
            f"{document.name} opens an array that it never closes. It seems to be truncated."
        )
