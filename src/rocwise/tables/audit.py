"""A check of a delimited file's shape, quick enough to run beside Polars.

Asked for some columns only, Polars does not notice a row with too many fields, and it reads stray
quotes (5" disk) as joining rows. Either would give a wrong result in silence.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import IO, Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from rocwise.core.compile import kernel
from rocwise.core.types import Array
from rocwise.tables.document import Document
from rocwise.tables.limits import MAX_LINE_BYTES, check_line

_PIECE_BYTES = 1 << 18
_MOST_LINES_SINGLY = 32
_WORD = 64
_NEWLINE, _RETURN, _QUOTE, _SPACE, _POINT = b'\n\r" .'
_EMPTY, _SHORT, _LONG = 1, 2, 3
_ZERO, _ONE, _LAST_BIT = np.uint64(0), np.uint64(1), np.uint64(_WORD - 1)


class Mark(NamedTuple):
    """The start of a row: its index, its byte offset, and its line number."""

    row: int
    offset: int
    line: int


@dataclass
class Audit:
    marks: list[Mark]
    """Some rows' starts, to find any row from, and last the end of the file."""
    standard: bool = True
    """Whether every quote opens or closes a field, and every line ends in a line feed."""
    ends_in_newline: bool = True
    has_points: bool = False
    odd_rows: list[Array] = field(default_factory=lambda: [np.empty((0, 2), np.int64)])

    def rows(self) -> tuple[Array, Array, Array]:
        """The rows that are empty, that have too few fields, and that have too many filled."""
        rows, kinds = np.concatenate(self.odd_rows).T
        return rows[kinds == _EMPTY], rows[kinds == _SHORT], rows[kinds == _LONG]


def audit(document: Document, start: Mark, separator: str, width: int) -> Audit:
    found = Audit([start])
    row, offset, line = start
    state, odd = np.zeros(3, np.int64), np.empty((0, 2), np.int64)
    with document.open() as file:
        file.seek(offset)
        for piece, size in _pieces(file, lambda: bool(state[0])):
            if size > MAX_LINE_BYTES and _RETURN not in piece:
                last_start = piece.rfind(_NEWLINE, 0, size - 1) + 1
                check_line(
                    size - last_start, line + piece.count(_NEWLINE, 0, last_start), document.name
                )
            offset += size
            if piece[size - 1] != _NEWLINE:
                found.ends_in_newline, piece[size], size = False, _NEWLINE, size + 1
            odd = odd if size <= len(odd) else np.empty((2 * size, 2), np.int64)
            data = np.frombuffer(piece, np.uint8)
            rows, lines, count, standard = _scan(data, size, ord(separator), width, row, state, odd)
            if not standard:
                found.standard = False
                return found
            if count:
                found.odd_rows.append(odd[:count].copy())
            row, line = row + rows, line + lines
            if not state[0]:
                found.marks.append(Mark(row, offset, line))
    found.standard, found.has_points = not state[0], bool(state[2])
    return found


def _pieces(file: IO[bytes], is_in_quotes: Callable[[], bool]) -> Iterator[tuple[bytearray, int]]:
    """Whole lines, in one buffer that has over a word of zeros after them, and their size.

    From within quotes a few single lines follow, so that a piece soon ends where a row does.
    """
    buffer, singly = bytearray(_PIECE_BYTES), 0
    while True:
        singly = (singly + 1) % _MOST_LINES_SINGLY * is_in_quotes()
        if not (size := file.readinto(memoryview(buffer)[: 1 if singly else _PIECE_BYTES])):  # type: ignore[attr-defined]
            return
        rest = b"" if singly and buffer[0] == _NEWLINE else file.readline(MAX_LINE_BYTES + 1)
        tail = rest + bytes(_WORD + 1)
        if size + len(tail) > len(buffer):
            buffer = buffer[:size] + bytes(2 * len(tail))
        buffer[size : size + len(tail)] = tail
        yield buffer, size + len(rest)


