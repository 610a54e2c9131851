"""Figures of results, on the caller's axes or on their own."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from rocwise.core.errors import InputError, check_choice
from rocwise.evaluation.confusion import Confusion
from rocwise.evaluation.recalibration import Recalibration
from rocwise.evaluation.results import Evaluation
from rocwise.evaluation.roc import Roc
from rocwise.inference.reliability import Reliability
from rocwise.metrics.curves import CURVE_AXES
from rocwise.report import style
from rocwise.report.curve_figures import draw_curves
from rocwise.report.interval_figures import draw_forest, draw_reliability

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Plottable = Evaluation | Roc | Confusion | Recalibration


def plot(result: Plottable, kind: str = "roc", ax: Axes | None = None) -> Axes:
    """Draw the "roc", "pr", "det", "gain", "lift", "reliability" or "forest" figure of a result."""
    check_choice("figure", kind, [*CURVE_AXES, "reliability", "forest"])
    if ax is not None:
        style.legend(ax, _draw(result, kind, ax), loc="best")
        return ax
    from matplotlib import pyplot

    return _fill(pyplot.figure(), result, kind)


def figure(result: Plottable, kind: str) -> Figure:
    """A figure for saving, which touches neither pyplot nor the screen."""
    from matplotlib.figure import Figure

    made = Figure()
    _fill(made, result, kind)
    return made


def _fill(empty: Figure, result: Plottable, kind: str) -> Axes:
    """Lay out in inches, with the legend under the axes where it hides nothing."""
    ax = empty.add_subplot()
    lines = _draw(result, kind, ax)
    left, across, up, top = 0.7, 3.9, 3.9, 0.35
    if kind == "forest":
        left, across, up = (
            0.4 + 0.075 * max(len(t.get_text()) for t in ax.get_yticklabels()),
            4.6,
            len(ax.get_yticks()) * (0.2 + 0.1 * len(lines)),
        )
    under = 0.65 + 0.2 * len(lines)
    width, height = left + across + 0.15, under + up + top
    empty.set_size_inches(width, height)
    ax.set_position((left / width, under / height, across / width, up / height))
    anchor = -0.5 / across, -0.55 / up
    style.legend(ax, lines, loc="upper left", bbox_to_anchor=anchor, frameon=False)
    return ax


def _draw(result: Plottable, kind: str, ax: Axes) -> list[Any]:
    if kind == "reliability":
        return draw_reliability(_diagrams(result), ax)
    if kind == "forest" and isinstance(result, Evaluation):
        return draw_forest(result, ax)
    if kind != "forest" and isinstance(result, Evaluation | Roc | Confusion):
        return draw_curves(result, kind, ax)
    raise InputError(
        f"A {type(result).__name__} has no {kind} figure. rw.evaluate's result has all."
    )


def _diagrams(result: Plottable) -> dict[str, Reliability]:
    found: dict[str, Reliability | None] = {}
    if isinstance(result, Evaluation):
        found = {name: model.reliability for name, model in result.models.items()}
    elif isinstance(result, Recalibration):
        found = {n: c.reliability for n, c in ({"as given": result.before} | result.after).items()}
    elif isinstance(result, Roc):
        found = {"Model": result.reliability()}
    return {name: diagram for name, diagram in found.items() if diagram is not None}
