"""Predictions of many classes that come as arrays, not as the columns of a table."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from rocwise.core.arrays import as_array, as_vector
from rocwise.core.classes import named_after
from rocwise.core.design import Sampling, Source
from rocwise.core.errors import InputError, listing
from rocwise.core.labels import Labels, canonical, read_labels
from rocwise.core.scores import KEY_TYPES
from rocwise.core.types import ArrayLike, Label
from rocwise.tasks.class_scores import read_table, surveyed
from rocwise.tasks.classes import Classes
from rocwise.tasks.reading import Given, read_classes

_NAME = "y_score"


def class_list(classes: ArrayLike) -> list[Label]:
    listed = [canonical(label) for label in as_vector(classes, "classes").tolist()]
    if len(set(listed) - {None}) < len(listed):
        raise InputError(f"The classes {listing(listed)} must all be different, and none missing.")
    return listed


def class_model(
    y_true: ArrayLike,
    y_score: ArrayLike,
    classes: list[Label] | None,
    sampling: Sampling,
    is_marker: bool = False,
) -> tuple[Classes, Sequence[Label]]:
    """From a matrix, named columns or predicted classes; and the classes in the order given."""
    truth = read_labels(y_true, "y_true")
    given = _given(y_score, classes, truth, is_marker)
    source = Source(scores=lambda _: _NAME)
    (model,) = read_classes(
        {"y_true": truth}, {_NAME: given}, sampling._replace(source=source), also=classes or ()
    )[_NAME]
    return model, model.given_order if classes is None else classes


def named_columns(table: ArrayLike) -> dict[str, ArrayLike] | None:
    """Of a dict or a data frame, unless they have only the numbers that pandas gives them."""
    if not (isinstance(table, Mapping) or hasattr(table, "columns")):
        return None
    keys: Any = getattr(table, "column_names", getattr(table, "columns", table))
    return None if type(keys).__name__ == "RangeIndex" else {str(key): table[key] for key in keys}


def _given(
    y_score: ArrayLike, classes: list[Label] | None, truth: Labels, is_marker: bool
) -> Given:
    columns = named_columns(y_score)
    if columns is not None and (classes is None or named_after(list(columns), classes)):
        return Given(columns, {})
    matrix = as_array(y_score, _NAME) if columns is None else np.column_stack([*columns.values()])
    if matrix.ndim == 1:
        if is_marker:
            return Given({_NAME: matrix}, {})
        if matrix.dtype.kind == "f" and np.any(matrix % 1 > 0):
            raise InputError(
                "y_score has one score a row. Pass a column for each class, or use rw.auc."
            )
        return Given({}, {_NAME: y_score})
    names = _column_names(matrix.shape, classes, truth)
    if matrix.dtype in KEY_TYPES:
        return Given({}, {}, surveyed(matrix, names))
    return Given(
        {}, {}, read_table(dict(zip(names, matrix.T, strict=True)), lambda _: _NAME, Source().row)
    )


def _column_names(shape: tuple[int, ...], classes: list[Label] | None, truth: Labels) -> list[str]:
    if len(shape) != 2 or shape[1] < 2 or (classes is not None and shape[1] != len(classes)):
        wanted = "two or more" if classes is None else len(classes)
        raise InputError(
            f"y_score has shape {shape}. It needs a row for each row of y_true, and a column for "
            f"each class ({wanted})."
        )
    if classes is None and set(truth.classes) - {None} != set(range(shape[1])):
        raise InputError(
            "The order of the columns of y_score is never guessed. Name their classes with "
            "classes=, such as classes=model.classes_."
        )
    return [str(label) for label in classes or range(shape[1])]
