"""What a tree learns to predict: classes as their places among all, or numbers."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from rocwise.core.arrays import is_missing
from rocwise.core.classes import ClassFinder
from rocwise.core.errors import InputError, counted, listing, quoted
from rocwise.core.labels import MAX_CLASSES, number_values
from rocwise.core.types import Array, ArrayLike
from rocwise.trees.columns import Column

_LARGEST = 1e100  # Sums of squares must not overflow.


def read_targets(
    y: ArrayLike, are_classes: bool, known: Array | None = None
) -> tuple[Array, Array]:
    """The sorted classes, and a number for each row. Classes not `known` share the last."""
    column = Column("y", y)
    if not are_classes:
        if column.kind != "numeric":
            raise InputError("y must hold numbers for regression. For classes, use a classifier.")
        targets = column.numbers(0).astype(np.float64)
        _refuse(~(np.abs(targets) < _LARGEST))
        return np.empty(0), targets
    codes, values = column.factorized
    _refuse(np.array([*(is_missing(v) or v in (np.inf, -np.inf) for v in values), True])[codes])
    used, codes = number_values(codes)
    values = [values[code] for code in used]
    if any(isinstance(value, float) and value % 1 for value in values):
        raise InputError("Unknown label type: y is continuous. For a number, use CARTRegressor.")
    if len(values) > MAX_CLASSES:
        raise InputError(
            f"y has more than {MAX_CLASSES:,} different values, the limit for classes."
        )
    if known is not None:
        places = map(ClassFinder(known.tolist()).find, values)
        return known, np.array([len(known) if i is None else i for i in places], np.float64)[codes]
    try:
        order = sorted(range(len(values)), key=values.__getitem__)
    except TypeError:
        raise InputError(
            f"Unknown label type: y mixes kinds of value ({listing(values)})."
        ) from None
    is_own_type = isinstance(y.dtype, np.dtype) and (y.dtype != object or column.kind == "nominal")
    classes = np.array([values[place] for place in order], y.dtype if is_own_type else None)
    return classes, np.argsort(order).astype(np.float64)[codes]


def class_weights(wanted: Any, classes: Array, targets: Array, weights: Array | None) -> Array:
    """For each class, and then for any other. "balanced" gives each class the same total."""
    if isinstance(wanted, Mapping):
        finder, found = ClassFinder(classes.tolist()), np.ones(len(classes) + 1)
        places = {finder.find(label): weight for label, weight in wanted.items()}
        if None in places and len(places) <= len(classes):
            raise InputError(
                f"class_weight is for {listing(wanted)}, but y holds {listing(classes.tolist())}."
            )
        for place, weight in places.items():
            found[-1 if place is None else place] = weight
        return found
    if wanted != "balanced":
        raise InputError(f'class_weight is {quoted(wanted)}. Give "balanced", or a dict by class.')
    totals = np.bincount(targets.astype(np.intp), weights, len(classes) + 1)
    return np.asarray(
        totals.sum() / np.count_nonzero(totals) / np.where(totals > 0, totals, np.inf)
    )


def _refuse(is_bad: Array) -> None:
    if is_bad.any():
        found = counted(int(is_bad.sum()), "missing (NaN) or infinite value")
        raise InputError(
            f"y contains {found}, first in row {is_bad.argmax() + 1:,}. Leave those rows out."
        )
