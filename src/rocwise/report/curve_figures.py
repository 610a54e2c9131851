"""The ROC curve and its kin on Matplotlib axes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from rocwise.core.text import shortened
from rocwise.evaluation.confusion import Confusion
from rocwise.evaluation.costing import Costing
from rocwise.evaluation.results import Evaluation
from rocwise.evaluation.roc import Roc
from rocwise.metrics.curves import CURVE_AXES, position
from rocwise.report import style
from rocwise.report.language import say
from rocwise.report.text import number

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D

Plottable = Evaluation | Roc | Confusion

_TITLES = {
    "roc": ("ROC curve", "False positive rate", "True positive rate"),
    "pr": ("Precision-recall curve", "Recall", "Precision"),
    "det": ("DET curve", "False positive rate", "False negative rate"),
    "gain": ("Cumulative gain", "Share of rows flagged", "Share of positives caught"),
    "lift": ("Lift", "Share of rows flagged", "Lift"),
}
_MAX_POINTS, _POINTS_OF_ALL = 2400, 8000
_DET_TICKS = (0.001, 0.01, 0.05, 0.2, 0.5, 0.8, 0.95, 0.99)
_DET_LIMITS = (0.0005, 0.9995)


def draw_curves(result: Plottable, kind: str, ax: Axes) -> list[Line2D]:
    models = _models(result)
    lines = []
    for index, (name, model) in enumerate(models.items()):
        looks: dict[str, Any] = {"color": style.colour(index), "clip_on": kind == "det"}
        looks["label"] = _label(shortened(name), model, kind)
        if isinstance(model, Confusion):
            point = position(model.counts, kind)
            style.record(
                ax,
                name,
                **{axis: [float(v)] for axis, v in zip(CURVE_AXES[kind], point, strict=True)},
            )
            lines += ax.plot(*point, style.marker(index), ms=7, zorder=4, **looks)
            continue
        curve = model.curve(kind, max_points=_points(len(models)))
        style.record(ax, name, **curve.to_frame().to_dict())
        x, y = curve.x, curve.y
        if kind == "pr":  # Steps from recall 0, whose area is the average precision.
            x, y, looks["drawstyle"] = np.r_[0, x], np.r_[y[0], y], "steps-pre"
        lines += ax.plot(x, y, linestyle=style.dashes(index), lw=1.7, zorder=3, **looks)
        if kind == "roc" and isinstance(result, Evaluation) and (band := result.models[name].band):
            ax.fill_between(band.x, band.low, band.high, color=looks["color"], alpha=0.14, lw=0)
    if kind == "roc" and isinstance(result, Evaluation) and result.hull and len(models) > 1:
        hull = result.hull
        lines += ax.plot(
            hull.fpr,
            hull.tpr,
            color="0.7",
            alpha=0.6,
            lw=4,
            label=say("Convex hull"),
            clip_on=False,
        )
    if kind == "roc" and isinstance(result, Evaluation) and result.costs:
        lines += _iso_cost(result.costs, ax)
    lines += ax.plot(
        *_chance(kind, next(iter(models.values()))), color="0.55", lw=0.8, label=say("Chance")
    )
    _dress(ax, kind)
    return lines


def largest_error(result: Evaluation) -> float:
    curves = (
        m.roc.curve(max_points=_points(len(result.models))) for m in result.models.values() if m.roc
    )
    return max((one.largest_error for one in curves), default=0.0)


def _points(models: int) -> int:
    return max(min(_MAX_POINTS, _POINTS_OF_ALL // models), 60)


def _iso_cost(costs: Costing, ax: Axes) -> list[Line2D]:
    """The line of equal cost that just touches the hull."""
    best, slope = costs.models[costs.cheapest_model].cheapest, costs.iso_cost_slope
    if best is None or slope is None:
        return []
    heights = [best.tpr + slope * (x - best.fpr) for x in (0, 1)]
    return [
        *ax.plot(
            [0, 1], heights, color="0.15", lw=0.9, ls=(0, (1, 2)), label=say("Line of equal cost")
        ),
        *ax.plot(
            best.fpr,
            best.tpr,
            "*",
            color="0.1",
            ms=11,
            zorder=5,
            clip_on=False,
            label=say("Cheapest cut"),
        ),
    ]


def _models(result: Plottable) -> dict[str, Roc | Confusion]:
    if not isinstance(result, Evaluation):
        return {say("Model"): result}
    chosen = {name: model.roc or model.confusion for name, model in result.models.items()}
    return {name: model for name, model in chosen.items() if model is not None}


def _label(name: str, model: Roc | Confusion, kind: str) -> str:
    if isinstance(model, Confusion) or kind not in ("roc", "pr"):
        return name
    if kind == "roc":
        return f"{name} (AUC {number(model.auc(interval=None).value)})"
    return f"{name} (AP {number(model.average_precision(interval=None).value)})"


def _chance(kind: str, model: Roc | Confusion) -> tuple[Any, Any]:
    if kind == "pr":
        negatives, positives = model.tally.totals if isinstance(model, Roc) else model.totals
        return [0, 1], [positives / (negatives + positives)] * 2
    if kind == "det":
        return _DET_LIMITS, _DET_LIMITS[::-1]
    return [0, 1], [1, 1] if kind == "lift" else [0, 1]


def _dress(ax: Axes, kind: str) -> None:
    style.dress(ax, *map(say, _TITLES[kind]))
    ax.set(xlim=(0, 1), ylim=(0, None if kind == "lift" else 1))
    if kind == "det":
        _use_normal_deviates(ax)


def _use_normal_deviates(ax: Axes) -> None:
    from scipy.special import ndtr, ndtri

    # Rates of 0 and 1 lie at infinity, so lines to them are not drawn.
    ax.set_xscale("function", functions=(ndtri, ndtr))
    ax.set_yscale("function", functions=(ndtri, ndtr))
    ax.set(xlim=_DET_LIMITS, ylim=_DET_LIMITS)
    labels = [f"{100 * tick:g}%" for tick in _DET_TICKS]
    ax.set_xticks(_DET_TICKS, labels)
    ax.set_yticks(_DET_TICKS, labels)
