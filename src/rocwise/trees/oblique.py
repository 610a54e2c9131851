"""A linear combination for a node: logistic regression between two groups of its classes.

The attributes are standardised within the node, so their units change nothing.
"""

import math

import numpy as np

from rocwise.core.compile import linked_kernel, linked_summing_kernel
from rocwise.core.types import Array
from rocwise.trees.cuts import PLACE
from rocwise.trees.nodes import TERM_WIDTH
from rocwise.trees.order import order_of

MOST_ATTRIBUTES = 32
_RIDGE = 0.1
_MOST_STEPS, _SETTLED = 12, 1e-3
_CURVATURE_ROWS = 2048


@linked_kernel
def usable(found: Array, attributes: Array, categories: Array, rows: int) -> Array:
    """The numeric attributes with no gap in this node: if there are many, the best alone."""
    losses, count = np.empty(len(attributes)), 0
    for place in range(len(attributes)):
        is_usable = found[place].known == rows and not categories[attributes[place]]
        losses[place] = -max(found[place].gain, 0.0) if is_usable else np.inf
        count += is_usable
    chosen, limit = np.empty(min(count, MOST_ATTRIBUTES), np.int32), np.inf
    if count > MOST_ATTRIBUTES:
        limit = losses[order_of(losses)[MOST_ATTRIBUTES - 1]]
    count = 0
    for place in range(len(attributes)):
        if losses[place] <= limit and losses[place] < np.inf and count < len(chosen):
            chosen[count] = attributes[place]
            count += 1
    return chosen


@linked_kernel
def class_sides(entries: Array, last: int, rows: Array, stats: Array) -> Array:
    """1 for the classes that a cut takes more than its share of; without one, for the largest."""
    taken, sides, total, weight = np.zeros(len(stats)), np.zeros(len(stats)), 0.0, 0.0
    for entry in entries[: last + 1]:
        taken[int(rows[entry & PLACE, 0])] += rows[entry & PLACE, 1]
        total += rows[entry & PLACE, 1]
    largest = 0
    for label in range(len(stats)):
        weight += stats[label]
        largest = label if stats[label] > stats[largest] else largest
    count = 0
    for label in range(len(stats)):
        sides[label] = taken[label] * weight > stats[label] * total * (1 + 1e-9)
        count += sides[label] > 0
    sides[largest] = sides[largest] if count else 1.0
    return sides


@linked_kernel
def combination(columns: Array, ids: Array, rows: Array, chosen: Array, sides: Array) -> Array:
    """Its terms, scaled so that the one that matters most has the coefficient 1."""
    count, length = len(chosen), len(ids)
    terms, z = np.zeros((count, TERM_WIDTH)), np.ones((count + 1, length))
    weights, targets = np.empty(length), np.empty(length)
    for i in range(length):
        weights[i], targets[i] = rows[i, 1], sides[int(rows[i, 0])]
    total = _dot(weights, z[count])
    for j in range(count):
        column, own = columns[chosen[j]], z[j]
        origin, widest = column[ids[0]], 0.0
        for i in range(length):
            own[i] = column[np.uint32(ids[i])] - origin
            widest = max(widest, abs(own[i]))
        mean = _dot(weights, own) / total
        for i in range(length):
            own[i] = (own[i] - mean) / widest
        spread = math.sqrt(_weighted_dot(weights, own, own) / total)
        for i in range(length):
            own[i] /= spread
        terms[j, 0], terms[j, 1], terms[j, 2] = chosen[j], origin + mean, 1 / (spread * widest)
    slopes = _logistic(z, targets, weights)
    main, sizes = 0, 0.0
    for j in range(count):
        main = j if abs(slopes[j]) > abs(slopes[main]) * (1 + 1e-9) else main
        sizes += abs(slopes[j])
    unit = slopes[main] * terms[main, 2]
    for j in range(count):
        terms[j, 2], terms[j, 3] = slopes[j] * terms[j, 2] / unit, abs(slopes[j]) / sizes
    return terms


