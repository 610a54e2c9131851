"""The variance of an estimate, from its gradient and the way that the rows were sampled.

For the AUC this is DeLong's variance, and with clusters Obuchowski's.
"""

import math
from typing import NamedTuple

import numpy as np

from rocwise.core.compile import kernel, summing_kernel
from rocwise.core.design import Design
from rocwise.core.sample import Sample
from rocwise.core.threads import chunks, over_chunks, parallel_map
from rocwise.core.types import Array
from rocwise.inference.distributions import critical_value
from rocwise.inference.moments import Moments, Summed
from rocwise.ranking.spans import added, class_sums
from rocwise.ranking.tally import Tally, effective_size

ByClass = tuple[float, float]
"""For the negatives, then the positives."""

_FEWEST_DF = 6
_LEAST_REST = 0.1


class Spread(NamedTuple):
    value: float
    squares: ByClass
    """Sums over the independent units, rows or clusters, of their squared influence."""
    sizes: ByClass
    """How many independent, unweighted rows each class is worth."""
    units: ByClass
    """How many independent units hold each class."""
    products: float = 0.0
    """The sum over clusters of the product of their two classes' influence."""
    clusters: int = 0
    design_effect: float = 1.0
    worst_effect: float = 1.0
    """The design effect if each cluster were worth one row."""
    df: float = math.inf
    """Of the variance: fewer than the clusters where a few of them carry most of it."""
    leverage: float = 1.0
    """How much the variance is understated because large clusters pull the estimate their way."""

    def critical_value(self, level: float) -> float:
        """The half-width of an interval, in standard errors."""
        return critical_value(level, self.df) * math.sqrt(self.leverage)

    @property
    def parts(self) -> ByClass:
        """Each class's part of the variance. NaN for a class that is in one unit only."""
        return _corrected(self.squares[0], self.units[0]), _corrected(
            self.squares[1], self.units[1]
        )

    @property
    def variance(self) -> float:
        """With each class's mean taken as estimated, as for the AUC."""
        variance = sum(self.parts) + 2 * self.products * self._correction
        return 0.0 if variance < 0 else variance

    @property
    def sandwich(self) -> float:
        """The plain variance, which is defined for a class of any size."""
        return max(sum(self.squares) + 2 * self.products, 0.0) * self._correction

    @property
    def _correction(self) -> float:
        return self.clusters / (self.clusters - 1) if self.clusters > 1 else 1.0


def _corrected(squares: float, units: float) -> float:
    return squares * units / (units - 1) if units > 1 + 1e-9 else math.nan if units else 0.0


def _degrees_of_freedom(clusters: int, by_influence: float, by_size: float) -> float:
    """From the effective numbers of clusters by squared influence and by weight. Both tell."""
    balanced = max(min(max(2 * by_influence, _FEWEST_DF), clusters - 1), 1)
    return max(1 / (1 / balanced + 2 * (1 / by_size - 1 / clusters)), 1)


def tally_spread(value: float, tally: Tally, squares: ByClass) -> Spread:
    return Spread(value, squares, tally.sizes, tally.sizes)


