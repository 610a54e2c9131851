"""Scores in bins, for reliability diagrams, calibration errors and the binning calibrator.

A bin holds its upper edge but not its lower one, except that the first holds both.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rocwise.core.errors import InputError, check_choice, quoted
from rocwise.core.types import Array
from rocwise.ranking.detail import Detail
from rocwise.ranking.tally import Tally, effective_size

BINNINGS = ("width", "count")
_MOST_BINS = 10_000


class Bins(NamedTuple):
    """In the tally's order, from the most positive end. Empty bins are included."""

    starts: Array
    weights: Array
    predicted: Array
    """The sum of the probabilities of the positive class."""


def bin_edges(tally: Tally, bins: int, binning: str, low: float = 0, high: float = 1) -> Array:
    """The rising edges between bins of equal width from `low` to `high`, or of equal count."""
    check_choice("binning", binning, BINNINGS)
    if not isinstance(bins, int) or not 1 <= bins <= _MOST_BINS:
        raise InputError(f"The number of bins is {quoted(bins)}. Ask for 1 to {_MOST_BINS:,}.")
    shares = np.arange(1, bins) / bins
    if binning == "width":
        return low * (1 - shares) + high * shares
    tally.require(None, "A table with bins of equal count")
    rising = slice(None, None, 1 if tally.lower_is_positive else -1)
    running = np.cumsum(tally.weights[rising].sum(axis=1))
    rows = (
        running[-1] if tally.squares is None else effective_size(running[-1], tally.squares.sum())
    )
    # As NumPy's quantiles, which stop a row short of the end.
    entries = np.searchsorted(running, (shares * (rows - 1) + 1e-9) * (running[-1] / rows), "right")
    return np.unique(tally.scores[rising][entries]).astype(np.float64)


def bin_starts(tally: Tally, edges: Array) -> Array:
    scores = tally.scores if tally.lower_is_positive else tally.scores[::-1]
    own_precision = edges.astype(scores.dtype) if scores.dtype.kind == "f" else edges
    below = np.searchsorted(scores, own_precision, side="right")
    return np.append(0, below if tally.lower_is_positive else len(scores) - below[::-1])


def binned(tally: Tally, edges: Array) -> Bins:
    tally.require(Detail(cuts=tuple(edges)), "A table with these bins")
    starts = bin_starts(tally, edges)
    weights = tally.joined(starts).weights
    scored = [tally.score_sum(slice(*ends)) for ends in pairwise([*starts, None])]
    return Bins(
        starts,
        weights,
        weights.sum(axis=1) - scored if tally.lower_is_positive else np.array(scored),
    )
