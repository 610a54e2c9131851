"""A delimited file's separator and header, and its rewriting into the standard form."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from rocwise.core.errors import InputError
from rocwise.tables.document import Document
from rocwise.tables.header import Row, filled, find_header
from rocwise.tables.limits import MAX_LINE_BYTES
from rocwise.tables.numbers import looks_numeric
from rocwise.tables.table import Request

# Among equally good readings the first wins, so 1;0,5 is not cut at its decimal comma.
_SEPARATORS = "\t;|, "


class Dialect(NamedTuple):
    separator: str
    header: list[str]
    lines_above: int
    """Above the header, and worth a note: a `sep=` line is not counted."""
    body_line: int
    """How many lines come before the first row of data."""
    sample: list[Row]
    has_row_names: bool


def find_dialect(head: Sequence[str], request: Request, source: str) -> Dialect:
    declared = re.fullmatch(r'"?sep=([\t -!#-~])"?[,;\t]*\s*', head[0], re.IGNORECASE)
    start = int(declared is not None)
    text = "".join(head)
    separators = [declared[1]] if declared else [s for s in _SEPARATORS if s in text]
    readings = {s: list(parse(head[start:], s, source)) for s in separators or ","}
    found = {s: find_header([row for _, row in rows], request) for s, rows in readings.items()}
    # Spaces separate only where nothing else does, and never in aligned columns.
    if " " in found and len(found) > 1:
        rivals = max(candidate[:2] for s, candidate in found.items() if s != " ")
        if rivals[1] > 0.5 or "  " in text:
            del found[" "]
    separator = max(found, key=lambda s: found[s][:2])
    rows, at = readings[separator], found[separator].row
    if not rows:
        raise InputError(f"{source} is empty.")
    ends = [start, *(start + end for end, _ in rows)]
    header = [name.strip() for name in rows[at][1]]
    sample: list[Row] = [row for _, row in rows[at + 1 :]]
    header[:1] = [name.removeprefix("# ") for name in header[:1]]  # As NumPy writes a header.
    has_row_names = _has_row_names(header, sample, separator, head[ends[at + 1] :])
    header = [""] * has_row_names + header
    return Dialect(separator, header, ends[at] - start, ends[at + 1], sample, has_row_names)


def parse(
    lines: Iterable[str], separator: str, source: str, strict: bool = False
) -> Iterator[tuple[int, list[str]]]:
    """Each row, with the number of lines read by its end."""
    csv.field_size_limit(max(csv.field_size_limit(), 4 * MAX_LINE_BYTES))
    reader = csv.reader(
        lines, delimiter=separator, skipinitialspace=separator != " ", strict=strict
    )
    try:
        for row in reader:
            yield reader.line_num, row
    except csv.Error as error:
        raise InputError(f"Cannot read line {reader.line_num:,} of {source}: {error}.") from None


def with_line_feeds(document: Document) -> Document:
    return document.rewritten(re.sub(r"\r+\n|\r", "\n", document.text()))


def with_standard_quotes(document: Document, dialect: Dialect) -> Document:
    """The same rows on the same lines, with stray and padded quotes made standard."""
    lines = list(document.lines())
    output = io.StringIO()
    output.writelines(lines[: dialect.body_line])
    writer = csv.writer(output, delimiter=dialect.separator, lineterminator="\n")
    body, start = lines[dialect.body_line :], 0
    for end, row in parse(body, dialect.separator, document.name):
        if any("\n" in cell for cell in row) or end == len(body):
            _check_closed(
                body[start:end], row, dialect, dialect.body_line + start + 1, document.name
            )
        writer.writerow(row)
        start = end
    return document.rewritten(output.getvalue())


def _check_closed(lines: list[str], row: Row, dialect: Dialect, line: int, source: str) -> None:
    """A quote left open would swallow the rows after it."""
    try:
        list(parse(lines, dialect.separator, source, strict=True))
    except InputError:
        if any("\n" in cell for cell in row) or lines[0].count('"') % 2:
            raise InputError(
                f"Line {line:,} of {source} opens a quote that is not closed. Close or remove it; "
                "if it is the last line, the file may be truncated."
            ) from None


def _has_row_names(
    header: Row, sample: Sequence[Row], separator: str, lines: Sequence[str]
) -> bool:
    """Whether each row starts with a name that has no field in the header, as R writes them."""
    rows = [row for row in sample if len(filled(row)) > 1]
    if not rows or Counter(map(len, rows)).most_common(1)[0][0] != len(header) + 1:
        return False
    if not any(len(header) in filled(row) for row in rows):
        return False
    if len({row[0] for row in rows}) < len(rows):
        return False
    # Unquoted decimal commas give each row an extra field too, so the names must look like R's.
    has_points = any(looks_numeric(cell) and "." in cell for row in rows for cell in row)
    are_numbers = all(row[0].isdecimal() for row in rows)
    return lines[0].startswith('"') or (are_numbers and (separator != "," or has_points))
