"""Figures of experiments: critical differences, averaged ROC curves and learning curves."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from rocwise.core.errors import InputError
from rocwise.core.text import shortened
from rocwise.experiments.results import Experiment, one_of
from rocwise.experiments.tree_result import TreeResult
from rocwise.report import style
from rocwise.report.experiment_sentences import critical_difference
from rocwise.report.language import say
from rocwise.report.names import title_of
from rocwise.stats.ranks import Ranking

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from rocwise.report.blocks import Which


def draw_experiment(result: Any, kind: str, which: Which, ax: Axes) -> list[Any]:
    result = result.evaluation if isinstance(result, TreeResult) else result
    if kind == "critical-difference" and isinstance(result, Ranking):
        return _critical_difference(result, say("Mean rank"), ax)
    if not isinstance(result, Experiment):
        raise InputError(f"This result has no {kind} figure.")
    metric = one_of(which.metric or result.metrics[0], result.records, "metric")
    if kind == "critical-difference" and metric in result.rankings:
        return _critical_difference(result.rankings[metric], title_of(metric), ax)
    if kind == "critical-difference":
        raise InputError("Critical differences need two or more learners, and as many data sets.")
    draw = {"roc": _curves, "roc-by-threshold": _curves, "learning": _learning, "scores": _scores}
    if kind not in draw:
        raise InputError(f"An experiment has no {kind} figure.")
    return draw[kind](result, kind, which._replace(metric=metric), ax)


def _critical_difference(ranking: Ranking, title: str, ax: Axes) -> list[Any]:
    """Demšar's diagram. A bar joins learners that are not shown to differ."""
    names, count = ranking.best_first, len(ranking.mean_ranks)
    ranks, groups = [ranking.mean_ranks[name] for name in names], _alike(ranking)
    top, half, pad = 0.6 * len(groups) + 0.9, (count + 1) // 2, 0.03 * (count - 1)
    for place, (name, rank) in enumerate(zip(names, ranks, strict=True)):
        style.record(ax, name, mean_rank=[rank])
        is_left = place < half
        end, depth = (1 - pad, place) if is_left else (count + pad, count - 1 - place)
        ax.plot(
            [rank, rank, end], [0, top + depth, top + depth], color="0.3", lw=0.9, clip_on=False
        )
        label = f"{shortened(name, 28)} ({rank:.2f})"
        looks: dict[str, Any] = {"va": "center", "size": 9, "parse_math": False}
        ax.text(
            end + pad * (-0.5 if is_left else 0.5),
            top + depth,
            label,
            ha="right" if is_left else "left",
            **looks,
        )
    for depth, (first, last) in enumerate(groups, 1):
        ends = ranks[first] - pad / 3, ranks[last] + pad / 3
        ax.plot(ends, [0.6 * depth] * 2, color=style.colour(0), lw=3.5, clip_on=False)
    if ranking.post_hoc in ("nemenyi", "bonferroni-dunn"):
        width = critical_difference(ranking)
        ax.plot(
            [1, 1 + min(width, count - 1)], [-1.6] * 2, "|-", color="0.1", lw=1.2, clip_on=False
        )
        ax.text(1, -1.9, say("Critical difference {:.2f}", width), size=9)
    ax.set(xlim=(1, count), ylim=(top + half - 0.4, -3), yticks=[])
    ax.set_xticks(range(1, count + 1, -(-count // 15)))
    ax.xaxis.tick_top()
    ax.tick_params(labelsize=9)
    ax.spines[["left", "right", "bottom"]].set_visible(False)
    ax.spines["top"].set_position(("data", 0))
    ax.set_title(title, loc="left", fontsize=11, fontweight="bold", parse_math=False, y=1)
    return []


def _alike(ranking: Ranking) -> list[tuple[int, int]]:
    """The longest runs, by rank, in which no pair differs. With a baseline, only its own."""
    names, runs = ranking.best_first, list[tuple[int, int]]()
    differ = [{p.first, p.second} for p in ranking.pairs if p.verdict != "inconclusive"]
    if ranking.baseline is not None:
        alike = [i for i, name in enumerate(names) if {name, ranking.baseline} not in differ]
        return [(alike[0], alike[-1])] * (len(alike) > 1)
    for first in range(len(names)):
        last = runs[-1][1] if runs and runs[-1][1] > first else first
        while last + 1 < len(names) and all(
            {n, names[last + 1]} not in differ for n in names[first : last + 1]
        ):
            last += 1
        if last > max(first, runs[-1][1] if runs else 0):
            runs.append((first, last))
    return runs


def _curves(result: Experiment, kind: str, which: Which, ax: Axes) -> list[Any]:
    name, lines = one_of(which.dataset, result.datasets, "data set"), []
    found, average = result.datasets[name], "vertical" if kind == "roc" else "threshold"
    finished = [learner for learner, run in found.learners.items() if not run.error]
    for index, learner in enumerate([which.model] if which.model else finished):
        curve, colour = result.mean_curve(learner, name, average=average), style.colour(index)
        looks = {"color": colour, "ls": style.dashes(index), "lw": 1.7, "clip_on": False}
        style.record(ax, learner, **curve.to_frame().to_dict())
        lines += ax.plot([0, *curve.fpr], [0, *curve.tpr], label=shortened(learner), **looks)
        if average == "vertical":
            low, high = (np.clip(curve.tpr + side * curve.tpr_spread, 0, 1) for side in (-1, 1))
            ax.fill_between(curve.fpr, low, high, color=colour, alpha=0.1, lw=0)
        else:
            some = slice(1, None, max(len(curve.fpr) // 10, 1))
            spreads = curve.tpr_spread[some], curve.fpr_spread[some]
            ax.errorbar(
                curve.fpr[some], curve.tpr[some], *spreads, "none", ecolor=colour, lw=0.7, alpha=0.6
            )
    lines += ax.plot([0, 1], [0, 1], color="0.55", lw=0.8, label=say("Chance"))
    title = (
        say("ROC, mean ± SD over folds")
        if average == "vertical"
        else say("ROC, averaged by threshold")
    )
    style.dress(
        ax,
        title if found.splits > 1 else say("ROC curve"),
        say("False positive rate"),
        say("True positive rate"),
    )
    ax.set(xlim=(0, 1), ylim=(0, 1))
    return lines


def _learning(result: Experiment, kind: str, which: Which, ax: Axes) -> list[Any]:
    found, lines = result.datasets[one_of(which.dataset, result.datasets, "data set")], []
    for index, (learner, run) in enumerate(found.learners.items()):
        points = [
            (p.rows, e.value, e.low, e.high)
            for p in run.learning_curve
            if (e := p.metrics.get(str(which.metric)))
        ]
        if points:
            rows, values, low, high = np.transpose(points)
            style.record(ax, learner, rows=rows, value=values, low=low, high=high)
            looks = {"ls": style.dashes(index), "marker": style.marker(index), "ms": 4.5}
            lines += ax.plot(
                rows, values, color=style.colour(index), label=shortened(learner), **looks
            )
            ax.fill_between(rows, low, high, color=style.colour(index), alpha=0.1, lw=0)
    if not lines:
        raise InputError("A learning curve needs --learning-curve (in Python, train_sizes=).")
    style.dress(ax, say("Learning curve"), say("Training rows"), title_of(str(which.metric)))
    return lines


def _scores(result: Experiment, kind: str, which: Which, ax: Axes) -> list[Any]:
    lines = []
    for index, learner in enumerate(result.learners):
        found = [
            one.learners[learner].metrics.get(str(which.metric)) for one in result.datasets.values()
        ]
        lines += style.dot_rows(ax, found, index, len(result.learners), learner, [*result.datasets])
    style.dress(ax, say("Held-out scores"), title_of(str(which.metric)), "")
    style.name_rows(ax, [shortened(name, 26) for name in result.datasets])
    return lines
