from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

import rocwise as rw
from rocwise.cli import options


def threshold(
    files: options.Files,
    label: options.Label = None,
    positive: options.Positive = None,
    score: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="The scores. Repeat to choose the model too."),
    ] = None,
    cost: options.Cost = None,
    prevalence: options.Prevalence = None,
    require: options.Require = None,
    maximize: Annotated[str | None, Option(metavar="METRIC", help="Such as f1 or youden.")] = None,
    minimize: Annotated[str | None, Option(metavar="METRIC", help="Such as fpr.")] = None,
    confidence: options.Confidence = "0.95",
    tune_on: Annotated[
        str | None,
        Option(metavar="COLUMN=VALUE", help="Choose on these rows, and judge on the others."),
    ] = None,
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
    memory: options.Memory = None,
    scheduler: options.Scheduler = None,
    plugin: options.Plugin = None,
    save: Annotated[
        Path | None, Option(metavar="FILE", help="Write the cut, for apply and --threshold.")
    ] = None,
    output: options.Output = None,
    figure: options.Figure = None,
    lang: options.Lang = "en",
    json: options.Json = False,
    full: options.All = False,
) -> None:
    """Choose where to cut a score. Exits with 3 if the rows cannot support the rules.

    \b
    Examples:
      rocwise threshold loans.csv --label default --score risk --cost fn=5,fp=1
      rocwise threshold parts.csv --label fault --score s --require 'recall>=0.99' --save cut.json
    """
    from rocwise.cli.output import Outputs
    from rocwise.evaluation.class_tables import read_costs
    from rocwise.evaluation.config import read_confidence
    from rocwise.evaluation.in_parts.opening import Resources
    from rocwise.evaluation.loading import Checks, Columns
    from rocwise.evaluation.threshold import Wish
    from rocwise.evaluation.threshold_job import choose_in_table
    from rocwise.inference.settings import Settings
    from rocwise.tables.table import ReadOptions

    options.run_plugins(plugin)
    costs, cost_file = read_costs(cost)
    outputs = Outputs(output, [*files, labels, *cost_file], lang, figure, [save])
    settings, sure = Settings(level=level, random_state=seed), read_confidence(confidence)
    wish = Wish.of(costs, prevalence, require, maximize, minimize, sure, folds, settings)
    columns, checks = (
        Columns(label, score, (), weight, group, id=id),
        Checks(lower_is_positive, drop_missing, weight_kind),
    )
    reading, resources = ReadOptions(sheet, encoding, decimal), Resources(memory, scheduler)
    try:
        result = choose_in_table(
            files, labels, reading, resources, columns, positive, checks, wish, tune_on
        )
    except rw.UnsupportedRuleError as error:
        outputs.deliver(error.shortfall, json, has_figures=False)
        raise Exit(options.EXIT_CODES["inconclusive"]) from None
    result = replace(result, inputs=(*result.inputs, *cost_file))
    if save is not None:
        result.save(save)
    outputs.deliver(result, json, full)
