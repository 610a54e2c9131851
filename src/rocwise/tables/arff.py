"""WEKA's ARFF files. Polars cuts all the rows into tokens at once, and columns pick theirs."""

from collections.abc import Callable

import numpy as np
import polars as pl

from rocwise.core.errors import InputError, NoRowsError, counted, listing, quoted
from rocwise.core.threads import parallel_map
from rocwise.core.types import Array
from rocwise.tables.arff_header import TOKEN, Attribute, read_attributes, unquote
from rocwise.tables.document import Document
from rocwise.tables.limits import check_cells, check_line
from rocwise.tables.numbers import Converter
from rocwise.tables.table import ReadOptions, Request, Role, Table, select

_MISSING = "?"
_NOT_PLAIN = r"[\s{}%]|^$|^,|,$|,,"


def read_arff(document: Document, request: Request, options: ReadOptions) -> Table:
    source = document.name
    attributes, data_line = read_attributes(document.lines(), source)
    columns = select(request, [attribute.name for attribute in attributes], source, options)
    rows = _Rows(document, data_line, len(attributes))
    check_cells(rows.count, len(columns), source)
    converter = Converter(rows.locate, options.decimal)

    def read(index: int) -> pl.Series:
        position, name, role = columns[index]
        values = _values(*rows.column(position), attributes[position], rows.locate)
        if role is Role.NUMBER and values.dtype != pl.Float64:
            return converter.convert(values.cast(pl.String), name, role)
        return values

    values = parallel_map(read, range(len(columns)))
    return Table([column.name for column in columns], values, rows.locate, weights=rows.weights)


