from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import rocwise as rw
from rocwise.cli import options


def compare_samples(
    files: Annotated[
        list[Path], Argument(metavar="FILE...", help="Two or more tables, with different rows.")
    ],
    score: Annotated[str, Option(metavar="COLUMN", help="The scores.")],
    label: options.Label = None,
    positive: options.Positive = None,
    weight: options.Weight = None,
    weight_kind: options.WeightKind = "sampling",
    group: options.Group = None,
    lower_is_positive: options.LowerIsPositive = False,
    drop_missing: options.DropMissing = False,
    margin: options.Margin = None,
    interval: options.Interval = "auto",
    level: options.Level = 0.95,
    resamples: options.Resamples = 2000,
    seed: options.Seed = 0,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    decimal: options.Decimal = None,
    output: options.Output = None,
    lang: options.Lang = "en",
    json: options.Json = False,
    full: options.All = False,
) -> None:
    """Test whether the AUC differs between separate samples.

    \b
    Example:
      rocwise compare-samples validation.csv development.csv --label default --score pd
    """
    from rocwise.cli.output import Outputs
    from rocwise.evaluation.loading import Columns, Input
    from rocwise.evaluation.roc import roc_of
    from rocwise.tables.table import ReadOptions

    if len({file.resolve() for file in files}) < max(len(files), 2):
        raise rw.InputError("Name two or more different files, one for each sample.")
    outputs, samples, inputs = Outputs(output, files, lang), {}, list[Path]()
    reading = ReadOptions(sheet, encoding, decimal)
    for file in files:
        loaded = Input(file, reading).load(Columns(label, score, (), weight, group), positive)
        inputs += loaded.paths
        samples[str(file)] = roc_of(loaded.checked(lower_is_positive, drop_missing, weight_kind))
    result = rw.compare_samples(
        samples,
        margin=margin,
        interval=interval,
        level=level,
        n_resamples=resamples,
        random_state=seed,
    )
    outputs.deliver(replace(result, inputs=tuple(inputs)), json, full)
