"""The main job: from a table of predictions to a verdict on each model."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Unpack

from rocwise.core.errors import InputError, check_choice
from rocwise.core.options import SCORE_KINDS, check_margin
from rocwise.core.types import Label
from rocwise.decisions.costs import check_prevalence, column_names
from rocwise.evaluation.asked import Asked, Gate
from rocwise.evaluation.binary_job import evaluate_binary, read_binary
from rocwise.evaluation.class_tables import read_code, read_costs
from rocwise.evaluation.given_cuts import GivenCuts
from rocwise.evaluation.in_parts.opening import Resources
from rocwise.evaluation.layout import Layout, is_given, lay_out
from rocwise.evaluation.loading import Columns, Input, Names, names
from rocwise.evaluation.results import Evaluation
from rocwise.evaluation.specs import Specs
from rocwise.inference.settings import IntervalOptions, Settings
from rocwise.tables.table import ReadOptions

if TYPE_CHECKING:
    from rocwise.evaluation.task_results import TaskEvaluation

BANDS = ("pointwise", "simultaneous")


def evaluate(
    data: Any,
    label: Names = None,
    scores: Specs = (),
    *,
    predicted: Specs = (),
    class_scores: Specs = (),
    task: str = "auto",
    pos_label: Label = None,
    sample_weight: str | None = None,
    weight_kind: str = "sampling",
    groups: str | None = None,
    by: Names = (),
    by_metrics: Names = (),
    lower_is_positive: bool | Collection[str] = False,
    drop_missing: bool = False,
    score_kind: str = "auto",
    threshold: Any = None,
    cost: Any = None,
    prevalence: float | None = None,
    metrics: Names = (),
    compare: Names = (),
    margin: float | None = None,
    at_specificity: float | None = None,
    at_sensitivity: float | None = None,
    interpolate: bool = False,
    band: str | None = None,
    order: Names = (),
    code: Any = "exhaustive",
    exact: bool = False,
    labels: Any = None,
    id: str | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    memory: str | float | None = None,
    scheduler: Any = None,
    gate: Gate | None = None,
    **options: Unpack[IntervalOptions],
) -> Evaluation | TaskEvaluation:
    """Say how good each model is, how sure that is, and whether one beats another.

    `data` is a path, a list of paths or a data frame, and `label`, `scores`, `predicted`,
    `class_scores`, `sample_weight`, `groups` and `by` name its columns. docs/evaluate.md describes
    every option, docs/tasks.md the tasks beyond two classes, and docs/files.md the formats.
    Files that do not fit in `memory`, and Dask data frames, are taken in parts (docs/scale.md).
    `gate` holds the rules of `rw.check`.

    >>> import rocwise as rw
    >>> table = {"y": [0, 1, 0, 1], "new": [1, 3, 2, 4], "old": [1, 2, 3, 4]}
    >>> result = rw.evaluate(table, label="y", scores=["new", "old"])
    >>> result.models["old"].metrics["auc"].value, result.comparisons[0].verdict
    (0.75, 'inconclusive')
    """
    check_margin(margin)
    if band is not None:
        check_choice("band", band, BANDS)
    check_choice("score kind", score_kind, SCORE_KINDS)
    check_prevalence(prevalence)
    cuts, (costs, cost_file), (code, code_file) = (
        GivenCuts.of(threshold),
        read_costs(cost),
        read_code(code),
    )
    pos_label = cuts.positive(pos_label)
    if not any(map(is_given, (scores, predicted, class_scores))):
        scores = [cut.score for cut in cuts.saved if cut.score]
    rates = [(at_specificity, False), (at_sensitivity, True)]
    asked = Asked(
        settings=Settings(**options),
        weight_kind=weight_kind,
        drop_missing=drop_missing,
        score_kind=score_kind,
        cuts=cuts,
        costs=costs,
        prevalence=prevalence,
        gate=gate,
        margin=margin,
        metrics=names(metrics),
        compared=names(compare),
        by_metrics=names(by_metrics),
        lower_is_positive=lower_is_positive,
        points=[(least, of_positives) for least, of_positives in rates if least is not None],
        interpolate=interpolate,
        band=band,
        order=order.split(",") if isinstance(order, str) else names(order),
        code=code,
        exact=exact,
    )
    reading, others = (
        ReadOptions(sheet, encoding, decimal),
        Columns(label, (), (), sample_weight, groups, by, id, column_names(costs)),
    )
    task = "multiclass" if task == "auto" and asked.order else task

    def layouts(source: Input) -> list[Layout]:
        return lay_out(source, others, scores, predicted, class_scores, task, pos_label)

    every = others._replace(scores=scores, predicted=predicted)
    large = Resources(memory, scheduler).source(data, reading, every, class_scores)
    if large is None:
        result = _evaluate_whole(layouts(Input(data, reading, labels, id)), pos_label, asked)
    else:
        from rocwise.evaluation.in_parts.jobs import evaluate_in_parts, refuse

        refuse(groups=groups, labels=labels)
        is_open = task == "auto" and pos_label is None and not is_given(scores)
        with large as source:
            result = evaluate_in_parts(source, lambda part: layouts(part)[0], is_open, asked)
    return replace(result, inputs=(*result.inputs, *cuts.paths, *cost_file, *code_file))


def _evaluate_whole(
    layouts: list[Layout], pos_label: Label, asked: Asked
) -> Evaluation | TaskEvaluation:
    layout, *turned = layouts
    asked.check_for(layout.task, pos_label)
    if turned and (asked.gate or asked.costs or asked.prevalence):
        raise InputError("Rules, costs and a prevalence need a positive class. Add --positive.")
    if layout.task != "binary":
        from rocwise.evaluation.task_job import evaluate_task, read_task

        return evaluate_task(layout, read_task(layout, asked), asked)
    first, *second = (
        evaluate_binary(one.loaded, read_binary(one.loaded, asked), asked) for one in layouts
    )
    return replace(first, other_positive=second[0]) if second else first
