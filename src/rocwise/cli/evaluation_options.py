"""The options that `evaluate` and `check` share."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Context, Option

from rocwise.cli import options
from rocwise.core.errors import InputError


class _Shared:
    label: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="The truth. For several targets, a,b,c or 'y_*'."),
    ] = None
    positive: options.Positive = None
    score: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="A model's scores. Repeat for more models.")
    ] = None
    predicted: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="A model's classes or numbers. Repeat for more models."),
    ] = None
    class_scores: Annotated[
        list[str] | None,
        Option(
            metavar="[NAME=]COLUMNS",
            help="A model's score for each class: cat,dog,fox or 'p_*'. Repeat for more models.",
        ),
    ] = None
    task: Annotated[
        str,
        Option(metavar="NAME", help="binary, multiclass, multilabel, multioutput or regression."),
    ] = "auto"
    weight: options.Weight = None
    weight_kind: options.WeightKind = "sampling"
    group: options.Group = None
    by: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="Also report by these subgroups. Repeatable."),
    ] = None
    by_metric: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Give subgroups only these metrics. Repeatable."),
    ] = None
    lower_is_positive: options.LowerIsPositive = False
    lower_is_positive_for: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="The same for one score. Repeatable.")
    ] = None
    drop_missing: options.DropMissing = False
    score_kind: Annotated[
        str,
        Option(
            metavar="auto|probability|score",
            help="With auto, scores that all lie in [0, 1] count as probabilities.",
        ),
    ] = "auto"
    threshold: Annotated[
        list[str] | None,
        Option(
            metavar="[MODEL=]CUT|FILE",
            help="The score from which rows are positive, or a saved cut. For probabilities, 0.5.",
        ),
    ] = None
    cost: options.Cost = None
    prevalence: options.Prevalence = None
    metric: Annotated[
        list[str] | None,
        Option(
            metavar="NAME", help="One more metric, such as f2 or 'partial_auc(0,0.1)'. Repeatable."
        ),
    ] = None
    compare: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Compare by this metric, not by AUC or accuracy. Repeatable."),
    ] = None
    margin: options.Margin = None
    at_specificity: Annotated[
        float | None,
        Option(metavar="SHARE", help="Find the best cut with this specificity or more."),
    ] = None
    at_sensitivity: Annotated[
        float | None,
        Option(metavar="SHARE", help="Find the best cut with this sensitivity or more."),
    ] = None
    interpolate: Annotated[
        bool, Option("--interpolate", help="For those two, mix neighbouring cuts to hit the rate.")
    ] = False
    band: Annotated[
        str | None,
        Option(metavar="pointwise|simultaneous", help="Add a band around each ROC curve."),
    ] = None
    order: Annotated[
        str | None,
        Option(metavar="LOW,MID,HIGH", help="Three ordered classes, for the ROC surface's volume."),
    ] = None
    code: Annotated[
        str,
        Option(
            metavar="NAME|FILE",
            help="For the ECOC-AUC: exhaustive, one-vs-rest, one-vs-one, random, or a table.",
        ),
    ] = "exhaustive"
    exact: Annotated[bool, Option("--exact", help="Never sample the ECOC-AUC's splits.")] = False
    interval: options.Interval = "auto"
    level: options.Level = 0.95
    resamples: options.Resamples = 2000
    seed: options.Seed = 0
    labels: options.Labels = None
    id: options.Id = None
    sheet: options.Sheet = None
    encoding: options.Encoding = None
    decimal: options.Decimal = None
    memory: options.Memory = None
    scheduler: options.Scheduler = None
    plugin: options.Plugin = None


def evaluating(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command these options after its argument. They arrive in its `**shared`."""
    context, files, *own, _ = inspect.signature(command).parameters.values()
    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    shared = [
        inspect.Parameter(name, kind, default=getattr(_Shared, name), annotation=annotation)
        for name, annotation in _Shared.__annotations__.items()
    ]
    vars(command)["__signature__"] = inspect.Signature([context, files, *shared, *own])
    command.__annotations__ |= _Shared.__annotations__
    return command


def as_arguments(context: Context, given: dict[str, Any]) -> dict[str, Any]:
    """Those that were typed, under their names in Python."""
    from rocwise.core.config import IN_PYTHON

    typed = {
        name: value
        for name, value in given.items()
        if getattr(context.get_parameter_source(name), "name", "") == "COMMANDLINE"
    }
    if typed.get("lower_is_positive"):
        typed.pop("lower_is_positive_for", None)
    if "threshold" in typed:
        cuts = [*map(_named_cut, typed["threshold"])]
        if len(dict(cuts)) < len(cuts):
            raise InputError("Two thresholds are for the same models. Write each as MODEL=CUT.")
        typed["threshold"] = dict(cuts)
    options.run_plugins(typed.pop("plugin", []))
    return {IN_PYTHON.get(name, name): value for name, value in typed.items()}


def _named_cut(text: str) -> tuple[str | None, str]:
    model, _, cut = ("", "", text) if Path(text).is_file() else text.rpartition("=")
    return model or None, cut
