"""Metrics of the user's own, which then serve wherever a metric's name does."""

import math
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from rocwise.core.errors import InputError, check_choice, quoted
from rocwise.core.types import Array
from rocwise.inference.measured import Measured
from rocwise.metrics.kinds import Counts, CutMetric, ScoreMetric
from rocwise.metrics.registry import BINARY
from rocwise.ranking.tally import Tally
from rocwise.tasks.classes import Classes
from rocwise.tasks.predictions import TaskMetric
from rocwise.tasks.registry import REGISTRIES, any_metric, base_name

_STEP = 1e-6
OWN_METRICS: set[str] = set()


def register_metric(
    name: str,
    *,
    counts: Callable[[Any, Any, Any, Any], Any] | None = None,
    loss: Callable[[Array, Array], Any] | None = None,
    task: str = "binary",
    higher_is_better: bool,
    bounds: tuple[float, float] = (-math.inf, math.inf),
) -> None:
    """Declare a metric, which then has intervals, tests and rules as the others do.

    Either `counts(tp, fp, fn, tn)` gives it from a confusion matrix, or it is the mean over rows of
    `loss(y_true, y_pred)`. Both get NumPy arrays. For the `task` "binary" a loss gets 0 or 1 and
    the score, for "multiclass" the two classes, and for "regression" the two numbers.

    >>> import rocwise as rw
    >>> def markedness(tp, fp, fn, tn):
    ...     return tp / (tp + fp) + tn / (tn + fn) - 1
    >>> rw.register_metric("markedness", counts=markedness, higher_is_better=True, bounds=(-1, 1))
    >>> rw.Confusion(tp=3, fp=1, fn=1, tn=3).metric("markedness").value
    0.5
    """
    check_choice("task", task, ("binary", "multiclass", "regression"))
    _check_name(name)
    if (counts is None) == (loss is None) or not bounds[0] < bounds[1]:
        raise InputError("Give either counts= or loss=, and bounds that rise.")
    texts = name, name, "Registered by the user"
    traits: dict[str, Any] = {
        "higher_is_better": higher_is_better,
        "bounds": (float(bounds[0]), float(bounds[1])),
        "undefined_when": "its formula gives no finite number",
    }
    if counts is not None:
        BINARY.add(CutMetric(*texts, _as_fraction(counts), is_monotone=False, **traits))
    elif loss is not None and task == "binary":
        BINARY.add(ScoreMetric(*texts, *_of_scores(loss), rests_on=lambda a, b: a + b, **traits))
    elif loss is not None:
        needs: Any = "calls" if task == "multiclass" else "nothing"
        traits |= {"needs": needs, "is_of_means": task == "regression"}
        REGISTRIES[task].add(TaskMetric(*texts, _of_rows(loss), **traits))
    OWN_METRICS.add(name)
    any_metric.cache_clear()


def _check_name(name: str) -> None:
    if not (isinstance(name, str) and re.fullmatch(r"[a-z][a-z0-9_]*", name)):
        raise InputError(f"A metric's name is in lower snake case, unlike {quoted(name)}.")
    known = BINARY.names + [one for registry in REGISTRIES.values() for one in registry.names]
    is_taken = (
        name in (*known, "cost") or base_name(name) != name or re.fullmatch(r"(f|top_?)\d+", name)
    )
    if is_taken and name not in OWN_METRICS:
        raise InputError(f"The name {name} is taken. Choose another.")


def _finite(formula: Callable[..., Any], *arguments: Any) -> Array:
    with np.errstate(all="ignore"):
        values = np.asarray(formula(*arguments), np.float64)
    if values.shape != np.shape(arguments[0]):
        raise InputError("A metric's formula must give one number for each of its inputs.")
    return np.where(np.isfinite(values), values, np.nan)


def _as_fraction(formula: Callable[..., Any]) -> Callable[[Counts], tuple[Any, Any]]:
    def fraction(counts: Counts) -> tuple[Any, Any]:
        cells = np.array(np.broadcast_arrays(*counts)) + 0.0
        values = _finite(formula, *map(np.asarray, cells.real))
        if np.iscomplexobj(cells):  # A derivative is wanted, but the formula may need real numbers.
            scale = _STEP * cells.real.sum(axis=0) / np.abs(cells.imag).sum(axis=0)
            moved = _finite(formula, *(cells.real + scale * cells.imag))
            return values + 1j * (moved - values) / scale, 1.0
        return values, ~np.isnan(values) * 1.0

    return fraction


def _of_scores(
    loss: Callable[..., Any],
) -> tuple[Callable[[Tally], float], Callable[[Tally], Array]]:
    def losses(tally: Tally) -> Array:
        scores = tally.scores.astype(np.float64)
        found = [_finite(loss, np.full(len(scores), side), scores) for side in (0, 1)]
        return np.where(tally.weights > 0, np.column_stack(found), 0)

    def of(tally: Tally) -> float:
        return float(np.sum(losses(tally) * tally.weights) / sum(tally.totals))

    return of, lambda tally: (losses(tally) - of(tally)) / sum(tally.totals)


def _of_rows(loss: Callable[..., Any]) -> Callable[[Any], Measured]:
    def measure(model: Any) -> Measured:
        if isinstance(model, Classes):
            names = np.array(model.names, object)
            values = _finite(loss, names[model.truth], names[model.called])
        else:
            values = _finite(loss, model.true_values().copy(), model.predicted.astype(np.float64))
        found: Measured = model.mean(lambda: values)
        return found

    return measure