def _compare_vector(_: Any, data: Any, start: Any, byte: Any) -> Any:
    """A bit for each of the 64 bytes from `start` that equals `byte`: one vector comparison."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array, offset, wanted = arguments
        vector = ir.VectorType(ir.IntType(8), _WORD)
        address = builder.gep(context.make_array(data)(context, builder, array).data, [offset])
        loaded = builder.load(builder.bitcast(address, vector.as_pointer()), align=1)
        first = builder.insert_element(vector(None), wanted, ir.IntType(32)(0))
        repeated = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), _WORD)(None))
        return builder.bitcast(builder.icmp_unsigned("==", loaded, repeated), ir.IntType(_WORD))

    return types.uint64(data, types.intp, types.uint8), generate


_matches: Any = intrinsic(_compare_vector)


@kernel
def _count_bits(word: np.uint64) -> int:
    count = 0
    while word:  # Compiles to one instruction.
        word &= word - _ONE
        count += 1
    return count


@kernel
def _scan(
    data: Array, size: int, separator: int, width: int, first_row: int, state: Array, odd: Array
) -> tuple[int, int, int, bool]:
    """Count rows and lines, list the odd rows in `odd`, and say if the form is standard.

    `state` carries from piece to piece whether a quote is open, the separators seen in the row,
    and whether a point was seen. The other variables hold a bit for each of 64 bytes.
    """
    in_quotes, separators = np.uint64(-state[0]), state[1]
    rows = lines = count = 0
    has_content = state[0] != 0
    after_boundary = _ONE
    after_closing = after_return = faults = points = _ZERO
    for start in range(0, size, _WORD):
        seps, ends = _matches(data, start, separator), _matches(data, start, _NEWLINE)
        quotes, returns = _matches(data, start, _QUOTE), _matches(data, start, _RETURN)
        points |= _matches(data, start, _POINT)
        lines += _count_bits(ends)
        inside = quotes
        if quotes:
            for step in range(6):  # Each bit becomes the parity of the quotes up to it.
                inside ^= inside << np.uint64(1 << step)
        inside ^= in_quotes
        in_quotes = _ZERO - (inside >> _LAST_BIT)
        boundary, closing = seps | ends | quotes, quotes & ~inside
        faults |= quotes & inside & ~(boundary << _ONE | after_boundary)
        faults |= (closing << _ONE | after_closing) & ~(boundary | returns)
        faults |= (returns << _ONE | after_return) & ~ends
        after_boundary, after_closing = boundary >> _LAST_BIT, closing >> _LAST_BIT
        after_return = returns >> _LAST_BIT

        content = ~(boundary | returns | _matches(data, start, _SPACE))
        seps, ends = seps & ~inside, ends & ~inside
        while ends:
            before = (ends - _ONE) & ~ends
            fields = separators + _count_bits(seps & before) + 1
            has_content |= (content & before) != _ZERO
            if (fields != width) | (not has_content):
                end = start + _count_bits(before)
                is_long = fields - _trailing_separators(data, end, separator) > width
                if not has_content or fields < width or is_long:
                    odd[count, 0] = first_row + rows
                    odd[count, 1] = _EMPTY if not has_content else _LONG if is_long else _SHORT
                    count += 1
            seps, content, ends = seps & ~before, content & ~before, ends & (ends - _ONE)
            rows, separators, has_content = rows + 1, 0, False
        separators += _count_bits(seps)
        has_content |= content != _ZERO
    state[0], state[1], state[2] = in_quotes != 0, separators, state[2] or points != 0
    return rows, lines, count, not faults


@kernel
def _trailing_separators(data: Array, end: int, separator: int) -> int:
    count = 0
    while end > 0 and data[end - 1] in (separator, _SPACE, _QUOTE, _RETURN):
        count += data[end - 1] == separator
        end -= 1
    return count
