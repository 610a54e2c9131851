"""Curves on Matplotlib axes, told apart by colour and by dashes or markers."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np

from rocwise.core.errors import InputError, check_choice
from rocwise.evaluation.confusion import Confusion
from rocwise.evaluation.results import Evaluation
from rocwise.evaluation.roc import Roc
from rocwise.metrics.curves import CURVE_AXES, position
from rocwise.report.text import number, printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D

Plottable = Evaluation | Roc | Confusion

TITLES = {
    "roc": ("ROC curve", "False positive rate", "True positive rate"),
    "pr": ("Precision-recall curve", "Recall", "Precision"),
    "det": ("DET curve", "False positive rate", "False negative rate"),
    "gain": ("Cumulative gain", "Share of rows flagged", "Share of positives caught"),
    "lift": ("Lift", "Share of rows flagged", "Lift"),
}
# Okabe and Ito's palette, which stays distinct for the colour-blind.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_DASHES = ("-", "--", "-.", ":")
_MARKERS = "osD^vP"
_MAX_POINTS = 1200
_MAX_NAME = 40
_DET_TICKS = (0.001, 0.01, 0.05, 0.2, 0.5, 0.8, 0.95, 0.99)
_DET_LIMITS = (0.0005, 0.9995)


def plot(result: Plottable, kind: str = "roc", ax: Axes | None = None) -> Axes:
    """Draw the "roc", "pr", "det", "gain" or "lift" figure of a result, and return the axes."""
    check_choice("figure", kind, CURVE_AXES)
    if not isinstance(result, Plottable):
        raise InputError("rw.plot draws the result of rw.evaluate, rw.roc or rw.confusion.")
    if ax is not None:
        _legend(ax, _draw(result, kind, ax), loc="best")
        return ax
    from matplotlib import pyplot

    return _fill(pyplot.figure(), result, kind)


def figure(result: Plottable, kind: str) -> Figure:
    """A figure for saving, which touches neither pyplot nor the screen."""
    from matplotlib.figure import Figure

    made = Figure()
    _fill(made, result, kind)
    return made


@contextmanager
def svg_style(salt: str) -> Iterator[None]:
    """Keep text as text, which the viewer's fonts then draw, and make ids repeatable."""
    import matplotlib

    with (
        matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": salt}),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


def _fill(empty: Figure, result: Plottable, kind: str) -> Axes:
    """Lay out in inches, with the legend under the axes where it hides nothing."""
    ax = empty.add_subplot()
    lines = _draw(result, kind, ax)
    left, side, top = 0.7, 3.9, 0.35
    under = 0.65 + 0.2 * len(ax.get_lines())
    width, height = left + side + 0.15, under + side + top
    empty.set_size_inches(width, height)
    ax.set_position((left / width, under / height, side / width, side / height))
    _legend(ax, lines, loc="upper left", bbox_to_anchor=(-0.13, -0.14), frameon=False)
    return ax


def _draw(result: Plottable, kind: str, ax: Axes) -> list[Line2D]:
    models = _models(result)
    lines = []
    for index, (name, model) in enumerate(models.items()):
        style: dict[str, Any] = {"color": _COLOURS[index % len(_COLOURS)], "clip_on": kind == "det"}
        style["label"] = _label(name, model, kind)
        if isinstance(model, Confusion):
            marker = _MARKERS[index % len(_MARKERS)]
            lines += ax.plot(*position(model.counts, kind), marker, ms=7, zorder=4, **style)
            continue
        curve = model.curve(kind, max_points=_MAX_POINTS)
        x, y = curve.x, curve.y
        if kind == "pr":  # Steps from recall 0, whose area is the average precision.
            x, y, style["drawstyle"] = np.r_[0, x], np.r_[y[0], y], "steps-pre"
        lines += ax.plot(x, y, linestyle=_DASHES[index % len(_DASHES)], lw=1.7, zorder=3, **style)
    if kind == "roc" and isinstance(result, Evaluation) and result.hull and len(models) > 1:
        hull = result.hull
        lines += ax.plot(hull.fpr, hull.tpr, color="0.8", lw=4, label="Convex hull", clip_on=False)
    lines += ax.plot(
        *_chance(kind, next(iter(models.values()))), color="0.55", lw=0.8, label="Chance"
    )
    _dress(ax, kind)
    return lines


def _models(result: Plottable) -> dict[str, Roc | Confusion]:
    if not isinstance(result, Evaluation):
        return {"Model": result}
    chosen = {name: model.roc or model.confusion for name, model in result.models.items()}
    return {name: model for name, model in chosen.items() if model is not None}


def _label(name: str, model: Roc | Confusion, kind: str) -> str:
    name = printable(name)
    name = name if len(name) <= _MAX_NAME else f"{name[: _MAX_NAME - 1]}…"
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
    title, x_label, y_label = TITLES[kind]
    ax.set_title(title, loc="left", fontsize=11, fontweight="bold")
    ax.set(xlabel=x_label, ylabel=y_label, xlim=(0, 1), ylim=(0, None if kind == "lift" else 1))
    if kind == "det":
        _use_normal_deviates(ax)
    ax.grid(color="0.92", linewidth=0.8)
    ax.set_axisbelow(True)
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set(color="0.5", position=("outward", 4))
    ax.tick_params(color="0.5", labelsize=9)


def _use_normal_deviates(ax: Axes) -> None:
    from scipy.special import ndtr, ndtri

    # Rates of 0 and 1 lie at infinity, so lines to them are not drawn.
    ax.set_xscale("function", functions=(ndtri, ndtr))
    ax.set_yscale("function", functions=(ndtri, ndtr))
    ax.set(xlim=_DET_LIMITS, ylim=_DET_LIMITS)
    labels = [f"{100 * tick:g}%" for tick in _DET_TICKS]
    ax.set_xticks(_DET_TICKS, labels)
    ax.set_yticks(_DET_TICKS, labels)


def _legend(ax: Axes, lines: list[Line2D], **placement: Any) -> None:
    # Matplotlib skips labels that start with an underscore and reads $ as mathematics, so users'
    # names go in after the legend is made.
    handles = [line for line in ax.get_legend_handles_labels()[0] if line not in lines] + lines
    legend = ax.legend(handles, ["-"] * len(handles), fontsize=9, **placement)
    for entry, handle in zip(legend.get_texts(), handles, strict=True):
        entry.set(text=handle.get_label(), parse_math=handle not in lines)
