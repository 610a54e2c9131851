"""Folds for cross-fitting: seeded, stratified, and with groups kept whole."""

from numbers import Integral

import numpy as np

from rocwise.core.errors import InputError, quoted
from rocwise.core.results import Note
from rocwise.core.types import Array

_MOST_COUNTED_ROWS = 50_000_000


def make_folds(
    classes: Array, groups: Array | None, folds: int, random_state: int
) -> tuple[Array, list[Note]]:
    """Each row's fold, from 0. `classes` and `groups` are codes from 0, none of them unused."""
    units = np.arange(len(classes)) if groups is None else groups
    holds = np.zeros((int(units.max()) + 1, int(classes.max()) + 1), np.bool_)
    holds[units, classes.astype(np.intp)] = True
    holds = holds[:, np.argsort(holds.sum(axis=0), kind="stable")]
    folds, notes = fewer_folds(folds, int(holds[:, 0].sum()), "row" if groups is None else "group")
    # Units are dealt out in turn, those with the rarest class first. Mixed ones come next to the
    # following class's, so that each of two classes reaches every fold.
    order = np.random.default_rng(random_state).permutation(len(holds))
    stratum = (2 * holds.argmax(axis=1) + (holds.sum(axis=1) > 1)).astype(np.int16)
    order = order[np.argsort(stratum[order], kind="stable")]
    fold_of_unit = np.empty(len(holds), np.intp)
    fold_of_unit[order] = np.arange(len(holds)) % folds
    return fold_of_unit[units], notes


def spread_evenly(classes: Array, groups: Array | None, random_state: int) -> Array:
    """For each row a place in [0, 1), such that any range holds its share of each class.

    A group has one place, and counts for the class of one of its rows. Classes may be of any size.
    """
    rng, units = (
        np.random.default_rng(random_state),
        np.arange(len(classes)) if groups is None else groups,
    )
    of_unit = np.zeros(int(units.max()) + 1, np.intp)
    of_unit[units] = classes
    order = rng.permutation(len(of_unit))
    order, sizes = order[np.argsort(of_unit[order], kind="stable")], np.bincount(of_unit)
    places = np.empty(len(order))
    places[order] = np.arange(len(order)) - (
        np.cumsum(sizes) - sizes - rng.random(len(sizes))
    ).repeat(sizes)
    return np.asarray((places / sizes[of_unit])[units])


def dealt_folds(places: Array, folds: int) -> list[tuple[Array, Array]]:
    """The training and the test rows of each fold, from the places of `spread_evenly`."""
    fold_of_row = (places * folds).astype(np.intp)
    held_out = (fold_of_row == fold for fold in np.unique(fold_of_row))
    return [(np.flatnonzero(~rows), np.flatnonzero(rows)) for rows in held_out if not rows.all()]


def check_folds(folds: int) -> None:
    if not isinstance(folds, Integral) or folds < 2:
        raise InputError(f"The number of folds is {quoted(folds)}. Ask for 2 or more.")


def fewer_folds(folds: int, fewest: int, noun: str) -> tuple[int, list[Note]]:
    """No more folds than the rarest class has rows or groups."""
    check_folds(folds)
    if fewest < 2:
        raise InputError(f"Cross-fitting needs each class in two or more {noun}s, and one is not.")
    if fewest >= folds:
        return folds, []
    message = f"A class is in only {fewest} {noun}s, so there are {fewest} folds, not {folds}."
    return fewest, [Note("fewer-folds", message)]


def repeated_rows(weights: Array | None, are_counts: bool) -> Array | None:
    """Counted rows must be able to fall into different folds, as the rows they stand for would."""
    if weights is None or not are_counts:
        return None
    if weights.sum() > _MOST_COUNTED_ROWS:
        raise InputError(
            f"The counts add up to more than {_MOST_COUNTED_ROWS:,} rows, the limit for "
            "cross-fitting. rw.calibrate fits them as they are."
        )
    return np.repeat(np.arange(len(weights)), weights.astype(np.int64))
