"""The AUC and average precision as bare floats, for hot loops."""

import math
import warnings

import numpy as np

from rocwise.core.arrays import read_only
from rocwise.core.design import Sampling
from rocwise.core.errors import ResultWarning
from rocwise.core.sample import read_sample, ready_as_given
from rocwise.core.types import Array, ArrayLike, Label
from rocwise.ranking.areas import precision_sums, ratio_of_sums
from rocwise.ranking.spans import pair_sums
from rocwise.ranking.sweep import sweep


def auc(
    y_true: ArrayLike,
    y_score: ArrayLike,
    pos_label: Label = None,
    sample_weight: ArrayLike = None,
    *,
    lower_is_positive: bool = False,
    drop_missing: bool = False,
) -> float:
    """The area under the ROC curve, with ties counted half. `rw.roc` adds the interval.

    With only one class present the result is NaN, and a `ResultWarning` says so.

    >>> import rocwise as rw
    >>> rw.auc([0, 1, 0, 1], [0.1, 0.2, 0.3, 0.4])
    0.75
    """
    keys, is_positive, weights = _checked(y_true, y_score, pos_label, sample_weight, drop_missing)
    if lower_is_positive:  # Swapping the classes spares a negated copy of the scores.
        is_positive = read_only(~is_positive)
    value = ratio_of_sums(sweep(keys, is_positive, weights, pair_sums))
    return _undefined("The AUC") if math.isnan(value) else value


def average_precision(
    y_true: ArrayLike,
    y_score: ArrayLike,
    pos_label: Label = None,
    sample_weight: ArrayLike = None,
    *,
    lower_is_positive: bool = False,
    drop_missing: bool = False,
) -> float:
    """The area under the precision-recall curve as a sum of steps, never of trapezoids.

    >>> import rocwise as rw
    >>> rw.average_precision([1, 0, 0, 1], [0.1, 0.2, 0.3, 0.4])
    0.75
    """
    keys, is_positive, weights = _checked(
        y_true, y_score, pos_label, sample_weight, drop_missing, bool(lower_is_positive)
    )
    if not 0 < np.count_nonzero(is_positive) < len(is_positive):
        return _undefined("Average precision")
    return ratio_of_sums(sweep(keys, is_positive, weights, precision_sums))


def _checked(
    y_true: ArrayLike,
    y_score: ArrayLike,
    pos_label: Label,
    sample_weight: ArrayLike,
    drop_missing: bool,
    lower_is_positive: bool = False,
) -> tuple[Array, Array, Array | None]:
    as_usual = (
        pos_label is None or (type(pos_label) is int and pos_label == 1)
    ) and not lower_is_positive
    if as_usual and (ready := ready_as_given(y_true, y_score, sample_weight)):
        return ready
    sample = read_sample(
        y_true,
        {"y_score": y_score},
        pos_label=pos_label,
        lower_is_positive=lower_is_positive,
        sampling=Sampling(sample_weight, drop_missing=drop_missing),
    )
    for note in sample.notes:
        warnings.warn(note.message, ResultWarning, stacklevel=3)
    return sample.scores["y_score"].keys, sample.is_positive, sample.weights


def _undefined(what: str) -> float:
    warnings.warn(f"{what} is undefined: y_true has one class only.", ResultWarning, stacklevel=3)
    return math.nan
