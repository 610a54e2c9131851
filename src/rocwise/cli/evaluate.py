from pathlib import Path
from typing import Annotated

from typer import Option

import rocwise as rw
from rocwise.cli import options


def evaluate(
    files: options.Files,
    label: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="The truth. For several targets, a,b,c or 'y_*'."),
    ] = None,
    positive: options.Positive = None,
    score: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="A model's scores. Repeat for more models.")
    ] = None,
    predicted: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="A model's classes or numbers. Repeat for more models."),
    ] = None,
    class_scores: Annotated[
        list[str] | None,
        Option(
            metavar="[NAME=]COLUMNS",
            help="A model's score for each class: cat,dog,fox or 'p_*'. Repeat for more models.",
        ),
    ] = None,
    task: Annotated[
        str,
        Option(metavar="NAME", help="binary, multiclass, multilabel, multioutput or regression."),
    ] = "auto",
    weight: options.Weight = None,
    weight_kind: options.WeightKind = "sampling",
    group: options.Group = None,
    by: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="Also report by these subgroups. Repeatable."),
    ] = None,
    by_metric: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Give subgroups only these metrics. Repeatable."),
    ] = None,
    lower_is_positive: options.LowerIsPositive = False,
    lower_is_positive_for: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="The same for one score. Repeatable.")
    ] = None,
    drop_missing: options.DropMissing = False,
    score_kind: Annotated[
        str,
        Option(
            metavar="auto|probability|score",
            help="With auto, scores that all lie in [0, 1] count as probabilities.",
        ),
    ] = "auto",
    threshold: Annotated[
        float | None,
        Option(
            metavar="CUT", help="Call rows positive from this score on. For probabilities, 0.5."
        ),
    ] = None,
    metric: Annotated[
        list[str] | None,
        Option(
            metavar="NAME", help="One more metric, such as f2 or 'partial_auc(0,0.1)'. Repeatable."
        ),
    ] = None,
    compare: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Compare by this metric, not by AUC or accuracy. Repeatable."),
    ] = None,
    margin: options.Margin = None,
    at_specificity: Annotated[
        float | None,
        Option(metavar="SHARE", help="Find the best cut with this specificity or more."),
    ] = None,
    at_sensitivity: Annotated[
        float | None,
        Option(metavar="SHARE", help="Find the best cut with this sensitivity or more."),
    ] = None,
    interpolate: Annotated[
        bool, Option("--interpolate", help="For those two, mix neighbouring cuts to hit the rate.")
    ] = False,
    band: Annotated[
        str | None,
        Option(metavar="pointwise|simultaneous", help="Add a band around each ROC curve."),
    ] = None,
    order: Annotated[
        str | None,
        Option(metavar="LOW,MID,HIGH", help="Three ordered classes, for the ROC surface's volume."),
    ] = None,
    code: Annotated[
        str,
        Option(
            metavar="NAME|FILE",
            help="For the ECOC-AUC: exhaustive, one-vs-rest, one-vs-one, random, or a table.",
        ),
    ] = "exhaustive",
    exact: Annotated[bool, Option("--exact", help="Never sample the ECOC-AUC's splits.")] = False,
    interval: options.Interval = "auto",
    level: options.Level = 0.95,
    resamples: options.Resamples = 2000,
    seed: options.Seed = 0,
    labels: options.Labels = None,
    id: options.Id = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    decimal: options.Decimal = None,
    output: Annotated[
        list[Path] | None,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Write the report (.html), data (.json) or a table (.csv). Repeatable.",
        ),
    ] = None,
    json: options.Json = False,
    full: options.All = False,
) -> None:
    """Say how good each model is, how sure that is, and whether one beats another.

    \b
    Examples:
      rocwise evaluate scores.csv --label outcome --positive Poor \\
              --score new --score old -o report.html
      rocwise evaluate pets.csv --label animal --class-scores cat,dog,fox
      rocwise evaluate houses.csv --label price --predicted fit --task regression
    """
    from rocwise.cli.output import present
    from rocwise.report.saving import check_report_path

    for path in output or ():
        check_report_path(path, files)
    result = rw.evaluate(
        files,
        label,
        score,
        predicted=predicted,
        class_scores=class_scores,
        task=task,
        pos_label=positive,
        sample_weight=weight,
        weight_kind=weight_kind,
        groups=group,
        by=by,
        by_metrics=by_metric,
        lower_is_positive=lower_is_positive or lower_is_positive_for or False,
        drop_missing=drop_missing,
        score_kind=score_kind,
        threshold=threshold,
        metrics=metric,
        compare=compare,
        margin=margin,
        at_specificity=at_specificity,
        at_sensitivity=at_sensitivity,
        interpolate=interpolate,
        band=band,
        order=order,
        code=code,
        exact=exact,
        interval=interval,
        level=level,
        n_resamples=resamples,
        random_state=seed,
        labels=labels,
        id=id,
        sheet=sheet,
        encoding=encoding,
        decimal=decimal,
    )
    for path in output or ():
        rw.save_report(result, path)
    present(result, json, full)
