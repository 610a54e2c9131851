"""Results as tables of text, for the terminal and the page to lay out."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rocwise.core.results import Estimate
from rocwise.evaluation.confusion import Confusion
from rocwise.evaluation.findings import Findings, ModelFindings
from rocwise.evaluation.results import Evaluation
from rocwise.evaluation.subgroups import Subgroup
from rocwise.inference.verdicts import Pair
from rocwise.metrics.kinds import CutMetric
from rocwise.ranking.hull import Hull
from rocwise.report import text
from rocwise.report.language import say
from rocwise.report.names import metric_named, short_title, title_of

MOST_STRETCHES = 40


class Cell(NamedTuple):
    text: str
    interval: str = ""
    numeric: bool = False
    mark: str = ""
    """Of significance. A space keeps the digits in line with those that have one."""


class Grid(NamedTuple):
    header: list[str]
    rows: list[list[Cell]]


def by_model(
    corner: str, models: Mapping[str, Mapping[str, Estimate]], metrics: Sequence[str]
) -> Grid:
    """A row for each model that has any of these metrics, and a column for each that any has."""
    metrics = [metric for metric in metrics if any(metric in found for found in models.values())]
    rows = [
        [Cell(name), *(estimate_cell(found.get(metric)) for metric in metrics)]
        for name, found in models.items()
        if not found.keys().isdisjoint(metrics)
    ]
    return Grid([corner, *map(short_title, metrics)], rows)


def by_metric(columns: Mapping[str, Mapping[str, Estimate]], at_cut: bool) -> Grid:
    """A row for each metric that needs a cut, or for each that does not."""
    names = dict.fromkeys(name for found in columns.values() for name in found)
    return of_metrics(
        columns,
        [n for n in names if (n == "cost" or isinstance(metric_named(n), CutMetric)) == at_cut],
    )


def of_metrics(columns: Mapping[str, Mapping[str, Estimate]], names: Sequence[str]) -> Grid:
    """A row for each of these metrics that any column has."""
    metrics = [metric_named(n) for n in names if any(n in found for found in columns.values())]
    columns = {
        key: found for key, found in columns.items() if any(m.name in found for m in metrics)
    }
    rows = [
        [
            Cell(title_of(metric.name)),
            *(estimate_cell(found.get(metric.name)) for found in columns.values()),
        ]
        for metric in metrics
    ]
    return Grid([say("Metric"), *columns], rows)


def model_metrics(result: Findings[ModelFindings]) -> dict[str, dict[str, Estimate]]:
    return {name: model.metrics for name, model in result.models.items()}


def cut(result: Evaluation) -> str:
    """How scores were turned into classes, or an empty string if none were."""
    rules = {
        f"{'<=' if model.lower_is_positive else '>='} {model.threshold}"
        for model in result.models.values()
        if model.threshold is not None
    }
    return say(" or ").join(sorted(rules, reverse=True))


def comparisons(pairs: Sequence[Pair], brief: bool = False) -> Grid:
    """For pairs of one metric. The last p value is the one that the verdict follows."""
    p_values = {"p": [pair.p_value for pair in pairs]}
    guarded = any(str(pair.difference.method).startswith("guarded") for pair in pairs)
    if len(pairs) > 1 and not (brief and guarded):
        p_values[say("Holm p")] = [pair.p_adjusted for pair in pairs]
    if guarded:
        p_values[say("Guarded p")] = [pair.p_verdict for pair in pairs]
    rows = [
        [
            Cell(f"{pair.first} - {pair.second}"),
            estimate_cell(pair.difference, signed=True),
            *(Cell(text.p_value(column[index]), numeric=True) for column in p_values.values()),
            Cell(say(pair.verdict)),
        ]
        for index, pair in enumerate(pairs)
    ]
    difference = say("{} difference", title_of(pairs[0].metric))
    return Grid([say("Pair"), difference, *p_values, say("Verdict")], rows)


def operating_points(result: Evaluation) -> Grid:
    rows = [
        [
            Cell(f"{name}, {say(point.kept)} >= {point.at_least:g}"),
            Cell(say("interpolated") if point.interpolated else str(point.threshold), numeric=True),
            estimate_cell(point.sensitivity),
            estimate_cell(point.specificity),
        ]
        for name, model in result.models.items()
        for point in model.operating_points
    ]
    return Grid([say("Operating point"), say("Cut"), say("Sensitivity"), say("Specificity")], rows)


def against_rest(column: str, groups: Sequence[Subgroup]) -> list[Grid]:
    """For each metric that was tested, each group's value and its verdict against the rest."""
    rows: dict[str, list[list[Cell]]] = {}
    for name in groups[0].models:
        for group in groups:
            model = group.models[name]
            for pair in model.against_rest:
                shown = f"{name}: {group.group}" if len(group.models) > 1 else str(group.group)
                rows.setdefault(pair.metric, []).append(
                    [
                        Cell(shown + say(" (too small)") * group.too_small),
                        Cell(f"{group.rows:,}", numeric=True),
                        estimate_cell(model.metrics[pair.metric]),
                        Cell(text.p_value(pair.p_verdict), numeric=True),
                        Cell(say(pair.verdict)),
                    ]
                )
    return [
        Grid([column, say("Rows"), short_title(m), say("Adjusted p"), say("Against the rest")], r)
        for m, r in rows.items()
    ]


def subgroup_metrics(column: str, groups: Sequence[Subgroup]) -> dict[str, Grid]:
    """For each model, a row for each group and a column for each metric."""
    found = {
        name: {str(one.group): one.models[name].metrics for one in groups}
        for name in groups[0].models
    }
    return {
        name: by_model(f"{name}: {column}", one, [*next(iter(one.values()))])
        for name, one in found.items()
    }


def confusion(counts: Confusion) -> Grid:
    classes = [
        str(counts.positive),
        say("other") if counts.negative is None else str(counts.negative),
    ]
    rows = [
        [Cell(label), *(Cell(text.amount(cell), numeric=True) for cell in cells)]
        for label, cells in zip(
            classes, [(counts.tp, counts.fn), (counts.fp, counts.tn)], strict=True
        )
    ]
    return Grid([say("True ↓ Called →"), *classes], rows)


def stretches(hull: Hull) -> Grid:
    def owner(models: tuple[str, ...]) -> str:
        return (
            say("a mix of {}", text.joined(models))
            if models[1:]
            else "".join(models) or say("guessing")
        )

    rows = [
        [
            Cell(owner(stretch.models)),
            *(Cell(text.span(ends), numeric=True) for ends in (stretch.fpr, stretch.tpr)),
        ]
        for stretch in hull.stretches[:MOST_STRETCHES]
    ]
    return Grid([say("Best choice"), say("False positive rate"), say("True positive rate")], rows)


def estimate_cell(estimate: Estimate | None, signed: bool = False) -> Cell:
    if estimate is None:
        return Cell("-", numeric=True)
    return Cell(text.number(estimate.value, signed), text.interval(estimate, signed), numeric=True)


def number_cell(value: float) -> Cell:
    return Cell(text.number(value), numeric=True)
