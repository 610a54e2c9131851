"""The AUCs that a multiclass AUC is the mean of."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np

from rocwise.core.results import Result, frame, plain
from rocwise.core.types import Array, Label
from rocwise.multiclass.codes import BUDGET, least_distance

if TYPE_CHECKING:
    import polars as pl

MOST_EXPORTED_CLASSES = 200
"""Past this, JSON leaves out the tables that grow with the square of the classes."""

_SYMBOLS = np.frombuffer(b"0+-", "S1")


@dataclass(frozen=True)
class Split(Result):
    one: tuple[Label, ...]
    """The smaller side."""
    other: tuple[Label, ...]
    auc: float


@dataclass(frozen=True, eq=False)
class Splits(Result):
    """The splits behind an ECOC-AUC."""

    code: str
    classes: Sequence[Label]
    matrix: Array
    """A row for each class and a column for each split: 1, -1, or 0 for a class left out."""
    aucs: Array
    """NaN for a split with no rows on one side."""
    size: int
    """Of the whole code, of which these splits may be a sample."""

    @property
    def is_sampled(self) -> bool:
        return len(self.aucs) < self.size

    @property
    def least_distance(self) -> int:
        """The least Hamming distance between two classes, over these splits."""
        return least_distance(self.matrix.T)

    def __len__(self) -> int:
        return len(self.aucs)

    def __getitem__(self, index: int) -> Split:
        signs = self.matrix[:, index]
        sides = (tuple(compress(self.classes, signs == sign)) for sign in (1, -1))
        one, other = sorted(sides, key=len)
        return Split(one, other, float(self.aucs[index]))

    def hardest(self, count: int = 5) -> list[Split]:
        order = np.argsort(self.aucs, kind="stable")[:count]
        return [self[index] for index in order if not np.isnan(self.aucs[index])]

    def to_dict(self) -> dict[str, Any]:
        """`sides` has a sign for each class, such as +-0-."""
        is_small = len(self.classes) <= MOST_EXPORTED_CLASSES or len(self) > BUDGET
        return {
            "code": self.code,
            "size": self.size if self.size < 2**53 else None,
            "sampled": self.is_sampled,
            "least_distance": self.least_distance if is_small else None,
            "classes": plain(self.classes),
            "hardest": plain(self.hardest()),
            "sides": self._sides() if is_small else None,
            "aucs": plain(self.aucs),
        }

    def to_frame(self) -> pl.DataFrame:
        def named(side: Sequence[Label]) -> str:
            return ", ".join(map(str, side))

        splits = (self[index] for index in range(len(self)))
        return frame({"one": named(s.one), "other": named(s.other), "auc": s.auc} for s in splits)

    def _sides(self) -> list[str]:
        symbols = np.ascontiguousarray(_SYMBOLS[self.matrix.T])
        return list(symbols.view(f"S{len(self.classes)}").ravel().astype(str).tolist())


@dataclass(frozen=True, eq=False)
class Pairs(Result):
    """The pairs behind Hand and Till's AUC."""

    classes: Sequence[Label]
    directed: Array
    """At [i, j], the AUC of class i's score on the rows of classes i and j."""

    @property
    def matrix(self) -> Array:
        """The mean of the two directions."""
        return np.asarray((self.directed + self.directed.T) / 2)

    def to_dict(self) -> dict[str, Any]:
        is_small = len(self.classes) <= MOST_EXPORTED_CLASSES
        return {
            "classes": plain(self.classes),
            "matrix": plain(self.matrix) if is_small else None,
            "directed": plain(self.directed) if is_small else None,
        }

    def to_frame(self) -> pl.DataFrame:
        import polars as pl

        first, second = np.triu_indices(len(self.classes), 1)
        names = np.array(list(map(str, self.classes)))
        columns = {"first": names[first], "second": names[second]}
        return pl.DataFrame(columns | {"auc": self.matrix[first, second]})
