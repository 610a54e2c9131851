"""The bytes of one input: left on disk where possible, else unpacked or decoded in memory."""

import bz2
import codecs
import gzip
import io
import lzma
import sys
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any

from rocwise.core.errors import InputError
from rocwise.tables.limits import MAX_LINE_BYTES, check_line, check_unpacked

STANDARD_INPUT = Path("-")

_UNPACKERS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh91AY": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_PIECE_BYTES = 1 << 22
_HEAD_LINES, _FEWEST_HEAD_LINES, _HEAD_CHARACTERS = 1000, 40, 1 << 17

Partition = tuple[tuple[str, str], ...]
"""Columns and values from folder names such as outcome=Poor, below a folder that was named."""


@dataclass(frozen=True)
class Document:
    name: str
    content: Path | bytes
    partition: Partition = ()
    first_row: int = 0
    first_line: int = 0
    """With `first_row`, how many of the file's lie before this piece of it."""
    rows: int | None = None
    """Of a Parquet file, how many are in this piece."""

    def open(self) -> IO[bytes]:
        return (
            io.BytesIO(self.content) if isinstance(self.content, bytes) else self.content.open("rb")
        )

    def read(self, size: int = -1) -> bytes:
        with self.open() as file:
            return file.read(size)

    def size(self) -> int:
        return len(self.content) if isinstance(self.content, bytes) else self.content.stat().st_size

    def text(self, encoding: str | None = None) -> str:
        data = self.read()
        try:
            return data.decode(encoding or "utf-8").removeprefix("\ufeff")
        except UnicodeError as error:
            line = self.first_line + data.count(b"\n", 0, getattr(error, "start", 0)) + 1
            raise not_text(f"Line {line:,} of {self.name}", encoding) from None

    def rewritten(self, text: str) -> "Document":
        return replace(self, content=text.encode(errors="replace"))

    def lines(self) -> Iterator[str]:
        """The lines of a UTF-8 document, with their ends, of whichever kind."""
        with io.TextIOWrapper(self.open(), "utf-8-sig", newline="") as file:
            try:
                for number, line in enumerate(
                    iter(lambda: file.readline(MAX_LINE_BYTES + 1), ""), 1
                ):
                    check_line(len(line), number, self.name)
                    yield line
            except UnicodeDecodeError:
                self.text()  # Raises, with the place.

    def head(self) -> list[str]:
        """Enough of the first lines to show a table's form."""
        head: list[str] = []
        size = 0
        for line in self.lines():
            head.append(line)
            size += len(line)
            enough = size > _HEAD_CHARACTERS and len(head) >= _FEWEST_HEAD_LINES
            if enough or len(head) == _HEAD_LINES or size > MAX_LINE_BYTES:
                break
        return head

    def bom_size(self) -> int:
        return len(codecs.BOM_UTF8) * (self.read(len(codecs.BOM_UTF8)) == codecs.BOM_UTF8)


@dataclass(frozen=True)
class Piece:
    """Some rows of a file, or all of them, not yet opened."""

    name: str
    path: Path
    partition: Partition = ()
    first_row: int = 0
    first_line: int = 0
    rows: int | None = None
    extent: tuple[int, int, int] | None = None
    """Of a text file, in bytes: where its header ends, and where these rows start and stop."""

    def open(self) -> Document:
        content: Path | bytes = self.path
        if self.extent is not None:
            with self.path.open("rb") as file:
                header, start, stop = self.extent
                content = file.read(header)
                file.seek(start)
                content += file.read(stop - start)
        elif self.rows is None:
            content = open_document(self.path).content
        return Document(
            self.name, content, self.partition, self.first_row, self.first_line, self.rows
        )


def is_packed(start: bytes) -> bool:
    return start.startswith(tuple(_UNPACKERS))


def open_document(path: Path) -> Document:
    if path == STANDARD_INPUT:
        document = Document("standard input", sys.stdin.buffer.read())
    else:  # A pipe can be read only once.
        document = Document(str(path), path if path.is_file() else path.read_bytes())
    start = document.read(8)
    unpackers = [unpack for magic, unpack in _UNPACKERS.items() if start.startswith(magic)]
    return _unpacked(document, unpackers[0]) if unpackers else document


def not_text(place: str, encoding: str | None) -> InputError:
    return InputError(
        f"{place} is not {encoding or 'UTF-8'} text. Name the file's encoding with --encoding (in "
        "Python, encoding=). Usual values are gb18030 (Chinese), cp1252 (Western European) and "
        "utf-16 (Excel's Unicode text)."
    )


def _unpacked(document: Document, unpack: Callable[[IO[bytes]], Any]) -> Document:
    unpacked, packed_size = io.BytesIO(), document.size()
    with document.open() as file, unpack(file) as stream:
        try:
            while piece := stream.read(_PIECE_BYTES):
                unpacked.write(piece)
                check_unpacked(unpacked.tell(), packed_size, document.name)
        except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
            raise InputError(f"{document.name} is truncated or damaged: {error}.") from None
    return Document(document.name, unpacked.getvalue())
