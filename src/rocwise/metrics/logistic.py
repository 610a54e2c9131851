"""Logistic regression on one variable of a tally, for calibration slopes and Platt's sigmoid."""

import math

import numpy as np

from rocwise.core.compile import kernel
from rocwise.core.threads import over_chunks
from rocwise.core.types import Array
from rocwise.ranking.tally import Tally, coarse_starts

_ROUGH_ENTRIES = 4096
_MOST_STEPS = 200
_SETTLED = 1e-11  # Newton's method squares its error, so one more step is exact.


def fit_logistic(x: Array, weights: Array, fixed_slope: bool = False) -> tuple[float, float]:
    """The intercept and slope, or NaNs if there is no best fit. `x` must be in order."""
    start = np.array([0.0, float(fixed_slope)])
    if len(x) > _ROUGH_ENTRIES:  # A fit to a coarse tally leaves the whole one two passes to go.
        rough = Tally(x, weights).joined(coarse_starts(len(x), _ROUGH_ENTRIES))
        fitted = fit_logistic(rough.scores, rough.weights, fixed_slope)
        start = start if math.isnan(fitted[0]) else np.array(fitted)
    free = slice(0, 2 - fixed_slope)

    def derivatives(at: Array) -> Array:
        parts = over_chunks(lambda xs, ws: _derivatives(xs, ws, *at), x, weights)
        return np.asarray(np.sum(parts, axis=0))[:, free]

    at, total = start, weights.sum()
    found = derivatives(at)
    for _ in range(_MOST_STEPS):
        step = np.zeros(2)
        try:
            step[free] = np.linalg.solve(found[1:][free], found[0])
        except np.linalg.LinAlgError:
            break
        promise = step[free] @ found[0]
        if not 0 <= promise < math.inf:
            break
        if promise < _SETTLED * total:
            return float(at[0] + step[0]), float(at[1] + step[1])
        # The likelihood is concave, so a slope that points back means that the step overshot.
        while step[free] @ (found := derivatives(at + step))[0] < -promise / 4:
            step, promise = step / 2, promise / 2
        at = at + step
    return math.nan, math.nan


def sigmoid(z: Array) -> Array:
    with np.errstate(over="ignore"):
        return np.asarray(1 / (1 + np.exp(-z)))


@kernel
def _derivatives(x: Array, weights: Array, intercept: float, slope: float) -> Array:
    """The log likelihood's gradient, then the two rows of the information matrix."""
    residuals = moment = information = cross = spread = 0.0
    for i in range(len(x)):
        z = intercept + slope * x[i]
        odds = math.exp(-abs(z))
        likelier = 1 / (1 + odds)
        positive, negative = (likelier, odds * likelier) if z > 0 else (odds * likelier, likelier)
        residual = weights[i, 1] * negative - weights[i, 0] * positive
        variance = (weights[i, 0] + weights[i, 1]) * positive * negative
        residuals += residual
        moment += residual * x[i]
        information += variance
        cross += variance * x[i]
        spread += variance * x[i] * x[i]
    return np.array(((residuals, moment), (information, cross), (cross, spread)))
