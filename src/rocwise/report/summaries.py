"""What the terminal shows of each result: the verdict first, and all on one screen."""

import math
from collections.abc import Iterator
from dataclasses import replace
from importlib import import_module

from rocwise.core.errors import InputError
from rocwise.decisions.sizing import RulePlan
from rocwise.evaluation.applied import Applied
from rocwise.evaluation.choice import Choice, Shortfall
from rocwise.evaluation.class_confusion import ClassConfusion
from rocwise.evaluation.comparison import Comparison
from rocwise.evaluation.confusion import Confusion
from rocwise.evaluation.planning import Plan
from rocwise.evaluation.recalibration import Recalibration
from rocwise.evaluation.results import Evaluation
from rocwise.evaluation.roc import Roc
from rocwise.evaluation.task_results import TaskEvaluation
from rocwise.metrics.at_cut import CUT_METRICS
from rocwise.metrics.of_scores import RANKING_METRICS
from rocwise.report import decision_grids, grids, sentences, task_grids
from rocwise.report.blocks import Block, Figures, Line, Table, Which, blocks, comparisons, subgroups
from rocwise.report.decision_summaries import (
    choice_blocks,
    cost_blocks,
    gate_blocks,
    rule_plan_blocks,
    shortfall_blocks,
)
from rocwise.report.grids import Grid
from rocwise.report.language import how_many, prose, say
from rocwise.report.names import is_of_learners
from rocwise.report.task_summaries import task_blocks
from rocwise.report.text import joined, number, percent

_OF_SCORES = ("auc", "gini", "ks", "average_precision", "brier", "log_loss")
_AT_CUT = ("accuracy", "recall", "specificity", "precision", "mcc", "one_point_auc")
_OF_CLASSES = ("accuracy", "balanced_accuracy", "f1_macro", "kappa", "mcc")
_OF_CALIBRATORS = (
    "brier",
    "log_loss",
    "ece",
    "top_label_ece",
    "calibration_slope",
    "auc",
    "ovr_auc",
)


def has_summary(result: object) -> bool:
    if is_of_learners(result):
        import_module("rocwise.report.experiment_summaries")
    return blocks.dispatch(type(result)) is not blocks.dispatch(object)


def summary_of(result: object, full: bool) -> Iterator[Block]:
    if not has_summary(result):
        raise InputError(
            f"A {type(result).__name__} has no summary. The results of whole jobs have one, such "
            "as those of rw.evaluate, rw.compare and rw.choose_threshold."
        )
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
def _(result: Roc, full: bool) -> Iterator[Block]:
    found = {metric.name: result.metric(metric.name) for metric in RANKING_METRICS}
    yield Line(prose(sentences.leader("auc", {say("The model"): found["auc"]}, (), None)), "bold")
    yield Line(say("Positive class: {}.", result.positive))
    yield Figures([(kind, Which()) for kind in ("roc", "pr") if all(result.tally.totals)])
    yield Table(grids.of_metrics({say("Value"): found}, [*found]), keep_intervals=True)


@blocks.register
def _(result: Confusion | ClassConfusion, full: bool) -> Iterator[Block]:
    is_binary = isinstance(result, Confusion)
    names = [metric.name for metric in CUT_METRICS] if is_binary else _OF_CLASSES
    found = {name: result.metric(name) for name in names}
    own = {say("The model"): found["accuracy"]}
    yield Line(prose(sentences.leader("accuracy", own, (), None)), "bold")
    if isinstance(result, Confusion):
        yield Table(grids.confusion(result))
    elif len(result.classes) <= task_grids.MOST_PARTS:
        yield Table(task_grids.matrix(result))
    yield Table(grids.of_metrics({say("Value"): found}, [*found]), keep_intervals=True)


@blocks.register
def _(result: Comparison, full: bool) -> Iterator[Block]:
    yield from (Line(sentence, "bold") for sentence in sentences.verdict(result))
    yield Line(say("Positive class: {}.", result.positive))
    by_model = {name: {result.metric: value} for name, value in result.estimates.items()}
    yield Table(grids.by_model("", by_model, [result.metric]))
    yield from comparisons(result.pairs, [result.joint] if result.joint else [], result.level, full)


@blocks.register
def _(result: Recalibration, full: bool) -> Iterator[Block]:
    yield Line(sentences.recommendation(result), "bold")
    yield Line(sentences.calibration_data(result))
    yield Figures([("reliability", Which())])
    metrics = {say("as given"): result.before.metrics} | {
        say(n): c.metrics for n, c in result.after.items()
    }
    yield Table(
        grids.by_metric(metrics, False)
        if full
        else grids.by_model(say("Method"), metrics, _OF_CALIBRATORS),
        full,
    )
    pairs = [replace(p, first=say(p.first), second=say("as given")) for p in result.comparisons]
    yield from comparisons(pairs, [], result.level, full)


@blocks.register
def _(result: Plan, full: bool) -> Iterator[Block]:
    positives, negatives = (math.ceil(n - 1e-9) for n in (result.positives, result.negatives))
    sizes = say("{:,} positives and {:,} negatives", positives, negatives)
    other = say("chance") if result.against is None else say("one of {:.4g}", result.against)
    if result.solved_for == "size":
        yield Line(say("You need {} for a power of {:.1%}.", sizes, result.power), "bold")
    else:
        yield Line(say("{} give a power of {:.1%}.", sizes, result.power), "bold")
    yield Line(
        say(
            "This is for telling an AUC of {:.4g} from {}, in a two-sided test at the {} level.",
            result.auc,
            other,
            percent(round(1 - result.level, 10)),
        )
    )


@blocks.register
def _(result: Applied, full: bool) -> Iterator[Block]:
    told = how_many(result.rows, "row"), result.output, joined(result.columns)
    if result.columns[1:]:
        yield Line(say("Wrote {} to {}, with the columns {}.", *told))
    else:
        yield Line(say("Wrote {} to {}, with the column {}.", *told))


def _metric_grids(result: Evaluation, full: bool) -> list[Grid]:
    models, cut = grids.model_metrics(result), grids.cut(result)
    if full:
        at_cut = grids.by_metric(models, at_cut=True)
        at_cut.header[0] = say("At score {}", cut) if cut else say("Metric")
        return [grids.by_metric(models, at_cut=False), at_cut]
    at_cut = grids.by_model(say("Cut {}", cut) if cut else say("Model"), models, _AT_CUT)
    if at_cut.rows:
        baseline = next(m["majority_accuracy"] for m in models.values() if "accuracy" in m)
        at_cut.header[1] += say(" (majority {})", number(baseline.value))
    asked = [name for name in result.extra_metrics if name not in (*_OF_SCORES, *_AT_CUT)]
    if len(models) == 1:  # There is room.
        asked += ["ece", "calibration_slope", "observed_over_expected"]
    return [
        grids.by_model(say("Model"), models, _OF_SCORES),
        at_cut,
        grids.by_model(say("Model"), models, [*dict.fromkeys(asked)]),
    ]
