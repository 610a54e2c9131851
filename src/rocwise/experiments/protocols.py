"""How a data set is split. No group is ever on both sides."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
from sklearn import model_selection as splitters

from rocwise.core.errors import InputError, check_choice, quoted
from rocwise.core.folds import check_folds
from rocwise.core.results import Note
from rocwise.core.types import Array
from rocwise.experiments.datasets import Dataset
from rocwise.experiments.splits import Split, bootstrap_splits

BOOTSTRAPS = ("bootstrap", "632+", "632")
PROTOCOLS = ("cv", "holdout", "subsampling", "5x2", "loo", *BOOTSTRAPS, "time", "test-set")
_ALIASES = {"leave-one-out": "loo", "hold-out": "holdout", ".632": "632", ".632+": "632+"}
_ALIASES |= {"kfold": "cv", "k-fold": "cv", "5x2cv": "5x2", "out-of-bag": "bootstrap"}
_REPEATS = {"cv": 1, "subsampling": 30, **dict.fromkeys(BOOTSTRAPS, 100)}
_OPTIONS = {
    "folds": ("cv", "time"),
    "repeats": tuple(_REPEATS),
    "test_size": ("holdout", "subsampling"),
}
_MOST_REPEATS, _MOST_LEFT_OUT = 10_000, 20_000
_STRATIFIED_UP_TO_GROUPS = 2000  # Past that it is slow, and chance balances the classes.

Pairs = Iterable[tuple[Array, Array]]


class Division(NamedTuple):
    kind: str
    """A protocol's name. A splitter's splits count as "cv", "loo" or "holdout"."""
    splits: list[Split]
    repeats: int = 1


@dataclass(frozen=True)
class Protocol:
    name: str
    folds: int
    repeats: int
    test_size: float
    seed: int
    splitter: Any = None

    @classmethod
    def read(cls, given: Any, seed: int, **options: Any) -> "Protocol":
        """From a name or a splitter, and the `_OPTIONS` that are not None."""
        name = type(given).__name__
        if isinstance(given, str):
            name, given = _ALIASES.get(given.lower(), given.lower()), None
            check_choice("protocol", name, PROTOCOLS)
        elif not hasattr(given, "split"):
            raise InputError("The protocol is a name, or a scikit-learn splitter.")
        options = {option: value for option, value in options.items() if value is not None}
        if unused := [option for option in options if name not in _OPTIONS[option]]:
            fitting = " or ".join(_OPTIONS[unused[0]])
            raise InputError(f"{unused[0]} is for the protocol {fitting}, not for {name}.")
        options = {"folds": 10, "repeats": _REPEATS.get(name, 1), "test_size": 1 / 3} | options
        check_folds(options["folds"])
        repeats, size = options["repeats"], options["test_size"]
        if not (isinstance(repeats, Integral) and 1 <= int(repeats) <= _MOST_REPEATS):
            raise InputError(f"repeats is {quoted(repeats)}. Ask for 1 to {_MOST_REPEATS:,}.")
        if not (isinstance(size, Real) and 0 < float(size) < 1):
            raise InputError(f"The test size is {quoted(size)}. Give a share, such as 0.25.")
        return cls(
            name,
            **options | ({"folds": 2, "repeats": 5} if name == "5x2" else {}),
            seed=seed,
            splitter=given,
        )

    def divide(self, data: Dataset) -> Division:
        units = data.units
        if not units.max():
            raise InputError(f"{data.name} has one row or group only, which cannot be split.")
        if self.splitter is not None:
            return _as_given(self.splitter.split(data.X, data.truth, data.design.groups), data)
        if self.name == "test-set":
            assert data.training_rows is not None
            parts = np.split(np.arange(len(units)), [data.training_rows])
            return _as_given([(parts[0], parts[1])], data)._replace(kind=self.name)
        if self.name in BOOTSTRAPS:
            splits = list(bootstrap_splits(units, self.repeats, self.seed))
        elif self.name == "loo":
            splits = _each_left_out(data)
        elif self.name == "time":
            return Division(self.name, self._in_time(data))
        else:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "The least populated class")
                found = self._folds(data) if self.name in ("cv", "5x2") else self._shuffled(data)
                splits = [Split(np.sort(test)) for _, test in found if len(test)]
        return Division(self.name, splits, 1 if self.name == "loo" else self.repeats)

    def _folds(self, data: Dataset) -> Pairs:
        """No more folds than can each hold two classes, or two numbers."""
        groups, strata = data.design.groups, data.strata
        held = np.bincount(np.unique(data.units * len(strata) + strata) % len(strata))
        largest, second = np.sort(np.append(held, 0))[:-3:-1].tolist()
        enough = second if second > 1 else largest // (1 if data.classes else 2)
        folds = min(self.folds, max(enough, 2))
        if folds < self.folds:
            message = f"{data.name} is too small for {self.folds} folds, so it gets {folds}."
            data.notes.append(Note("fewer-folds", message))
        is_stratified = bool(data.classes) and largest >= folds
        if groups is None:
            kind = splitters.StratifiedKFold if is_stratified else splitters.KFold
        elif is_stratified and groups.max() < _STRATIFIED_UP_TO_GROUPS:
            kind = splitters.StratifiedGroupKFold
        else:
            kind = splitters.GroupKFold
        splitter = kind(folds, shuffle=True, random_state=np.random.RandomState(self.seed))
        for _ in range(self.repeats):
            yield from splitter.split(strata, strata, groups)

    def _shuffled(self, data: Dataset) -> Pairs:
        groups, count = data.design.groups, int(data.units.max()) + 1
        size = min(max(round(count * self.test_size), 1), count - 1)
        kind = splitters.ShuffleSplit if groups is None else splitters.GroupShuffleSplit
        has_room = 0 < len(data.classes) <= min(size, count - size)
        if groups is None and has_room and np.bincount(data.truth).min() > 1:
            kind = splitters.StratifiedShuffleSplit
        splitter = kind(self.repeats, test_size=size, random_state=self.seed)
        return list(splitter.split(data.strata, data.strata, groups))

    def _in_time(self, data: Dataset) -> list[Split]:
        """Equal times stay together, and a tested group's earlier rows are not trained on."""
        times = np.arange(data.design.length) if data.times is None else data.times
        moments, splits = np.arange(times.max() + 1), []
        if (folds := min(self.folds, len(moments) - 1)) < self.folds:
            message = f"{data.name} has too few times for {self.folds} folds, so it gets {folds}."
            data.notes.append(Note("fewer-folds", message))
        cuts = splitters.TimeSeriesSplit(folds).split(moments) if folds > 1 else [(0, moments[1:])]
        for _, later in cuts if folds else ():
            test = np.flatnonzero((times >= later[0]) & (times <= later[-1]))
            train = Split(test).training_rows(data.units)
            if len(train := train[times[train] < later[0]]):
                splits.append(Split(test, train))
        if not splits:
            raise InputError(f"{data.name} has no earlier rows, of other groups, to train on.")
        return splits


def _each_left_out(data: Dataset) -> list[Split]:
    sizes = np.bincount(data.units)
    if len(sizes) > _MOST_LEFT_OUT:
        raise InputError(
            f"Leave-one-out takes up to {_MOST_LEFT_OUT:,} rows or groups, and {data.name} has "
            f"{len(sizes):,}. Use folds."
        )
    return [*map(Split, np.split(np.argsort(data.units, kind="stable"), sizes.cumsum()[:-1]))]


def _as_given(pairs: Pairs, data: Dataset) -> Division:
    splits = []
    for train, test in pairs:
        if not (len(train) and len(test)):
            raise InputError(f"A split of {data.name} has no training rows, or no test rows.")
        others = Split(np.asarray(test)).training_rows(data.units)
        if not np.isin(train, others).all():
            raise InputError(
                f"A split of {data.name} has a row or a group on both sides, which would flatter "
                "every learner. Split by group."
            )
        splits.append(Split(np.asarray(test), None if np.array_equal(train, others) else train))
    if len(splits) == len(data.truth) and all(
        len(one.test) == 1 and one.train is None for one in splits
    ):
        return Division("loo", _each_left_out(data))
    return Division("cv" if splits[1:] else "holdout", splits)
