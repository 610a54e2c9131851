"""The mean AUC over a code's splits, and Hand and Till's over pairs of classes."""

import math
from typing import NamedTuple

import numpy as np

from rocwise.core.progress import steps
from rocwise.core.types import Array
from rocwise.multiclass.codes import BUDGET, one_vs_rest
from rocwise.multiclass.contest import Contest


class Mean(NamedTuple):
    value: float
    parts: Array
    """The AUCs that were averaged, with NaN for those that lack a side."""
    gradient: Array
    """At each row, if it was asked for."""


def over_splits(contest: Contest, signs: Array, with_gradient: bool) -> Mean:
    present = contest.totals > 0
    defined = np.flatnonzero((signs > 0) @ present & (signs < 0) @ present)
    aucs, gradient = np.full(len(signs), np.nan), np.zeros(contest.starts[-1] * with_gradient)
    if not len(defined):
        return Mean(math.nan, aucs, gradient)
    for first in steps(range(0, len(defined), BUDGET), f"{len(defined):,} splits"):
        some = defined[first : first + BUDGET]
        aucs[some], part = _pooled(contest, signs[some], with_gradient)
        gradient += part
    gradient = contest.to_rows(gradient / len(defined)) if with_gradient else gradient
    return Mean(float(aucs[defined].mean()), aucs, gradient)


def over_pairs(contest: Contest, with_gradient: bool, by_prevalence: bool = False) -> Mean:
    """`parts[i, j]` is the AUC of class i's score on the rows of classes i and j."""
    totals, count = contest.totals, len(contest.totals)
    present = np.flatnonzero(totals)
    pairs = np.full((count, count), np.nan)
    if len(present) < 2:
        return Mean(math.nan, pairs, np.empty(0))
    signs = one_vs_rest(present.tolist(), count)
    is_pair = (signs < 0) & (totals > 0)
    shares = totals / totals.sum() if by_prevalence else np.full(count, 1 / len(present))
    emphasis = is_pair * (shares[present, None] + shares) / (2 * (len(present) - 1))
    wins, gradient = contest.wins(signs, emphasis, with_gradient)
    pairs[present] = np.where(is_pair, wins, np.nan)
    value = float(np.sum(emphasis * wins) / emphasis.sum())
    if with_gradient:

        def both_ways(table: Array) -> Array:
            return np.asarray(table.sum(axis=0) + np.bincount(present, table.sum(axis=1), count))

        constant = -both_ways(emphasis * wins) / np.where(totals, totals, 1)
        if by_prevalence:
            constant += (both_ways(wins) / (2 * (len(present) - 1)) - value) / totals.sum()
        gradient = contest.to_rows(gradient + contest.for_entries(constant))
    return Mean(value, pairs, gradient)


def _pooled(contest: Contest, signs: Array, with_gradient: bool) -> tuple[Array, Array]:
    """Each split's AUC, and the gradient of their sum at each entry."""
    # A split of all the classes is scored by its smaller side, and any other by each in turn.
    is_partial = (signs == 0).any(axis=1)
    turned = np.where((signs.sum(axis=1) > 0) & ~is_partial, -1, 1).astype(np.int8)
    directed = np.concatenate([signs * turned[:, None], -signs[is_partial]])
    owners = np.concatenate([np.arange(len(signs)), np.flatnonzero(is_partial)])
    shares = np.where(is_partial[owners], 0.5, 1.0)

    scored, others = (
        side / (side * contest.totals).sum(axis=1, keepdims=True)
        for side in (directed > 0, directed < 0)
    )
    mix = others * contest.totals
    wins, gradient = contest.wins(directed, mix * shares[:, None], with_gradient)
    aucs = shares * (wins * mix).sum(axis=1) / mix.sum(axis=1)
    if with_gradient:
        gradient -= contest.for_entries((aucs[:, None] * (scored + others)).sum(axis=0))
    return np.bincount(owners, aucs), gradient
