"""Pool-adjacent-violators, which gives both the convex hull and the isotonic fit of a tally."""

import numpy as np

from rocwise.core.compile import kernel
from rocwise.core.threads import parallel_map
from rocwise.core.types import Array
from rocwise.ranking.spans import Span


def pool_spans(spans: list[Span]) -> tuple[Array, Array]:
    """Blocks whose share of positives falls: their weights, and the last entry in each."""
    parts = parallel_map(lambda span: pool(span.weights), spans)
    starts = np.cumsum([0, *(len(span.keys) for span in spans[:-1])])
    entries = np.concatenate([last + start for (_, last), start in zip(parts, starts, strict=True)])
    steps, last = pool(np.concatenate([steps for steps, _ in parts]))
    return steps, entries[last]


@kernel
def pool(steps: Array) -> tuple[Array, Array]:
    """Join (run, rise) steps until each is less steep than the one before.

    Gives the joined steps, and the index of the last original step in each.
    """
    pooled = np.empty(steps.shape)
    last = np.empty(len(steps), np.int64)
    count = 0
    for i in range(len(steps)):
        run, rise = steps[i, 0], steps[i, 1]
        while count and rise * pooled[count - 1, 0] >= pooled[count - 1, 1] * run:
            count -= 1
            run += pooled[count, 0]
            rise += pooled[count, 1]
        pooled[count, 0], pooled[count, 1], last[count] = run, rise, i
        count += 1
    return pooled[:count], last[:count]
