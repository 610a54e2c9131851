"""Figures for decisions: metrics against the threshold, cost curves and decision curves."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from rocwise.core.errors import InputError
from rocwise.core.text import shortened
from rocwise.evaluation.choice import Choice
from rocwise.evaluation.hull import cost_curve
from rocwise.evaluation.results import Evaluation
from rocwise.evaluation.roc import Roc
from rocwise.report import style
from rocwise.report.language import say
from rocwise.report.names import metric_named, title_of
from rocwise.report.text import number

if TYPE_CHECKING:
    from matplotlib.axes import Axes

DECISION_FIGURES = ("threshold", "cost", "decision")

_MOST_POINTS = 800
_FARTHEST = 1e150  # Beyond it, Matplotlib overflows.


def draw_threshold(result: Choice, ax: Axes) -> list[Any]:
    """Rates share the left axis. The first metric that is no rate gets the right one."""
    cuts = result.curves["threshold"].astype(np.float64)
    shown = np.unique(np.linspace(0, len(cuts) - 1, _MOST_POINTS).astype(int))
    shown = shown[np.abs(cuts[shown]) < _FARTHEST]
    chosen = float(result.threshold) if abs(result.threshold) < _FARTHEST else np.nan
    lines, right = [], None
    for index, name in enumerate(list(result.curves)[1:]):
        metric, own = metric_named(name), ax
        if metric.bounds != (0, 1):
            if right is not None:
                continue
            right = own = ax.twinx()
            own.set_ylabel(title_of(name), parse_math=False)
            own.spines[["top", "left", "bottom"]].set_visible(False)
            own.tick_params(color="0.5", labelsize=9)
        looks: dict[str, Any] = {"color": style.colour(index), "ls": style.dashes(index), "lw": 1.5}
        label = title_of(name) + say(" (right)") * (own is right)
        values = result.curves[name][shown]
        style.record(ax, name, threshold=cuts[shown], value=values)
        lines += own.plot(cuts[shown], values, drawstyle="steps-post", label=label, **looks)
        own.plot(chosen, result.tuned[name], "o", color=looks["color"], ms=5, zorder=5)
        for limit in (kept.limit for kept in result.rules if kept.metric == name):
            own.axhline(limit, color=looks["color"], lw=0.7, alpha=0.6)
    lines.append(ax.axvline(chosen, color="0.15", lw=1, label=say("The chosen cut")))
    style.dress(ax, say("Metrics at each cut"), say("Threshold of {}", shortened(result.model)), "")
    ax.set_ylim(-0.02, 1.02)
    ax.locator_params(nbins=6)
    return lines


def draw_cost_curves(result: Evaluation | Roc, ax: Axes) -> list[Any]:
    models: dict[str, Any] = {say("Model"): result}
    if isinstance(result, Evaluation):
        models = {name: one.roc or one.confusion for name, one in result.models.items()}
    lines = []
    for index, (name, model) in enumerate(models.items()):
        curve = cost_curve({name: model})
        style.record(ax, name, **curve.to_frame().to_dict())
        looks = {"color": style.colour(index), "ls": style.dashes(index), "lw": 1.7}
        label = say("{} (area {})", shortened(name), number(curve.area))
        lines += ax.plot(curve.probability_cost, curve.expected_cost, label=label, **looks)
    if isinstance(result, Evaluation) and result.cost_curve and len(models) > 1:
        corners = result.cost_curve.probability_cost, result.cost_curve.expected_cost
        lines += ax.plot(
            *corners, color="0.7", alpha=0.6, lw=4, zorder=1, label=say("Lower envelope")
        )
    highest = max(np.max(line.get_ydata()) for line in lines)
    lines += ax.plot(
        [0, 0.5, 1], [0, 0.5, 0], color="0.55", lw=0.8, label=say("Calling all rows one way")
    )
    style.dress(ax, say("Cost curves"), say("Probability cost"), say("Normalised expected cost"))
    ax.set(xlim=(0, 1), ylim=(0, min(1.4 * highest, 0.52) or 0.52))
    return lines


def draw_decision_curves(result: Evaluation | Roc, ax: Axes) -> list[Any]:
    if isinstance(result, Roc):
        curves = {say("Model"): result.decision_curve()}
    else:
        curves = {n: m.decision_curve for n, m in result.models.items() if m.decision_curve}
    if not curves:
        raise InputError("A decision curve needs scores that are probabilities.")
    lines = []
    for index, (name, curve) in enumerate(curves.items()):
        looks = {"color": style.colour(index), "ls": style.dashes(index), "lw": 1.7}
        style.record(ax, name, **curve.to_frame().to_dict())
        lines += ax.plot(curve.risk, curve.net_benefit, label=shortened(name), **looks)
        ax.fill_between(curve.risk, curve.low, curve.high, color=looks["color"], alpha=0.12, lw=0)
    lines += ax.plot(curve.risk, curve.treat_all, color="0.55", lw=0.9, label=say("Treat all"))
    lines.append(ax.axhline(0, color="0.15", lw=0.9, ls=":", label=say("Treat none")))
    style.dress(ax, say("Decision curves"), say("Risk from which to treat"), say("Net benefit"))
    highest = np.nanmax([curve.treat_all[0], curve.high[0], 0.01])
    ax.set(xlim=(0, 1), ylim=(-0.25 * highest, 1.08 * highest))
    return lines
