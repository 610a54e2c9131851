"""Tallies of any size: each part's run is cut by score, and each range is merged where it lands.

A range knows the weight above it, which is all that the statistics of a span need.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from rocwise.core.scores import Scores
from rocwise.core.types import Array
from rocwise.ranking import gradients
from rocwise.ranking.abridged import Abridged, of_excerpts
from rocwise.ranking.abridging import Excerpt, Opening, Place, excerpt, placed_spans
from rocwise.ranking.detail import Detail
from rocwise.ranking.tally import Tally, tally, tally_with_cells
from rocwise.scale.parts import Parts
from rocwise.scale.runs import Ranked, as_rows, cut_run, run_of

_SAMPLED_KEYS = 256  # Of a part of full size.
_KEPT_PER_STEP = 16
_OPENED_AT_ONCE = 1 << 15


class Wanted(NamedTuple):
    """One tally."""

    like: Scores
    """With no keys: their direction and precision."""
    detail: Detail
    whole_up_to: int
    is_paired: bool = False
    """Whether its rows need their placements back."""


class Index(NamedTuple):
    """Of one part's runs, which lie end to end."""

    lengths: Array
    samples: list[Array]
    """Evenly spaced keys of each."""


def runs_of(
    number: int, columns: Sequence[Ranked | None], record: np.dtype[Any], rows: int
) -> tuple[Array, Index]:
    """For parts of about so many `rows`."""
    runs, stride = [run_of(one, record) for one in columns], _stride(rows)
    # Like parts would sample like keys, were they all to start at the same place.
    first = np.random.default_rng(number).integers(stride)
    index = Index(np.array([*map(len, runs)]), [run["key"][first::stride].copy() for run in runs])
    return runs[0] if len(runs) == 1 else np.concatenate([np.empty(0, record), *runs]), index


class _Range(NamedTuple):
    tally: int
    place: Place


class Tallies:
    def __init__(
        self, runs: Parts, indexes: Sequence[Index], wanted: Sequence[Wanted], rows: int
    ) -> None:
        self._wanted, self._lengths = wanted, np.array([one.lengths for one in indexes])
        floors = [_floors([one.samples[n] for one in indexes], rows) for n in range(len(wanted))]
        self._bounds = np.zeros((len(indexes), 1 + sum(map(len, floors))), np.int32)
        sums = np.zeros((self._bounds.shape[1] - 1, 2))
        for number, (stops, own) in enumerate(
            runs.map(partial(_cut, self._lengths, floors), "Dividing")
        ):
            self._bounds[number, 1:], sums = stops, sums + own
        self._ranges = [
            _Range(number, place)
            for number, own in enumerate(np.split(sums, np.cumsum([*map(len, floors)])[:-1]))
            for place in _places(own, wanted[number])
        ]
        self._records = runs.exchange(self._bounds)
        visit = partial(_visit, self._ranges, wanted)
        self._placed, self._excerpts = self._records.keep(visit, "Merging")

    def tally(self, number: int) -> Tally | None:
        """None if it has no rows."""
        own = zip(self._ranges, self._excerpts, strict=True)
        excerpts = [found for one, found in own if one.tally == number and found is not None]
        like, detail, *_ = self._wanted[number]
        return of_excerpts(excerpts, detail, like.lower_is_positive) if excerpts else None

    def open(self, number: int, entries: Array) -> None:
        """Keep more cuts within the entries of an abridged tally that this mask chooses."""
        found, touched = self.tally(number), list[int]()
        assert isinstance(found, Abridged)
        cuts, first = max(_OPENED_AT_ONCE // int(entries.sum()), 3), 0
        for at, (one, own) in enumerate(zip(self._ranges, self._excerpts, strict=True)):
            if one.tally != number or own is None:
                continue
            chosen, first = entries[first : first + len(own.scores)], first + len(own.scores)
            if more := [
                Opening(ends[0], ends[1], cuts)
                for ends in np.column_stack([own.firsts, own.scores])[chosen].tolist()
            ]:
                place = one.place._replace(openings=(*one.place.openings, *more))
                self._ranges[at] = one._replace(place=place)
                touched.append(at)
        visit = partial(_excerpt, self._ranges, self._wanted)
        for at, own in zip(touched, self._records.map(visit, "Searching", touched), strict=True):
            self._excerpts[at] = own

    def placements(self) -> tuple[Parts, Array]:
        """For each part, those of the records of its paired tallies; and how many each has."""
        are_paired = np.array([one.is_paired for one in self._wanted])
        sizes = np.diff(self._bounds).T * are_paired[[one.tally for one in self._ranges], None]
        bounds = np.column_stack([np.zeros(len(sizes), np.int64), sizes.cumsum(axis=1)])
        return self._placed.exchange(bounds), self._lengths * are_paired


def _stride(rows: int) -> int:
    return max(rows // _SAMPLED_KEYS, 1)


def _floors(samples: list[Array], rows: int) -> Array:
    """The lowest key of each range, from the top."""
    step = rows // _stride(rows)
    falling = np.sort(np.concatenate(samples))[::-1]
    return np.unique(np.append(falling[step::step], -np.inf))[::-1].copy()


def _places(sums: Array, wanted: Wanted) -> list[Place]:
    above = np.vstack([(0, 0), sums.cumsum(axis=0)]).tolist()
    totals, most = (above[-1][0], above[-1][1]), wanted.whole_up_to
    how = wanted.like.lower_is_positive, most // len(sums), max(most // _KEPT_PER_STEP, 1)
    return [Place((negatives, positives), totals, *how) for negatives, positives in above[:-1]]


def _cut(lengths: Array, floors: list[Array], number: int, runs: Array) -> tuple[Array, Array]:
    starts = np.cumsum([0, *lengths[number]])
    each = zip(np.split(runs, starts[1:-1]), floors, strict=True)
    found = [cut_run(run["key"], run["weight"], own) for run, own in each]
    stops = [own + start for (own, _), start in zip(found, starts, strict=False)]
    return np.concatenate(stops), np.concatenate([sums for _, sums in found])


def _visit(
    ranges: Sequence[_Range], wanted: Sequence[Wanted], number: int, records: Array
) -> tuple[Array, Excerpt | None]:
    (like, detail, _, is_paired), place = wanted[ranges[number].tally], ranges[number].place
    if not (is_paired and len(records)):
        return np.empty(0), _excerpt(ranges, wanted, number, records)
    found, cells = tally_with_cells(*as_rows(records, like))
    placed = np.concatenate([gradients.placements(one) for one in placed_spans(found, place)])
    return placed.ravel()[cells], excerpt(found, place, detail)


def _excerpt(
    ranges: Sequence[_Range], wanted: Sequence[Wanted], number: int, records: Array
) -> Excerpt | None:
    (like, detail, *_), place = wanted[ranges[number].tally], ranges[number].place
    return excerpt(tally(*as_rows(records, like)), place, detail) if len(records) else None
