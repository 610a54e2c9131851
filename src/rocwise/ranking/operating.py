"""The best point of a ROC curve that keeps one of its two rates."""

import numpy as np

from rocwise.ranking.gradients import rates
from rocwise.ranking.tally import Tally

_ROUNDING = 1e-12  # Nine of ten meets 0.9, though 1 - 0.9 is less than 0.1 in floats.


def best_point(tally: Tally, least: float, keep_sensitivity: bool) -> int:
    """How many entries to flag: a cut that meets the rate, and that no other cut beats."""
    fpr, tpr = rates(tally)
    if keep_sensitivity:
        first = np.searchsorted(tpr, least - _ROUNDING)
        return int(np.searchsorted(fpr, fpr[first], side="right")) - 1
    last = np.searchsorted(fpr, 1 - least + _ROUNDING, side="right") - 1
    return int(np.searchsorted(tpr, tpr[last]))


def other_rate(tally: Tally, least: float, keep_sensitivity: bool, interpolate: bool) -> float:
    """The specificity at a sensitivity, or the reverse. Interpolating mixes two cuts at random."""
    if not all(tally.totals):
        return np.nan
    fpr, tpr = rates(tally)
    point = best_point(tally, least, keep_sensitivity)
    attained = 1 - fpr[point] if keep_sensitivity else tpr[point]
    if not interpolate:
        return float(attained)
    mixed = 1 - np.interp(least, tpr, fpr) if keep_sensitivity else np.interp(1 - least, fpr, tpr)
    return float(max(attained, mixed))
