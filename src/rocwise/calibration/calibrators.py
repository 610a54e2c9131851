"""A fitted calibrator."""

from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

import numpy as np

from rocwise.calibration.maps import METHODS, Binning, Parameters
from rocwise.core.design import Source
from rocwise.core.errors import InputError, check_choice
from rocwise.core.results import NOT_EXPORTED, Note
from rocwise.core.saved import Saved
from rocwise.core.scores import Scores, read_scores
from rocwise.core.types import Array, ArrayLike, Label
from rocwise.ranking.tally import Tally


@dataclass(frozen=True)
class Calibrator(Saved):
    """Turns scores into probabilities of the positive class. From `rw.calibrate` or `rw.load`."""

    kind: ClassVar[str] = "calibrator"
    format: ClassVar[int] = 1

    method: str
    parameters: Parameters
    positive: Label
    score: str | None = None
    """The column that it was fitted to, which `rocwise apply` looks for."""
    notes: tuple[Note, ...] = field(default=(), metadata=NOT_EXPORTED, compare=False)

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> Self | None:
        numbers = {name: np.array(value) for name, value in saved["parameters"].items()}
        finite = all(one.dtype.kind in "if" and np.isfinite(one).all() for one in numbers.values())
        is_sound = finite and METHODS[saved["method"]].is_sound(numbers)
        if not (is_sound and isinstance(saved["score"], str | None)):
            return None
        return cls(saved["method"], saved["parameters"], saved["positive"], saved["score"])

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
