"""Class labels of any type, as small integer codes."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from rocwise.core.arrays import as_vector, held_array, is_missing
from rocwise.core.compile import kernel
from rocwise.core.errors import InputError
from rocwise.core.threads import over_chunks, parallel_map
from rocwise.core.types import Array, ArrayLike, Label

MAX_CLASSES = 10_000
_WORTH_A_QUERY = 4000  # Rows. Fewer are coded in Python before Polars has made its plan.
_TRUTH_AS_NUMBER = {"true": "1", "false": "0", "1": "true", "0": "false"}
_INDICATOR_TYPES = frozenset(map(np.dtype, "bBhHiIlLqQfd"))

# A leading zero marks a code such as 007, which is not the number 7.
_NUMBER = re.compile(r"[+-]?(0|[1-9]\d{0,17})(\.\d*)?([eE][+-]?\d{1,2})?", re.ASCII)
_DECIMAL_COMMA_ZERO = re.compile(r"(-?\d{1,3}(?=,00?$)|-?[01]),0+", re.ASCII)


class Labels(NamedTuple):
    """Row i holds `classes[codes[i]]`. Every class occurs, and the class None means missing.

    The codes of two classes may be booleans.
    """

    codes: Array
    classes: Sequence[Label]

    def missing(self) -> Array | None:
        return self.codes == self.classes.index(None) if None in self.classes else None

    def take(self, rows: Array) -> "Labels":
        kept = Labels(self.codes[rows], self.classes)
        used = np.flatnonzero(kept.counts())
        recoded = np.searchsorted(used, np.arange(len(self.classes)))
        return Labels(recoded.take(kept.codes), [self.classes[code] for code in used.tolist()])

    def counts(self) -> Array:
        return np.bincount(self.codes, minlength=len(self.classes))

    def renamed(self, names: Sequence[Label]) -> "Labels":
        """Give each class a new name. Classes that get equal names become one."""
        classes = list(dict.fromkeys(names))
        if len(classes) == len(names):
            return Labels(self.codes, classes)
        position = {label: code for code, label in enumerate(classes)}
        return Labels(
            np.array([position[name] for name in names], np.int16).take(self.codes), classes
        )

    def mask(self, chosen: Sequence[bool]) -> Array:
        """For each row, whether its class is one of those chosen."""
        if self.codes.dtype == np.bool_ and len(set(chosen)) == 2:
            return self.codes if chosen[1] else ~self.codes
        if sum(chosen) == 1:
            return np.asarray(self.codes == list(chosen).index(True))
        return np.array(chosen, np.bool_).take(self.codes)


def read_labels(values: ArrayLike, name: str) -> Labels:
    if isinstance(values, Labels):
        return values
    library = type(values).__module__.partition(".")[0]
    if (array := held_array(values)) is not None:
        labels = _from_numpy(as_vector(array, name), name)
    elif library == "pandas" and values.ndim == 1 and values.dtype.kind == "O":
        labels = _from_pandas(values, name)
    elif library in ("polars", "pyarrow") and not hasattr(values, "columns"):
        labels = _from_arrow(values, name)
    else:
        labels = _from_numpy(as_vector(values, name), name)
    return labels.renamed([canonical(label) for label in labels.classes])


def canonical(label: object) -> Label:
    """The label as plain Python, such that 1, 1.0 and "1" are equal, and None if it is missing."""
    if isinstance(label, np.generic) and label.dtype.kind not in "mM":
        label = label.item()
    if isinstance(label, bytes):
        label = label.decode(errors="backslashreplace")
    if isinstance(label, str):
        text = label.strip()
        if whole := _DECIMAL_COMMA_ZERO.fullmatch(text):
            return int(whole[1])
        if not (_NUMBER.fullmatch(text) and float(text).is_integer()):
            return text or None
        return int(text) if text.lstrip("+-").isdecimal() else int(float(text))
    if is_missing(label):
        return None
    if isinstance(label, float | Decimal) and abs(float(label)) < 1e18 and label == int(label):
        return int(label)
    return label


def folded(label: Label) -> str:
    return unicodedata.normalize("NFKC", str(label)).strip().casefold()


def find(wanted: Label, among: Sequence[Label]) -> int | None:
    """Where `wanted` is: exactly, or else trimmed and in any case if only one fits."""
    if wanted in among:
        return among.index(wanted)
    spellings = {folded(wanted), _TRUTH_AS_NUMBER.get(folded(wanted))}
    fitting = [index for index, other in enumerate(among) if folded(other) in spellings]
    return fitting[0] if len(fitting) == 1 else None


def indicator(array: Array) -> Array | None:
    """Where the ones are, if the array holds zeros, ones and nothing else."""
    if array.dtype == np.bool_:
        ones, count = array, int(np.count_nonzero(array))
    elif array.dtype in _INDICATOR_TYPES:
        ones = np.empty(len(array), np.bool_)
        counts = over_chunks(_mark_ones, array, ones)
        count = 0 if -1 in counts else sum(counts)
    else:
        return None
    return ones if 0 < count < len(array) else None


@kernel
def _mark_ones(values: Array, ones: Array) -> int:
    """How many there are, or -1 if the rest are not all zeros."""
    count = zeros = 0
    for i in range(len(values)):
        ones[i] = values[i] == 1
        count += values[i] == 1
        zeros += values[i] == 0
    return count if count + zeros == len(values) else -1


def _from_numpy(array: Array, name: str) -> Labels:
    ones = indicator(array)
    if ones is not None:
        return Labels(ones, [False, True] if array.dtype == np.bool_ else [0, 1])
    if array.dtype == object:
        return _from_objects(array.tolist(), name)
    if len(array):
        other = array != array[0]
        second = array[other.argmax()]
        if not other.any():
            return Labels(other, [array[0]])
        if np.count_nonzero(array == second) == np.count_nonzero(other):
            return Labels(other, [array[0], second])
    if len(array) > 2 * MAX_CLASSES and array.dtype.kind != "i":  # Before a long sort.
        _check_class_count(len(np.unique(array[: 2 * MAX_CLASSES])), name)
    classes, codes = number_values(array)
    _check_class_count(len(classes), name)
    return Labels(codes, list(classes))


def number_values(array: Array) -> tuple[Array, Array]:
    """The distinct values in order, and each row's place among them."""
    if array.dtype.kind == "i" and len(array) and 0 <= array.min() <= array.max() <= 2 * len(array):
        present = np.bincount(array) > 0  # Small ids need no sorting.
        return np.flatnonzero(present), (np.cumsum(present) - 1)[array]
    return np.unique(array, return_inverse=True)


