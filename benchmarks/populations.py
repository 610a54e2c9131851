"""Populations of scores whose true AUC is known exactly."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.optimize import brentq
from scipy.special import log_ndtr, ndtr, ndtri

Population = Callable[[Any, Any], Any]
"""Turns labels and standard normal noise into scores, so that models can share their noise."""


def binormal(auc: float, spread: float) -> Population:
    """Normal scores, where the positives' standard deviation is `spread` times the negatives'."""
    shift = ndtri(auc) * np.hypot(1, spread)
    return lambda y, noise: np.where(y, shift + spread * noise, noise)


def exponential(auc: float, long_tail_up: bool) -> Population:
    """Skewed scores: exponential in both classes, with the tail either way."""
    odds = auc / (1 - auc)
    if long_tail_up:
        return lambda y, noise: -log_ndtr(-noise) * np.where(y, odds, 1)
    return lambda y, noise: log_ndtr(noise) * np.where(y, 1, odds)


def five_levels(auc: float) -> Population:
    """A rating from 0 to 4: normal scores cut at four points between and around the means."""

    def cuts(shift: float) -> Any:
        return shift / 2 + np.array([-1.2, -0.4, 0.4, 1.2])

    def true_auc(shift: float) -> float:
        negative, positive = (np.diff(np.r_[0, ndtr(cuts(shift) - mean), 1]) for mean in (0, shift))
        return float(positive @ (np.cumsum(negative) - negative / 2))

    shift = brentq(lambda shift: true_auc(shift) - auc, 0, 10)
    return lambda y, noise: np.searchsorted(cuts(shift), noise + shift * y)


POPULATIONS: dict[str, Callable[[float], Population]] = {
    "spread 0.5": lambda auc: binormal(auc, 0.5),
    "spread 1": lambda auc: binormal(auc, 1),
    "spread 2": lambda auc: binormal(auc, 2),
    "skewed up": lambda auc: exponential(auc, True),
    "skewed down": lambda auc: exponential(auc, False),
    "five levels": five_levels,
}
