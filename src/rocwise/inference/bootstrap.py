"""The bootstrap. A replicate reweights the tally, and nothing is sorted again.

Units (cells of the tally, rows or clusters) get random counts, and each item adds its unit's count
times its own weight to one cell. Seeds belong to batches of replicates, not to threads.
"""

import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from rocwise.core.compile import kernel
from rocwise.core.threads import parallel_map
from rocwise.core.types import Array
from rocwise.inference.evidence import Evidence
from rocwise.inference.settings import Settings

_BATCH = 48
_CELLS_AT_ONCE = 1 << 18  # Several replicates to a call, so that threads seldom wait for the GIL.
_EXACT_UP_TO_ROWS = 1000
_TABLE_BITS, _TABLED_RATES = 12, 64

Statistic = Callable[[Sequence[Array]], Array]
"""From each model's weights, shaped (replicates, entries, 2), to a row for each replicate."""


class Items(NamedTuple):
    """What one model's tally is made of. Without `units`, item i is unit i."""

    units: Array | None
    cells: Array
    weights: Array | None
    entries: int
    share_cells: bool = True


class Plan(NamedTuple):
    rates: Array
    """How often each unit is drawn, on average."""
    strata: list[Array]
    """The units whose total count is held fixed."""
    models: list[Items]

    def skewness(self, gradients: Sequence[Array]) -> float:
        """BCa's acceleration, for the sum over models of statistics with these gradients."""
        influence = np.zeros(len(self.rates))
        for (units, cells, weights, *_), gradient in zip(self.models, gradients, strict=True):
            own = gradient.ravel()[cells] * (1 if weights is None else weights)
            influence += own if units is None else np.bincount(units, own, len(influence))
        return acceleration(self.rates, influence)


def acceleration(rates: Array, influence: Array) -> float:
    squares, cubes = (float(np.sum(rates * influence**power)) for power in (2, 3))
    return cubes / (6 * math.pow(squares, 1.5)) if squares > 1e-200 else 0.0


def make_plan(models: Sequence[Evidence], stratified: bool) -> Plan:
    rows, own = models[0].rows, models[0].tally
    rates: Array
    classes: Array
    if rows is None or (len(models) == 1 and rows.groups is None):
        cells = np.flatnonzero(own.weights).astype(np.uint32)
        rates, weights, classes = np.asarray(own.weights.take(cells)), None, cells % 2
        if own.squares is not None:  # Equal rows with the cell's own sum and sum of squares.
            weights = own.squares.ravel()[cells] / rates
            rates = np.asarray(np.round(rates / weights, 9))
        items = [Items(None, cells, weights, len(own.scores), share_cells=False)]
    else:
        weights, classes = rows.weights, rows.is_positive
        rates = np.ones(len(classes))
        if rows.groups is not None:
            held = rows.cluster_weights > 0
            rates, classes = np.where(held.any(axis=1), 1.0, 0.0), held[:, 1]
            stratified &= not held.all(axis=1).any()
        elif weights is not None and rows.are_counts:
            rates, weights = weights, None
        items = [
            Items(rows.groups, np.asarray(one.cells, np.uint32), weights, len(one.tally.scores))
            for one in models
        ]
    strata = [classes == 0, classes == 1] if stratified else [np.ones(len(rates), np.bool_)]
    return Plan(rates, [np.flatnonzero(stratum) for stratum in strata if stratum.any()], items)


def replicate(plan: Plan, statistic: Statistic, settings: Settings) -> Array:
    """The statistic of each replicate, NaN where it is undefined."""
    rates = plan.rates
    exact = [units for units in plan.strata if 0 < rates[units].sum() <= _EXACT_UP_TO_ROWS]
    # Elsewhere the counts are independent Poisson draws, which come to the same in large samples.
    tabled = (rates < _TABLED_RATES) & (rates % 1 == 0)
    table_rows = np.where(tabled, rates, 0).astype(np.uint8)
    for units in exact:
        tabled[units] = True
    others = np.flatnonzero(~tabled)
    size = max(len(rates), *(items.entries for items in plan.models))
    at_once = max(
        n for n in (1, 2, 3, 4, 6, 8, 12, 24, _BATCH) if n == 1 or n * size <= _CELLS_AT_ONCE
    )

    def batch(start: int) -> Array:
        rng = np.random.Generator(np.random.SFC64([settings.random_state, start]))
        stop = min(start + _BATCH, settings.n_resamples)
        counts = np.empty((at_once, len(rates)))
        weights = [np.zeros((at_once, items.entries, 2)) for items in plan.models]
        found = []
        for _ in range(start, stop, at_once):
            noise = rng.bit_generator.random_raw(counts.size // 4 + 1).view(np.uint16)
            _look_up(_poisson_table(), table_rows, noise, counts)
            if len(others):
                counts[:, others] = rng.poisson(rates[others], (at_once, len(others)))
            for units in exact:
                total = rates[units].sum()
                counts[:, units] = rng.multinomial(round(total), rates[units] / total, at_once)
            for items, out in zip(plan.models, weights, strict=True):
                _accumulate(counts, items.units, items.cells, items.weights, items.share_cells, out)
            found.append(statistic(weights))
        return np.concatenate(found)[: stop - start]

    return np.concatenate(parallel_map(batch, range(0, settings.n_resamples, _BATCH)))


@cache
def _poisson_table() -> Array:
    """For each whole rate, Poisson's quantiles at evenly spaced probabilities."""
    counts = np.arange(2 * _TABLED_RATES)
    factorials = np.array([float(math.factorial(count)) for count in counts])
    levels = (np.arange(1 << _TABLE_BITS) + 0.5) / (1 << _TABLE_BITS)
    cumulative = (
        np.cumsum(np.exp(-r) * r**counts / factorials) for r in map(float, range(_TABLED_RATES))
    )
    return np.array([np.searchsorted(row, levels) for row in cumulative], np.uint8)


@kernel
def _look_up(table: Array, rates: Array, noise: Array, counts: Array) -> None:
    for replicate in range(len(counts)):
        own, out = noise[replicate * len(rates) :], counts[replicate]
        for unit in range(len(rates)):
            out[unit] = table[rates[unit], np.uint16(own[unit] >> (16 - _TABLE_BITS))]


@kernel
def _accumulate(
    counts: Array,
    units: Array | None,
    cells: Array,
    weights: Array | None,
    share_cells: bool,
    out: Array,
) -> None:
    for replicate in range(len(counts)):
        own, sums = counts[replicate], out[replicate].ravel()
        if share_cells:
            sums[:] = 0.0
        for i in range(len(cells)):
            count = own[i] if units is None else own[units[i]]
            weight = count if weights is None else count * weights[i]
            sums[cells[i]] = sums[cells[i]] + weight if share_cells else weight
