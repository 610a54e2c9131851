"""Visit the tally of some rows a span at a time, highest keys first.

A caller that needs only sums over the entries never holds the whole tally, so it needs little more
memory than one copy of the scores.
"""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from rocwise.core.arrays import read_only
from rocwise.core.threads import parallel_map
from rocwise.core.types import Array
from rocwise.ranking.hashing import WORTHWHILE_FROM_ROWS, Counted, count_few
from rocwise.ranking.packing import sort_with_classes
from rocwise.ranking.sorting import visit_counted, visit_rows
from rocwise.ranking.spans import Span, ToRows, scatter

Summary = TypeVar("Summary")


def sweep(
    keys: Array,
    is_positive: Array,
    weights: Array | None,
    summarise: Callable[[Span], Summary],
    true_keys: bool = False,
) -> list[Summary]:
    """Each span's summary. Unless `true_keys`, a span's keys may be stand-ins, which is faster."""
    if len(keys) >= WORTHWHILE_FROM_ROWS and (few := count_few(keys, is_positive, weights, False)):
        return [summarise(_merged(few))]
    if weights is None and (packed := sort_with_classes(keys, is_positive)) is not None:
        return visit_counted(packed, summarise)
    return visit_rows(keys, is_positive, weights, lambda span, _: summarise(span), true_keys)


def sweep_with_rows(
    keys: Array,
    is_positive: Array,
    weights: Array | None,
    visit: Callable[[Span, ToRows], Summary],
    true_keys: bool = False,
) -> list[Summary]:
    """As `sweep`, with the means to hand each row a number for its own entry and class."""
    if len(keys) < WORTHWHILE_FROM_ROWS or not (few := count_few(keys, is_positive, weights, True)):
        return visit_rows(keys, is_positive, weights, visit, true_keys)
    span = _merged(few)

    def to_rows(table: Array, column: Array) -> None:
        def of_chunk(part: Counted) -> None:
            own_table = table[np.searchsorted(-span.keys, -part.keys)]
            scatter(own_table, part.cells, None, column[part.rows])

        parallel_map(of_chunk, few)

    return [visit(span, to_rows)]


def merge(keys: Array, weights: Sequence[Array]) -> Span:
    """One span from several, given their keys end to end. Each entry acts as two weighted rows."""
    rows = keys.repeat(2), np.tile([False, True], len(keys)), np.concatenate(weights).ravel()
    row_keys, is_positive, row_weights = map(read_only, rows)
    return concatenate(visit_rows(row_keys, is_positive, row_weights, lambda span, _: span))


def concatenate(spans: Sequence[Span]) -> Span:
    if len(spans) == 1:
        return spans[0]
    columns = [[span.keys for span in spans], [span.weights for span in spans]]
    keys, weights = parallel_map(np.concatenate, columns)
    return Span(keys, weights)


def _merged(parts: list[Counted]) -> Span:
    return merge(np.concatenate([part.keys for part in parts]), [part.weights for part in parts])
