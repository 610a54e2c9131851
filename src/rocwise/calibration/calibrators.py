"""A fitted calibrator."""

import json
import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from rocwise.calibration.maps import METHODS, Binning, Parameters
from rocwise.core.errors import InputError, check_choice
from rocwise.core.files import replacing, user_path
from rocwise.core.results import NOT_EXPORTED, Note, Result
from rocwise.core.sample import Source, read_sample
from rocwise.core.scores import Scores, read_scores
from rocwise.core.types import Array, ArrayLike, Label
from rocwise.ranking.tally import Tally, tally

SAVED_FORMAT = 1


@dataclass(frozen=True)
class Calibrator(Result):
    """Turns scores into probabilities of the positive class. From `rw.calibrate` or `rw.load`."""

    method: str
    parameters: Parameters
    positive: Label
    score: str | None = None
    """The column that it was fitted to, which `rocwise apply` looks for."""
    notes: tuple[Note, ...] = field(default=(), metadata=NOT_EXPORTED, compare=False)
    inputs: tuple[Path, ...] = field(default=(), metadata=NOT_EXPORTED, compare=False, repr=False)

    def predict(self, y_score: ArrayLike) -> Array:
        """A probability for each score, and NaN for a missing one."""
        return self.of(read_scores(y_score, "y_score", Source().row))

    def of(self, scores: Scores) -> Array:
        present = ~np.isnan(scores.keys)
        values = scores.restore(scores.keys[present])
        values = (
            values
            if values.dtype.kind == "f" and values.itemsize <= 8
            else values.astype(np.float64)
        )
        probabilities = np.full(len(present), np.nan)
        probabilities[present] = METHODS[self.method].apply(self.parameters, values)
        return probabilities

    def to_dict(self) -> dict[str, Any]:
        return {"kind": "calibrator", "format": SAVED_FORMAT, **super().to_dict()}

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write versioned JSON, which `rw.load` and `rocwise apply` read."""
        with replacing(user_path(path), self.inputs) as temporary:
            temporary.write_text(json.dumps(self.to_dict(), indent=2, allow_nan=False) + "\n")


def calibrate(
    y_true: ArrayLike,
    y_score: ArrayLike,
    method: str = "sigmoid",
    *,
    pos_label: Label = None,
    sample_weight: ArrayLike = None,
    weight_kind: str = "sampling",
    bins: int = 10,
    binning: str = "width",
    lower_is_positive: bool = False,
    drop_missing: bool = False,
) -> Calibrator:
    """Fit a "sigmoid", "isotonic" or "binning" map. `rw.compare_calibrators` says which is best.

    >>> import rocwise as rw
    >>> rw.calibrate([0, 1, 0, 1], [1, 2, 3, 4], "isotonic").predict([0, 2.5, 3.5]).tolist()
    [0.0, 0.5, 0.75]
    """
    sample = read_sample(
        y_true,
        {"y_score": y_score},
        pos_label=pos_label,
        sample_weight=sample_weight,
        weight_kind=weight_kind,
        lower_is_positive=bool(lower_is_positive),
        drop_missing=drop_missing,
    )
    fitted = fit(
        tally(sample, sample.scores["y_score"]), method, Binning(bins, binning), sample.positive
    )
    return replace(fitted, notes=(*sample.notes, *fitted.notes))


def fit(counted: Tally, method: str, binning: Binning, positive: Label) -> Calibrator:
    check_choice("calibration method", method, METHODS)
    if not all(counted.totals):
        raise InputError("A calibrator needs rows of both classes, and only one is present.")
    if counted.scores.dtype.kind != "f" or counted.scores.itemsize > 8:
        raise InputError(
            "A calibrator works in floats, which would merge these scores. Subtract an offset."
        )
    if not np.isfinite(counted.scores[[0, -1]]).all():
        raise InputError("A calibrator cannot be fitted to infinite scores. Clip them first.")
    parameters = METHODS[method].fit(counted, binning)
    slope = parameters.get("slope", 0) * (-1 if counted.lower_is_positive else 1)
    right, wrong = counted.pairs
    message = (
        "The scores run the wrong way, so calibrating reverses or flattens their ranking. Check "
        "the positive class and the direction of the score."
    )
    notes = (Note("reversed-ranking", message),) if slope < 0 or right < wrong else ()
    return Calibrator(method, parameters, positive, notes=notes)
