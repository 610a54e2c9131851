from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import rocwise as rw
from rocwise.cli import options


def calibrate(
    files: options.Files,
    label: options.Label = None,
    positive: options.Positive = None,
    score: Annotated[str | None, Option(metavar="COLUMN", help="The scores.")] = None,
    class_scores: Annotated[
        str | None, Option(metavar="COLUMNS", help="Or a score for each class: a,b,c or 'p_*'.")
    ] = None,
    method: Annotated[
        str | None,
        Option(metavar="sigmoid|isotonic|binning", help="Without it, all three are compared."),
    ] = None,
    bins: Annotated[int, Option(metavar="N", help="For binning.")] = 10,
    binning: Annotated[
        str, Option(metavar="width|count", help="What the bins have equal.")
    ] = "width",
    folds: options.Folds = 5,
    weight: options.Weight = None,
    weight_kind: options.WeightKind = "sampling",
    group: options.Group = None,
    lower_is_positive: options.LowerIsPositive = False,
    drop_missing: options.DropMissing = False,
    level: options.Level = 0.95,
    seed: options.Seed = 0,
    labels: options.Labels = None,
    id: options.Id = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    decimal: options.Decimal = None,
    save: Annotated[
        Path | None, Option(metavar="FILE", help="Write the calibrator, for rocwise apply.")
    ] = None,
    output: options.Output = None,
    figure: options.Figure = None,
    lang: options.Lang = "en",
    json: options.Json = False,
    full: options.All = False,
) -> None:
    """Turn scores into probabilities, and say whether that helps on held-out rows.

    \b
    Example:
      rocwise calibrate scores.csv --label default --score risk --save calibrator.json
    """
    from rocwise.calibration.maps import Binning
    from rocwise.cli.output import Outputs
    from rocwise.evaluation.calibration_job import calibrate_table
    from rocwise.evaluation.loading import Checks, Columns, Input
    from rocwise.inference.settings import Settings
    from rocwise.tables.table import ReadOptions

    if (score is None) == (class_scores is None):
        raise rw.InputError("Name the column of scores with --score, or else use --class-scores.")
    outputs = Outputs(output, [*files, labels], lang, figure, [save])
    result = calibrate_table(
        Input(files, ReadOptions(sheet, encoding, decimal), labels, id),
        Columns(label, score, (), weight, group),
        class_scores,
        positive,
        Checks(lower_is_positive, drop_missing, weight_kind),
        (method, Binning(bins, binning), folds, Settings(level=level, random_state=seed)),
    )
    if save is not None:
        result.calibrator.save(save)
    outputs.deliver(result, json, full)


def apply(
    saved: Annotated[Path, Argument(metavar="SAVED", help="What --save wrote.")],
    files: options.Files,
    output: Annotated[
        Path, Option("--output", "-o", metavar="FILE", help="A new .csv, .tsv or .parquet file.")
    ],
    score: Annotated[
        str | None, Option(metavar="COLUMN", help="The scores, if not named as when fitted.")
    ] = None,
    name: Annotated[str | None, Option(metavar="COLUMN", help="For the new column.")] = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    decimal: options.Decimal = None,
    json: options.Json = False,
) -> None:
    """Copy a table, adding what a saved calibrator, cut or tree makes of its rows.

    \b
    Example:
      rocwise apply calibrator.json new.csv -o calibrated.csv
    """
    from rocwise.cli.output import Outputs

    result = rw.apply(
        saved,
        files,
        output,
        score=score,
        name=name,
        sheet=sheet,
        encoding=encoding,
        decimal=decimal,
    )
    Outputs([], []).deliver(result, json)
