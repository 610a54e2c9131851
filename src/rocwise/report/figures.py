"""Figures of results, on the caller's axes or on their own."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from rocwise.core.errors import InputError, check_choice
from rocwise.core.text import text_width
from rocwise.evaluation.choice import Choice
from rocwise.evaluation.class_confusion import ClassConfusion
from rocwise.evaluation.confusion import Confusion
from rocwise.evaluation.findings import Findings
from rocwise.evaluation.recalibration import Recalibration
from rocwise.evaluation.results import Evaluation
from rocwise.evaluation.roc import Roc
from rocwise.evaluation.task_results import TaskEvaluation
from rocwise.inference.reliability import Reliability
from rocwise.metrics.curves import CURVE_AXES
from rocwise.report import style
from rocwise.report.blocks import Which
from rocwise.report.curve_figures import draw_curves
from rocwise.report.decision_figures import (
    DECISION_FIGURES,
    draw_cost_curves,
    draw_decision_curves,
    draw_threshold,
)
from rocwise.report.fonts import use_wide_font
from rocwise.report.interval_figures import draw_forest, draw_reliability
from rocwise.report.language import say, speaking
from rocwise.report.names import is_of_learners
from rocwise.report.task_figures import TASK_FIGURES, draw_task, main_figure

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Plottable = Evaluation | TaskEvaluation | Roc | Confusion | ClassConfusion | Recalibration | Choice

_LABELS, _ENTRY = 0.55, 0.21  # In inches: under the axes, and of a row of the legend.
_ROW_FIGURES = ("forest", "parts", "scores")
_OF_EXPERIMENTS = ("critical-difference", "scores", "roc-by-threshold", "learning")


def plot(
    result: Any,
    kind: str | None = None,
    ax: Axes | None = None,
    *,
    model: str | None = None,
    dataset: str | None = None,
    metric: str | None = None,
    lang: str = "en",
) -> Axes:
    """Draw a figure of a result, by default its main one.

    Two classes have "roc", "pr", "det", "gain", "lift", "reliability", "cost" and "decision". The
    other tasks have "roc", "reliability", "class-reliability", "confusion", "errors", "parts",
    "predicted" and "residuals"; where one shows a single model, `model` names it. Subgroups have
    "forest", and a chosen cut "threshold". An experiment has "critical-difference" and "scores" for
    a `metric`, and "roc", "roc-by-threshold" and "learning" for a `dataset`.
    """
    kind, which = kind or main_kind(result), Which(model, dataset, metric)
    with speaking(lang):
        if ax is None:
            from matplotlib import pyplot

            ax = _fill(pyplot.figure(), result, kind, which)
        elif lines := _draw(result, kind, which, ax):
            _legend_under(ax, lines)
    use_wide_font(ax)
    return ax


def plot_data(result: Any, kind: str | None = None, **which: str | None) -> pl.DataFrame:
    """The numbers behind the figure that `rw.plot` would draw, with a `series` for each line.

    >>> import rocwise as rw
    >>> rw.plot_data(rw.roc([0, 1, 0, 1], [1, 3, 2, 4]), "pr").columns
    ['series', 'threshold', 'recall', 'precision', 'tp', 'fp']
    """
    import polars as pl

    ax = figure(result, kind or main_kind(result), Which(**which)).axes[0]
    return pl.concat(map(pl.DataFrame, vars(ax)["rocwise_data"]), how="diagonal_relaxed")


def _legend_under(ax: Axes, lines: list[Any]) -> None:
    """On the caller's axes, which give up the room unless the figure lays itself out."""
    from matplotlib.transforms import ScaledTranslation

    columns, box = _columns(lines), ax.get_position()
    below = ax.transAxes + ScaledTranslation(0, -_LABELS, ax.figure.dpi_scale_trans)
    style.legend(
        ax,
        lines,
        loc="upper left",
        bbox_to_anchor=(0, 0),
        bbox_transform=below,
        frameon=False,
        ncols=columns,
    )
    whole = ax.get_figure(root=True)
    if whole is not None and whole.get_layout_engine() is None:
        room = min(_legend_height(lines) / whole.get_figheight(), box.height / 2)
        for one in whole.axes:
            if one is ax or (
                ax.get_shared_x_axes().joined(ax, one) and one.get_position().bounds == box.bounds
            ):
                one.set_position((box.x0, box.y0 + room, box.width, box.height - room))


