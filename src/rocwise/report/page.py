"""The HTML report: one file that needs no network and no script."""

import io
import re

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from rocwise import __version__
from rocwise.evaluation.results import Evaluation
from rocwise.report import grids, sentences, text
from rocwise.report.figures import figure, svg_style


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
        of_scores=grids.by_metric(metrics, at_cut=False),
        families=families,
        joint_tests={test.metric: sentences.joint(test) for test in result.joint_tests},
        cut=grids.cut(result),
        at_cut=grids.by_metric(metrics, at_cut=True),
        other_class=grids.by_metric(other_class, at_cut=True),
        confusions={name: grids.confusion(model) for name, model in result.models.items()},
        dominance=result.hull and sentences.dominance(result.hull),
        stretches=result.hull and grids.stretches(result.hull),
    )


def _svg(result: Evaluation, kind: str) -> Markup:
    drawn = io.StringIO()
    with svg_style(f"{kind} {result.positive}"):
        no_metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        figure(result, kind).savefig(drawn, format="svg", metadata=no_metadata)
    svg = drawn.getvalue()
    # Matplotlib escapes the text. Its group ids would repeat from one figure to the next.
    return Markup(re.sub(r'<g id="[\w.]+"', "<g", svg[svg.index("<svg") :]))
