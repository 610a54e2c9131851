"""The HTML report: one file that needs no network and no script."""

import io
import re
from collections.abc import Sequence
from itertools import takewhile
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from rocwise import __version__
from rocwise.core.results import Estimate, Result
from rocwise.core.text import printable
from rocwise.evaluation.choice import Choice
from rocwise.evaluation.recalibration import Recalibration
from rocwise.evaluation.results import Evaluation
from rocwise.evaluation.subgroups import Subgroup
from rocwise.evaluation.task_results import TaskEvaluation
from rocwise.report import decision_grids, decision_sentences, grids, sentences, task_grids, text
from rocwise.report.blocks import Figures, Heading, Line
from rocwise.report.figures import Which, figure, main_kind
from rocwise.report.interval_figures import MOST_FOREST_ROWS
from rocwise.report.names import metric_named
from rocwise.report.style import svg_style
from rocwise.report.summaries import summary_of
from rocwise.report.task_figures import MOST_POINTS, can_draw

Metrics = dict[str, dict[str, Estimate]]

_OF_ONE_MODEL = ("confusion", "errors", "roc", "class-reliability")
_MOST_DRAWN_MODELS = 3
_MOST_RULES = 200
_TITLES = {"Choice": "Where to cut", "Recalibration": "Calibration", "Comparison": "Comparison"}
_TITLES |= {"Experiment": "Experiment", "Ranking": "Ranking", "TreeResult": "Decision tree"}
_WHOLE = Which()


def render(result: Result) -> str:
    environment = Environment(
        loader=PackageLoader("rocwise.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: value if isinstance(value, Markup) else printable(value),
    )
    if isinstance(result, Evaluation):
        template = environment.get_template("binary.html")
        contents = [_common(one) | _of_two_classes(one) for one in result.in_turn]
    elif isinstance(result, TaskEvaluation):
        template = environment.get_template("task.html")
        contents = [_common(result) | _of_task(result)]
    else:
        template, contents = environment.get_template("summary.html"), [_of_summary(result)]
    bodies = [Markup(template.render(one)) for one in contents]
    subject = (
        f"Evaluation of {result.label or 'several targets'}"
        if isinstance(result, Evaluation | TaskEvaluation)
        else contents[0]["title"]
    )
    return environment.get_template("page.html").render(subject=subject, bodies=bodies)


def _of_summary(result: Any) -> dict[str, object]:
    """For a result with no page of its own: what the terminal shows, and its figures."""
    shown = list(summary_of(result, True))
    verdict = list(takewhile(lambda one: isinstance(one, Line) and one.style == "bold", shown))
    if isinstance(result, Choice | Recalibration):
        shown.insert(len(verdict), Figures([(main_kind(result), Which())]))
    sections: list[tuple[Heading | None, list[Any]]] = [(None, [])]
    for block in shown[len(verdict) :]:
        if isinstance(block, Heading):
            sections.append((block, []))
        elif isinstance(block, Figures):
            sections[-1][1].append({"figures": [_svg(result, *one) for one in block.kinds]})
        else:
            sections[-1][1].append(block)
    return dict(
        title=_TITLES.get(type(result).__name__, "Result"),
        verdict=[line.text for line in verdict if isinstance(line, Line)],
        sections=sections,
        notes=getattr(result, "notes", ()),
        version=__version__,
    )


def _common(result: Evaluation | TaskEvaluation) -> dict[str, object]:
    estimates = [e for found in grids.model_metrics(result).values() for e in found.values()]
    estimates += [pair.difference for pair in result.comparisons]
    return dict(
        result=result,
        notes=result.notes,
        gate=decision_sentences.gate(result),
        rules=decision_grids.rules(decision_grids.worst_first(result.rules, _MOST_RULES)),
        hidden_rules=max(len(result.rules) - _MOST_RULES, 0),
        cost_verdict=decision_sentences.costs(result.costs),
        costs=result.costs and decision_grids.costs(result.costs),
        version=__version__,
        level=text.percent(result.level),
        methods={estimate.method for estimate in estimates},
        verdict=sentences.verdict(result),
        data=sentences.data(result),
        forest=result.subgroups and _svg(result, "forest"),
        subgroups=[_subgroups(*column) for column in result.subgroups.items()],
        families={
            metric: grids.comparisons([one for one in result.comparisons if one.metric == metric])
            for metric in dict.fromkeys(pair.metric for pair in result.comparisons)
        },
        joint_tests={test.metric: sentences.joint(test) for test in result.joint_tests},
    )


def _of_task(result: TaskEvaluation) -> dict[str, object]:
    def figures(kinds: Sequence[str], model: str | None = None) -> list[Markup]:
        return [_svg(result, kind, Which(model)) for kind in kinds if can_draw(result, kind, model)]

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
        figures=[_svg(result, kind) for kind in ("roc", "pr")] if result.hull else [],
        of_scores=grids.by_metric(_only(metrics, of_probabilities=False), at_cut=False),
        of_probabilities=grids.by_metric(_only(metrics, of_probabilities=True), at_cut=False),
        reliability=any(m.reliability for m in result.models.values())
        and _svg(result, "reliability"),
        operating_points=grids.operating_points(result),
        band=next((model.band for model in result.models.values() if model.band), None),
        cut=grids.cut(result),
        at_cut=grids.by_metric(metrics, at_cut=True),
        other_class=grids.by_metric(other_class, at_cut=True),
        confusions={name: grids.confusion(model) for name, model in result.models.items()},
        cost_figures=[_svg(result, kind) for kind in decision_kinds] if result.hull else [],
        wins=result.cost_curve and decision_grids.wins(result.cost_curve),
        gains={n: decision_grids.gains(n, m.gains) for n, m in result.models.items() if m.gains},
        dominance=result.hull and sentences.dominance(result.hull),
        stretches=result.hull and grids.stretches(result.hull),
    )


def _only(models: Metrics, of_probabilities: bool) -> Metrics:
    def is_wanted(name: str) -> bool:
        return getattr(metric_named(name), "needs_probabilities", False) == of_probabilities

    return {
        model: {n: e for n, e in found.items() if is_wanted(n)} for model, found in models.items()
    }


def _subgroups(column: str, groups: Sequence[Subgroup]) -> dict[str, object]:
    """The largest groups only, which keeps the page small. The JSON has them all."""
    least = sorted((one.rows for one in groups), reverse=True)[:MOST_FOREST_ROWS][-1]
    shown = [one for one in groups if one.rows >= least][:MOST_FOREST_ROWS]
    return {
        "column": column,
        "hidden": len(groups) - len(shown),
        "tests": grids.against_rest(column, shown),
        "metrics": grids.subgroup_metrics(column, shown),
    }


def _svg(result: Any, kind: str, which: Which = _WHOLE) -> Markup:
    if kind == "tree":
        return Markup(result.tree.to_svg())
    drawn = io.StringIO()
    with svg_style(f"{kind} {getattr(result, 'positive', '')} {which}"):
        no_metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        figure(result, kind, which).savefig(drawn, format="svg", metadata=no_metadata)
    svg = drawn.getvalue()
    # Matplotlib escapes the text. Its group ids would repeat from one figure to the next.
    return Markup(re.sub(r'<g id="[\w.]+"', "<g", svg[svg.index("<svg") :]))
