"""Which entries of an abridged tally must be opened before the cut chosen on it is the true one."""

import numpy as np

from rocwise.core.errors import NotExactError
from rocwise.core.types import Array
from rocwise.decisions.guarantee import Promise, starting_cuts
from rocwise.decisions.ladder import Ladder
from rocwise.decisions.search import corners, nearly_best, ruled_out
from rocwise.decisions.tuning import Tuner
from rocwise.ranking.abridged import Abridged


def unsettled(tally: Abridged, tuner: Tuner) -> Array:
    """Those that may hide a better cut, or a place where a promise starts or stops holding."""
    if not (tuner.aim.is_monotone and all(metric.is_monotone for _, metric in tuner.limits)):
        raise NotExactError("The best cut for a metric that may rise and fall")
    ladder = Ladder.whole(tally.weights)
    boxes = corners(ladder.reached[0])
    counts, cut = ladder.counts(boxes), tuner.choose(ladder)
    found = ~ruled_out(ladder, counts, tuner.limits, tuner.allowed(ladder))
    if cut is not None:
        merits, best = tuner.aim.merit(counts, counts), tuner.merit(ladder, cut)
        least, slant = nearly_best(np.array([best])), np.array(tally.totals[::-1]) * (-1, 1)
        wins_a_tie = (merits >= least) & (boxes @ slant > ladder.flagged(cut) @ slant)
        found &= np.any(~(merits <= 2 * best - least) | wins_a_tie, axis=0)
    for promise in tuner.promises:
        found |= _in_doubt(ladder, boxes, promise)
    return np.asarray(found & tally.is_joined)


def _in_doubt(ladder: Ladder, boxes: Array, promise: Promise) -> Array:
    def shown(entries: Array | slice, risk: float) -> Array:
        return promise.is_shown(ladder.counts(boxes[:, entries].reshape(-1, 2)), risk).reshape(
            4, -1
        )

    starts = starting_cuts(ladder, promise)
    found = np.zeros(boxes.shape[1], np.bool_)
    step = promise.risk / len(starts)
    ever, always = shown(slice(None), promise.risk), shown(slice(None), step)
    near = np.flatnonzero(ever.any(axis=0) & ~always.all(axis=0))
    for risk in step * np.arange(1, len(starts) + 1):
        own = shown(near, risk)
        found[near] |= own.any(axis=0) & ~own.all(axis=0)
    found[np.clip(np.array(starts, np.intp) - 1, 0, None)] = True
    return found
