"""A chosen cut, which can be saved and applied to new scores."""

import math
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, ClassVar, Self

import numpy as np

from rocwise.core.design import Source
from rocwise.core.errors import InputError, counted
from rocwise.core.saved import Saved
from rocwise.core.scores import Scores, read_scores
from rocwise.core.types import Array, ArrayLike, Label
from rocwise.ranking.tally import Tally, meets


@dataclass(frozen=True)
class Cut(Saved):
    """From `rw.choose_threshold(...).cut` or `rw.load`."""

    kind: ClassVar[str] = "cut"
    format: ClassVar[int] = 1

    threshold: Any
    """Infinite if no row is to be called positive."""
    lower_is_positive: bool
    positive: Label
    negative: Label
    score: str | None = None
    """The column that it was chosen for."""

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> Self | None:
        threshold, is_lower = saved["threshold"], saved["lower_is_positive"]
        threshold = parse_threshold(threshold) if isinstance(threshold, str) else threshold
        are_named = all(
            isinstance(saved[k], str | int | float | None) for k in ("positive", "negative")
        )
        is_number = type(threshold) in (int, float, Decimal) and threshold == threshold
        if not (is_number and are_named and type(is_lower) is bool):
            return None
        score = saved["score"] and str(saved["score"])
        return cls(threshold, is_lower, saved["positive"], saved["negative"], score)

    def to_dict(self) -> dict[str, Any]:
        """A threshold that no JSON number can hold is text."""
        exported = super().to_dict()
        return (
            exported | {"threshold": str(self.threshold)}
            if exported["threshold"] is None
            else exported
        )

    def predict(self, y_score: ArrayLike) -> Array:
        """Whether each score is called positive."""
        scores = read_scores(y_score, "y_score", Source().row)
        if (missing := scores.missing()) is not None:
            gaps = counted(int(missing.sum()), "missing value")
            raise InputError(f"y_score has {gaps}, first in {Source().row(int(missing.argmax()))}.")
        return self.of(scores)

    def of(self, scores: Scores) -> Array:
        """A missing score is not called positive."""
        present = ~np.isnan(scores.keys)
        values = scores.restore(scores.keys[present])
        present[present] = meets(values, self.threshold, self.lower_is_positive)
        return np.asarray(present)


def parse_threshold(text: str) -> Any:
    """With all its digits. Raises ValueError for what is not a number."""
    number = float(text)
    if not math.isfinite(number) or Decimal(text) == Decimal(repr(number)):
        return number
    return int(text) if text.strip().lstrip("+-").isdecimal() else number


def threshold_at(tally: Tally, cut: int) -> Any:
    """The last score flagged, such that it makes the same decisions when printed and read back."""
    if not cut:
        return -math.inf if tally.lower_is_positive else math.inf
    score = tally.scores[cut - 1]
    if isinstance(score, np.float32 | np.float16):  # In a text file it has its shortest digits.
        return (max if tally.lower_is_positive else min)(float(score), float(str(score)))
    return score.item() if isinstance(score, np.generic) else score
