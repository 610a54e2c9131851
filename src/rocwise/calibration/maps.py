"""The calibration methods: each fits its parameters to a tally, and applies them to scores."""

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from rocwise.core.errors import InputError
from rocwise.core.types import Array
from rocwise.metrics.bins import bin_edges, bin_starts
from rocwise.metrics.logistic import fit_logistic, sigmoid
from rocwise.ranking.tally import Tally

Parameters = Mapping[str, Any]

_DECIMALS = 14  # So that a rate of 3 in 10 lies on the same side of 0.3 in any unit of weight.


class Binning(NamedTuple):
    bins: int = 10
    binning: str = "width"


class Method(NamedTuple):
    fit: Callable[[Tally, Binning], Parameters]
    apply: Callable[[Parameters, Array], Array]
    is_sound: Callable[[Mapping[str, Array]], bool]
    """For parameters read from a file, which are known to be finite numbers."""


def _fit_sigmoid(tally: Tally, _: Binning) -> Parameters:
    """Platt's: the targets are drawn in from 0 and 1 by one row each, so a fit always exists."""
    scores, (negatives, positives) = tally.scores.astype(np.float64, copy=False), tally.sizes
    of_negative, of_positive = 1 / (negatives + 2), (positives + 1) / (positives + 2)
    targets = np.array([[1 - of_negative, of_negative], [1 - of_positive, of_positive]])
    # Fitted on a standard scale, since the score's own may be 1e-20 or start at 1e9.
    centre = float(scores[len(scores) // 2])
    scale = float(np.abs(scores[[0, -1]] / 2 - centre / 2).max()) or 1.0
    x = (scores / 2 - centre / 2) / scale
    weights = np.einsum("ij,jk->ik", tally.weights, targets)
    intercept, slope = fit_logistic(x, weights, fixed_slope=len(x) == 1)
    if math.isnan(slope):
        raise InputError("The sigmoid does not converge on these scores. Use the isotonic method.")
    slope = slope / 2 / scale if len(x) > 1 else 0.0
    return {"centre": centre, "intercept": intercept, "slope": slope}


def _apply_sigmoid(fit: Parameters, scores: Array) -> Array:
    with np.errstate(over="ignore"):
        shifted = scores.astype(np.float64, copy=False) - fit["centre"]
        return sigmoid(
            fit["intercept"] + (fit["slope"] * shifted if fit["slope"] else np.zeros(len(scores)))
        )


def _fit_isotonic(tally: Tally, _: Binning) -> Parameters:
    """Level across each pooled block, and straight from one block to the next."""
    blocks, last = tally.pooled
    ends = np.column_stack([np.append(0, last[:-1] + 1), last]).ravel()
    scores, first = np.unique(tally.scores[ends].astype(np.float64), return_index=True)
    rates = (blocks[:, 1] / blocks.sum(axis=1)).repeat(2)[first]
    return {"scores": scores.tolist(), "probabilities": rates.round(_DECIMALS).tolist()}


def _fit_binning(tally: Tally, binning: Binning) -> Parameters:
    """An empty bin gets the rate on the line between its nearest filled neighbours."""
    ends = (0, 1) if tally.in_unit_interval else sorted(map(float, tally.scores[[0, -1]]))
    edges = np.unique(bin_edges(tally, *binning, *ends))
    weights = tally.joined(bin_starts(tally, edges)).weights[
        :: 1 if tally.lower_is_positive else -1
    ]
    filled = np.flatnonzero(weights.any(axis=1))
    rates = np.interp(
        np.arange(len(weights)), filled, weights[filled, 1] / weights[filled].sum(axis=1)
    )
    return {"edges": edges.tolist(), "probabilities": rates.round(_DECIMALS).tolist()}


def _apply_binning(fit: Parameters, scores: Array) -> Array:
    with np.errstate(over="ignore"):
        edges = np.array(fit["edges"]).astype(scores.dtype)
    return np.asarray(np.take(fit["probabilities"], np.searchsorted(edges, scores)))


def _apply_none(fit: Parameters, scores: Array) -> Array:
    if np.any((scores < 0) | (scores > 1)):
        raise InputError(
            "This calibrator leaves probabilities as they are, but these leave [0, 1]."
        )
    return np.abs(float(fit["flip"]) - scores.astype(np.float64))


def _is_table(fit: Mapping[str, Array], rising: str, more_rates: int) -> bool:
    places, rates = fit[rising], fit["probabilities"]
    shaped = places.ndim == rates.ndim == 1 and 0 < len(rates) == len(places) + more_rates
    return shaped and bool(np.all(places[:-1] < places[1:]) and np.all((rates >= 0) & (rates <= 1)))


METHODS = {
    "sigmoid": Method(
        _fit_sigmoid,
        _apply_sigmoid,
        lambda fit: all(fit[name].ndim == 0 for name in ("centre", "intercept", "slope")),
    ),
    "isotonic": Method(
        _fit_isotonic,
        lambda fit, scores: np.interp(scores, fit["scores"], fit["probabilities"]),
        lambda fit: _is_table(fit, "scores", 0),
    ),
    "binning": Method(_fit_binning, _apply_binning, lambda fit: _is_table(fit, "edges", 1)),
    "none": Method(
        lambda tally, _: {"flip": int(tally.lower_is_positive)},
        _apply_none,
        lambda fit: fit["flip"].tolist() in (0, 1),
    ),
}
