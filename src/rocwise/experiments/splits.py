"""A split of the rows, and the further splits that some estimates need."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from rocwise.core.folds import spread_evenly
from rocwise.core.types import Array
from rocwise.experiments.datasets import Dataset

_FEWEST_PAIRS = 1000


class Split(NamedTuple):
    test: Array
    train: Array | None = None
    """By default all the rows of other groups, which spares leave-one-out a square of indices."""

    def training_rows(self, units: Array) -> Array:
        if self.train is not None:
            return self.train
        is_free = np.ones(len(units), np.bool_)
        is_free[units[self.test]] = False
        return np.flatnonzero(is_free[units])


def bootstrap_splits(units: Array, repeats: int, seed: int) -> Iterator[Split]:
    rng, count = np.random.default_rng(seed), int(units.max()) + 1
    while repeats:
        times = np.bincount(rng.integers(count, size=count), minlength=count)[units]
        if not times.all():
            repeats -= 1
            yield Split(np.flatnonzero(times == 0), np.arange(len(units)).repeat(times))


def pair_splits(data: Dataset, seed: int) -> tuple[list[Split], int]:
    """Pairs of rows of different classes, and how many there are in all.

    Past a budget they are a sample, in which the rows of a class take equal parts.
    """
    rng, splits, total = np.random.default_rng(seed), list[Split](), 0
    members = [rng.permutation(np.flatnonzero(data.truth == c)) for c in range(len(data.classes))]
    budget = max(_FEWEST_PAIRS, 2 * len(data.truth))
    quota = max(2 * budget // (len(members) * (len(members) - 1)), 1)
    for one, other in combinations(members, 2):
        total += len(one) * len(other)
        turns = np.arange(min(len(one) * len(other), quota))
        partners = (turns + turns // np.lcm(len(one), len(other))) % len(other)
        splits += map(Split, np.column_stack([one[turns % len(one)], other[partners]]))
    return splits, total


def thinned(data: Dataset, splits: Sequence[Split], share: float, seed: int) -> list[Split]:
    """With this share of each class's training rows. A larger share includes a smaller one."""

    def one(place: int, split: Split) -> Split:
        rows, groups = split.training_rows(data.units), data.design.groups
        places = spread_evenly(
            data.strata[rows], None if groups is None else groups[rows], seed + place
        )
        return Split(split.test, rows[places <= max(share, places.min())])

    return list(splits) if share == 1 else [one(*numbered) for numbered in enumerate(splits)]
