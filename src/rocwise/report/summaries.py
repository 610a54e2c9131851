"""What the terminal shows of each result: the verdict first, and all on one screen."""

import math
from collections.abc import Iterator
from importlib import import_module

from rocwise.core.errors import counted
from rocwise.decisions.sizing import RulePlan
from rocwise.evaluation.applied import Applied
from rocwise.evaluation.choice import Choice, Shortfall
from rocwise.evaluation.comparison import Comparison
from rocwise.evaluation.planning import Plan
from rocwise.evaluation.recalibration import Recalibration
from rocwise.evaluation.results import Evaluation
from rocwise.evaluation.task_results import TaskEvaluation
from rocwise.report import decision_grids, grids, sentences
from rocwise.report.blocks import Block, Line, Table, blocks, comparisons, subgroups
from rocwise.report.decision_summaries import (
    choice_blocks,
    cost_blocks,
    gate_blocks,
    rule_plan_blocks,
    shortfall_blocks,
)
from rocwise.report.grids import Grid
from rocwise.report.names import is_of_learners
from rocwise.report.task_summaries import task_blocks
from rocwise.report.text import joined, number, percent

_OF_SCORES = ("auc", "gini", "ks", "average_precision", "brier", "log_loss")
_AT_CUT = ("accuracy", "recall", "specificity", "precision", "mcc", "one_point_auc")
_OF_CALIBRATORS = (
    "brier",
    "log_loss",
    "ece",
    "top_label_ece",
    "calibration_slope",
    "auc",
    "ovr_auc",
)


def summary_of(result: object, full: bool) -> Iterator[Block]:
    if is_of_learners(result):
        import_module("rocwise.report.experiment_summaries")
    return blocks(result, full)


@blocks.register
def _(result: Evaluation, full: bool) -> Iterator[Block]:
    yield from gate_blocks(result, full)
    if result.rules and not full:
        return
    yield from (Line(sentence, "bold") for sentence in sentences.verdict(result))
    yield Line(sentences.data(result))
    yield from (Table(grid, full) for grid in _metric_grids(result, full) if grid.rows)
    if (points := grids.operating_points(result)).rows:
        yield Table(points, keep_intervals=True)
    yield from comparisons(result.comparisons, result.joint_tests, result.level, full)
    yield from cost_blocks(result.costs)
    for name, model in result.models.items() if full else ():
        if model.gains is not None:
            yield Table(decision_grids.gains(name, model.gains))
    if result.hull is not None and len(result.models) > 1:
        yield Line(sentences.dominance(result.hull), "dim")
    yield from subgroups(result.subgroups, full)
    if result.other_positive is not None:
        yield Line("")
        yield from blocks(result.other_positive, full)


blocks.register(TaskEvaluation, task_blocks)
blocks.register(Choice, choice_blocks)
blocks.register(Shortfall, shortfall_blocks)
blocks.register(RulePlan, rule_plan_blocks)


@blocks.register
def _(result: Comparison, full: bool) -> Iterator[Block]:
    yield from (Line(sentence, "bold") for sentence in sentences.verdict(result))
    yield Line(f"Positive class: {result.positive}.")
    by_model = {name: {result.metric: value} for name, value in result.estimates.items()}
    yield Table(grids.by_model("", by_model, [result.metric]))
    yield from comparisons(result.pairs, [result.joint] if result.joint else [], result.level, full)


@blocks.register
def _(result: Recalibration, full: bool) -> Iterator[Block]:
    yield Line(sentences.recommendation(result), "bold")
    of = f"{result.positive} as the positive class"
    of = "a score for each class" if result.positive is None else of
    yield Line(
        f"{result.rows:,} rows, with {of}. Each method is judged on held-out rows, in "
        f"{result.folds} folds."
    )
    metrics = {"as given": result.before.metrics} | {n: c.metrics for n, c in result.after.items()}
    yield Table(
        grids.by_metric(metrics, False)
        if full
        else grids.by_model("Method", metrics, _OF_CALIBRATORS),
        full,
    )
    yield from comparisons(result.comparisons, [], result.level, full)


@blocks.register
def _(result: Plan, full: bool) -> Iterator[Block]:
    positives, negatives = (math.ceil(n - 1e-9) for n in (result.positives, result.negatives))
    sizes = f"{positives:,} positives and {negatives:,} negatives"
    other = "chance" if result.against is None else f"one of {result.against:.4g}"
    lead = f"You need {sizes} for" if result.solved_for == "size" else f"{sizes} give"
    yield Line(f"{lead} a power of {result.power:.1%}.", "bold")
    yield Line(
        f"This is for telling an AUC of {result.auc:.4g} from {other}, in a two-sided "
        f"test at the {percent(round(1 - result.level, 10))} level."
    )


@blocks.register
def _(result: Applied, full: bool) -> Iterator[Block]:
    added = f"column{'s' * (len(result.columns) > 1)} {joined(result.columns)}"
    yield Line(f"Wrote {counted(result.rows, 'row')} to {result.output}, with the {added}.")


def _metric_grids(result: Evaluation, full: bool) -> list[Grid]:
    models, cut = grids.model_metrics(result), grids.cut(result)
    if full:
        at_cut = grids.by_metric(models, at_cut=True)
        at_cut.header[0] = f"At {cut}" if cut else "Metric"
        return [grids.by_metric(models, at_cut=False), at_cut]
    at_cut = grids.by_model(cut.replace("score ", "Cut ") or "Model", models, _AT_CUT)
    if at_cut.rows:
        baseline = next(m["majority_accuracy"] for m in models.values() if "accuracy" in m)
        at_cut.header[1] += f" (majority {number(baseline.value)})"
    asked = [name for name in result.extra_metrics if name not in (*_OF_SCORES, *_AT_CUT)]
    if len(models) == 1:  # There is room.
        asked += ["ece", "calibration_slope", "observed_over_expected"]
    return [
        grids.by_model("Model", models, _OF_SCORES),
        at_cut,
        grids.by_model("Model", models, [*dict.fromkeys(asked)]),
    ]
