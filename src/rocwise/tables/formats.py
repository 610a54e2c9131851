"""Which format a document is in. Its content decides, since names are often wrong or absent."""

import re
from collections.abc import Callable
from pathlib import Path

from rocwise.core.errors import InputError
from rocwise.tables import weka
from rocwise.tables.arff import read_arff
from rocwise.tables.columnar import read_arrow, read_arrow_stream, read_parquet
from rocwise.tables.delimited import read_delimited
from rocwise.tables.document import Document, not_text
from rocwise.tables.json_lines import read_json_lines
from rocwise.tables.table import ReadOptions, Request, Table
from rocwise.tables.workbook import read_workbook

Format = Callable[[Document, Request, ReadOptions], Table]

_BY_MAGIC: dict[bytes, Format] = {
    b"PAR1\x15": read_parquet,
    b"ARROW1\0": read_arrow,
    b"\xff\xff\xff\xff": read_arrow_stream,
    b"PK\x03\x04": read_workbook,
    b"\xd0\xcf\x11\xe0": read_workbook,
}
# A file of such a name without its magic bytes is empty of rows or damaged, and its reader says so.
_BY_SUFFIX: dict[str, Format] = {
    ".parquet": read_parquet,
    ".arrow": read_arrow,
    ".feather": read_arrow,
}
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*["}]')


def recognise(document: Document, encoding: str | None) -> tuple[Document, Format]:
    """The document, in UTF-8 if it is text, and the function that reads it."""
    start = document.read(1024)
    if not start:
        raise InputError(f"{document.name} is empty.")
    suffix = Path(document.name).suffix.lower()
    by_magic = (reader for magic, reader in _BY_MAGIC.items() if start.startswith(magic))
    if binary := next(by_magic, _BY_SUFFIX.get(suffix)):
        return document, binary
    if encoding is not None:
        document = document.rewritten(document.text(encoding))
    elif start.count(0) > len(start) // 4:  # UTF-16 with no byte-order mark would decode.
        raise not_text(document.name, encoding)
    return document, _text_format(document, suffix)


def _text_format(document: Document, suffix: str) -> Format:
    head = document.head()
    content = [
        line for line in head if line.strip() and not line.lstrip().startswith(("%", "//", "```"))
    ]
    if not "".join(head).strip():
        raise InputError(f"{document.name} is empty.")
    first = content[0].lstrip() if content else ""
    if suffix == ".arff" or first.lower().startswith(("@relation", "@attribute")):
        return read_arff
    if suffix in (".json", ".jsonl", ".ndjson") or _JSON_START.match("".join(content[:3])):
        return read_json_lines
    # The Explorer's log opens with its own heading, and a long model may precede the predictions.
    lines = document.lines() if first.startswith("=== ") else head
    return weka.read_weka if any(map(weka.HEADER.match, lines)) else read_delimited
