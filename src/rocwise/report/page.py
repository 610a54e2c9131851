"""The HTML report: one file that needs no network and no script."""

import io
import re
from collections.abc import Sequence

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from rocwise import __version__
from rocwise.core.results import Estimate
from rocwise.evaluation.results import Evaluation
from rocwise.evaluation.subgroups import Subgroup
from rocwise.metrics.registry import find_metric
from rocwise.report import grids, sentences, text
from rocwise.report.figures import figure
from rocwise.report.interval_figures import MOST_FOREST_ROWS
from rocwise.report.style import svg_style

Metrics = dict[str, dict[str, Estimate]]


def render(result: Evaluation) -> str:
    environment = Environment(
        loader=PackageLoader("rocwise.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: value if isinstance(value, Markup) else text.printable(value),
    )
    bodies = [Markup(_body(environment, one)) for one in result.in_turn]
    return environment.get_template("page.html").render(subject=result.label, bodies=bodies)


def _body(environment: Environment, result: Evaluation) -> str:
    metrics = grids.model_metrics(result)
    families = {
        metric: grids.comparisons([pair for pair in result.comparisons if pair.metric == metric])
        for metric in dict.fromkeys(pair.metric for pair in result.comparisons)
    }
    other_class = {
        name: model.per_class[result.negative]
        for name, model in result.models.items()
        if result.negative in model.per_class
    }
    estimates = [e for found in metrics.values() for e in found.values()]
    estimates += [pair.difference for pair in result.comparisons]
    return environment.get_template("evaluation.html").render(
        result=result,
        version=__version__,
        level=text.percent(result.level),
        methods={estimate.method for estimate in estimates},
        verdict=sentences.verdict(result),
        data=sentences.data(result),
        figures=[_svg(result, kind) for kind in ("roc", "pr")] if result.hull else [],
        of_scores=grids.by_metric(_only(metrics, of_probabilities=False), at_cut=False),
        of_probabilities=grids.by_metric(_only(metrics, of_probabilities=True), at_cut=False),
        reliability=any(m.reliability for m in result.models.values())
        and _svg(result, "reliability"),
        operating_points=grids.operating_points(result),
        band=next((model.band for model in result.models.values() if model.band), None),
        forest=result.subgroups and _svg(result, "forest"),
        subgroups=[_subgroups(*column) for column in result.subgroups.items()],
        families=families,
        joint_tests={test.metric: sentences.joint(test) for test in result.joint_tests},
        cut=grids.cut(result),
        at_cut=grids.by_metric(metrics, at_cut=True),
        other_class=grids.by_metric(other_class, at_cut=True),
        confusions={name: grids.confusion(model) for name, model in result.models.items()},
        dominance=result.hull and sentences.dominance(result.hull),
        stretches=result.hull and grids.stretches(result.hull),
    )


def _only(models: Metrics, of_probabilities: bool) -> Metrics:
    def is_wanted(name: str) -> bool:
        return getattr(find_metric(name), "needs_probabilities", False) == of_probabilities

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


def _svg(result: Evaluation, kind: str) -> Markup:
    drawn = io.StringIO()
    with svg_style(f"{kind} {result.positive}"):
        no_metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        figure(result, kind).savefig(drawn, format="svg", metadata=no_metadata)
    svg = drawn.getvalue()
    # Matplotlib escapes the text. Its group ids would repeat from one figure to the next.
    return Markup(re.sub(r'<g id="[\w.]+"', "<g", svg[svg.index("<svg") :]))
