"""Choosing a cut on some rows, and what that choice does on rows that took no part in it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rocwise.core.folds import fewer_folds, make_folds
from rocwise.core.results import Note
from rocwise.core.types import Array
from rocwise.decisions.guarantee import Promise, common_ranges, shown_ranges
from rocwise.decisions.ladder import Ladder
from rocwise.decisions.search import Aim, Limit, best_cut
from rocwise.inference.evidence import Evidence

_MOST_DEALT_EVENLY = 10_000  # Past that, folds drawn row by row are as good as equal.


class Tuner(NamedTuple):
    aim: Aim
    limits: Sequence[Limit]
    promises: Sequence[Promise] = ()

    def choose(self, ladder: Ladder) -> int | None:
        return best_cut(ladder, self.aim, self.limits, self.allowed(ladder))

    def allowed(self, ladder: Ladder) -> Array | None:
        ranges = [shown_ranges(ladder, promise) for promise in self.promises]
        return common_ranges(ranges) if ranges else None

    def merit(self, ladder: Ladder, cut: int) -> float:
        plain, priced = (ladder.counts(ladder.flagged(cut, layer), layer) for layer in (0, -1))
        return float(np.fmax(self.aim.merit(plain, priced), -np.inf))

    def at_levels_of(self, ladder: Ladder, cut: int) -> "Tuner":
        """With no promise, and each limit moved to the value that this cut has."""
        counts = ladder.counts(ladder.flagged(cut))
        moved = [
            Limit(
                rule._replace(limit=metric.at_one(counts), operator=f"{rule.operator[0]}="),
                metric,
            )
            for rule, metric in self.limits
        ]
        return Tuner(self.aim, moved)


class CrossFit(NamedTuple):
    cells: Array
    """The held-out rows' weights, as a cut's tally."""
    called: Array | None
    """For each row, if the rows are known."""
    fold_of_row: Array | None
    merits: list[float]
    """Of each fold's cut on the rows that it was chosen on."""
    notes: list[Note]


def cross_fit(
    tuner: Tuner,
    ladder: Ladder,
    cut: int,
    evidence: Evidence,
    layers_by_row: Sequence[Array | None],
    folds: int,
    seed: int,
) -> CrossFit:
    """Each fold is judged at the cut chosen on the others, among the ladder's rungs."""
    place = int(ladder.rungs.searchsorted(cut))
    rows, cells_by_row, fold_of_row = evidence.rows, None, None
    if rows is None:
        reached = np.insert(ladder.reached[0], place, ladder.flagged(cut), axis=0)
        parts, notes = _deal_counts(np.diff(reached, axis=0), folds, seed)
        layers = [parts]
    else:
        cells_by_row = evidence.joined(np.insert(ladder.rungs, place, cut)[:-1]).cells
        fold_of_row, notes = make_folds(rows.is_positive, rows.groups, folds, seed)
        size, count = 2 * len(ladder.rungs), int(fold_of_row.max()) + 1
        places = fold_of_row * size + cells_by_row
        layers = [
            np.bincount(places, weights, count * size).reshape(count, -1, 2).astype(np.float64)
            for weights in layers_by_row
        ]
    others = [
        [np.delete(one, fold, 0).sum(axis=0) for one in layers] for fold in range(len(layers[0]))
    ]
    trained = [Ladder.whole(*own) for own in others]
    cuts = [tuner.choose(one) for one in trained]
    if short := cuts.count(None):
        found = f"{short} of {len(cuts)} folds had too few rows to meet the rules themselves"
        notes.append(Note("reused-quantile", f"{found}, and reused the cut's empirical quantile."))
    fallback, share = (
        tuner.at_levels_of(ladder, cut),
        ladder.flagged(cut).sum() / ladder.reached[0][-1].sum(),
    )
    chosen = [_or_else(own, one, fallback, share) for own, one in zip(cuts, trained, strict=True)]
    cells = sum(
        np.array([part[:own].sum(axis=0), part[own:].sum(axis=0)])
        for part, own in zip(layers[0], chosen, strict=True)
    )
    called = None if cells_by_row is None else cells_by_row // 2 < np.array(chosen)[fold_of_row]
    merits = [tuner.merit(one, own) for own, one in zip(chosen, trained, strict=True)]
    return CrossFit(np.asarray(cells), called, fold_of_row, merits, notes)


def _or_else(cut: int | None, ladder: Ladder, fallback: Tuner, share: float) -> int:
    cut = fallback.choose(ladder) if cut is None else cut
    if cut is not None:
        return cut
    flagged = ladder.reached[0].sum(axis=1)
    return int(flagged.searchsorted(share * flagged[-1] * (1 - 1e-12)))


def _deal_counts(counts: Array, folds: int, seed: int) -> tuple[Array, list[Note]]:
    """As dealing out the rows of each class at random would, whatever their order or number."""
    left = counts.T.round().astype(np.int64)
    folds, notes = fewer_folds(folds, int(left.sum(axis=1).min()), "row")
    rng, parts = np.random.default_rng(seed), np.empty((folds, *counts.shape))
    for side, own in enumerate(left):
        if own.sum() > _MOST_DEALT_EVENLY:
            parts[:, :, side] = rng.multinomial(own, np.full(folds, 1 / folds)).T
            continue
        for fold in range(folds):
            parts[fold, :, side] = dealt = rng.multivariate_hypergeometric(
                own, own.sum() // (folds - fold)
            )
            own -= dealt
    return parts, notes