class Rows:
    """The rows behind one or more tallies, for variances that the tallies alone cannot give."""

    def __init__(self, is_positive: Array, design: Design) -> None:
        self.is_positive, self.design = is_positive, design
        self.weights, self.groups = weights, groups = design.weights, design.groups
        self.are_counts, self._multipliers = design.weights_are_counts, weights
        self.sizes = self.totals = self._by_class(weights)
        if (squares := design.squares) is not None:
            self._multipliers = squares
            negatives, positives = map(effective_size, self.totals, self._by_class(squares))
            self.sizes = negatives, positives
        self.clusters = 0
        if groups is not None:
            self._count = int(groups.max()) + 1
            self.cluster_weights = self._by_cluster(np.ones(len(groups)))
            self.clusters = int(np.count_nonzero(self.cluster_weights.any(axis=1)))
            self.clusters_by_class = class_sums((self.cluster_weights > 0).astype(np.float64))

    @classmethod
    def of(cls, sample: Sample) -> "Rows":
        return cls(sample.is_positive, sample.design)

    @classmethod
    def as_one_class(cls, design: Design) -> "Rows":
        """For the tasks that have no positives and negatives."""
        return cls(np.zeros(design.length, np.bool_), design)

    @classmethod
    def if_clustered(cls, sample: Sample) -> "Rows | None":
        return None if sample.groups is None else cls.of(sample)

    def spread(self, value: float, influence: Array) -> Spread:
        """`influence` is the gradient of the value, or of a difference, at each row."""
        if isinstance(influence, Summed):
            negatives, positives = influence.moments.squares
        elif self._multipliers is None:
            parts = over_chunks(_squares_by_class, influence, self.is_positive)
            negatives, positives = added(parts)
        else:
            negatives, positives = self._by_class(self._multipliers * influence**2)
        independent = Spread(value, (negatives, positives), self.sizes, self.sizes)
        return independent if self.groups is None else self._clustered(independent, influence)

    def carriers(self, influence: Array, variance: float) -> float:
        """How many equal parts the variance would have, were it as uncertain as it is."""
        if isinstance(influence, Summed):
            return influence.moments.carriers
        scale, columns = 1 / math.sqrt(variance or 1), (self._multipliers, self.design.counts)

        def of_chunk(rows: slice) -> tuple[float, float]:
            weights = (one if one is None else one[rows] for one in columns)
            return _power_sums(scale, influence[rows], *weights)

        return effective_size(*added(parallel_map(of_chunk, chunks(len(influence)))))

    def largest(self, influence: Array) -> float:
        if isinstance(influence, Summed):
            return influence.moments.largest
        return float(np.abs(influence).max())

    def moments(self, influence: Array) -> Moments:
        squares = self.spread(math.nan, influence).squares
        return Moments(squares, self.carriers(influence, sum(squares)), self.largest(influence))

    def _clustered(self, independent: Spread, influence: Array) -> Spread:
        sums, weights = self._by_cluster(influence), self.cluster_weights
        clusters, units = self.clusters, self.clusters_by_class
        influences = sums.sum(axis=1) ** 2
        together, alone = float(influences.sum()), sum(independent.squares)

        # At worst a cluster is worth one row, and that is assumed where the data cannot tell.
        fewest = [*map(effective_size, self.totals, class_sums(weights**2))]
        worst = max(size / few for size, few in zip(self.sizes, fewest, strict=True) if few)
        effect = max(min(together / alone, worst) if alone and 1 not in units else worst, 1.0)
        negatives, positives = np.clip(np.divide(self.sizes, effect), fewest, self.sizes).tolist()

        carriers = effective_size(together, float(np.sum(influences**2))) or clusters
        by_size = effective_size(sum(self.totals), float(np.sum(weights.sum(axis=1) ** 2)))
        return Spread(
            independent.value,
            squares=class_sums(sums**2),
            sizes=(negatives, positives),
            units=units,
            products=float(np.sum(sums[:, 0] * sums[:, 1])),
            clusters=clusters,
            design_effect=effect,
            worst_effect=max(worst, 1.0),
            df=_degrees_of_freedom(clusters, carriers, by_size),
            leverage=self._leverage(sums, units, together),
        )

    def _leverage(self, sums: Array, units: ByClass, together: float) -> float:
        """The jackknife's variance over what it would be if the clusters were of one size."""
        if 1 in units or not together:
            return 1.0
        rest = np.maximum(1 - self.cluster_weights / [t or 1 for t in self.totals], _LEAST_REST)
        left_out = sums / rest * (1 - 1 / np.maximum(units, 1))
        return max(float(np.sum(left_out.sum(axis=1) ** 2)) / together, 1.0)

    def _by_cluster(self, values: Array) -> Array:
        """Each cluster's weighted sum, for each class."""
        groups = np.asarray(self.groups)
        return _cluster_sums(values, self.is_positive, self.weights, groups, self._count)

    def _by_class(self, values: Array | None) -> ByClass:
        if values is None:
            positives = int(np.count_nonzero(self.is_positive))
            return float(len(self.is_positive) - positives), float(positives)
        negatives, positives = np.bincount(self.is_positive, values, 2).tolist()
        return negatives, positives


@summing_kernel
def _squares_by_class(values: Array, is_positive: Array) -> tuple[float, float]:
    negatives = positives = 0.0
    for i in range(len(values)):
        square = values[i] * values[i]
        negatives += 0.0 if is_positive[i] else square
        positives += square if is_positive[i] else 0.0
    return negatives, positives


@summing_kernel
def _power_sums(
    scale: float, values: Array, multipliers: Array | None, counts: Array | None
) -> tuple[float, float]:
    """Of the rows' parts of the variance, and of their squares, scaled so as not to overflow."""
    squares = fourths = 0.0
    for i in range(len(values)):
        square = (values[i] * scale) ** 2
        part = square if multipliers is None else square * multipliers[i]
        squares += part
        fourths += part * (part if counts is None else part / counts[i])
    return squares, fourths


@kernel
def _cluster_sums(
    values: Array, is_positive: Array, weights: Array | None, groups: Array, count: int
) -> Array:
    sums = np.zeros((count, 2))
    for i in range(len(values)):
        weight = 1.0 if weights is None else weights[i]
        sums[groups[i], np.uint8(is_positive[i])] += weight * values[i]
    return sums
