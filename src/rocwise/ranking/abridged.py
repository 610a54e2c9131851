"""A tally that is too long to hold, of which only some true cuts and some sums are kept."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rocwise.core.errors import NotExactError
from rocwise.core.types import Array
from rocwise.ranking.abridging import Excerpt
from rocwise.ranking.detail import Detail, Mark, Summand
from rocwise.ranking.tally import Tally


@dataclass(frozen=True, eq=False, kw_only=True)
class Abridged(Tally):
    """An entry may be many joined. Its score is the last of theirs, so every cut is a true one.

    It gives exactly what its detail was chosen for, and refuses the rest.
    """

    firsts: Array
    """Each entry's first score."""
    scored: Array
    """Each entry's sum of score times weight."""
    sums: Mapping[str, list[Any]]
    marks: frozenset[Mark]

    @property
    def is_joined(self) -> Array:
        return np.asarray(self.firsts != self.scores)

    def holds(self, detail: Detail | None) -> bool:
        if detail is None or not self.marks.issuperset(detail.marks):
            return False
        low, high = (
            np.sort([self.scores, self.firsts], axis=0)[:, self.is_joined]
            if detail.cuts
            else (0, 0)
        )
        parts_an_entry = (
            np.any((low <= cut) & (cut <= high)) for cut in map(np.float64, detail.cuts)
        )
        return not any(parts_an_entry) and all(one.name in self.sums for one in detail.summands)

    def over_spans(self, summand: Summand) -> list[Any]:
        if summand.name not in self.sums:
            raise NotExactError(f"The sum {summand.name}")
        return self.sums[summand.name]

    def score_sum(self, entries: slice) -> float:
        return float(self.scored[entries].sum())

    def entries_flagged(self, threshold: float) -> int:
        self.require(Detail(cuts=(threshold,)), f"A cut at {threshold}")
        return super().entries_flagged(threshold)


def of_excerpts(excerpts: Sequence[Excerpt], detail: Detail, lower_is_positive: bool) -> Tally:
    """From those of all its ranges, in order. It is a plain tally if nothing had to be joined."""

    def whole(name: str) -> Any:
        parts = [getattr(one, name) for one in excerpts]
        return None if parts[0] is None else np.concatenate(parts)

    plain = whole("scores"), whole("weights"), lower_is_positive, whole("squares")
    if np.array_equal(firsts := whole("firsts"), plain[0]):
        return Tally(*plain)
    return Abridged(
        *plain,
        firsts=firsts,
        scored=whole("scored"),
        sums={name: [s for one in excerpts for s in one.sums[name]] for name in excerpts[0].sums},
        marks=frozenset(detail.marks),
    )