@linked_kernel
def projected(columns: Array, ids: Array, terms: Array) -> tuple[Array, Array]:
    """Each row's value of the combination, and the sorted entries. None, if one is not finite."""
    values = np.zeros(len(ids))
    for term in terms:
        column, centre, coefficient = columns[int(term[0])], term[1], term[2]
        for i in range(len(ids)):
            values[i] += coefficient * (column[np.uint32(ids[i])] - centre)
    for value in values:
        if not abs(value) < np.inf:
            return values, np.empty(0, np.int64)
    order, entries, rank = order_of(values), np.empty(len(ids), np.int64), 0
    # Values that differ only by rounding would fall either way in other units.
    gap = 1e-10 * (values[order[-1]] - values[order[0]])
    for i in range(len(ids)):
        rank += i > 0 and values[order[i]] > values[order[i - 1]] + gap
        entries[i] = rank << 32 | np.int64(order[i])
    return values, entries


@linked_kernel
def _logistic(z: Array, targets: Array, weights: Array) -> Array:
    """By Newton's method with a ridge. The last row of `z` holds ones."""
    size, length = z.shape
    slopes, step, margins = np.zeros(size), np.empty(size), np.zeros(length)
    residuals, variances, curvature = np.empty(length), np.empty(length), np.empty((size, size))
    sample, doubts = np.empty((size, min(length, _CURVATURE_ROWS))), np.empty(_CURVATURE_ROWS)
    for _ in range(_MOST_STEPS):
        for i in range(length):
            chance = 1 / (1 + math.exp(-max(margins[i], -700.0)))
            residuals[i] = weights[i] * (targets[i] - chance)
            variances[i] = weights[i] * chance * (1 - chance)
        count = _doubtful(z, variances, sample, doubts)
        for j in range(size):
            step[j] = _dot(residuals, z[j]) - _RIDGE * slopes[j]
            for k in range(j + 1):
                curvature[j, k] = _weighted_dot(doubts[:count], sample[j], sample[k])
            curvature[j, j] += _RIDGE
        promise = _solve(curvature, step)
        if not promise < np.inf:
            break
        for j in range(size):
            slopes[j] += step[j]
            own, change = z[j], step[j]
            for i in range(length):
                margins[i] += change * own[i]
        if promise < _SETTLED * _dot(variances, z[size - 1]):
            break
    return slopes


@linked_kernel
def _doubtful(z: Array, variances: Array, sample: Array, doubts: Array) -> int:
    """Rows for the curvature: all of a small node, else a sample in proportion to variance."""
    is_small = len(variances) <= _CURVATURE_ROWS
    stride = _dot(variances, z[-1]) / (_CURVATURE_ROWS - 1)
    count, owed = 0, 0.0
    for i in range(len(variances)):
        owed += variances[i]
        if is_small or (owed >= stride and count < _CURVATURE_ROWS):
            doubts[count] = variances[i] if is_small else owed - owed % stride
            owed -= doubts[count]
            for j in range(len(z)):
                sample[j, count] = z[j, i]
            count += 1
    return count


@linked_kernel
def _solve(lower: Array, vector: Array) -> float:
    """In place, by Cholesky's factor. Gives the product of the vector and the solution."""
    size, promise = len(vector), 0.0
    for j in range(size):
        for k in range(j + 1):
            rest = lower[j, k] - _dot(lower[j, :k], lower[k])
            lower[j, k] = rest / lower[k, k] if k < j else math.sqrt(max(rest, _RIDGE / 2))
        vector[j] = (vector[j] - _dot(vector[:j], lower[j])) / lower[j, j]
        promise += vector[j] ** 2
    for j in range(size - 1, -1, -1):
        for k in range(j + 1, size):
            vector[j] -= lower[k, j] * vector[k]
        vector[j] /= lower[j, j]
    return promise


@linked_summing_kernel
def _dot(first: Array, second: Array) -> float:
    total = 0.0
    for i in range(len(first)):
        total += first[i] * second[i]
    return total


@linked_summing_kernel
def _weighted_dot(weights: Array, first: Array, second: Array) -> float:
    total = 0.0
    for i in range(len(weights)):
        total += weights[i] * first[i] * second[i]
    return total