def _from_objects(values: list[Label], name: str) -> Labels:
    try:
        position = dict.fromkeys(values, 0)
    except TypeError:
        raise InputError(f"{name} holds lists or other containers. Pass one label a row.") from None
    # Each NaN object is a key of its own. They all keep the code of None.
    classes = [None, *(label for label in position if not is_missing(label))]
    _check_class_count(len(classes) - 1, name)
    position |= {label: code for code, label in enumerate(classes)}
    codes = np.fromiter(map(position.__getitem__, values), np.int16, len(values))
    return Labels(codes - 1, classes[1:]) if codes.all() else Labels(codes, classes)


def _from_pandas(series: ArrayLike, name: str) -> Labels:
    if series.dtype == object:
        return _from_objects(series.tolist(), name)

    def of_chunk(values: ArrayLike) -> Labels:
        codes, classes = values.factorize(use_na_sentinel=False)
        _check_class_count(len(classes), name)
        return Labels(codes.astype(np.int16), [*map(canonical, classes.tolist())])

    parts = over_chunks(of_chunk, series.array if hasattr(series, "array") else series)
    if len(parts) == 1:
        return parts[0]
    classes = list(dict.fromkeys(label for part in parts for label in part.classes))
    _check_class_count(len(classes), name)
    position = {label: code for code, label in enumerate(classes)}

    def recoded(part: Labels) -> Array:
        return np.array([position[label] for label in part.classes], np.int16).take(part.codes)

    return Labels(np.concatenate(parallel_map(recoded, parts)), classes)


def _from_arrow(values: ArrayLike, name: str) -> Labels:
    import polars as pl

    series = values if isinstance(values, pl.Series) else pl.Series(values)
    if series.dtype not in (pl.String, pl.Categorical, pl.Enum) or series.is_empty():
        return _from_numpy(as_vector(series, name), name)
    # Two comparisons settle a column of two classes many times faster than hashing it.
    if not series.has_nulls():
        other = series != series[0]
        if (place := other.arg_max()) and (series == series[place]).sum() == other.sum():
            return Labels(other.to_numpy(), [series[0], series[place]])
    if len(series) < _WORTH_A_QUERY:
        return _from_objects(series.to_list(), name)
    classes = series.unique(maintain_order=True).to_list()
    _check_class_count(len(classes), name)
    named = [label for label in classes if label is not None]
    codes = series.cast(pl.String).cast(pl.Enum(named)).to_physical().cast(pl.Int16)
    return Labels(codes.fill_null(len(named)).to_numpy(), [*named, None][: len(classes)])


def _check_class_count(count: int, name: str) -> None:
    if count > MAX_CLASSES:
        raise InputError(
            f"{name} has more than {MAX_CLASSES:,} different values, the limit for classes. "
            "Are the labels and the scores the wrong way round?"
        )
