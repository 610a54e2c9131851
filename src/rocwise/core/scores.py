"""Scores of any numeric type, as floats with the same order and the same ties."""

from collections.abc import Callable
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple, Protocol

import numpy as np

from rocwise.core.arrays import LARGEST_EXACT_INTEGER, as_vector, is_missing, read_only
from rocwise.core.compile import kernel
from rocwise.core.errors import InputError, quoted
from rocwise.core.threads import over_chunks
from rocwise.core.types import Array, ArrayLike

KEY_TYPES = (np.dtype(np.float64), np.dtype(np.float32))


class StoodFor(Protocol):
    """What was gathered of the scores of more rows than can be held."""

    def take(self, rows: Array) -> "StoodFor": ...

    def evidence(self, rows: Any, scores: Array) -> Any: ...


class Scores(NamedTuple):
    """`keys` are floats that rise towards the positive class, with NaN for missing.

    They are the scores themselves, negated if lower is positive. Where floats would merge distinct
    scores (huge integers, long doubles, decimals) they are ranks into `levels`.
    """

    keys: Array
    levels: Array | None
    lower_is_positive: bool
    precision: np.dtype[Any]
    stands_for: StoodFor | None = None
    """Where each row stands for many that every cut in use treats alike."""

    def missing(self) -> Array | None:
        return np.isnan(self.keys) if has_nan(self.keys) else None

    def take(self, rows: Array) -> "Scores":
        others = self.stands_for and self.stands_for.take(rows)
        return Scores(read_only(self.keys[rows]), *self[1:4], others)

    def floats(self) -> Array:
        """The keys, or the nearest floats to the scores where the keys are ranks."""
        if self.levels is None:
            return self.keys
        return np.asarray(np.interp(self.keys, range(len(self.levels)), self.levels.astype(float)))

    def restore(self, keys: Array) -> Array:
        """The scores, as the user gave them, that these keys stand for."""
        values = 0.0 - keys if self.lower_is_positive else keys
        if self.levels is None:
            return values.astype(self.precision, copy=False)
        return self.levels[values.astype(np.intp)]


def has_nan(keys: Array) -> bool:
    return any(over_chunks(_count_nans, keys))


@kernel
def _count_nans(keys: Array) -> int:
    count = 0
    for i in range(len(keys)):
        count += keys[i] != keys[i]
    return count


def read_scores(
    values: ArrayLike, name: str, locate: Callable[[int], str], lower_is_positive: bool = False
) -> Scores:
    array = as_vector(values, name)
    keys, levels = (array, None) if array.dtype in KEY_TYPES else _as_floats(array, name, locate)
    precision = array.dtype if array.dtype == np.float16 else keys.dtype
    keys = read_only(-keys if lower_is_positive else keys)
    return Scores(keys, levels, lower_is_positive, precision)


def _as_floats(array: Array, name: str, locate: Callable[[int], str]) -> tuple[Array, Array | None]:
    kind = array.dtype.kind
    if kind == "f" and array.itemsize <= 8:
        return array.astype(np.float32 if array.itemsize <= 4 else np.float64), None
    if kind in "biu" and (array.itemsize < 8 or _fits_float(array)):
        return array.astype(np.float64), None
    if kind in "iuf":
        return _ranked(array, array == array)
    if kind != "O":
        array = array.astype(str).astype(object)
    values = [value.item() if isinstance(value, np.generic) else value for value in array]
    for row, value in enumerate(values):
        if not isinstance(value, Real | Decimal) and not is_missing(value):
            raise InputError(
                f"{name} must hold real numbers, but {locate(row)} is {quoted(value)}. Convert it "
                "to numbers or, if these are predicted classes, use --predicted (in Python, "
                "predicted= or rw.confusion)."
            )
    present = np.array([not is_missing(value) for value in values], np.bool_)
    return _ranked(np.array(values, object), present)


def _fits_float(integers: Array) -> bool:
    return max(-int(integers.min(initial=0)), int(integers.max(initial=0))) <= LARGEST_EXACT_INTEGER


def _ranked(array: Array, present: Array) -> tuple[Array, Array | None]:
    levels, ranks = np.unique(array[present], return_inverse=True)
    keys = np.full(len(array), np.nan)
    floats = _faithful_floats(levels)
    keys[present] = ranks if floats is None else floats[ranks]
    return keys, levels if floats is None else None


def _faithful_floats(levels: Array) -> Array | None:
    """The sorted levels as floats, unless that would merge two or change a whole number."""
    if (
        len(levels)
        and not -LARGEST_EXACT_INTEGER <= levels[0] <= levels[-1] <= LARGEST_EXACT_INTEGER
    ):
        return None
    floats = levels.astype(np.float64)
    return floats if np.all(floats[:-1] < floats[1:]) else None
