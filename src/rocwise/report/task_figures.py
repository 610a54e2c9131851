"""Which figures the tasks beyond two classes have, and those of curves and points."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from rocwise.core.errors import InputError, listing, quoted
from rocwise.core.text import shortened
from rocwise.evaluation.class_confusion import ClassConfusion
from rocwise.evaluation.task_results import TaskEvaluation
from rocwise.report import style
from rocwise.report.heat_maps import draw_counts, draw_errors
from rocwise.report.interval_figures import draw_reliability
from rocwise.report.language import say
from rocwise.report.names import title_of
from rocwise.report.task_grids import MOST_PARTS, PART_NAMES, main_part_metric, weakest_first
from rocwise.report.text import number

if TYPE_CHECKING:
    from matplotlib.axes import Axes

TASK_FIGURES = {
    "roc": "curves",
    "reliability": "reliability",
    "class-reliability": "calibration",
    "confusion": "confusion",
    "errors": "confusion",
    "parts": "parts",
    "predicted": "points",
    "residuals": "points",
}
"""With the attribute of a model's result that each one draws."""

MOST_POINTS = 1500


def main_figure(result: object) -> str:
    if isinstance(result, TaskEvaluation):
        kinds = ("roc", "confusion", "parts", "predicted")
        return next((kind for kind in kinds if can_draw(result, kind, None)), kinds[-1])
    return "confusion" if isinstance(result, ClassConfusion) else "roc"


def can_draw(result: TaskEvaluation, kind: str, model: str | None) -> bool:
    return bool(_data(result, kind, model))


def draw_task(
    result: TaskEvaluation | ClassConfusion, kind: str, model: str | None, ax: Axes
) -> list[Any]:
    data: dict[str, Any]
    if isinstance(result, ClassConfusion):
        data = {"": result} if TASK_FIGURES.get(kind) == "confusion" else {}
    else:
        data = _data(result, kind, model)
    if not data:
        raise InputError(
            f"This result has no {kind} figure. Curves need scores for at most 12 classes or "
            "labels, reliability needs probabilities, and points need rows that fit in memory."
        )
    name, first = next(iter(data.items()))
    if kind in ("confusion", "errors"):
        (draw_counts if kind == "confusion" else draw_errors)(first, ax)
        return []
    assert isinstance(result, TaskEvaluation)
    if kind in ("reliability", "class-reliability"):
        return draw_reliability(data if kind == "reliability" else first, ax, kind == "reliability")
    if kind == "roc":
        return _draw_curves(result, name, first, ax)
    if kind == "parts":
        return _draw_parts(result, list(data), ax)
    return _draw_points(data, kind == "residuals", result.targets[0], ax)


def _data(result: TaskEvaluation, kind: str, model: str | None) -> dict[str, Any]:
    if model is not None and model not in result.models:
        raise InputError(f"There is no model {quoted(model)}, only {listing(result.models)}.")
    return {
        name: found
        for name, one in result.models.items()
        if model in (None, name) and (found := getattr(one, TASK_FIGURES.get(kind, ""), None))
    }


def _draw_curves(result: TaskEvaluation, model: str, curves: Any, ax: Axes) -> list[Any]:
    lines = []
    for index, (part, curve) in enumerate(curves.items()):
        style.record(ax, part, **curve.to_frame().to_dict())
        auc = number(result.models[model].parts[part]["auc"].value)
        looks = {"color": style.colour(index), "ls": style.dashes(index), "clip_on": False}
        lines += ax.plot(curve.x, curve.y, lw=1.5, label=f"{shortened(part)} ({auc})", **looks)
    lines += ax.plot([0, 1], [0, 1], color="0.55", lw=0.8, label=say("Chance"))
    title = say("ROC curve of each {}", say(PART_NAMES[result.task]).lower())
    style.dress(ax, title, say("False positive rate"), say("True positive rate"))
    ax.set(xlim=(0, 1), ylim=(0, 1))
    return lines


def _draw_parts(result: TaskEvaluation, models: list[str], ax: Axes) -> list[Any]:
    """The main metric of each class, label or output, the weakest at the top."""
    first = result.models[models[0]]
    metric, shown = main_part_metric(first), weakest_first(first)[: MOST_PARTS // 2]
    models = [n for n in models if metric in next(iter(result.models[n].parts.values()))]
    lines = []
    for index, name in enumerate(models):
        found = [result.models[name].parts.get(part, {}).get(metric) for part in shown]
        lines += style.dot_rows(ax, found, index, len(models), name, shown)
    title = say("Each {}", say(PART_NAMES[result.task]).lower())
    if len(shown) < len(first.parts):
        title = say("The {} weakest of {:,}", len(shown), len(first.parts))
    style.dress(ax, title, title_of(metric), "")
    style.name_rows(ax, [shortened(part, 26) for part in shown])
    return lines


def _draw_points(models: dict[str, Any], as_errors: bool, target: str, ax: Axes) -> list[Any]:
    lines, most = [], MOST_POINTS // len(models)
    for index, (name, points) in enumerate(models.items()):
        truth, predicted = (side[:most].astype(np.float64) for side in points)
        style.record(ax, name, true=truth, predicted=predicted)
        x, y = (predicted, truth - predicted) if as_errors else (truth, predicted)
        looks: dict[str, Any] = {"color": style.colour(index), "ms": 3.5, "mew": 0, "alpha": 0.55}
        lines += ax.plot(x, y, style.marker(index), label=shortened(name), **looks)
    target = shortened(target)
    if as_errors:
        lines.append(ax.axhline(0, color="0.3", lw=0.8, label=say("No error")))
        style.dress(ax, say("Residuals"), say("Predicted {}", target), say("True minus predicted"))
    else:
        ends = min(*ax.get_xlim(), *ax.get_ylim()), max(*ax.get_xlim(), *ax.get_ylim())
        lines += ax.plot(ends, ends, color="0.3", lw=0.8, label=say("No error"))
        ax.set(xlim=ends, ylim=ends)
        style.dress(
            ax, say("Predicted against true"), say("True {}", target), say("Predicted {}", target)
        )
    ax.locator_params(nbins=5)
    return lines