def _columns(lines: list[Any]) -> int:
    return 2 if len(lines) > 6 and max(text_width(line.get_label()) for line in lines) < 26 else 1


def _legend_height(lines: list[Any]) -> float:
    return 0.15 + _ENTRY * math.ceil(len(lines) / _columns(lines))


def main_kind(result: Any) -> str:
    if is_of_learners(result):
        return "critical-difference" if getattr(result, "rankings", True) else "scores"
    if isinstance(result, Choice | Recalibration):
        return "threshold" if isinstance(result, Choice) else "reliability"
    return main_figure(result)


def figure(result: Plottable, kind: str, which: Which) -> Figure:
    """A figure for saving, which touches neither pyplot nor the screen."""
    from matplotlib.figure import Figure

    made = Figure()
    _fill(made, result, kind, which)
    return made


def _fill(empty: Figure, result: Plottable, kind: str, which: Which) -> Axes:
    """Lay out in inches, with the legend under the axes where it hides nothing."""
    ax = empty.add_subplot()
    lines = _draw(result, kind, which, ax)
    widest = 0.075 * max((text_width(tick.get_text()) for tick in ax.get_yticklabels()), default=0)
    left, across, up, top, labels = max(0.45 + widest, 0.7), 3.9, 3.9, 0.35, _LABELS
    right = 0.15 + 0.55 * (len(empty.axes) > 1)
    if kind == "critical-difference":
        left = right = 0.3 + 0.072 * max(
            text_width(t.get_text()) for t in ax.texts if t.get_position()[1] > 0
        )
        across, up, labels = 4.2, 0.21 * abs(ax.viewLim.height), 0.0
    elif kind in _ROW_FIGURES:
        across, up = 4.6, len(ax.get_yticks()) * (0.2 + 0.1 * len(lines))
    elif any(tick.get_rotation() for tick in ax.get_xticklabels()):
        labels += 0.7 * widest
    columns = _columns(lines)
    under = labels + _legend_height(lines)
    width, height = left + across + right, under + up + top
    empty.set_size_inches(width, height)
    for one in empty.axes:
        one.set_position((left / width, under / height, across / width, up / height))
    if lines:
        anchor = -0.5 / across, -labels / up
        style.legend(
            ax, lines, loc="upper left", bbox_to_anchor=anchor, frameon=False, ncols=columns
        )
    return ax


def _draw(result: Plottable, kind: str, which: Which, ax: Axes) -> list[Any]:
    kinds = dict.fromkeys(
        [*CURVE_AXES, *TASK_FIGURES, *DECISION_FIGURES, "forest", *_OF_EXPERIMENTS]
    )
    check_choice("figure", kind, kinds)
    if is_of_learners(result):
        from rocwise.report.experiment_figures import draw_experiment

        return draw_experiment(result, kind, which, ax)
    if kind == "forest" and isinstance(result, Findings):
        return draw_forest(result, ax)
    if isinstance(result, TaskEvaluation | ClassConfusion):
        return draw_task(result, kind, which.model, ax)
    if kind == "threshold" and isinstance(result, Choice):
        return draw_threshold(result, ax)
    if kind in ("cost", "decision") and isinstance(result, Evaluation | Roc):
        return (draw_cost_curves if kind == "cost" else draw_decision_curves)(result, ax)
    if kind == "reliability":
        of_top_label = isinstance(result, Recalibration) and result.positive is None
        return draw_reliability(_diagrams(result), ax, of_top_label)
    if kind in CURVE_AXES and isinstance(result, Evaluation | Roc | Confusion):
        return draw_curves(result, kind, ax)
    if not isinstance(result, Plottable):
        raise InputError("This result has no figure. Write it as .html or .md.")
    raise InputError(f"This {type(result).__name__} has no {kind} figure.")


def _diagrams(result: Plottable) -> dict[str, Reliability]:
    found: dict[str, Reliability | None] = {}
    if isinstance(result, Evaluation):
        found = {name: model.reliability for name, model in result.models.items()}
    elif isinstance(result, Recalibration):
        found = {
            say(n): c.reliability for n, c in ({"as given": result.before} | result.after).items()
        }
    elif isinstance(result, Roc):
        found = {say("Model"): result.reliability()}
    return {name: diagram for name, diagram in found.items() if diagram is not None}
