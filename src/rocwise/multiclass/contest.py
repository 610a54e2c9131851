"""Rows grouped by class, on which the two sides of any split can be ranked against each other."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from rocwise.core.arrays import read_only
from rocwise.core.labels import number_values
from rocwise.core.lazy import lazy
from rocwise.core.threads import parallel_map
from rocwise.core.types import Array
from rocwise.multiclass import wins

# Sums keep 40 significant bits, which ties 0.1 + 0.2 with 0.3. Those of float32 keep 20.
_DROPPED_BITS = {np.dtype(np.float64): 13, np.dtype(np.float32): 33}
_BATCH_KEYS = 1 << 16
_COLUMNS_PER_BATCHED_SPLIT = 32  # Where columns are many, more splits share each reading of them.
_MOST_PARTS, _MOST_PART_ROWS = 64, 1 << 24
_GATHERED_AT_ONCE = 1 << 18


def rounded(sums: Array, precision: np.dtype[Any]) -> Array:
    """These sums of probabilities, changed in place so that rounding errors part no ties."""
    wins.round_off(sums, _DROPPED_BITS[precision])
    return sums


@dataclass(frozen=True, eq=False)
class Contest:
    keys: Callable[[Array], Array]
    """From the signs of some splits, to each one's score for each entry."""
    starts: Array
    """Where each class's entries start, and where the last one's end."""
    weights: Array | None
    to_rows: Callable[[Array], Array]
    """From a number for each entry to one for each row."""

    @classmethod
    def of_scores(
        cls, truth: Array, scores: Array, wanted: Array, weights: Array | None
    ) -> "Contest":
        """Class j's scores are `scores[:, wanted[j]]`."""
        order = np.argsort(truth, kind="stable")
        columns = np.empty((len(wanted), len(truth)), scores.dtype)
        step = max(_GATHERED_AT_ONCE // len(wanted), 1)
        parallel_map(
            lambda first: wins.gather(scores, order[first : first + step], wanted, columns, first),
            range(0, len(truth), step),
        )

        def keys(signs: Array) -> Array:
            sums = np.empty((len(signs), len(truth)))
            wins.sum_sides(columns, signs, _DROPPED_BITS[scores.dtype], sums)
            return sums

        def to_rows(values: Array) -> Array:
            by_row = np.empty(len(values))
            by_row[order] = values
            return by_row

        starts = np.searchsorted(truth[order], np.arange(len(wanted) + 1, dtype=truth.dtype))
        return cls(keys, starts, None if weights is None else read_only(weights[order]), to_rows)

    @classmethod
    def of_calls(cls, truth: Array, called: Array, count: int, weights: Array | None) -> "Contest":
        """Rows with the same true and predicted class are one entry."""
        cells, entries = number_values(truth.astype(np.intp) * count + called)
        calls = cells % count
        return cls(
            lambda signs: np.ascontiguousarray(signs[:, calls] > 0, np.float64),
            np.searchsorted(cells, np.arange(count + 1) * count),
            read_only(np.bincount(entries, weights).astype(np.float64)),
            lambda values: values[entries],
        )

    @lazy
    def totals(self) -> Array:
        """The weight of each class."""
        lengths = np.diff(self.starts)
        if self.weights is None:
            return lengths.astype(np.float64)
        return np.bincount(np.arange(len(lengths)).repeat(lengths), self.weights, len(lengths))

    def for_entries(self, by_class: Array) -> Array:
        return by_class.repeat(np.diff(self.starts))

    def wins(self, signs: Array, emphasis: Array, with_gradient: bool) -> tuple[Array, Array]:
        """For each split, the AUC of its scored side against each class of the other, else 0.

        Also each entry's gradient of the sum of `emphasis` times those, but for a term that is the
        same throughout its class. Both sides of every split must have rows.
        """
        length = int(self.starts[-1])
        with_rows = signs * (self.totals > 0)
        found = np.zeros(signs.shape)
        batch = max(_BATCH_KEYS // length, signs.shape[1] // _COLUMNS_PER_BATCHED_SPLIT, 1)
        batches = [slice(first, first + batch) for first in range(0, len(signs), batch)]
        parts = min(len(batches), _MOST_PARTS, max(_MOST_PART_ROWS // length, 2))

        def run(part: int) -> Array:
            gradient = np.zeros(length * with_gradient)
            for some in batches[part::parts]:
                keys, sides = self.keys(signs[some]), with_rows[some]
                ranked = wins.scored_keys(keys, self.starts, sides)
                ranked.sort()
                wins.count_wins(
                    keys,
                    ranked,
                    self.starts,
                    sides,
                    self.weights,
                    emphasis[some],
                    found[some],
                    gradient,
                )
            return gradient

        gradient, *others = parallel_map(run, range(parts))
        for other in others:
            gradient += other
        return found, gradient
