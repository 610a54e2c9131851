"""Naive Bayes for nominal and numeric attributes together. A missing value is left out."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from sklearn.base import BaseEstimator

from rocwise.core.errors import InputError, quoted
from rocwise.core.types import Array


class Densities(NamedTuple):
    log_priors: Array
    numeric: Array
    means: Array
    spreads: Array
    nominal: Array
    starts: Array
    log_shares: Array
    """A row for each category of each attribute in turn, and one of zeros for what is missing."""

    def outputs_for(self, values: Array) -> Array:
        logs = np.tile(self.log_priors, (len(values), 1))
        for places in _places(values[:, self.nominal], self.starts).T:
            logs += self.log_shares[places]
        numbers = values[:, self.numeric]
        for label, (mean, spread) in enumerate(zip(self.means, self.spreads, strict=True)):
            distances = np.minimum(np.abs(numbers - mean) / spread, 1e100)
            logs[:, label] -= np.nansum(distances**2 / 2 + np.log(spread), axis=1)
        odds = np.exp(logs - logs.max(axis=1, keepdims=True))
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))


@dataclass(eq=False, repr=False)
class NaiveBayes(BaseEstimator):  # type: ignore[misc]
    alpha: float = 1.0
    """Added to every count."""

    def densities(self, values: Array, categories: Array, y: Array, weights: Array) -> Densities:
        """`y` holds codes from 0, none of them unused."""
        if not (isinstance(self.alpha, int | float) and self.alpha > 0):
            raise InputError(f"alpha is {quoted(self.alpha)}. It must be a number above 0.")
        totals, nominal = np.bincount(y, weights), np.flatnonzero(categories)
        sizes, count = categories[nominal], len(totals)
        starts = np.append(0, np.cumsum(sizes))
        cells = _places(values[:, nominal], starts) * count + y[:, None]
        seen = np.bincount(cells.ravel(), weights.repeat(len(nominal)), (starts[-1] + 1) * count)
        counts = seen.reshape(-1, count) + float(self.alpha)
        counts /= np.add.reduceat(counts, starts).repeat([*sizes, 1], axis=0)

        ordered = np.sort(values[:, categories == 0], axis=0)
        steps = np.nan_to_num(np.diff(ordered, axis=0))
        varies = steps.any(axis=0)
        numeric = np.flatnonzero(categories == 0)[varies]
        means, spreads = _moments(values[:, numeric], y, weights, count)
        # A class with one value gets a sixth of the mean step between values, as in WEKA.
        least = steps.sum(axis=0)[varies] / np.count_nonzero(steps, axis=0)[varies] / 6
        priors, spreads = np.log(totals + self.alpha), np.maximum(spreads, least)
        return Densities(priors, numeric, means, spreads, nominal, starts, np.log(counts))


def _places(codes: Array, starts: Array) -> Array:
    return np.where(np.isnan(codes), starts[-1], codes + starts[:-1]).astype(np.intp)


def _moments(numbers: Array, y: Array, weights: Array, classes: int) -> tuple[Array, Array]:
    """For each class and attribute. A class that has no value takes those of all the rows."""

    def of(rows: Array | slice) -> Array:
        own = np.where(np.isnan(numbers[rows]), 0, weights[rows, None])
        with np.errstate(invalid="ignore"):
            mean = np.nansum(own * numbers[rows], axis=0) / own.sum(axis=0)
            variance = np.nansum(own * (numbers[rows] - mean) ** 2, axis=0) / own.sum(axis=0)
        return np.array([mean, np.sqrt(variance)])

    found = np.array([of(y == label) for label in range(classes)])
    found = np.where(np.isnan(found), of(slice(None)), found) if np.isnan(found).any() else found
    return found[:, 0], found[:, 1]
