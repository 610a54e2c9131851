"""Choosing what to keep of one range of a tally that is too long to hold."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from rocwise.core.compile import kernel
from rocwise.core.types import Array
from rocwise.ranking.areas import widest_gap
from rocwise.ranking.detail import Detail
from rocwise.ranking.spans import Span, reaching
from rocwise.ranking.tally import Tally

_AXES = {"negatives": (1.0, 0.0), "positives": (0.0, 1.0), "rows": (1.0, 1.0)}
_STEPS_NEAR_AN_END, _NEAREST = 128, 1e-10


class Opening(NamedTuple):
    """Between these two scores, keep so many more cuts."""

    first: float
    last: float
    cuts: int


class Place(NamedTuple):
    """Where a range lies in its tally, and how much of it may be kept."""

    above: tuple[float, float]
    totals: tuple[float, float]
    lower_is_positive: bool
    whole_up_to: int
    steps: int
    """Even ones, along the whole ROC curve."""
    openings: Sequence[Opening] = ()


class Excerpt(NamedTuple):
    scores: Array
    firsts: Array
    weights: Array
    squares: Array | None
    scored: Array
    sums: dict[str, list[Any]]


def placed_spans(part: Tally, place: Place) -> list[Span]:
    negatives, positives = place.above
    return [
        replace(span, above=(span.above[0] + negatives, span.above[1] + positives))
        for span in part.spans
    ]


def excerpt(part: Tally, place: Place, detail: Detail) -> Excerpt:
    """`part` is the tally of the range alone."""
    entries, spans = len(part.scores), placed_spans(part, place)
    starts = np.arange(entries)
    if entries > place.whole_up_to:
        starts = np.unique(
            np.concatenate([*_cuts_to_keep(part, place, detail)]).clip(0, entries - 1)
        )
    joined = part.joined(starts)
    return Excerpt(
        part.scores[np.append(starts[1:], entries) - 1],
        part.scores[starts],
        joined.weights,
        joined.squares,
        _score_sums(part.scores, part.weights, np.append(starts, entries)),
        {one.name: [one.of(span, place) for span in spans] for one in detail.summands},
    )


def _cuts_to_keep(part: Tally, place: Place, detail: Detail) -> Iterator[Array]:
    """Each is the number of entries before it."""
    totals, last = np.array(place.totals), len(part.scores) - 1

    def around(entries: Any, reach: int = 0) -> Array:
        return np.add.outer(np.asarray(entries, np.int64), np.arange(-reach, reach + 2)).ravel()

    def at_shares(axis: Array, shares: Array) -> Array:
        wanted = shares * (totals @ axis) - np.dot(place.above, axis)
        slack = 1e-9 * (totals @ axis)
        wanted = wanted[(wanted >= -slack) & (wanted <= np.dot(part.totals, axis) + slack)]
        return reaching(part.weights, axis, wanted)

    yield part.pooled[1] + 1
    yield around(widest_gap(Span(part.scores, part.weights, place.above), place)[1])
    near = np.geomspace(_NEAREST, 0.01, _STEPS_NEAR_AN_END)
    shares = np.unique(np.concatenate([np.linspace(0, 1, place.steps + 1), near, 1 - near]))
    yield around(at_shares(1 / np.where(totals, totals, 1), shares))
    marked = [0, last]
    for among, axis in _AXES.items():
        own = np.unique([mark.share for mark in detail.marks if mark.among == among])
        marked += at_shares(np.array(axis), own).tolist()
    # The best cut for a rate lies at the end of a run of one class.
    yield around(_with_neighbours(part.weights, np.array(marked)), 1)
    yield around(_entries_before(part, detail.cuts), 2)
    for first, final, cuts in place.openings:
        start, stop = _entries_before(part, (first, final))
        yield np.linspace(start, stop + 1, cuts + 2).astype(np.int64)


def _entries_before(part: Tally, scores: Sequence[float]) -> Array:
    with np.errstate(over="ignore"):
        own = np.array(scores, np.float64).astype(part.scores.dtype)
    if part.lower_is_positive:
        return part.scores.searchsorted(own)
    return np.asarray(len(part.scores) - part.scores[::-1].searchsorted(own, "right"))


@kernel
def _with_neighbours(weights: Array, entries: Array) -> Array:
    """These entries, and on either side of each the nearest that hold a row of either class."""
    found = entries.repeat(5)
    for i in range(len(found)):
        if i % 5:
            side, step = i % 5 % 2, 1 if i % 5 > 2 else -1
            found[i] += 2 * step
            while 0 <= found[i] < len(weights) and not weights[found[i], side]:
                found[i] += step
    return found


@kernel
def _score_sums(scores: Array, weights: Array, edges: Array) -> Array:
    sums = np.empty(len(edges) - 1)
    for block in range(len(sums)):
        total = 0.0
        for i in range(edges[block], edges[block + 1]):
            total += scores[i] * (weights[i, 0] + weights[i, 1])
        sums[block] = total
    return sums
