"""The HTML report: one file that needs no network, and is complete without its script."""

from base64 import b64encode
from collections.abc import Callable, Sequence
from hashlib import sha256
from typing import Any

from markupsafe import Markup

from rocwise.core.results import Estimate, Result
from rocwise.evaluation.results import Evaluation
from rocwise.evaluation.subgroups import Subgroup
from rocwise.evaluation.task_results import TaskEvaluation
from rocwise.report import (
    decision_grids,
    decision_sentences,
    grids,
    sentences,
    slider,
    task_grids,
    text,
)
from rocwise.report.blocks import Which
from rocwise.report.curve_figures import largest_error
from rocwise.report.environment import filled
from rocwise.report.inline import inline_svg
from rocwise.report.interval_figures import MOST_FOREST_ROWS
from rocwise.report.language import say
from rocwise.report.methods import paragraph
from rocwise.report.names import metric_named
from rocwise.report.shortlist import shortlisted, standings
from rocwise.report.summary_page import summary_page
from rocwise.report.task_figures import MOST_POINTS, can_draw

Metrics = dict[str, dict[str, Estimate]]

_OF_ONE_MODEL = ("confusion", "errors", "roc", "class-reliability")
_MOST_DRAWN_MODELS = 3
_MOST_RULES = 200
_SUBGROUP_ROWS, _DETAILED_SUBGROUP_ROWS = 160, 40


def render(result: Result) -> str:
    if isinstance(result, Evaluation):
        template = "binary.html"
        contents = [_of_findings(one, _of_two_classes) for one in result.in_turn]
    elif isinstance(result, TaskEvaluation):
        template, contents = "task.html", [_of_findings(result, _of_task)]
    else:
        template, contents = "summary.html", [summary_page(result)]
    script = filled("slider.js", {}) if any(one.get("sliders") for one in contents) else Markup()
    page = {
        "subject": contents[0]["title"],
        "bodies": [filled(template, one) for one in contents],
        "script": script,
        "script_hash": b64encode(sha256(script.encode()).digest()).decode(),
    }
    return str(filled("page.html", page))


def _of_findings(
    result: Evaluation | TaskEvaluation, of_its_task: Callable[[Any], dict[str, object]]
) -> dict[str, object]:
    shown = shortlisted(result)
    return of_its_task(shown) | dict(
        result=shown,
        standings=standings(result),
        title=say("Evaluation of {}", result.label or text.joined(getattr(result, "targets", ()))),
        notes=result.notes,
        gate=decision_sentences.gate(result),
        rules=decision_grids.rules(decision_grids.worst_first(result.rules, _MOST_RULES)),
        hidden_rules=max(len(result.rules) - _MOST_RULES, 0),
        cost_verdict=decision_sentences.costs(result.costs),
        costs=result.costs and decision_grids.costs(result.costs),
        level=text.percent(result.level),
        methods=paragraph(result),
        verdict=sentences.verdict(result),
        data=sentences.data(result),
        forest=result.subgroups and inline_svg(shown, "forest"),
        subgroups=[_subgroups(*column, len(shown.subgroups)) for column in shown.subgroups.items()],
        families={
            metric: grids.comparisons([one for one in shown.comparisons if one.metric == metric])
            for metric in dict.fromkeys(pair.metric for pair in shown.comparisons)
        },
        joint_tests={test.metric: sentences.joint(test) for test in result.joint_tests},
    )


def _of_task(result: TaskEvaluation) -> dict[str, object]:
    def figures(kinds: Sequence[str], model: str | None = None) -> list[Markup]:
        return [
            inline_svg(result, kind, Which(model))
            for kind in kinds
            if can_draw(result, kind, model)
        ]

    drawn = list(result.models)[:_MOST_DRAWN_MODELS]
    return dict(
        figures=figures(["predicted", "residuals", "reliability", "parts"]),
        most_points=MOST_POINTS,
        overall=task_grids.overall(result),
        models={
            name: task_grids.details(result, name)
            | {"figures": figures(_OF_ONE_MODEL if name in drawn else [], name)}
            for name in result.models
        },
        splits=next((sentences.splits(one) for one in task_grids.all_splits(result)), ""),
    )


def _of_two_classes(result: Evaluation) -> dict[str, object]:
    metrics = grids.model_metrics(result)
    decision_kinds = ["cost", *["decision"] * any(m.decision_curve for m in result.models.values())]
    other_class = {
        name: model.per_class[result.negative]
        for name, model in result.models.items()
        if result.negative in model.per_class
    }
    return dict(
        figures=[inline_svg(result, kind) for kind in ("roc", "pr")] if result.hull else [],
        of_scores=grids.by_metric(_only(metrics, of_probabilities=False), at_cut=False),
        of_probabilities=grids.by_metric(_only(metrics, of_probabilities=True), at_cut=False),
        reliability=any(m.reliability for m in result.models.values())
        and inline_svg(result, "reliability"),
        operating_points=grids.operating_points(result),
        band=next((model.band for model in result.models.values() if model.band), None),
        cut=grids.cut(result),
        at_cut=grids.by_metric(metrics, at_cut=True),
        other_class=grids.by_metric(other_class, at_cut=True),
        confusions={
            n: grids.confusion(m.confusion) for n, m in result.models.items() if m.confusion
        },
        cost_figures=[inline_svg(result, kind) for kind in decision_kinds] if result.hull else [],
        wins=result.cost_curve and decision_grids.wins(result.cost_curve),
        gains={n: decision_grids.gains(n, m.gains) for n, m in result.models.items() if m.gains},
        dominance=result.hull and sentences.dominance(result.hull),
        sliders=slider.sliders(result),
        slider_metrics=slider.METRICS,
        largest_error=largest_error(result),
        hidden_stretches=result.hull and max(len(result.hull.stretches) - grids.MOST_STRETCHES, 0),
        stretches=result.hull and grids.stretches(result.hull),
    )


def _only(models: Metrics, of_probabilities: bool) -> Metrics:
    def is_wanted(name: str) -> bool:
        return getattr(metric_named(name), "needs_probabilities", False) == of_probabilities

    return {
        model: {n: e for n, e in found.items() if is_wanted(n)} for model, found in models.items()
    }


def _subgroups(column: str, groups: Sequence[Subgroup], columns: int) -> dict[str, object]:
    """The largest groups only, which keeps the page small. The JSON has them all."""
    models = len(groups[0].models)
    most = min(MOST_FOREST_ROWS, max(_SUBGROUP_ROWS // models // columns, 4))
    least = sorted((one.rows for one in groups), reverse=True)[:most][-1]
    shown = [one for one in groups if one.rows >= least][:most]
    detailed = max(_DETAILED_SUBGROUP_ROWS // len(shown) // columns, 1)
    return {
        "column": column,
        "hidden": len(groups) - len(shown),
        "tests": grids.against_rest(column, shown),
        "metrics": dict([*grids.subgroup_metrics(column, shown).items()][:detailed]),
    }