class _Rows:
    """The tokens of the data section. A row is dense or `{index value, ...}`, then `{weight}`."""

    def __init__(self, document: Document, data_line: int, width: int) -> None:
        self._source = document.name
        self._lines, lists = _tokenise(document, data_line, width)
        self.count = len(lists)
        lengths = lists.list.len().to_numpy().astype(np.int64)
        self._tokens = lists.explode().rechunk()
        self._starts = starts = np.cumsum(lengths) - lengths
        ends = starts + lengths

        weighted = (lengths > 3) & self._is("}", ends - 1) & self._is("{", ends - 3)
        self.weights = self._weights(weighted, ends - 2) if weighted.any() else None
        lengths -= 3 * weighted
        self._sparse = sparse = self._is("{", starts)
        self._refuse(
            ~sparse & (lengths != width),
            lambda row: _miscount(lengths[row], width, row == self.count - 1),
        )
        malformed = (lengths % 2 == 1) | ~self._is("}", starts + lengths - 1)
        self._refuse(sparse & malformed, lambda _: "must hold pairs of index and value, in braces")
        self._index_pairs(np.where(sparse, (lengths - 2) // 2, 0), width)

    def locate(self, row: int) -> str:
        return f"row {row + 1:,} (line {self._lines[row]:,} of {self._source})"

    def column(self, position: int) -> tuple[pl.Series, Array | None]:
        """Each row's token, and a mask of the sparse rows that leave it out."""
        if not self._sparse.any():
            return self._tokens.gather(self._starts + position), None
        places = np.where(self._sparse, -1, self._starts + position)
        pairs = slice(*np.searchsorted(self._pair_columns, [position, position + 1]))
        places[self._pair_rows[pairs]] = self._pair_values[pairs]
        return self._tokens.gather(places).set(pl.Series(places < 0), _MISSING), places < 0

    def _is(self, token: str, places: Array) -> Array:
        return (self._tokens.gather(np.maximum(places, 0)) == token).to_numpy()

    def _refuse(
        self, faulty: Array, fault: Callable[[int], str], rows: Array | None = None
    ) -> None:
        if faulty.any():
            row = int(faulty.argmax() if rows is None else rows[faulty.argmax()])
            raise InputError(f"Line {self._lines[row]:,} of {self._source} {fault(row)}.")

    def _weights(self, weighted: Array, places: Array) -> pl.Series:
        stated = (
            self._tokens.gather(np.maximum(places, 0)).cast(pl.Float64, strict=False).to_numpy()
        )
        weights = np.where(weighted, stated, 1.0)
        self._refuse(
            ~((weights >= 0) & (weights < np.inf)),
            lambda _: "needs a weight of 0 or more in its last braces",
        )
        return pl.Series("weight", weights)

    def _index_pairs(self, pairs: Array, width: int) -> None:
        rows = np.repeat(np.arange(self.count), pairs)
        within = np.arange(len(rows)) - np.repeat(np.cumsum(pairs) - pairs, pairs)
        places = self._starts[rows] + 1 + 2 * within
        columns = self._tokens.gather(places).cast(pl.Int64, strict=False).fill_null(-1).to_numpy()
        outside = (columns < 0) | (columns >= width)
        self._refuse(outside, lambda _: f"has an index that is not one of 0 to {width - 1:,}", rows)
        order = np.argsort(columns, kind="stable")
        self._pair_columns, self._pair_rows = columns[order], rows[order]
        self._pair_values = places[order] + 1
        repeated = (np.diff(self._pair_columns) == 0) & (np.diff(self._pair_rows) == 0)
        self._refuse(repeated, lambda _: "has the same index twice", self._pair_rows)


def _tokenise(document: Document, data_line: int, width: int) -> tuple[Array, pl.Series]:
    """The line number and the tokens of each row."""
    data = document.read()
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    lines = pl.read_lines(data, row_index_name="number", row_index_offset=1).slice(data_line)
    lengths = lines["line"].str.len_bytes()
    if (longest := lengths.arg_max()) is not None:
        check_line(lengths[longest], lines["number"][longest], document.name)
    line = pl.col("line")
    # Cutting at commas is enough for most rows, and several times faster than the pattern.
    plain = (line.str.count_matches(",", literal=True) == width - 1) & ~line.str.contains(
        _NOT_PLAIN
    )
    tokens = pl.coalesce(
        pl.when(plain).then(line).str.split(","),
        pl.when(~plain)
        .then(line)
        .str.extract_all(TOKEN)
        .list.filter(~pl.element().str.starts_with("%")),
    )
    rows = (
        lines.lazy()
        .select("number", tokens=tokens)
        .filter(pl.col("tokens").list.len() > 0)
        .collect()
    )
    if rows.is_empty():
        raise NoRowsError(f"{document.name} has a header but no rows of data.")
    return rows["number"].to_numpy(), rows["tokens"]


def _values(
    tokens: pl.Series, left_out: Array | None, attribute: Attribute, locate: Callable[[int], str]
) -> pl.Series:
    text = tokens.set(tokens == _MISSING, None)
    if text.str.contains("""^['"{}]""").any():
        distinct = text.drop_nulls().unique().to_list()
        plain = [None if token in "{}" else unquote(token) for token in distinct]
        text = text.replace_strict(distinct, plain, default=None, return_dtype=pl.String)
    # What a sparse row leaves out is 0: for a nominal attribute, its first value.
    zero: object
    match attribute.kind:
        case "numeric":
            values, zero, expected = text.cast(pl.Float64, strict=False), 0.0, "a number"
        case "nominal":
            values = text.cast(pl.Enum(attribute.values), strict=False)
            zero = attribute.values[0] if attribute.values else None
            expected = f"one of the declared values {listing(attribute.values)}"
        case "date":
            values, zero = _dates(text, attribute), 0
            expected = "a date in the declared format"
        case "string":
            values, zero, expected = text, "", "a value with its quote closed"
    bad = (values.is_null() & (tokens != _MISSING)).arg_true()
    if len(bad):
        raise InputError(
            f"{quoted(tokens[bad[0]])} in column {quoted(attribute.name)}, {locate(bad[0])}, is "
            f"not {expected}. Correct it, or write ? if it is missing."
        )
    if left_out is None:
        return values
    return values.zip_with(pl.Series(~left_out), pl.Series([zero]).cast(values.dtype))


def _dates(text: pl.Series, attribute: Attribute) -> pl.Series:
    form = attribute.date_format
    # Polars wants a whole date, and minutes with an hour. Java assumes the earliest for the rest.
    for present, field, earliest in [
        (("%Y", "%y"), "%Y", "1970"),
        (("%m", "%b", "%B", "%j"), "%m", "01"),
        (("%d", "%j"), "%d", "01"),
        (("%H", "%I"), "%H", "00"),
        (("%M",), "%M", "00"),
    ]:
        if not any(spelling in form for spelling in present):
            form, text = f"{form}|{field}", text + f"|{earliest}"
    return text.str.to_datetime(form, time_unit="ms", strict=False)


def _miscount(found: int, width: int, is_last: bool) -> str:
    hint = (
        "The file may be truncated"
        if is_last and found < width
        else "A value with a space or comma needs quotes, and a missing one is ?"
    )
    return f"has {counted(found, 'value')} for {counted(width, 'attribute')}. {hint}"
