"""Rows under a header that are not data: totals, footers, comments and units."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache

from rocwise.core.labels import canonical, folded
from rocwise.core.two_classes import MISSING_MARKERS
from rocwise.tables.header import Row, filled
from rocwise.tables.numbers import looks_numeric

TOTAL_WORDS = (
    "totals?|summe|gesamt(ergebnis)?|totale|totaal|итого|всего|合计|总计|小计|合計|總計|小計|합계"
)
MAYBE_TOTALS = "perhaps totals"

_TOTAL = re.compile(rf"((sub|grand|sous|zwischen)[ -]?)?({TOTAL_WORDS}|sum)( \(.*\))?[:.]?")
_GROUP_TOTAL = re.compile(rf".+ ({TOTAL_WORDS}):?")
# Each of these may also be a name or a grade.
_SUMMARY = re.compile(
    r"(mean|average|avg|median|sd|std|st\.? ?dev|min(imum)?|max(imum)?|count|n|overall|total .*"
    r"|mittelwert|somme|moyenne|平均值?|总和)( \(.*\))?[:.]?"
)


class RowJudge:
    """Judges single rows against a sample of the first ones."""

    def __init__(
        self, sample: Sequence[Row], width: int, classes: Sequence[int], row: Callable[[int], Row]
    ) -> None:
        """`classes` are the positions of the columns that hold classes."""
        self._sample, self._width, self._classes, self._row = sample, width, classes, row
        self._values = cache(self._count_values)

    def kind(self, index: int, at_end: bool) -> str | None:
        """What the row is, if it is not plain data."""
        row = self._row(index)
        positions = filled(row)
        first = folded(row[positions[0]]) if positions else ""
        if not first or first in MISSING_MARKERS or looks_numeric(first):
            return None
        is_total = _TOTAL.fullmatch(first)
        if is_total or _GROUP_TOTAL.fullmatch(first) or (at_end and _SUMMARY.fullmatch(first)):
            is_new = self._is_new(index, positions[0])
            if not is_new and (positions[0] in self._classes or not is_total):
                return None
            surely = is_total and is_new and (at_end or is_total[1])
            return "a totals row" if surely or not self._has_known_classes(index) else MAYBE_TOTALS
        is_cut_short = len(row) < self._width or len(positions) == 1 < self._width
        if first.startswith("# ") or (first.startswith("#") and is_cut_short):
            return "a comment"
        if at_end and is_cut_short and self._is_new(index, positions[0]):
            is_prose = first.count(" ") > 1 or ":" in first or not first[0].isalnum()
            stands_apart = (len(row) == 1 and " " in first) or not filled(self._row(index - 1))
            return "a footer" if is_prose or (stands_apart and len(positions) == 1) else None
        return None

    def starts_with_units(self) -> bool:
        """Whether the first row has no numbers and no known class, but words over numbers."""
        if len(self._sample) < 3 or any(map(looks_numeric, self._sample[0])):
            return False
        row, below = self._sample[:2]
        over_numbers = [p for p in filled(row) if p < len(below) and looks_numeric(below[p])]
        numberless = MISSING_MARKERS - {"-"} | {"inf", "-inf"}
        words = [p for p in over_numbers if folded(row[p]) not in numberless]
        known = [p for p in (*words, *self._classes) if p in filled(row) and not self._is_new(0, p)]
        return bool(words) and not known

    def _has_known_classes(self, index: int) -> bool:
        row = self._row(index)
        return all(p in filled(row) and not self._is_new(index, p) for p in self._classes)

    def _is_new(self, index: int, position: int) -> bool:
        """Whether a cell's value is neither in the row above nor in another near the top."""
        cell = self._row(index)[position]
        if index and self._row(index - 1)[position : position + 1] == [cell]:
            return False
        return self._values(position)[folded(canonical(cell))] <= (index < len(self._sample))

    def _count_values(self, position: int) -> Counter[str]:
        return Counter(
            folded(canonical(row[position])) for row in self._sample if len(row) > position
        )
