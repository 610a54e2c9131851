"""All that an interval or a test needs of the rows' influence, for rows that cannot be held."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rocwise.core.errors import NotExactError
from rocwise.ranking.spans import added


class Moments(NamedTuple):
    squares: tuple[float, float]
    """For the negatives, then the positives."""
    carriers: float
    largest: float

    @classmethod
    def of_parts(cls, parts: Sequence["Moments"]) -> "Moments":
        squares = added(one.squares for one in parts)
        evenness = sum(
            (sum(one.squares) / sum(squares)) ** 2 / one.carriers
            for one in parts
            if one.carriers and any(squares)
        )
        return cls(squares, evenness and 1 / evenness, max(one.largest for one in parts))

    def __mul__(self, factor: float) -> "Moments":  # type: ignore[override]
        squares = self.squares[0] * factor**2, self.squares[1] * factor**2
        return Moments(squares, self.carriers, self.largest * factor)


class Summed(NamedTuple):
    """Stands for one model's influence on one metric, where an array would otherwise be."""

    models: frozenset[str]
    table: Mapping[frozenset[str], Moments]
    """For each model, and for the difference of each pair."""
    factor: float = 1.0

    @property
    def moments(self) -> Moments:
        if self.models not in self.table:
            raise NotExactError("That comparison")
        return self.table[self.models] * self.factor

    def __sub__(self, other: "Summed") -> "Summed":
        return self._replace(models=self.models | other.models)
