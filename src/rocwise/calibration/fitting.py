"""Fitting a calibrator to arrays."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from rocwise.calibration.calibrators import Calibrator, fit
from rocwise.calibration.maps import Binning
from rocwise.core.design import Sampling
from rocwise.core.errors import InputError
from rocwise.core.sample import read_sample
from rocwise.core.types import ArrayLike, Label
from rocwise.ranking.tally import tally

if TYPE_CHECKING:
    from rocwise.calibration.per_class import ClassCalibrator
    from rocwise.tasks.classes import Classes


def calibrate(
    y_true: ArrayLike,
    y_score: ArrayLike,
    method: str = "sigmoid",
    *,
    pos_label: Label = None,
    classes: Sequence[Label] | None = None,
    sample_weight: ArrayLike = None,
    weight_kind: str = "sampling",
    bins: int = 10,
    binning: str = "width",
    lower_is_positive: bool = False,
    drop_missing: bool = False,
) -> Calibrator | ClassCalibrator:
    """Fit a "sigmoid", "isotonic" or "binning" map. `rw.compare_calibrators` says which is best.

    With `classes`, which name the columns of `y_score`, each class gets a map of its own.

    >>> import rocwise as rw
    >>> rw.calibrate([0, 1, 0, 1], [1, 2, 3, 4], "isotonic").predict([0, 2.5, 3.5]).tolist()
    [0.0, 0.5, 0.75]
    """
    sampling = Sampling(sample_weight, weight_kind, drop_missing=drop_missing)
    if classes is not None:
        from rocwise.calibration.per_class import fit_per_class

        model = scored_classes(y_true, y_score, classes, sampling, pos_label, lower_is_positive)
        (found,) = fit_per_class(model, [method], Binning(bins, binning))
        return replace(found, notes=(*model.design.notes, *found.notes))
    sample = read_sample(
        y_true,
        {"y_score": y_score},
        pos_label=pos_label,
        lower_is_positive=bool(lower_is_positive),
        sampling=sampling,
    )
    counted = tally(sample, sample.scores["y_score"])
    fitted = fit(counted, method, Binning(bins, binning), sample.positive)
    return replace(fitted, notes=(*sample.notes, *fitted.notes))


def scored_classes(
    y_true: ArrayLike,
    y_score: ArrayLike,
    classes: Sequence[Label],
    sampling: Sampling,
    pos_label: Label,
    lower_is_positive: bool,
) -> Classes:
    from rocwise.tasks.arrays import class_list, class_model

    check_per_class(pos_label, lower_is_positive)
    model, _ = class_model(y_true, y_score, class_list(classes), sampling)
    if not model.has("scores"):
        raise InputError("With classes=, y_score needs a column of scores for each class.")
    return model


def check_per_class(pos_label: Label, lower_is_positive: bool) -> None:
    if pos_label is not None or lower_is_positive:
        raise InputError(
            "With a score for each class there is no positive class, and higher means likelier. "
            "Leave --positive and --lower-is-positive (pos_label=, lower_is_positive=) out."
        )
