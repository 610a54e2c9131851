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
    lower_is_positive: options.LowerIsPositive = False,
    drop_missing: options.DropMissing = False,
    margin: options.Margin = None,
    interval: options.Interval = "score",
    level: options.Level = 0.95,
    json: options.Json = False,
    full: options.All = False,
) -> None:
    """Test whether the AUC differs between separate samples.

    \b
    Example:
      rocwise compare-samples validation.csv development.csv --label default --score pd
    """
    from rocwise.cli.output import present
    from rocwise.evaluation.loading import Columns, load
    from rocwise.evaluation.roc import roc_of

    if len({file.resolve() for file in files}) < max(len(files), 2):
        raise rw.InputError("Name two or more different files, one for each sample.")
    samples = {}
    for file in files:
        columns = Columns.named(label, score, (), None)
        sample, _, _ = load(file, columns, positive, lower_is_positive, drop_missing)
        samples[str(file)] = roc_of(sample)
    present(rw.compare_samples(samples, margin=margin, interval=interval, level=level), json, full)
