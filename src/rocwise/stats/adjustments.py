"""Adjusted p values for the tests of several learners against one baseline."""

from collections.abc import Callable, Sequence

import numpy as np

from rocwise.core.types import Array


def bonferroni(p_values: Sequence[float]) -> list[float]:
    return [min(p * len(p_values), 1.0) for p in p_values]


def hochberg(p_values: Sequence[float]) -> list[float]:
    falling = np.sort(p_values)[::-1]
    adjusted = np.minimum.accumulate(falling * np.arange(1, len(falling) + 1))
    return [float(adjusted[falling == p].min()) for p in p_values]


def hommel(p_values: Sequence[float]) -> list[float]:
    """Each is the highest p value of Simes's test over the sets of hypotheses that hold it."""
    rising = np.sort(p_values)

    def highest(p: float) -> float:
        others = np.delete(rising, rising.searchsorted(p))
        return max(_simes(np.append(others[start:], p)) for start in range(len(rising)))

    return [highest(p) for p in p_values]


def _simes(p_values: Array) -> float:
    return float(np.min(np.sort(p_values) * len(p_values) / np.arange(1, len(p_values) + 1)))


ADJUSTMENTS: dict[str, Callable[[Sequence[float]], list[float]]] = {
    "bonferroni-dunn": bonferroni,
    "hochberg": hochberg,
    "hommel": hommel,
}
