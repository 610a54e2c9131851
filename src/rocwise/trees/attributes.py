"""A tree's attributes, and any table of them as numbers. The user encodes nothing."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from rocwise.core.arrays import LARGEST_EXACT_INTEGER
from rocwise.core.classes import ClassFinder, in_order
from rocwise.core.errors import InputError, listing, quoted, suggestion
from rocwise.core.labels import canonical, find
from rocwise.core.results import Result
from rocwise.core.threads import parallel_map
from rocwise.core.types import Array, ArrayLike
from rocwise.trees.columns import Column, columns_of, is_named

_COPIED_AT_ONCE = 1 << 15


@dataclass(frozen=True)
class Attribute(Result):
    name: str
    kind: Literal["numeric", "nominal", "time"]
    """Times are counted in microseconds from 1970."""
    categories: tuple[str, ...] = ()
    origin: int = 0
    """Taken off whole numbers that are too large for floats to tell apart."""


def category_counts(attributes: Sequence[Attribute]) -> Array:
    return np.array([len(one.categories) for one in attributes])


def learn_attributes(
    X: ArrayLike, nominal: Collection[str | int] | None
) -> tuple[list[Attribute], Array]:
    """The attributes, and a row of numbers for each."""
    asked = (
        [nominal] if isinstance(nominal, str | int) else list(() if nominal is None else nominal)
    )
    if _is_matrix(X) and not asked:
        attributes = [Attribute(f"x{place}", "numeric") for place in range(X.shape[1])]
        values = _transposed(X)
    else:
        columns = columns_of(X)
        forced = {_place(one, [column.name for column in columns]) for one in asked}
        attributes = [_learnt(column, place in forced) for place, column in enumerate(columns)]
        values = _stacked(columns, attributes)
    for place, row in np.argwhere(np.isinf(values))[:1].tolist() if np.isinf(values).any() else ():
        raise InputError(
            f"{quoted(attributes[place].name)} is infinite in row {row + 1:,}. Clip it, or leave "
            "it missing."
        )
    return attributes, values


def encoded(
    X: ArrayLike, attributes: Sequence[Attribute], by_name: bool, owner: str = "the tree"
) -> Array:
    """A row of numbers for each row. Named columns may come in any order, and among others."""
    if _is_matrix(X) and all(one.kind == "numeric" and not one.origin for one in attributes):
        _check_width(X.shape[1], attributes, owner)
        return np.asarray(X if X.dtype in (np.float32, np.float64) else X.astype(np.float64))
    columns = columns_of(X)
    if by_name and is_named(X):
        named = {column.name: column for column in columns}
        columns = [
            named.get(one.name) or columns[_place(one.name, list(named))] for one in attributes
        ]
    _check_width(len(columns), attributes, owner)
    return _stacked(columns, attributes).T


def _is_matrix(X: ArrayLike) -> bool:
    if not (type(X) is np.ndarray and X.ndim == 2 and X.size and X.dtype.kind in "fiu"):
        return False
    return X.dtype.kind == "f" or max(-int(X.min()), int(X.max())) <= LARGEST_EXACT_INTEGER


def _transposed(matrix: Array) -> Array:
    values, step = np.empty(matrix.shape[::-1]), max(_COPIED_AT_ONCE // matrix.shape[1], 16)

    def copy(first: int) -> None:
        for start in range(first, min(first + 16 * step, len(matrix)), step):
            values[:, start : start + step] = matrix[start : start + step].T

    parallel_map(copy, range(0, len(matrix), 16 * step))
    return values


def _check_width(width: int, attributes: Sequence[Attribute], owner: str) -> None:
    if width != len(attributes):
        raise InputError(
            f"X has {width} features, but {owner} is expecting {len(attributes)} features as "
            f"input: {listing([one.name for one in attributes])}."
        )


def _place(wanted: str | int, names: list[str]) -> int:
    if not isinstance(wanted, str) and 0 <= wanted < len(names):
        return int(wanted)
    if (place := find(str(wanted), names)) is None:
        raise InputError(f"There is no column {quoted(wanted)}. {suggestion(str(wanted), names)}")
    return place


def _text(value: Any) -> str | None:
    label = canonical(value)
    return None if label is None else str(label).lower() if isinstance(label, bool) else str(label)


def _learnt(column: Column, is_nominal: bool) -> Attribute:
    if column.kind == "time" and not is_nominal:
        return Attribute(column.name, "time")
    if column.kind == "numeric" and not is_nominal:
        return Attribute(column.name, "numeric", origin=column.origin())
    values = column.declared or in_order(set(map(canonical, column.factorized[1])) - {None})
    names = tuple(dict.fromkeys(filter(None, map(_text, values))))
    return Attribute(column.name, "nominal", names) if names else Attribute(column.name, "numeric")


def _stacked(columns: Sequence[Column], attributes: Sequence[Attribute]) -> Array:
    values = np.empty((len(columns), len(columns[0])))
    for out, column, attribute in zip(values, columns, attributes, strict=True):
        out[:] = _numbers(column, attribute)
    return values


def _numbers(column: Column, attribute: Attribute) -> Array:
    if attribute.kind == "time" and column.kind != "numeric":
        return column.microseconds()
    if column.kind == "numeric" and attribute.kind != "nominal":
        return column.numbers(attribute.origin)
    codes, values = column.factorized
    if attribute.kind == "nominal":
        known: dict[str | None, int] = {name: i for i, name in enumerate(attribute.categories)}
        found: list[Any] = [known.get(text) for text in map(_text, values)]
        if None in found:  # In another letter case, perhaps.
            finder = ClassFinder(attribute.categories)
            found = [finder.find(v) if i is None else i for i, v in zip(found, values, strict=True)]
    else:
        found = [_number(value, column.name, attribute.origin) for value in values]
    return np.asarray(np.array([*found, None], np.float64)[codes])


def _number(value: Any, name: str, origin: int) -> float | None:
    label: Any = canonical(value)
    try:
        return None if label is None else float(label - origin if origin else label)
    except (TypeError, ValueError):
        raise InputError(f"{quoted(name)} must hold numbers, but has {quoted(value)}.") from None
