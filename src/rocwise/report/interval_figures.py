"""Figures of points with intervals: the reliability diagram and the forest plot."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from rocwise.core.errors import InputError
from rocwise.core.text import shortened
from rocwise.evaluation.findings import Findings, ModelFindings
from rocwise.inference.reliability import Reliability
from rocwise.report import style
from rocwise.report.language import say
from rocwise.report.names import title_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_FOREST_ROWS = 40
_MOST_MARKS = 160
_STRIP = 0.16  # The height of each class's distribution, beyond the unit square.


def draw_reliability(
    diagrams: Mapping[Any, Reliability], ax: Axes, of_top_label: bool = False
) -> list[Any]:
    """The score distribution of the positives stands above the square, and the negatives' below."""
    if not diagrams:
        raise InputError("A reliability diagram needs scores that are probabilities.")
    lines = []
    for index, (name, diagram) in enumerate(diagrams.items()):
        colour, bins = style.colour(index), diagram.bins
        style.record(ax, name, **diagram.to_frame().drop("scores").to_dict())
        predicted = [one.predicted for one in bins]
        ax.vlines(
            predicted,
            [b.observed.low for b in bins],
            [b.observed.high for b in bins],
            colour,
            lw=1,
            alpha=0.55,
        )
        looks = {"ls": style.dashes(index), "marker": style.marker(index), "ms": 4.5, "lw": 1.3}
        lines += ax.plot(
            predicted,
            [b.observed.value for b in bins],
            color=colour,
            label=shortened(name),
            clip_on=False,
            **looks,
        )
        left, right = np.transpose([one.scores for one in bins])
        width = (right - left) * 0.9 / len(diagrams)
        for base, sign, counts in (
            (1.03, 1, [b.positives for b in bins]),
            (-0.03, -1, [b.negatives for b in bins]),
        ):
            heights = sign * _STRIP * np.divide(counts, sum(counts) or 1) ** 0.5
            ax.bar(
                left + index * width, heights, width, base, align="edge", color=colour, alpha=0.6
            )
    lines += ax.plot(
        [0, 1], [0, 1], color="0.55", lw=0.8, label=say("Perfect calibration"), zorder=1
    )
    if of_top_label:
        style.dress(
            ax, say("Reliability"), say("Confidence in the predicted class"), say("Accuracy")
        )
    else:
        style.dress(ax, say("Reliability"), say("Predicted probability"), say("Observed rate"))
    below, above = map(say, ("wrong", "right") if of_top_label else ("neg.", "pos."))
    ticks = np.linspace(0, 1, 6)
    ax.set_yticks(
        [-0.03 - _STRIP / 2, *ticks, 1.03 + _STRIP / 2],
        [below, *(f"{t:.1f}" for t in ticks), above],
    )
    ax.set(xlim=(0, 1), ylim=(-0.03 - _STRIP, 1.03 + _STRIP))
    return lines


def draw_forest(result: Findings[ModelFindings], ax: Axes) -> list[Any]:
    """The first metric that was tested, in the largest groups. Small ones have hollow marks."""
    groups = [(column, one) for column, found in result.subgroups.items() for one in found]
    if not groups:
        raise InputError("A forest plot needs subgroups. Evaluate with by=.")
    most = min(MOST_FOREST_ROWS, max(_MOST_MARKS // len(result.models), 4))
    largest = sorted(range(len(groups)), key=lambda i: -groups[i][1].rows)[:most]
    shown = [groups[index] for index in sorted(largest)]
    metric = next(
        name
        for model in groups[0][1].models.values()
        for name in model.metrics
        if not model.against_rest or name == model.against_rest[0].metric
    )
    models = [name for name, model in groups[0][1].models.items() if metric in model.metrics]
    lines, rows = [], [say("All"), *(f"{column} = {one.group}" for column, one in shown)]
    for index, name in enumerate(models):
        found = [
            result.models[name].metrics.get(metric),
            *(one.models[name].metrics[metric] for _, one in shown),
        ]
        small = [False, *(one.too_small for _, one in shown)]
        lines += style.dot_rows(ax, found, index, len(models), name, rows, small)
        ax.axvline(
            found[0].value if found[0] else np.nan, color=style.colour(index), lw=0.7, ls=":"
        )
    if any(one.too_small for _, one in shown):
        lines += ax.plot(
            [], [], "o", color="0.4", mfc="white", ms=5, label=say("Too few rows to judge")
        )
    names = [f"{shortened(f'{column} = {one.group}', 26)} ({one.rows:,})" for column, one in shown]
    title = say("Subgroups") + say(": the {} largest of {:,}", len(shown), len(groups)) * (
        len(shown) < len(groups)
    )
    style.dress(ax, title, title_of(metric), "")
    style.name_rows(ax, [say("All ({:,})", result.rows), *names])
    return lines
