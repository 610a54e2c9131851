"""The counts at a few thousand of a tally's cuts, from which those at any other are near at hand.

Cut i flags the first i entries.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from rocwise.core.compile import kernel
from rocwise.core.threads import parallel_map
from rocwise.core.types import Array
from rocwise.metrics.kinds import Counts
from rocwise.ranking.spans import class_sums
from rocwise.ranking.tally import Tally

_EVERY_CUT_UP_TO = 2048
_ROUNDING = 1e-12
_EVEN_STEPS, _STEPS_NEAR_AN_END, _FINEST = 256, 12, 1e-7
_MOST_RUNGS = 4096


class Ladder(NamedTuple):
    layers: Sequence[Array]
    """The tally's weights, and perhaps those times each row's cost."""
    rungs: Array
    """Cuts, from none flagged to all. They are dense where either class has little left."""
    reached: Sequence[Array]
    """For each layer, the negative and the positive weight that each rung flags."""

    @classmethod
    def of(cls, tally: Tally, *more_layers: Array) -> "Ladder":
        if len(tally.scores) <= _EVERY_CUT_UP_TO:
            return cls.whole(tally.weights, *more_layers)
        spans = tally.spans
        parts = parallel_map(
            lambda span: _rungs(span.weights, tuple(span.above), tally.totals), spans
        )
        firsts = [0, *accumulate(len(span.keys) for span in spans)]
        shifted = (own + first for (own, _), first in zip(parts, firsts, strict=False))
        rungs = np.concatenate([*shifted, firsts[-1:]])
        reached = np.concatenate([*(own for _, own in parts), [tally.totals]])
        others = (_running(np.add.reduceat(layer, rungs[:-1])) for layer in more_layers)
        return cls([tally.weights, *more_layers], rungs, [reached, *others])

    @classmethod
    def whole(cls, *layers: Array) -> "Ladder":
        return cls(layers, np.arange(len(layers[0]) + 1), [_running(layer) for layer in layers])

    def within(self, steps: Array) -> tuple[Array, list[Array]]:
        """Every cut from these rungs to the next, and what it flags in each layer."""
        lengths = self.rungs[steps + 1] - self.rungs[steps] + 1
        offsets = np.cumsum(lengths) - lengths
        cuts = np.arange(lengths.sum()) + (self.rungs[steps] - offsets).repeat(lengths)
        pairs = zip(self.layers, self.reached, strict=True)
        return cuts, [
            _climb(layer, self.rungs, reached, steps, len(cuts)) for layer, reached in pairs
        ]

    def flagged(self, cut: int, layer: int = 0) -> Array:
        step = int(self.rungs.searchsorted(cut, "right")) - 1
        beyond = self.layers[layer][self.rungs[step] : cut]
        return np.asarray(self.reached[layer][step] + (class_sums(beyond) if len(beyond) else 0))

    def counts(self, flagged: Array, layer: int = 0) -> Counts:
        """From the negative and the positive weight flagged, along the last axis."""
        fp, tp = flagged[..., 0], flagged[..., 1]
        negatives, positives = self.reached[layer][-1].tolist()
        tn, fn = negatives - fp, positives - tp
        return Counts(tp, fp, fn * (fn > _ROUNDING * positives), tn * (tn > _ROUNDING * negatives))


def _running(weights: Array) -> Array:
    running = np.zeros((len(weights) + 1, 2))
    np.cumsum(weights, axis=0, out=running[1:])
    return running


@kernel
def _step(reached: float, total: float) -> float:
    from_an_end = min(reached, total - reached) / _STEPS_NEAR_AN_END
    return max(min(from_an_end, total / _EVEN_STEPS), total * _FINEST)


@kernel
def _rungs(weights: Array, above: Sequence[float], totals: Sequence[float]) -> tuple[Array, Array]:
    """Just before a negative or just after a positive, where the ROC curve has its corners."""
    rungs, reached = np.empty(_MOST_RUNGS, np.int64), np.empty((_MOST_RUNGS, 2))
    (fp, tp), (negatives, positives) = above, totals
    fp_due = tp_due = -1.0
    count = 0
    for i in range(len(weights)):
        if fp + weights[i, 0] > fp_due or tp > tp_due:
            if fp + weights[i, 0] > fp_due:
                fp_due = fp + weights[i, 0] + _step(fp + weights[i, 0], negatives)
            if tp > tp_due:
                tp_due = tp + _step(tp, positives)
            if count < _MOST_RUNGS:
                rungs[count], reached[count, 0], reached[count, 1] = i, fp, tp
                count += 1
        fp += weights[i, 0]
        tp += weights[i, 1]
    return rungs[:count], reached[:count]


@kernel
def _climb(weights: Array, rungs: Array, reached: Array, steps: Array, length: int) -> Array:
    flagged = np.empty((2, length))
    place = 0
    for step in steps:
        fp, tp = reached[step, 0], reached[step, 1]
        for i in range(rungs[step], rungs[step + 1] + 1):
            flagged[0, place], flagged[1, place] = fp, tp
            place += 1
            if i < rungs[step + 1]:
                fp += weights[i, 0]
                tp += weights[i, 1]
    return flagged.T
