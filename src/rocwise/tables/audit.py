"""A check of a delimited file's shape, quick enough to run beside Polars.

Asked for some columns only, Polars does not notice a row with too many fields, and it reads stray
quotes (5" disk) as joining rows. Either would give a wrong result in silence.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from rocwise.core.compile import kernel
from rocwise.core.types import Array
from rocwise.tables.document import Document
from rocwise.tables.limits import MAX_LINE_BYTES, check_line

_PIECE_BYTES = 1 << 18
_NEWLINE, _RETURN, _QUOTE, _SPACE = b'\n\r" '
_EMPTY, _SHORT, _LONG = 1, 2, 3
_ONE, _LAST_BIT = np.uint64(1), np.uint64(63)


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
    _rows: list[Array] = field(default_factory=lambda: [np.empty((0, 2), np.int64)])

    def rows(self) -> tuple[Array, Array, Array]:
        """The rows that are empty, that have too few fields, and that have too many filled."""
        rows, kinds = np.concatenate(self._rows).T
        return rows[kinds == _EMPTY], rows[kinds == _SHORT], rows[kinds == _LONG]


def audit(document: Document, start: Mark, separator: str, width: int) -> Audit:
    found = Audit([start])
    row, offset, line = start
    state = np.zeros(2, np.int64)
    with document.open() as file:
        file.seek(offset)
        while piece := file.read(_PIECE_BYTES):
            rest = file.readline(MAX_LINE_BYTES + 1)
            if len(rest) > MAX_LINE_BYTES and b"\r" not in rest:
                check_line(len(rest), line + piece.count(b"\n"), document.name)
            piece += rest
            offset += len(piece)
            found.ends_in_newline = piece.endswith(b"\n")
            piece = piece if found.ends_in_newline else piece + b"\n"
            data = np.frombuffer(piece, np.uint8)
            masks = _bit_masks(piece, data, (ord(separator), _NEWLINE, _QUOTE, _RETURN))
            odd = np.empty((len(piece), 2), np.int64)
            rows, lines, count, standard = _scan(
                data, masks, ord(separator), width, row, state, odd
            )
            if not standard:
                found.standard = False
                return found
            if count:
                found._rows.append(odd[:count].copy())
            row, line = row + rows, line + lines
            if not state[0]:
                found.marks.append(Mark(row, offset, line))
    found.standard = not state[0]
    return found


def _bit_masks(piece: bytes, data: Array, characters: tuple[int, ...]) -> Array:
    """For each character, a bit for each byte that is it, 64 to a word."""
    masks = np.zeros((len(characters), -(-len(data) // 64) * 8), np.uint8)
    for mask, character in zip(masks, characters, strict=True):
        if character in piece:
            bits = np.packbits(data == character, bitorder="little")
            mask[: len(bits)] = bits
    return masks.view("<u8")


@kernel
def _count_bits(word: np.uint64) -> int:
    count = 0
    while word:  # Compiles to one instruction.
        word &= word - _ONE
        count += 1
    return count


@kernel
def _scan(
    data: Array, masks: Array, separator: int, width: int, first_row: int, state: Array, odd: Array
) -> tuple[int, int, int, bool]:
    """Count rows and lines, list the odd rows in `odd`, and say if the form is standard.

    `state` carries from piece to piece whether a quote is open, and the separators seen in the row.
    """
    in_quotes, separators = np.uint64(-state[0]), state[1]
    rows = lines = count = 0
    after_boundary, after_closing, after_return, faults = (
        _ONE,
        np.uint64(0),
        np.uint64(0),
        np.uint64(0),
    )
    for word in range(masks.shape[1]):
        seps, ends, quotes, returns = masks[0, word], masks[1, word], masks[2, word], masks[3, word]
        lines += _count_bits(ends)
        inside = quotes
        for shift in (1, 2, 4, 8, 16, 32):  # Each bit becomes the parity of the quotes up to it.
            inside ^= inside << np.uint64(shift)
        inside ^= in_quotes
        in_quotes = np.uint64(0) - (inside >> _LAST_BIT)
        boundary, closing = seps | ends | quotes, quotes & ~inside
        faults |= quotes & inside & ~(boundary << _ONE | after_boundary)
        faults |= (closing << _ONE | after_closing) & ~(boundary | returns)
        faults |= (returns << _ONE | after_return) & ~ends
        after_boundary, after_closing = boundary >> _LAST_BIT, closing >> _LAST_BIT
        after_return = returns >> _LAST_BIT

        seps, ends = seps & ~inside, ends & ~inside
        while ends:
            before = (ends - _ONE) & ~ends
            fields = separators + _count_bits(seps & before) + 1
            seps, ends, separators = seps & ~before, ends & (ends - _ONE), 0
            filled, at = fields, 64 * word + _count_bits(before) - 1
            while at >= 0 and data[at] in (separator, _SPACE, _QUOTE, _RETURN):
                filled -= data[at] == separator
                at -= 1
            is_empty = filled <= 1 and (at < 0 or data[at] == _NEWLINE)
            if is_empty or fields < width or filled > width:
                odd[count, 0] = first_row + rows
                odd[count, 1] = _EMPTY if is_empty else _SHORT if fields < width else _LONG
                count += 1
            rows += 1
        separators += _count_bits(seps)
    state[0], state[1] = in_quotes != 0, separators
    return rows, lines, count, not faults
